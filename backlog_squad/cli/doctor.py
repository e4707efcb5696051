"""`doctor`."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from backlog_squad.cli.arguments import Local, field_values
from backlog_squad.cli.run import Area, Field, Iteration, Parent, Tag
from backlog_squad.core.errors import SquadError

if TYPE_CHECKING:
    from backlog_squad.service.doctor import Check
    from backlog_squad.service.setup import Setup

_HOME = "BACKLOG_SQUAD_HOME"
_STYLES = {"ok": "green", "failed": "bold red", "skipped": "dim"}


def doctor(
    command: typer.Context,
    flow: Annotated[str | None, typer.Option(help="A bundled flow's name, or a file.")] = None,
    area: Area = None,
    iteration: Iteration = None,
    tag: Tag = None,
    parent: Parent = None,
    field: Field = None,
    local: Local = False,
) -> None:
    """Check what a run with these options needs: settings, flow, board, models and store."""
    from tempfile import TemporaryDirectory

    from backlog_squad.cli.progress import session
    from backlog_squad.core.board import Placement
    from backlog_squad.service.doctor import examine, without_settings

    placement = Placement(
        area=area or None,
        iteration=iteration or None,
        tags=tuple(tag or ()),
        parent=parent,
        fields=field_values(field or ()),
    )
    with ExitStack() as stack:
        try:
            context, _ = stack.enter_context(session(command))
            scratch = _with_home(command, stack.enter_context(TemporaryDirectory()))
        except SquadError as error:
            _report(without_settings(error))
        _report(examine(context, scratch, flow, placement, local=local))


def _with_home(command: typer.Context, folder: str) -> "Setup":
    """The same settings, with another data folder."""
    before = os.environ.pop(_HOME, None)
    os.environ[_HOME] = folder
    try:
        setup: Setup = command.obj()
    finally:
        del os.environ[_HOME]
        os.environ.update({} if before is None else {_HOME: before})
    return setup


def _report(checks: Iterable["Check"]) -> NoReturn:
    """Each line is shown as soon as it is known, because a silent server takes a while."""
    from rich.text import Text

    from backlog_squad.cli.summary import show

    exit_status = 0
    for check in checks:
        verdict = (f"{check.verdict:<9}", _STYLES[check.verdict])
        show([Text.assemble(verdict, (f"{check.name:<12}", "bold"), " ".join(check.text.splitlines()))])
        exit_status = max(exit_status, check.exit_status)
    raise typer.Exit(exit_status)
