"""The commands, and how the program starts and ends."""

import os
import signal
import sys
from collections.abc import Callable
from difflib import get_close_matches
from typing import TYPE_CHECKING, Annotated, Any

import typer

from backlog_squad.cli import (
    answer,
    council,
    doctor,
    export,
    flow,
    history,
    init,
    requirements,
    resolve,
    run,
    status,
    table,
    tui,
    undo,
)
from backlog_squad.cli.help import with_help_pages
from backlog_squad.cli.language import chosen_language
from backlog_squad.cli.streams import guard_streams
from backlog_squad.core.errors import Interrupted, SquadError, UsageError
from backlog_squad.core.messages import process_speaking, tr, translatable
from backlog_squad.core.text import printable

if TYPE_CHECKING:
    from backlog_squad.wiring import Setup

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_GROUPS: dict[str, list[Any]] = {
    translatable("Every day"): [run.run, status.status, answer.answer, resolve.resolve, undo.undo],
    translatable("Getting started"): [init.init, doctor.doctor, requirements.requirements],
    translatable("Reviewing before publishing"): [run.plan, run.apply, tui.tui, table.table],
    translatable("Coding agents"): [table.mcp, table.approve],
    translatable("More"): [export.export, council.council],
}
for group, commands in _GROUPS.items():
    for command in commands:
        app.command(rich_help_panel=group)(command)
app.add_typer(history.app, name="history", rich_help_panel="More")
app.add_typer(flow.app, name="flow", rich_help_panel="More")


def _version(wanted: bool) -> None:
    if wanted:
        from backlog_squad import __version__

        typer.echo(f"backlog-squad {__version__}")
        raise typer.Exit


@app.callback()
def about(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Turn a functional spec into a Feature > Story > Task backlog in Azure DevOps.

    `run` is the default command, so `backlog-squad spec.md` and `cat spec.md | backlog-squad` both work.
    With no keys set, it drafts a rule-based outline on a local board.

    Exit status: 0 complete; 1 failed; 2 bad usage, settings or input; 3 incomplete, and the same command
    continues; 4 --check found a change; 130 interrupted.
    """


def start(wire: Callable[[], "Setup"], arguments: list[str] | None = None) -> None:
    """Always ends in SystemExit."""
    guard_streams()
    with process_speaking(chosen_language()):
        _main(wire, sys.argv[1:] if arguments is None else arguments)


def _main(wire: Callable[[], "Setup"], arguments: list[str]) -> None:
    command = typer.main.get_command(with_help_pages(app))
    # `docker stop` and a cancelled pipeline end a run as cleanly as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        command.main(_with_a_command(arguments, list(getattr(command, "commands", ()))), obj=wire)
    except SquadError as error:
        typer.echo(f"{tr('Error')}: {printable(str(error))}", err=True)
        sys.exit(error.exit_status)
    except (Interrupted, KeyboardInterrupt):
        sys.exit(130)


def _with_a_command(arguments: list[str], commands: list[str]) -> list[str]:
    first = arguments[0] if arguments else ""
    if first in (*commands, "-h", "--help", "--version"):
        return arguments
    if (
        first.isalpha()
        and not os.path.lexists(first)
        and (close := get_close_matches(first, commands, 1, 0.7))
    ):
        missing = tr('There is no command or file "{typed}".', typed=first)
        raise UsageError(f"{missing} " + tr('Did you mean "{close}"?', close=close[0]))
    return ["run", *arguments]
