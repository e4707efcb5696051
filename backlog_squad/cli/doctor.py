"""`doctor`."""

import json
import os
import platform
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from backlog_squad import __version__
from backlog_squad.cli.arguments import Local
from backlog_squad.cli.flag_groups import with_flag_groups
from backlog_squad.cli.run import PlacementFlags, RunFlags
from backlog_squad.cli.spec_flags import SpecFlags
from backlog_squad.cli.team_backlog import entry_meant, with_entry, with_its_key
from backlog_squad.cli.team_file import find_team_file
from backlog_squad.core.errors import SquadError, UsageError, os_reason
from backlog_squad.core.messages import tr, translatable

if TYPE_CHECKING:
    from backlog_squad.formats.board import Trace
    from backlog_squad.runs.preflight import Check
    from backlog_squad.wiring import Setup

_HOME = "BACKLOG_SQUAD_HOME"
_STYLES = {translatable("ok"): "green", translatable("failed"): "bold red", translatable("skipped"): "dim"}


@with_flag_groups
def doctor(
    command: typer.Context,
    *,
    flow: Annotated[str | None, typer.Option(help="A bundled flow's name, or a file.")] = None,
    name: Annotated[str | None, typer.Option(help="Which of the team file's backlogs.")] = None,
    where: PlacementFlags,
    local: Local = False,
    write: Annotated[
        bool, typer.Option("--write", help="Rehearse a publication on the board, then take it back.")
    ] = False,
    trace: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Save the board's requests, without secrets or text, for a bug report."
        ),
    ] = None,
) -> None:
    """Check what a run with these options needs: settings, flow, board, models and store."""
    from tempfile import TemporaryDirectory

    from backlog_squad.cli.progress import session
    from backlog_squad.runs.preflight import Scope
    from backlog_squad.service.doctor import examine, without_settings

    flags = RunFlags(what=SpecFlags(), where=where, flow=flow)
    if (team := find_team_file()) and (entry := entry_meant(team, name, ())):
        flags = with_entry(command, flags, entry)
    placement = flags.where.placement()
    with ExitStack() as stack:
        try:
            context, _ = stack.enter_context(session(command))
            scratch = _with_home(command, stack.enter_context(TemporaryDirectory()))
        except SquadError as error:
            _report(without_settings(error))
        scope = Scope(flags.flow, placement, local, write, _trace_to(trace, stack) if trace else None)
        checks = examine(context, scratch, scope)
        _report(replace(check, text=with_its_key(command, check.text)) for check in checks)


def _trace_to(path: Path, stack: ExitStack) -> "Trace":
    """One JSON object a line, written as it happens, so that a trace outlives an interruption."""
    try:
        file = stack.enter_context(path.open("x", encoding="utf-8"))
    except OSError as error:
        raise UsageError(
            tr(
                "--trace {path}: {why}. Name a new file in a folder of yours.",
                path=path,
                why=os_reason(error),
            )
        ) from error

    def save(entry: dict[str, Any]) -> None:
        print(json.dumps(entry), file=file, flush=True)

    save({"backlog-squad": __version__, "python": platform.python_version(), "system": platform.system()})
    return save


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
        verdict = (f"{tr(check.verdict):<8} ", _STYLES[check.verdict])
        show([Text.assemble(verdict, (f"{tr(check.name):<11} ", "bold"), " ".join(check.text.splitlines()))])
        exit_status = max(exit_status, check.exit_status)
    raise typer.Exit(exit_status)
