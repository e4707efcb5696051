"""`--review`: a person's checkpoints in a plain terminal."""

import os
import select
import sys
from pathlib import Path
from typing import BinaryIO

import typer
from rich.text import Text

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import AGENT, STAGE_OF, Stage
from backlog_squad.cli.progress import Progress
from backlog_squad.cli.summary import show
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.flows.checkpoints import Decision
from backlog_squad.formats.flow import CouncilStep


class TerminalCheckpoint:
    def __init__(self, progress: Progress, *, input_was_piped: bool, writes: bool = False) -> None:
        """`writes` says that the board is written to once the last checkpoint is passed."""
        self._progress = progress
        self._writes = writes
        self._keyboard = _terminal() if input_was_piped or not sys.stdin else sys.stdin.buffer

    def __call__(self, stage: Stage, backlog: Backlog) -> Decision:
        writes = self._writes and stage is Stage.TASKS
        return self._ask(_result_of(stage, backlog), AGENT[stage].title(), writes=writes)

    def after_turn(self, step: CouncilStep, answer: str) -> Decision:
        return self._ask([Text(answer)], step.role.title(), writes=False)

    def _ask(self, work: list[Text], agent: str, *, writes: bool) -> Decision:
        self._progress.pause()
        # Keys pressed before the work was on show say nothing about it.
        _waiting_keys(self._keyboard)
        show([Text(), *work, Text()], err=True)
        onward = tr("Enter writes to the board") if writes else tr("Enter continues")
        others = tr("`abort` stops, other text is a correction for {agent}.", agent=agent)
        typer.echo(f"{onward}, {others}\n> ", nl=False, err=True)
        # The end of input is not a yes.
        if not (line := self._keyboard.readline()):
            return Decision(abort=True)
        return Decision.typed((line + _waiting_keys(self._keyboard)).decode(errors="replace"))


def _waiting_keys(keyboard: BinaryIO) -> bytes:
    """Input already typed, such as the rest of a paste. Its blank lines would pass later checkpoints."""
    if sys.platform == "win32" or not keyboard.isatty():
        return b""
    import termios
    import tty

    mode, keys = termios.tcgetattr(keyboard), b""
    try:
        # A line that has not been ended can be read only in this mode.
        tty.setcbreak(keyboard.fileno(), termios.TCSANOW)
        while select.select([keyboard], [], [], 0.05)[0] and (more := os.read(keyboard.fileno(), 4096)):
            keys += more
    finally:
        termios.tcsetattr(keyboard, termios.TCSANOW, mode)
    return keys


def _terminal() -> BinaryIO:
    try:
        return Path("CON" if os.name == "nt" else "/dev/tty").open("rb")
    except OSError:
        raise UsageError(
            tr("--review needs a terminal when the input is piped. Give the input as an argument instead.")
        ) from None


def _result_of(stage: Stage, backlog: Backlog) -> list[Text]:
    if stage is Stage.ARCHITECTURE:
        return [Text(backlog.note)]
    lines = []
    for item in backlog.items:
        level = list(Stage).index(STAGE_OF[item.type])
        if item.live and level <= list(Stage).index(stage):
            indent, own = "  " * (level - 1), STAGE_OF[item.type] is stage
            lines.append(
                Text(f"{indent}{item.type.title()} {item.key}: {item.title}", "bold" if own else "dim")
            )
            body = "\n".join(filter(None, [item.description, item.criteria, item.contract])) if own else ""
            lines += [Text(f"{indent}    {line}") for line in body.splitlines()]
    return lines
