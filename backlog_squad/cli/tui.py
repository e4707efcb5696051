"""`tui`."""

from typing import Annotated

import typer

from backlog_squad.cli.arguments import BacklogName, FlowOption, Local, require_screen
from backlog_squad.cli.flag_groups import with_flag_groups
from backlog_squad.cli.run import PlacementFlags, RunFlags
from backlog_squad.cli.spec_flags import SpecFlags
from backlog_squad.cli.team_backlog import entry_meant, with_entry
from backlog_squad.cli.team_file import TEAM_FILE, find_team_file
from backlog_squad.core.messages import tr
from backlog_squad.core.text import printable


@with_flag_groups
def tui(
    command: typer.Context,
    *,
    spec: Annotated[str | None, typer.Argument(metavar="[SPEC]", help="The spec to start with.")] = None,
    name: BacklogName = None,
    where: PlacementFlags,
    flow: FlowOption = None,
    local: Local = False,
) -> None:
    """Run a spec or a prompt on a full screen, with a say at each step."""
    from backlog_squad.cli.progress import session
    from backlog_squad.cli.summary import finish
    from backlog_squad.formats.result import RunResult

    require_screen()
    from backlog_squad.tui.app import SquadApp
    from backlog_squad.tui.launch import Given

    team = find_team_file()

    def flags_for(typed: str | None) -> RunFlags:
        specs = [typed] if typed else None
        flags = RunFlags(what=SpecFlags(spec=specs), name=name, where=where, flow=flow, local=local)
        entry = entry_meant(team, name, specs or ()) if team else None
        return with_entry(command, flags, entry) if entry else flags

    hint = ""
    # Among several backlogs, none is chosen yet: the person may want a council, or type a spec.
    if team and (spec or (name and team.named(name)) or (not name and len(team.entries) == 1)):
        first = flags_for(spec)
        hint = (
            ""
            if spec
            else tr(
                'Leave empty for "{name}" of {file}', name=first.name or tr("the backlog"), file=TEAM_FILE
            )
        )
    given = Given(lambda typed: flags_for(typed).unattended(command), hint)
    with session(command) as (context, _):
        app = SquadApp(context.setup, spec=spec or "", flow=flow, local=local, given=given)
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
