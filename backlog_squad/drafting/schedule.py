"""How many requests to cut a stage into.

More requests side by side finish a stage sooner, but use up the minute's slots that the next stages
need. The rule: start with the fewest requests that fit, give each further one to the stage that it
shortens most, and stop where more would save next to nothing under the rate limits.
"""

import heapq
import math
from collections.abc import Sequence
from itertools import accumulate

from backlog_squad.backlog.assignment import Assignment
from backlog_squad.backlog.rules import Rules
from backlog_squad.drafting.loads import REPEATED_INPUT, Load, first_draft
from backlog_squad.llm.window import SPAN, Pace

_TOKENS_PER_SECOND = 200
_SECONDS_PER_REQUEST = 1
_CAP_USED = 0.6
"""Sizes are guesses, and a reply that is cut off is wasted whole."""
_HELD_BACK = 1 / 3
"""The throttle counts this much more input than a request has, until the reply gives the true figure."""
_AS_GOOD = 1.04
"""A way that takes fewer requests wins unless it is slower by more than this."""


def cuts(loads: Sequence[Load], pace: Pace) -> tuple[list[int], float]:
    """The requests for each load, and the seconds that they all take."""
    requests = [_fewest(load, pace) for load in loads]
    most = [_most(load, n, pace) for load, n in zip(loads, requests, strict=True)]
    steps = []
    while True:
        steps.append((list(requests), _seconds(loads, requests, pace)))
        saved = {i: loads[i].tokens / n / (n + 1) for i, n in enumerate(requests) if n < most[i]}
        if not saved:
            break
        requests[max(saved, key=saved.__getitem__)] += 1
    fastest = min(seconds for _, seconds in steps)
    return next((counts, seconds) for counts, seconds in steps if seconds <= fastest * _AS_GOOD)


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


def _fewest(load: Load, pace: Pace) -> int:
    pieces_in_a_reply = pace.cap * _CAP_USED * load.pieces / max(load.tokens, 1)
    if pieces_in_a_reply < 1:
        fewest = load.pieces * math.ceil(1 / pieces_in_a_reply)
    else:
        fewest = math.ceil(load.pieces / int(pieces_in_a_reply))
    # A request larger than the minute's tokens would go out whole, and be refused.
    if (room := pace.tpm / (1 + _HELD_BACK) - REPEATED_INPUT[load.stage]) > 0:
        pieces_in_a_request = max(int(room * load.pieces / max(load.reading, 1)), 1)
        fewest = max(fewest, math.ceil(load.pieces / pieces_in_a_request))
    return fewest


def _most(load: Load, fewest: int, pace: Pace) -> int:
    """Once every worker is busy, a further request only waits for one of them."""
    return min(load.pieces, load.tokens // load.smallest, math.ceil(fewest / pace.parallel) * pace.parallel)


def _seconds(loads: Sequence[Load], requests: Sequence[int], pace: Pace) -> float:
    """Each request waits for a worker, for a slot of the minute, and for room among the minute's tokens."""
    now, slots, spent = 0.0, sorted(pace.slots), sorted(pace.spent)
    counted = sum(tokens for _, tokens in spent)
    for load, n in zip(loads, requests, strict=True):
        largest = math.ceil(load.pieces / n) / load.pieces if n <= load.pieces else 1 / n
        seconds = _SECONDS_PER_REQUEST + load.tokens * largest / _TOKENS_PER_SECOND
        size = load.input_tokens(n) // n
        held = int(size * _HELD_BACK)
        workers = [now] * min(n, pace.parallel)
        for _ in range(n):
            now = max(now, workers[0], slots[0] if slots else 0)
            if pace.tpm:
                while spent and counted + size + held > pace.tpm:
                    until, tokens = heapq.heappop(spent)
                    now, counted = max(now, until), counted - tokens
                heapq.heappush(spent, (now + SPAN, size))
                heapq.heappush(spent, (now + min(seconds, SPAN), held))
                counted += size + held
            heapq.heapreplace(workers, now + seconds)
            if slots:
                heapq.heapreplace(slots, now + SPAN)
        now = max(workers)
    return now
