"""Shows a run's events on standard error: a live line in a terminal, plain lines in a pipe."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer
from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from backlog_squad.backlog.item import Stage
from backlog_squad.cli.summary import discard
from backlog_squad.core import events
from backlog_squad.core.messages import tr, translatable
from backlog_squad.core.text import printable
from backlog_squad.drafting.events import ItemsDrafted
from backlog_squad.wiring import Context, Setup

_DOING: dict[str, str] = {
    Stage.ARCHITECTURE: translatable("writing the architecture note"),
    Stage.FEATURES: translatable("writing Features"),
    Stage.STORIES: translatable("writing Stories"),
    Stage.TASKS: translatable("writing Tasks"),
}
_SAME_WAIT = 5.0
"""Seconds. Requests that queue together would otherwise each report the same wait."""

log = logging.getLogger("backlog_squad")


class Progress(logging.Handler):
    def __init__(self, scrub: Callable[[str], str]) -> None:
        super().__init__()
        self._scrub = scrub
        self._console = Console(stderr=True, highlight=False, soft_wrap=True)
        self._live = Live(
            console=self._console, transient=True, get_renderable=self._status, redirect_stdout=False
        )
        self._guard = threading.RLock()
        self._streamed = ""

    _spinner = Spinner("dots")
    _doing = ""
    _drafted = 0
    _publishing = False
    _wait = ("", 0.0)

    def __call__(self, event: events.Event) -> None:
        with self._guard:
            match event:
                case events.Notice(text, warning):
                    log.log(logging.WARNING if warning else logging.INFO, text)
                case events.StepStarted(step, agent):
                    self._begin(f"{agent.title()}: {tr(_DOING[step]) if step in _DOING else step}")
                case ItemsDrafted(_, items) if items:
                    self._drafted += len(items)
                    if not self._live.is_started:
                        log.info("  %s", tr("{n} saved to the draft", n=self._drafted))
                case events.Repairing():
                    log.info("  %s", event.line())
                case events.Waiting(reason, seconds):
                    self._waiting(reason, seconds)
                case events.Output(_, text):
                    *lines, self._streamed = (self._streamed + text).split("\n")
                    for line in lines:
                        log.info("  │ %s", line)
                case events.ModelCalled() as call:
                    if self._streamed:
                        self(events.Output(call.step, "\n"))
                    log.debug(
                        "Request to %s:\n%s\nReply:\n%s", call.model, call.prompt, call.error or call.output
                    )
                case events.Written(done, total):
                    self._writing(done, total)

    def emit(self, record: logging.LogRecord) -> None:
        warning = record.levelno >= logging.WARNING
        line = printable(self._scrub(record.getMessage()))
        line = tr("Warning: {line}", line=line) if warning else line
        try:
            if self._console.is_terminal:
                self._console.print(Text(line, style="yellow" if warning else "dim"))
            else:
                print(line, file=sys.stderr, flush=True)
        except OSError:
            # Nobody reads the progress any more, which is no reason to leave the board half written.
            discard(sys.stderr)

    def pause(self) -> None:
        """Take the live line away, before a question or the summary."""
        self._live.stop()

    def _begin(self, doing: str) -> None:
        self._doing, self._drafted, self._publishing = doing, 0, False
        log.info(doing)
        if self._console.is_terminal and log.isEnabledFor(logging.INFO):
            self._live.start()

    def _waiting(self, reason: str, seconds: float) -> None:
        until = time.monotonic() + seconds
        if reason != self._wait[0] or until > self._wait[1] + _SAME_WAIT:
            log.info("  %s", tr("Waiting {seconds:.0f} s: {reason}", seconds=seconds, reason=reason))
            self._wait = (reason, until)

    def _writing(self, done: int, total: int) -> None:
        if not self._publishing:
            self._begin(tr("Board: writing"))
            self._publishing = True
        doing = tr("Board: {done} of {total} written", done=done, total=total)
        if doing != self._doing and not self._live.is_started:
            log.info("  %s", tr("{done} of {total} written", done=done, total=total))
        self._doing = doing

    def _status(self) -> Spinner:
        reason, until = self._wait
        left = until - time.monotonic()
        saved = ", " + tr("{n} saved to the draft", n=self._drafted) if self._drafted else ""
        waiting = " " + tr("(waiting {left:.0f} s: {reason})", left=left, reason=reason) if left > 0 else ""
        self._spinner.update(text=Text(printable(self._doing + saved + waiting)))
        return self._spinner


@contextmanager
def session(command: typer.Context) -> Iterator[tuple[Context, Progress]]:
    """Reads the settings, and shows progress until the block ends."""
    setup: Setup = command.obj()
    progress = Progress(setup.scrub)
    # With a handler of its own, the root logger stops printing libraries' warnings, which may hold a key.
    silence = logging.NullHandler()
    logging.root.addHandler(silence)
    logging.captureWarnings(True)
    log.setLevel(setup.log_level)
    log.addHandler(progress)
    try:
        yield Context(setup, progress), progress
    finally:
        progress.pause()
        log.removeHandler(progress)
        logging.root.removeHandler(silence)
        logging.captureWarnings(False)
