"""The audit log: what ran, which models it called and which items it changed, as JSON lines.

No sentence is ever copied into it. Even an error can quote a title, or a prompt that a provider echoed.
"""

import json
import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from backlog_squad.core import events
from backlog_squad.core.errors import Interrupted
from backlog_squad.core.messages import tr
from backlog_squad.drafting.events import ItemsDrafted
from backlog_squad.store.database import private_folder
from backlog_squad.wiring import Context

_LOCK_SECONDS = 10


def audit_file(home: Path) -> Path:
    return home / "logs" / "audit.jsonl"


class Audit:
    """The lines of one command. As a listener, it takes a run's events from any thread."""

    def __init__(self, context: Context, command: str, run: str | None = None) -> None:
        self.ending: dict[str, Any] = {}
        """What the run's last line will say."""
        self.failure = ""
        """Why the first line that could not be written was lost."""
        self._context = context
        self._identity = {"command": command, "run": run, "pid": os.getpid()}
        self._turn = threading.Lock()

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.StepStarted(step, agent):
                self.record("INFO", "step_started", step=step, agent=agent)
            case events.StepFinished(step):
                self.record("INFO", "step_finished", step=step)
            case events.ModelCalled() as call:
                self.record(
                    "WARNING" if call.error else "INFO",
                    "model_called",
                    step=call.step,
                    agent=call.agent,
                    model=call.model,
                    seconds=round(call.seconds, 3),
                    input_tokens=call.input_tokens,
                    output_tokens=call.output_tokens,
                    ok=not call.error,
                )
            case events.Repairing(step, reasons):
                self.record("INFO", "repairing", step=step, reasons=len(reasons))
            case ItemsDrafted(step, items):
                self.record("DEBUG", "items_drafted", step=step, keys=[item.key for item in items])
            case events.Waiting(_, seconds):
                self.record("DEBUG", "waiting", seconds=round(seconds, 3))
            case events.Written(done, total):
                self.record("DEBUG", "written", done=done, total=total)

    def record(self, level: str, event: str, **facts: Any) -> None:
        """A log that cannot be written is reported once. It must not stop a run between two writes."""
        setup, ranks = self._context.setup, logging.getLevelNamesMapping()
        if ranks[level] < ranks[setup.audit.level]:
            return
        time = datetime.now(UTC).isoformat(timespec="milliseconds")
        line = json.dumps({"time": time, "level": level, "event": event, **self._identity, **facts})
        with self._turn:
            try:
                self._append(f"{setup.scrub(line)}\n".encode())
            except OSError as error:
                if not self.failure:
                    self.failure = tr("The audit log could not be written: {error}.", error=error)
                    self._context.listener(events.Notice(self.failure, warning=True))

    def _append(self, line: bytes) -> None:
        """logging's rotating handler keeps its file open, and so loses lines when processes share one."""
        path, options = audit_file(self._context.setup.home), self._context.setup.audit
        with FileLock(private_folder(path.parent) / "audit.lock", timeout=_LOCK_SECONDS, mode=0o600):
            size = path.stat().st_size if path.is_file() else 0
            if size and size + len(line) > options.max_bytes:
                _rotate(path, options.backups)
            with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(line)


@contextmanager
def audited(context: Context, command: str, run: str, **facts: Any) -> Iterator[Audit]:
    """Writes a run's first and last lines, however it ends. Pass the run's events to what it gives."""
    audit = Audit(context, command, run)
    audit.record("INFO", "run_started", **facts)
    try:
        yield audit
    except BaseException as error:
        status = "incomplete" if isinstance(error, KeyboardInterrupt | Interrupted) else "failed"
        audit.ending = {"status": status, "error": type(error).__name__} | audit.ending
        raise
    finally:
        ending = {"status": "complete"} | audit.ending
        level = {"complete": "INFO", "incomplete": "WARNING"}.get(ending["status"], "ERROR")
        audit.record(level, "run_finished", **ending)


def _rotate(path: Path, backups: int) -> None:
    names = [path, *(path.with_name(f"{path.name}.{number}") for number in range(1, backups + 1))]
    for number in reversed(range(backups)):
        if names[number].exists():
            names[number].replace(names[number + 1])
