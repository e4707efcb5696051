"""Every round of requests that a run has ahead of it, including work that is not owed yet."""

import math
from collections import defaultdict
from dataclasses import replace

from backlog_squad.backlog.assignment import Assignment, assignments
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import ItemType, Stage
from backlog_squad.backlog.rules import Rules
from backlog_squad.core.spec import Spec
from backlog_squad.drafting.loads import NOTE_TOKENS, Load, first_draft, load_of, loads_below, new_items
from backlog_squad.drafting.schedule import groups_first
from backlog_squad.llm.window import Pace

CHARACTERS_PER_TOKEN = 4
_TOKENS_AROUND_REQUIREMENT = 12


def loads_left(backlog: Backlog, spec: Spec, rules: Rules, pace: Pace) -> list[Load]:
    if backlog.task_mode != "none":
        return _loads(backlog, spec, rules, pace)
    loads = _loads(backlog, spec, rules.but(tasks=()), pace)
    # With no Task to write, Jaiminho's round has no output to speak of, and is there only to judge.
    return [load for load in loads if load.tokens or rules.judge]


def _loads(backlog: Backlog, spec: Spec, rules: Rules, pace: Pace) -> list[Load]:
    requirements = backlog.requirements
    characters = sum(len(requirement.text) + len(requirement.section) for requirement in requirements)
    each = (
        math.ceil(characters / CHARACTERS_PER_TOKEN / max(len(requirements), 1)) + _TOKENS_AROUND_REQUIREMENT
    )
    spec_tokens = len(spec.text) // CHARACTERS_PER_TOKEN
    note = [] if backlog.note else [Load(Stage.ARCHITECTURE, NOTE_TOKENS, spec_tokens)]
    work = assignments(backlog, ItemType.FEATURE, rules)
    if not (work and work[0].count):
        return note + _outstanding(backlog, rules, each)
    whole, grouped = first_draft(work[0], rules, each)
    return note + (grouped if groups_first(work[0], rules, pace, note) else whole)


def _outstanding(backlog: Backlog, rules: Rules, per_requirement: int) -> list[Load]:
    """For a backlog that exists: the work that is owed, and what that brings to the stages below."""
    owed = {kind: assignments(backlog, kind, rules) for kind in ItemType}
    # An outdated item hides the work under it, which falls due as soon as it has been revised.
    settled = backlog.but(items=tuple(item.but(changed={}, lost=(), rework="") for item in backlog.items))
    children = backlog.children()
    stories = [story for story in backlog.live(ItemType.STORY) if story.outdated]
    hidden = {
        ItemType.FEATURE: [],
        ItemType.STORY: assignments(settled, ItemType.STORY, rules),
        ItemType.TASK: [
            *(
                Assignment(s, revise=dict.fromkeys((t.key for t in children[s.key]), ()), judge=rules.judge)
                for s in stories
            ),
            *assignments(settled, ItemType.TASK, rules),
        ],
    }
    rounds: dict[Stage, list[Load]] = defaultdict(list)
    for kind in ItemType:
        work = _joined([*owed[kind], *hidden[kind]])
        if not work:
            continue
        revising = any(each.revise for each in work) and all(
            f.description for f in children[None] if not f.adopted
        )
        load = load_of(work, kind, rules, revising=revising, per_requirement=per_requirement)
        parents = sum(new_items(each, kind, rules) for each in work)
        requirements = sum(len(each.cover) for each in work)
        for part in [load, *loads_below(kind, parents, requirements, rules, per_requirement)]:
            rounds[part.stage].append(part)
    return [_together(rounds[stage]) for stage in Stage if stage in rounds]


def _joined(work: list[Assignment]) -> list[Assignment]:
    """One assignment for each parent."""
    joined: dict[str | None, Assignment] = {}
    for each in work:
        earlier = joined.get(each.parent_key, each)
        joined[each.parent_key] = replace(each, revise=earlier.revise | each.revise)
    return [each for each in joined.values() if each.owed]


def _together(loads: list[Load]) -> Load:
    return Load(
        loads[0].stage,
        sum(load.tokens for load in loads),
        sum(load.reading for load in loads),
        sum(load.pieces for load in loads),
        max(load.smallest for load in loads),
    )
