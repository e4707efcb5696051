"""How many requests to cut a stage into.

More requests side by side finish a stage sooner, but use up the minute's slots that the next stages
need. So every cut is played out against the rate limits, and the cheapest of the fastest is taken.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from backlog_squad.backlog.assignment import Assignment
from backlog_squad.backlog.item import STAGE_OF, ItemType, Stage
from backlog_squad.backlog.rules import Rules
from backlog_squad.llm.window import SPAN, Pace

NOTE_TOKENS = 750
ITEM_TOKENS = {ItemType.FEATURE: 400, ItemType.STORY: 450, ItemType.TASK: 150}
_REPEATED_INPUT = {Stage.ARCHITECTURE: 650, Stage.FEATURES: 2200, Stage.STORIES: 3200, Stage.TASKS: 2000}
"""Tokens in each of a stage's requests whatever its batch: the prompt, the tool and the note."""
_REQUIREMENT_TOKENS = 50
_TOKENS_PER_SECOND = 200
_SECONDS_PER_REQUEST = 1
_REQUIREMENTS_PER_FEATURE = 10
_REQUIREMENTS_PER_STORY = 2.5
_CAP_USED = 0.6
"""Sizes are guesses, and a reply that is cut off is wasted whole."""
_HELD_BACK = 1 / 3
"""The throttle counts this much more input than a request has, until the reply gives the true figure."""
_AS_GOOD = 1.04
_SMALLEST_REPLY = 1200
"""Below this, a request's repeated input outweighs the seconds that it saves."""
_SMALLEST_REVISION = 9000
"""Following a changed spec is a small job, and should cost one request a stage."""
_RIVALS = 4
"""Of the cuts that have used as many requests so far, only the earliest few are played on."""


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

    def input_tokens(self, requests: int) -> int:
        return self.reading + requests * _REPEATED_INPUT[self.stage]


@dataclass(frozen=True)
class _Timeline:
    cuts: list[int]
    seconds: float
    slots: list[float]
    spent: list[tuple[float, int]]


def new_items(work: Assignment, kind: ItemType, rules: Rules) -> int:
    if kind is ItemType.STORY:
        return _stories(len(work.cover), rules)
    if kind is ItemType.FEATURE:
        return _features(work)
    return len(work.themes)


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


def groups_first(work: Assignment, rules: Rules, pace: Pace, before: Sequence[Load] = ()) -> bool:
    """Whether Mimi should fix the grouping in one request, and then write the Features side by side."""
    if not work.count:
        return False
    whole, grouped = first_draft(work, rules)
    if whole[0].tokens > pace.cap * _CAP_USED:
        return True
    return best_cuts([*before, *grouped], pace)[1] * _AS_GOOD < best_cuts([*before, *whole], pace)[1]


def best_cuts(loads: Sequence[Load], pace: Pace) -> tuple[list[int], float]:
    """The requests for each load, and the seconds that they all take."""
    choices = [_choices(load, pace) for load in loads]
    usable = sorted(pace.slots)[: sum(map(max, choices))]
    timelines = [_Timeline([], 0.0, usable, sorted(pace.spent))]
    for load, counts in zip(loads, choices, strict=True):
        rivals: dict[int, list[_Timeline]] = defaultdict(list)
        for timeline in timelines:
            for n in counts:
                rivals[sum(timeline.cuts) + n].append(_play(timeline, load, n, pace))
        timelines = [t for same in rivals.values() for t in sorted(same, key=lambda t: t.seconds)[:_RIVALS]]
    fastest = min(timeline.seconds for timeline in timelines)
    good = [timeline for timeline in timelines if timeline.seconds <= fastest * _AS_GOOD]
    best = min(good, key=lambda timeline: (sum(timeline.cuts), timeline.seconds))
    return best.cuts, best.seconds


def share_out(work: Sequence[Assignment], sizes: Sequence[int], n: int, cap: int) -> list[list[Assignment]]:
    """About n batches of neighbours, of about equal size. Only an oversized assignment is cut."""
    if len(work) == 1:
        return [[part] for part in work[0].parts(n)]
    room, total = cap * _CAP_USED, sum(sizes)
    batches: list[list[Assignment]] = []
    last_share, filled = -1, 0
    for each, size, end in zip(work, sizes, accumulate(sizes), strict=True):
        share = int((end - size / 2) * n / total)
        if share == last_share and filled + size <= room:
            batches[-1].append(each)
            filled += size
        else:
            batches += [[part] for part in each.parts(math.ceil(size / room))]
            last_share, filled = share, size
    return batches


def _features(work: Assignment) -> int:
    if work.count:
        return min(work.count[1], max(len(work.cover), 1))
    return math.ceil(len(work.cover) / _REQUIREMENTS_PER_FEATURE)


def _stories(requirements: int, rules: Rules) -> int:
    wanted = math.ceil(requirements / _REQUIREMENTS_PER_STORY)
    return min(max(wanted, rules.stories[0]), rules.stories[1]) if requirements else 0


def _choices(load: Load, pace: Pace) -> range:
    pieces_in_a_reply = pace.cap * _CAP_USED * load.pieces / max(load.tokens, 1)
    if pieces_in_a_reply < 1:
        least = load.pieces * math.ceil(1 / pieces_in_a_reply)
    else:
        least = math.ceil(load.pieces / int(pieces_in_a_reply))
    # A request larger than the minute's tokens would go out whole, and be refused.
    if (room := pace.tpm / (1 + _HELD_BACK) - _REPEATED_INPUT[load.stage]) > 0:
        pieces_in_a_request = max(int(room * load.pieces / max(load.reading, 1)), 1)
        least = max(least, math.ceil(load.pieces / pieces_in_a_request))
    most = min(load.pieces, load.tokens // load.smallest, least + pace.parallel - 1)
    # Past a few rounds of the workers, further requests change little and take long to play out.
    return range(least, (max(least, most) if least < 4 * pace.parallel else least) + 1)


def _play(timeline: _Timeline, load: Load, n: int, pace: Pace) -> _Timeline:
    largest = math.ceil(load.pieces / n) / load.pieces if n <= load.pieces else 1 / n
    seconds = _SECONDS_PER_REQUEST + load.tokens * largest / _TOKENS_PER_SECOND
    size = load.input_tokens(n) // n
    held = int(size * _HELD_BACK)
    start, slots, spent = timeline.seconds, list(timeline.slots), list(timeline.spent)
    workers, counted = [start] * min(n, pace.parallel), sum(tokens for _, tokens in spent)
    for _ in range(n):
        start = max(start, workers[0], slots[0] if slots else 0)
        if pace.tpm:
            while spent and counted + size + held > pace.tpm:
                until, tokens = heapq.heappop(spent)
                start, counted = max(start, until), counted - tokens
            heapq.heappush(spent, (start + SPAN, size))
            heapq.heappush(spent, (start + min(seconds, SPAN), held))
            counted += size + held
        heapq.heapreplace(workers, start + seconds)
        if slots:
            heapq.heapreplace(slots, start + SPAN)
    return _Timeline([*timeline.cuts, n], max(workers), slots, spent)
