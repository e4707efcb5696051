"""`answer`."""

from typing import Annotated

import typer

from backlog_squad.cli.arguments import Local, one_line
from backlog_squad.cli.team_file import backlog_name
from backlog_squad.core.messages import tr
from backlog_squad.core.text import printable


def answer(
    command: typer.Context,
    id_: Annotated[str, typer.Argument(metavar="ID", help="A question, such as Q3, or a requirement.")],
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="What was decided.")],
    name: Annotated[str | None, typer.Option(help="The backlog. By default, the only one.")] = None,
    local: Local = False,
) -> None:
    """Answer a question, or record a decision on a requirement."""
    from backlog_squad.cli.progress import session
    from backlog_squad.service import answer as service

    with session(command) as (context, _):
        done = service.answer(
            context, id_, " ".join(text), name=backlog_name(one_line("--name", name)), local=local
        )
    place = f"#{done.item.id} {done.item.url}".strip()
    typer.echo(
        printable(tr("{subject}: left as a comment on {place}", subject=done.decision.subject, place=place))
    )
    typer.echo(tr("The next run revises the items that it concerns."))
