"""How many requests to cut a stage into.

More requests side by side finish a stage sooner, but use up the minute's slots that the next stages
need. So every cut is played out against the rate limits, and the cheapest of the fastest is taken.
Giving each further request to the stage that it shortens most is simpler, but is slower under a token
limit, where each request's repeated prompt costs time too.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from backlog_squad.backlog.assignment import Assignment
from backlog_squad.backlog.rules import Rules
from backlog_squad.drafting.loads import REPEATED_INPUT, Load, first_draft
from backlog_squad.llm.window import SPAN, Pace

TOKENS_PER_SECOND = 200
_SECONDS_PER_REQUEST = 1
_CAP_USED = 0.6
"""Sizes are guesses, and a reply that is cut off is wasted whole."""
_HELD_BACK = 1 / 3
"""The throttle counts this much more input than a request has, until the reply gives the true figure."""
_AS_GOOD = 1.04
"""A way that takes fewer requests wins unless it is slower by more than this."""
_RIVALS = 4
"""Of the cuts that have used as many requests so far, only the earliest few are played on."""


@dataclass(frozen=True)
class _Timeline:
    cuts: list[int]
    seconds: float
    slots: list[float]
    spent: list[tuple[float, int]]


def cuts(loads: Sequence[Load], pace: Pace) -> tuple[list[int], float]:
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


def duration(
    loads: Sequence[Load], counts: Sequence[int], pace: Pace, speeds: Sequence[float | None]
) -> float:
    """The seconds that these cuts take, given the tokens a second that each load's model showed."""
    timeline = _Timeline([], 0.0, sorted(pace.slots)[: sum(counts)], sorted(pace.spent))
    for load, n, speed in zip(loads, counts, speeds, strict=True):
        timeline = _play(timeline, load, n, pace, speed)
    return timeline.seconds


def groups_first(work: Assignment, rules: Rules, pace: Pace, before: Sequence[Load] = ()) -> bool:
    """Whether Mimi should fix the grouping in one request, and then write the Features side by side."""
    if not work.count:
        return False
    whole, grouped = first_draft(work, rules)
    if whole[0].tokens > pace.cap * _CAP_USED:
        return True
    return cuts([*before, *grouped], pace)[1] * _AS_GOOD < cuts([*before, *whole], pace)[1]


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


def _choices(load: Load, pace: Pace) -> range:
    pieces_in_a_reply = pace.cap * _CAP_USED * load.pieces / max(load.tokens, 1)
    if pieces_in_a_reply < 1:
        least = load.pieces * math.ceil(1 / pieces_in_a_reply)
    else:
        least = math.ceil(load.pieces / int(pieces_in_a_reply))
    # A request larger than the minute's tokens would go out whole, and be refused.
    if (room := pace.tpm / (1 + _HELD_BACK) - REPEATED_INPUT[load.stage]) > 0:
        pieces_in_a_request = max(int(room * load.pieces / max(load.reading, 1)), 1)
        least = max(least, math.ceil(load.pieces / pieces_in_a_request))
    most = min(load.pieces, load.tokens // load.smallest, least + pace.parallel - 1)
    # Past a few rounds of the workers, further requests change little and take long to play out.
    return range(least, (max(least, most) if least < 4 * pace.parallel else least) + 1)


def _play(timeline: _Timeline, load: Load, n: int, pace: Pace, speed: float | None = None) -> _Timeline:
    largest = math.ceil(load.pieces / n) / load.pieces if n <= load.pieces else 1 / n
    tokens = load.tokens * largest
    seconds = tokens / speed if speed else _SECONDS_PER_REQUEST + tokens / TOKENS_PER_SECOND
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
