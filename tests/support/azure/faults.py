"""What can go wrong between a client and Azure DevOps, and when it will."""

import random

ANY_REQUEST = (
    "429",  # Blocked, with Retry-After. Nothing is saved.
    "503",  # Nothing is saved.
    "reset",  # The connection drops before anything is saved.
    "retry-after",  # The request succeeds, and asks for a pause.
)
WRITES_ONLY = (
    "lost reply",  # Saved, then the connection drops.
    "commit then 500",
    "late commit",  # The connection drops, and the write lands some requests later.
    "partial batch",  # Every second entry fails with 500, starting with the first.
    "short reply",  # The first half is saved, and the reply is a single error.
    "lagging queries",  # Saved, but the next queries do not see it.
)
FAULTS = ANY_REQUEST + WRITES_ONLY


class Faults:
    def __init__(self):
        self.injected = []
        self.retry_after = 3
        """Seconds. Make it a small fraction for a client on a real clock."""
        self.late_by = 3
        """How many requests are answered before a late commit lands."""
        self.lag = 2
        """How many queries miss a write under "lagging queries"."""
        self.clear()

    def clear(self):
        self._scheduled = {"read": [], "write": [], "probe": [], "upload": []}
        self._random, self._rate, self._choices = random.Random(0), 0, ()

    def schedule(self, fault, *, on="write", after=0, times=1):
        """Let `after` more requests of that kind through, then spoil `times` of them. Calls queue up."""
        assert fault in (FAULTS if on == "write" else ANY_REQUEST), fault
        self._scheduled[on] += [None] * after + [fault] * times

    def randomly(self, seed, rate=0.2, choices=FAULTS):
        assert set(choices) <= set(FAULTS), choices
        self._random, self._rate, self._choices = random.Random(seed), rate, choices

    def next(self, kind):
        fault = None
        if self._scheduled[kind]:
            fault = self._scheduled[kind].pop(0)
        elif self._random.random() < self._rate:
            possible = [name for name in self._choices if kind == "write" or name in ANY_REQUEST]
            fault = self._random.choice(possible) if possible else None
        if fault:
            self.injected.append(fault)
        return fault
