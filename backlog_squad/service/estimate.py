"""What a run is likely to cost, worked out from what it has left to do. No model is called."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

from backlog_squad.backlog.assignment import Assignment, assignments
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import AGENT, ItemType, Stage
from backlog_squad.backlog.rules import Rules
from backlog_squad.drafting import schedule
from backlog_squad.drafting.crew import Crew
from backlog_squad.drafting.schedule import NOTE_TOKENS, Load
from backlog_squad.formats.result import Usage
from backlog_squad.llm.names import parse_model
from backlog_squad.llm.window import Pace
from backlog_squad.runs.frame import open_board, open_store
from backlog_squad.runs.options import Options, draft_key, starting_point
from backlog_squad.runs.usage import priced, total
from backlog_squad.store.store import scope_of
from backlog_squad.sync.identity import confirm_identity
from backlog_squad.sync.survey import Site, survey
from backlog_squad.wiring import DEFAULT_MODEL, Context

_CHARACTERS_PER_TOKEN = 4
_TOKENS_AROUND_REQUIREMENT = 12


@dataclass(frozen=True)
class Estimate:
    models: tuple[str, ...]
    usage: Usage
    seconds: float


def estimate_run(context: Context, options: Options) -> Estimate:
    """With no model configured, it is the estimate for the default one."""
    crew = Crew(context, options.flow.roles, keyless=parse_model(DEFAULT_MODEL))
    name = options.backlog_name
    with open_board(context, options.local) as board, open_store(context) as store:
        scope = scope_of(board.address, name)
        with store.exclusive(scope, name):
            site = Site(name, board, store.journal(scope, ""), context.clock, context.listener)
            board.layout()
            seen = survey(site)
            if not options.name:
                confirm_identity(options.spec, seen, board)
            backlog = starting_point(
                options, crew, site, seen, store.drafts, draft_key(options, crew, scope, seen)
            )

    pace = crew.pace("givaldo")
    loads = [load for load in _loads(backlog, options, pace) if not crew.is_outline(AGENT[load.stage])]
    cuts, seconds = schedule.best_cuts(loads, pace)
    usage = total(
        priced(context.setup, crew.models(AGENT[load.stage])[0], n, load.input_tokens(n), load.tokens)
        for load, n in zip(loads, cuts, strict=True)
    )
    return Estimate(tuple(dict.fromkeys(str(crew.models(a)[0]) for a in AGENT.values())), usage, seconds)


def _loads(backlog: Backlog, options: Options, pace: Pace) -> list[Load]:
    rules, requirements = options.flow.rules, backlog.requirements
    characters = sum(len(requirement.text) + len(requirement.section) for requirement in requirements)
    each = (
        math.ceil(characters / _CHARACTERS_PER_TOKEN / max(len(requirements), 1)) + _TOKENS_AROUND_REQUIREMENT
    )
    spec_tokens = len(options.spec.text) // _CHARACTERS_PER_TOKEN
    note = [] if backlog.note else [Load(Stage.ARCHITECTURE, NOTE_TOKENS, spec_tokens)]
    work = assignments(backlog, ItemType.FEATURE, rules)
    if not (work and work[0].count):
        return note + _outstanding(backlog, rules, each)
    whole, grouped = schedule.first_draft(work[0], rules, each)
    return note + (grouped if schedule.groups_first(work[0], rules, pace, note) else whole)


def _outstanding(backlog: Backlog, rules: Rules, per_requirement: int) -> list[Load]:
    """For a backlog that exists: the work that is owed, and what that brings to the stages below."""
    owed = {kind: assignments(backlog, kind, rules) for kind in ItemType}
    # An outdated item hides the work under it, which falls due as soon as it has been revised.
    settled = backlog.but(items=tuple(item.but(changed={}, rework="") for item in backlog.items))
    children = backlog.children()
    stories = [story for story in backlog.live(ItemType.STORY) if story.outdated]
    hidden = {
        ItemType.FEATURE: [],
        ItemType.STORY: assignments(settled, ItemType.STORY, rules),
        ItemType.TASK: [
            *(Assignment(s, revise=dict.fromkeys((t.key for t in children[s.key]), ())) for s in stories),
            *assignments(settled, ItemType.TASK, rules),
        ],
    }
    rounds: dict[Stage, list[Load]] = defaultdict(list)
    for kind in ItemType:
        work = _joined([*owed[kind], *hidden[kind]])
        if not work:
            continue
        revising = any(each.revise for each in work) and all(f.description for f in children[None])
        load = schedule.load_of(work, kind, rules, revising=revising, per_requirement=per_requirement)
        parents = sum(schedule.new_items(each, kind, rules) for each in work)
        requirements = sum(len(each.cover) for each in work)
        for part in [load, *schedule.loads_below(kind, parents, requirements, rules, per_requirement)]:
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
