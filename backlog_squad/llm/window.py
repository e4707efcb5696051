"""One model's sliding minute of requests and input tokens."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from backlog_squad.core.messages import tr

# The server counts arrivals and we count departures. The extra second covers the journey.
SPAN = 61.0


@dataclass(eq=False)
class Slot:
    """One request's place in the window."""

    tokens: int
    sent_at: float = 0.0


class Window:
    """Serves requests in the order they asked. It takes no lock: its owner does."""

    def __init__(self, rpm: int, tpm: int) -> None:
        self._rpm = rpm
        self._tpm = tpm
        self._sent: list[Slot] = []
        self._queue: list[Slot] = []
        self._paused_until = float("-inf")

    def join(self, slot: Slot) -> None:
        self._queue.append(slot)

    def leave(self, slot: Slot) -> None:
        if slot in self._queue:
            self._queue.remove(slot)

    def record(self, slot: Slot, now: float) -> None:
        self.leave(slot)
        slot.sent_at = now
        self._sent = [*(earlier for earlier in self._sent if earlier.sent_at + SPAN > now), slot]

    def pause(self, until: float) -> None:
        self._paused_until = max(self._paused_until, until)

    def turn(self, slot: Slot, now: float) -> tuple[float, str]:
        """When a queued request may go, and what holds it until then."""
        return next((at, reason) for queued, at, reason in self._timetable(now) if queued is slot)

    def free_slots(self, now: float) -> list[float]:
        if not self._rpm:
            return []
        taken = sorted([*(slot.sent_at for slot in self._sent), *(at for _, at, _ in self._timetable(now))])
        free_at = ([now] * self._rpm + [at + SPAN for at in taken])[-self._rpm :]
        return sorted(max(at, now, self._paused_until) - now for at in free_at)

    def spent(self, now: float) -> list[tuple[float, int]]:
        """Seconds until each request's tokens stop counting, and how many it has."""
        return [(slot.sent_at + SPAN - now, slot.tokens) for slot in self._sent if slot.sent_at + SPAN > now]

    def _timetable(self, now: float) -> Iterator[tuple[Slot, float, str]]:
        counted = deque(sorted((slot.sent_at, slot.tokens) for slot in self._sent))
        tokens = sum(size for _, size in counted)
        at, reason = max(now, self._paused_until), tr("the provider asked for a pause")
        for slot in self._queue:
            # A request larger than the whole token limit goes once the window is empty.
            while counted and (limit := self._limit_reached(len(counted) + 1, tokens + slot.tokens)):
                sent_at, size = counted.popleft()
                tokens -= size
                if sent_at + SPAN > at:
                    at, reason = sent_at + SPAN, limit
            counted.append((at, slot.tokens))
            tokens += slot.tokens
            yield slot, at, reason

    def _limit_reached(self, requests: int, tokens: int) -> str:
        if 0 < self._rpm < requests:
            return tr("the limit is {rpm} requests a minute", rpm=self._rpm)
        if 0 < self._tpm < tokens:
            return tr("the limit is {tpm:,} tokens a minute", tpm=self._tpm)
        return ""


@dataclass(frozen=True)
class Pace:
    slots: tuple[float, ...]
    """Seconds until each of the minute's requests may go. Empty when there is no limit."""
    cap: int
    """The tokens that one reply can hold."""
    parallel: int
    tpm: int = 0
    spent: tuple[tuple[float, int], ...] = ()
    """Seconds until some input tokens stop counting against `tpm`, and how many."""
