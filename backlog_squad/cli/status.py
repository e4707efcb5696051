"""`status`."""

from typing import Annotated

import typer

from backlog_squad.cli.arguments import Json, Local, one_line
from backlog_squad.cli.team_file import backlog_name


def status(
    command: typer.Context,
    name: Annotated[str | None, typer.Option(help="The backlog. By default, the only one.")] = None,
    local: Local = False,
    as_json: Json = False,
) -> None:
    """Show where each requirement stands, from the board alone."""
    from backlog_squad.cli.progress import session
    from backlog_squad.cli.status_lines import status_lines
    from backlog_squad.cli.summary import print_json, show
    from backlog_squad.service.status import backlog_status

    with session(command) as (context, _):
        result = backlog_status(context, name=backlog_name(one_line("--name", name)), local=local)
    if as_json:
        print_json(result.summary())
    else:
        show(list(status_lines(result)))
