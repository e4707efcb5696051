import threading

from backlog_squad.core.clock import Clock


class FakeClock(Clock):
    """Sleeping moves the time on and returns at once."""

    def __init__(self):
        super().__init__()
        self.time = 0.0
        self.slept = []
        self._lock = threading.Lock()

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.check()
        with self._lock:
            self.slept.append(seconds)
            self.time += max(seconds, 0)
