"""A job's events, gathered into what a page shows of it."""

import threading
import time
from collections.abc import Callable

from backlog_squad.core import events
from backlog_squad.core.text import shorten
from backlog_squad.drafting.events import ItemsDrafted
from backlog_squad.store.topics.records import Payload


class JobProgress:
    def __init__(self, scrub: Callable[[str], str]) -> None:
        self._scrub = scrub
        self._lock = threading.Lock()
        self._now: Payload = {}
        self._items: dict[str, Payload] = {}
        self._moved = False
        self.warnings: list[str] = []

    def __call__(self, event: events.Event) -> None:
        with self._lock:
            match event:
                case events.StepStarted(step, agent):
                    self._now = {"step": step, "agent": agent}
                case ItemsDrafted(_, items):
                    self._now |= {"detail": "", "until": None}
                    for item in items:
                        shown = {"key", "type", "title", "parent_key", "status"}
                        self._items[item.key] = item.model_dump(mode="json", include=shown)
                case events.Repairing(_, reasons) if reasons:
                    self._tell(event.line())
                case events.Waiting(reason, seconds):
                    self._tell(reason, until=time.time() + seconds)
                case events.Notice(text, warning):
                    self._tell(text)
                    self.warnings += [self._scrub(text)] if warning else []
                case events.Written(done, total):
                    self._now = {"written": done, "total": total}
                case _:
                    return
            self._moved = True

    def news(self) -> Payload | None:
        """How things stand, if that has changed since the last call."""
        with self._lock:
            moved, self._moved = self._moved, False
            return {**self._now, "items": list(self._items.values())} if moved else None

    def _tell(self, text: str, until: float | None = None) -> None:
        self._now |= {"detail": shorten(self._scrub(text), 200), "until": until}
