"""How many requests to cut a stage into.

More requests side by side finish a stage sooner, but use up the minute's slots that the next stages
need. So every cut is played out against the rate limit, and the cheapest of the fastest is taken.
"""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from backlog_squad.core.assignment import Assignment
from backlog_squad.core.item import ItemType
from backlog_squad.core.rules import Rules
from backlog_squad.llm.window import SPAN

NOTE_TOKENS = 750
ITEM_TOKENS = {ItemType.FEATURE: 400, ItemType.STORY: 450, ItemType.TASK: 150}
_TOKENS_PER_SECOND = 200
_SECONDS_PER_REQUEST = 1
_REQUIREMENTS_PER_STORY = 2.5
_CAP_USED = 0.6
"""Sizes are guesses, and a reply that is cut off is wasted whole."""
_AS_GOOD = 1.04
_SMALLEST_REPLY = 1200
"""Below this, a request's repeated input outweighs the seconds that it saves."""
_SMALLEST_REVISION = 9000
"""Following a changed spec is a small job, and should cost one request a stage."""
_GROUP_FIRST_FROM = 8
"""Features. With fewer, a request of its own for the grouping costs more than it saves."""


@dataclass(frozen=True)
class Pace:
    slots: tuple[float, ...]
    """Seconds until each of the minute's requests may go. Empty when there is no limit."""
    cap: int
    """The tokens that one reply can hold."""
    parallel: int


@dataclass(frozen=True)
class Load:
    """One stage's output."""

    tokens: int
    pieces: int
    """How many parts it can be cut into."""
    smallest: int = _SMALLEST_REPLY


def new_items(work: Assignment, kind: ItemType, rules: Rules) -> int:
    if kind is ItemType.STORY:
        return _stories(len(work.cover), rules)
    if kind is ItemType.FEATURE:
        return work.count[1] if work.count else math.ceil(len(work.cover) / 10)
    return len(work.themes)


def output_tokens(work: Assignment, kind: ItemType, rules: Rules) -> int:
    items = new_items(work, kind, rules) + len(work.revise) + 2 * bool(work.request)
    # A Story that gathers many requirements grows a scenario for each.
    return max(max(items, 1) * ITEM_TOKENS[kind], 120 * len(work.cover) * (kind is ItemType.STORY))


def load_of(work: Sequence[Assignment], kind: ItemType, rules: Rules, *, revising: bool = False) -> Load:
    tokens = sum(output_tokens(each, kind, rules) for each in work)
    # Mimi must see all that she groups at once, so only her revisions are shared out.
    pieces = len(work[0].revise) if kind is ItemType.FEATURE and work and not work[0].cover else len(work)
    return Load(tokens, max(pieces, 1), _SMALLEST_REVISION if revising else _SMALLEST_REPLY)


def groups_first(work: Assignment, pace: Pace) -> bool:
    """Whether Mimi should fix the grouping in one request, and then write the Features side by side."""
    if not work.count:
        return False
    too_long = work.count[1] * ITEM_TOKENS[ItemType.FEATURE] > pace.cap * _CAP_USED
    return too_long or (pace.parallel > 1 and work.count[1] >= _GROUP_FIRST_FROM)


def grouping_load(work: Assignment) -> Load:
    return Load(25 * (work.count[1] if work.count else 1) + 5 * len(work.cover), 1)


def loads_below(kind: ItemType, parents: int, requirements: int, rules: Rules) -> list[Load]:
    """What that many new items of this kind will bring to the stages that follow."""
    if kind is ItemType.TASK or not parents:
        return []
    if kind is ItemType.STORY:
        return [Load(parents * len(rules.tasks) * ITEM_TOKENS[ItemType.TASK], parents)]
    stories = parents * _stories(math.ceil(requirements / parents), rules)
    below = loads_below(ItemType.STORY, stories, requirements, rules)
    return [Load(stories * ITEM_TOKENS[ItemType.STORY], parents), *below]


def best_cuts(loads: Sequence[Load], pace: Pace) -> tuple[list[int], float]:
    """The requests for each load, and the seconds that they all take."""
    states: list[tuple[list[int], float, list[float]]] = [([], 0.0, sorted(pace.slots))]
    for load in loads:
        states = [
            ([*cuts, n], *_play(load, n, now, slots, pace.parallel))
            for cuts, now, slots in states
            for n in _choices(load, pace)
        ]
    fastest = min(seconds for _, seconds, _ in states)
    good = [(cuts, seconds) for cuts, seconds, _ in states if seconds <= fastest * _AS_GOOD]
    return min(good, key=lambda option: (sum(option[0]), option[1]))


def share_out(work: Sequence[Assignment], sizes: Sequence[int], n: int, cap: int) -> list[list[Assignment]]:
    """About n batches of neighbours, of about equal size. Only an oversized assignment is cut."""
    if len(work) == 1:
        return [[part] for part in work[0].parts(n)]
    room = cap * _CAP_USED
    batches: dict[tuple[int, int], list[Assignment]] = {}
    total = sum(sizes)
    for position, (each, size, end) in enumerate(zip(work, sizes, accumulate(sizes), strict=True)):
        if size > room:
            for number, part in enumerate(each.parts(math.ceil(size / room))):
                batches[n + position, number] = [part]
        else:
            batches.setdefault((int((end - size / 2) * n / total), 0), []).append(each)
    return list(batches.values())


def _stories(requirements: int, rules: Rules) -> int:
    wanted = math.ceil(requirements / _REQUIREMENTS_PER_STORY)
    return min(max(wanted, rules.stories[0]), rules.stories[1]) if requirements else 0


def _choices(load: Load, pace: Pace) -> range:
    least = max(1, math.ceil(load.tokens / (pace.cap * _CAP_USED)))
    most = min(load.pieces, load.tokens // load.smallest, least + pace.parallel - 1)
    return range(least, max(least, most) + 1)


def _play(load: Load, n: int, now: float, slots: list[float], parallel: int) -> tuple[float, list[float]]:
    largest = math.ceil(load.pieces / n) / load.pieces if n <= load.pieces else 1 / n
    seconds = _SECONDS_PER_REQUEST + load.tokens * largest / _TOKENS_PER_SECOND
    slots, workers = list(slots), [now] * min(n, parallel)
    for _ in range(n):
        start = max(workers[0], slots[0] if slots else 0)
        heapq.heapreplace(workers, start + seconds)
        if slots:
            heapq.heapreplace(slots, start + SPAN)
    return max(workers), slots
