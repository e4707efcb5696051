"""`--review`: a person's checkpoints in a plain terminal."""

import os
import sys
from pathlib import Path
from typing import TextIO

import typer
from rich.text import Text

from backlog_squad.cli.progress import Progress
from backlog_squad.cli.summary import show
from backlog_squad.core.backlog import Backlog
from backlog_squad.core.errors import UsageError
from backlog_squad.core.flow import CouncilStep
from backlog_squad.core.item import AGENT, STAGE_OF, Stage
from backlog_squad.service.checkpoints import Decision


class TerminalCheckpoint:
    def __init__(self, progress: Progress, *, input_was_piped: bool) -> None:
        self._progress = progress
        self._keyboard = _terminal() if input_was_piped else sys.stdin

    def __call__(self, stage: Stage, backlog: Backlog) -> Decision:
        return self._ask(_result_of(stage, backlog), AGENT[stage].title())

    def after_turn(self, step: CouncilStep, answer: str) -> Decision:
        return self._ask([Text(answer)], step.role.title())

    def _ask(self, work: list[Text], agent: str) -> Decision:
        self._progress.pause()
        show([Text(), *work, Text()], err=True)
        typer.echo(
            f"Enter continues, `abort` stops, other text goes to {agent} as a correction.\n> ",
            nl=False,
            err=True,
        )
        # The end of input is not a yes.
        line = self._keyboard.readline()
        answer = line.strip()
        if not line or answer.lower() in ("a", "abort", "q", "quit", "n", "no"):
            return Decision(abort=True)
        return Decision() if answer.lower() in ("", "c", "continue", "y", "yes", "ok") else Decision(answer)


def _terminal() -> TextIO:
    try:
        return Path("CON" if os.name == "nt" else "/dev/tty").open()
    except OSError:
        raise UsageError(
            "--review needs a terminal when the input is piped. Give the input as an argument instead."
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
