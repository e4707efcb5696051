"""Time, passed in so that tests and benchmarks can replace it and a run can be stopped."""

import threading
import time
from datetime import date

from backlog_squad.core.errors import Interrupted


class Clock:
    """One run's clock. Every wait goes through it, so `stop` ends them all at once."""

    def __init__(self) -> None:
        self._stopped = threading.Event()

    def now(self) -> float:
        return time.monotonic()

    def today(self) -> date:
        return date.today()

    def sleep(self, seconds: float) -> None:
        self._stopped.wait(max(seconds, 0))
        self.check()

    def stop(self) -> None:
        self._stopped.set()

    def check(self) -> None:
        if self._stopped.is_set():
            raise Interrupted
