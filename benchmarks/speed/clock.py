"""A clock on which only waiting takes time, so that a busy machine does not change a result."""

import heapq
import itertools
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

from backlog_squad.core.clock import Clock

_THREADS = Path("/proc/self/task")
_LOOK_EVERY = 0.0005
_POLLS_WITHIN = 0.15
_A_POLL = 300_000
"""Nanoseconds. A waiting thread wakes now and then, and among dozens there is always one that just has."""


class VirtualClock(Clock):
    """Jumps to the next alarm once the kernel says that every other thread is asleep. Linux only."""

    def __init__(self) -> None:
        super().__init__()
        self._time = 0.0
        self._alarms: list[tuple[float, int, threading.Event]] = []
        self._order = itertools.count()
        self._lock = threading.Lock()
        self._keeper = threading.Thread(target=self._keep_time, daemon=True)
        self._running = True
        self._crawl_until = 0.0

    def __enter__(self) -> Self:
        self._keeper.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._running = False
        self._keeper.join()

    def now(self) -> float:
        return self._time

    def sleep(self, seconds: float) -> None:
        if seconds > 0:
            ringing = threading.Event()
            with self._lock:
                heapq.heappush(self._alarms, (self._time + seconds, next(self._order), ringing))
            ringing.wait()
        self.check()

    def crawl(self, seconds: float) -> None:
        """For that long, go a second at a time, so that a thread that polls `now` sees the time pass."""
        self._crawl_until = self._time + seconds

    def _keep_time(self) -> None:
        while self._running:
            time.sleep(_LOOK_EVERY)
            if not (self._alarms and _all_asleep()):
                continue
            if self._time < min(self._crawl_until, self._alarms[0][0] - 1):
                self._time += 1
                time.sleep(_POLLS_WITHIN)
            else:
                with self._lock:
                    self._time, _, ringing = heapq.heappop(self._alarms)
                ringing.set()


def _all_asleep() -> bool:
    """Three times over with no work between, since one thread can wake another while we go down the list."""
    if (first := _other_threads()) is None:
        return False
    for _ in range(2):
        time.sleep(_LOOK_EVERY)
        later = _other_threads()
        if later is None or later.keys() != first.keys():
            return False
        if any(later[thread] - first[thread] > _A_POLL for thread in first):
            return False
    return True


def _other_threads() -> dict[str, int] | None:
    """The nanoseconds that each has run so far, or None if one of them is running or ready to."""
    own, ran = str(threading.get_native_id()), {}
    with suppress(FileNotFoundError, ProcessLookupError):
        for thread in _THREADS.iterdir():
            if thread.name != own:
                if (thread / "stat").read_bytes().rpartition(b") ")[2][:1] != b"S":
                    return None
                ran[thread.name] = int((thread / "schedstat").read_bytes().split()[0])
        return ran
    return None
