"""How many tokens some work is likely to take, guessed from items of a usual size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from backlog_squad.backlog.assignment import Assignment
from backlog_squad.backlog.item import STAGE_OF, ItemType, Stage
from backlog_squad.backlog.rules import Rules

NOTE_TOKENS = 750
ITEM_TOKENS = {ItemType.FEATURE: 400, ItemType.STORY: 450, ItemType.TASK: 150}
REPEATED_INPUT = {Stage.ARCHITECTURE: 650, Stage.FEATURES: 2200, Stage.STORIES: 3200, Stage.TASKS: 2000}
"""Tokens in each of a stage's requests whatever its batch: the prompt, the tool and the note."""
_REQUIREMENT_TOKENS = 50
_REQUIREMENTS_PER_FEATURE = 10
_REQUIREMENTS_PER_STORY = 2.5
_SMALLEST_REPLY = 1200
"""Below this, a request's repeated input outweighs the seconds that it saves."""
_SMALLEST_REVISION = 9000
"""Following a changed spec is a small job, and should cost one request a stage."""


@dataclass(frozen=True)
class Load:
    """One round of requests: nothing after it can start until it has ended."""

    stage: Stage
    tokens: int
    """Of output."""
    reading: int
    """The input tokens that are sent once, however it is cut."""
    pieces: int = 1
    """How many parts it can be cut into."""
    smallest: int = _SMALLEST_REPLY
    """The fewest output tokens that are worth a request of their own."""

    def input_tokens(self, requests: int) -> int:
        return self.reading + requests * REPEATED_INPUT[self.stage]


def new_items(work: Assignment, kind: ItemType, rules: Rules) -> int:
    if kind is ItemType.STORY:
        return _stories(len(work.cover), rules)
    if kind is ItemType.FEATURE:
        return _features(work)
    return sum(work.count) // 2 if work.count else 0


def output_tokens(work: Assignment, kind: ItemType, rules: Rules) -> int:
    items = new_items(work, kind, rules) + len(work.revise) + 2 * bool(work.request)
    # A Story that gathers many requirements grows a scenario for each.
    return max(max(items, 1) * ITEM_TOKENS[kind], 120 * len(work.cover) * (kind is ItemType.STORY))


def load_of(
    work: Sequence[Assignment],
    kind: ItemType,
    rules: Rules,
    *,
    revising: bool = False,
    per_requirement: int = _REQUIREMENT_TOKENS,
) -> Load:
    tokens = sum(output_tokens(each, kind, rules) for each in work)
    revised = sum(len(each.revise) for each in work)
    requirements = sum(len(each.parent.requirement_ids if each.parent else each.cover) for each in work)
    requirements += revised * _REQUIREMENTS_PER_FEATURE * (kind is ItemType.FEATURE)
    parents = [each.parent for each in work if each.parent]
    features = {parent.parent_key for parent in parents if parent.parent_key}
    reading = (
        sum(ITEM_TOKENS[parent.type] for parent in parents) + len(features) * ITEM_TOKENS[ItemType.FEATURE]
    )
    reading += revised * ITEM_TOKENS[kind] + requirements * per_requirement
    # Mimi must see all that she groups at once, so only her revisions are shared out.
    pieces = revised if kind is ItemType.FEATURE and work and not work[0].cover else len(work)
    smallest = _SMALLEST_REVISION if revising else _SMALLEST_REPLY
    return Load(STAGE_OF[kind], tokens, reading, max(pieces, 1), smallest)


def grouping_load(work: Assignment, per_requirement: int = _REQUIREMENT_TOKENS) -> Load:
    tokens = 25 * _features(work) + 4 * len(work.cover)
    return Load(Stage.FEATURES, tokens, len(work.cover) * per_requirement)


def loads_below(
    kind: ItemType, parents: int, requirements: int, rules: Rules, per_requirement: int = _REQUIREMENT_TOKENS
) -> list[Load]:
    """What that many new items of this kind will bring to the stages that follow."""
    if kind is ItemType.TASK or not parents:
        return []
    if kind is ItemType.STORY:
        child, children = ItemType.TASK, parents * len(rules.tasks)
        requirements = requirements or math.ceil(parents * _REQUIREMENTS_PER_STORY)
    else:
        child, children = ItemType.STORY, parents * _stories(math.ceil(requirements / parents), rules)
    reading = parents * ITEM_TOKENS[kind] + requirements * per_requirement
    if kind is ItemType.STORY:
        reading += math.ceil(requirements / _REQUIREMENTS_PER_FEATURE) * ITEM_TOKENS[ItemType.FEATURE]
    load = Load(STAGE_OF[child], children * ITEM_TOKENS[child], reading, parents)
    return [load, *loads_below(child, children, requirements, rules, per_requirement)]


def first_draft(
    work: Assignment, rules: Rules, per_requirement: int = _REQUIREMENT_TOKENS
) -> tuple[list[Load], list[Load]]:
    """All that follows the note: with Mimi in one request, and with her grouping first."""
    whole = load_of([work], ItemType.FEATURE, rules, per_requirement=per_requirement)
    features = new_items(work, ItemType.FEATURE, rules)
    below = loads_below(ItemType.FEATURE, features, len(work.cover), rules, per_requirement)
    return [whole, *below], [grouping_load(work, per_requirement), replace(whole, pieces=features), *below]


def _features(work: Assignment) -> int:
    if work.count:
        return min(work.count[1], max(len(work.cover), 1))
    return math.ceil(len(work.cover) / _REQUIREMENTS_PER_FEATURE)


def _stories(requirements: int, rules: Rules) -> int:
    wanted = math.ceil(requirements / _REQUIREMENTS_PER_STORY)
    return min(max(wanted, rules.stories[0]), rules.stories[1], requirements)
