"""`undo`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from backlog_squad.cli.arguments import Json, Local, Yes, confirmed
from backlog_squad.cli.team_file import find_team_file
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr

if TYPE_CHECKING:
    from backlog_squad.formats.result import Change
    from backlog_squad.store.runs import PastRun


def undo(
    command: typer.Context,
    run: Annotated[
        str | None, typer.Argument(metavar="[RUN]", help="By default, the last that wrote.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="Take back the last run of this backlog.")] = None,
    yes: Yes = False,
    local: Local = False,
    as_json: Json = False,
) -> None:
    """Take back one run, sparing whatever a person has touched."""
    from rich.text import Text

    from backlog_squad.cli.changed_items import undo_line
    from backlog_squad.cli.progress import session
    from backlog_squad.cli.summary import finish, show
    from backlog_squad.formats.board import shown_address
    from backlog_squad.service.undo import undo_run

    team = None if run or name else find_team_file()

    def confirm(target: "PastRun", changes: Sequence["Change"]) -> bool:
        # Runs of other folders are in the same history, and here the team's backlog is probably meant.
        if team and team.names and not team.named(target.name):
            raise UsageError(
                tr(
                    'The last run was of "{name}", which {path} does not list. Say which backlog you '
                    "mean with --name.",
                    name=target.name,
                    path=team.path,
                )
            )
        heading = Text(
            tr(
                'Undoing run {id} of "{name}" on {board}:',
                id=target.id,
                name=target.name,
                board=shown_address(target.board),
            ),
            "bold",
        )
        show([heading, *map(undo_line, changes)], err=True)
        return confirmed(tr("Removed items go to the recycle bin. Go ahead?"), yes)

    with session(command) as (context, _):
        result = undo_run(context, run, confirm, local=local, name=name)
    finish(result, as_json)
