"""The least time for four stages in sequence, by trying every cut. It shares no code with the schedule."""

import math
from itertools import product

from backlog_squad.backlog.item import Stage
from benchmarks.speed.workload import OUTPUT_CAP, TOKENS, Model

_MOST_REQUESTS = 32


def floor(features: int, stories: int, tasks: int, rpm: int, model: Model) -> tuple[int, float]:
    """Requests and seconds, with Mimi in one request and the last two stages in exactly equal parts."""
    totals = (
        TOKENS[Stage.ARCHITECTURE],
        features * TOKENS[Stage.FEATURES],
        stories * TOKENS[Stage.STORIES],
        tasks * TOKENS[Stage.TASKS],
    )

    def seconds(cuts: tuple[int, ...]) -> float:
        starts: list[float] = []
        now = 0.0
        for tokens, n in zip(totals, cuts, strict=True):
            for _ in range(n):
                starts.append(max(now, starts[-rpm] + 60 if 0 < rpm <= len(starts) else 0))
            now = starts[-1] + model.seconds(math.ceil(tokens / n))
        return now

    choices = (range(math.ceil(tokens / OUTPUT_CAP), _MOST_REQUESTS + 1) for tokens in totals[2:])
    least, requests = min((seconds((1, 1, *cut)), 2 + sum(cut)) for cut in product(*choices))
    return requests, least
