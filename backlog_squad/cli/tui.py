"""`tui`."""

import sys
from typing import Annotated

import typer

from backlog_squad.cli.arguments import FlowOption, Local
from backlog_squad.core.errors import UsageError
from backlog_squad.core.extras import require_extra
from backlog_squad.core.text import printable


def tui(
    command: typer.Context,
    spec: Annotated[str | None, typer.Argument(metavar="[SPEC]", help="The spec to start with.")] = None,
    flow: FlowOption = None,
    local: Local = False,
) -> None:
    """Run a spec or a prompt on a full screen, with a say at each step."""
    from backlog_squad.cli.progress import session
    from backlog_squad.cli.summary import finish
    from backlog_squad.formats.result import RunResult

    require_screen()
    from backlog_squad.tui.app import SquadApp

    with session(command) as (context, _):
        app = SquadApp(context.setup, spec=spec or "", flow=flow, local=local)
        app.run()
    if app.return_code:
        raise typer.Exit(app.return_code)
    # The screen is gone by now, so the last run's result is left in the terminal.
    if isinstance(app.result, RunResult):
        finish(app.result, as_json=False)
    if isinstance(app.result, Exception):
        raise app.result
    if app.result:
        typer.echo(app.result.answer or printable(app.result.problem), err=bool(app.result.exit_status))
        raise typer.Exit(app.result.exit_status)


def require_screen() -> None:
    require_extra("tui", "textual")
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        raise UsageError("This needs a terminal. `run`, `council` and `flow edit` work without one.")
