"""`table`, `mcp` and `approve`."""

import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from backlog_squad.cli.arguments import asked_yes_or_no
from backlog_squad.core.errors import UsageError
from backlog_squad.core.extras import require_extra
from backlog_squad.core.messages import process_speaking, tr, translatable
from backlog_squad.core.text import printable, shorten

if TYPE_CHECKING:
    from backlog_squad.store.topics.records import Authorization
    from backlog_squad.table.publish_preview import Preview

_ASKS = {
    "question": translatable("asks"),
    "share_file": translatable("asks to share a file"),
    "reset_topic": translatable("asks to erase everything in the topic"),
    "delete_topic": translatable("asks to delete the topic"),
    "publish": translatable("asks to publish the draft"),
    "answer": translatable("proposes an answer"),
    "task": translatable("asks to go on with a task"),
}


def table(command: typer.Context) -> None:
    """Serve the refinement table's page on this machine, until Ctrl-C."""
    require_extra("table", "starlette", "uvicorn")
    from backlog_squad.cli.progress import session
    from backlog_squad.web.server import serve
    from backlog_squad.wiring import Context

    def ready(url: str, token: str, token_file: Path) -> None:
        # Output that is not a terminal may be a log, which must not hold the token.
        if sys.stdout.isatty():
            typer.echo(tr("The table is at {url}#token={token}\nCtrl-C stops it.", url=url, token=token))
        else:
            typer.echo(
                tr("The table is at {url}\nIts token is in {token_file}", url=url, token_file=token_file)
            )

    with session(command) as (context, _):
        serve(Context(context.setup), ready, command.obj)


def mcp(command: typer.Context) -> None:
    """Serve the table to a coding agent, over MCP on standard input and output."""
    require_extra("mcp", "mcp")
    from backlog_squad.cli.progress import session
    from backlog_squad.mcp_server.server import serve
    from backlog_squad.wiring import Context

    # Its errors are read by a model.
    with session(command) as (context, _), process_speaking("en"):
        serve(Context(context.setup), command.obj)


def approve(
    command: typer.Context,
    request_id: Annotated[
        int | None, typer.Argument(metavar="[ID]", help="Omit it to list the requests that wait.")
    ] = None,
) -> None:
    """Review an agent's request in a terminal, and allow or refuse it."""
    from backlog_squad.cli.progress import session
    from backlog_squad.cli.summary import finish
    from backlog_squad.table import answers, publishing
    from backlog_squad.table.jobs import Workshop
    from backlog_squad.table.person import Person

    if request_id is not None and not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError(
            tr("A person must approve this, in a terminal or on the table's page. Nothing was done.")
        )
    with session(command) as (context, _), closing(Workshop(context)) as workshop:
        if request_id is None:
            _echo([_headline(each) for each in workshop.table.pending()] or [tr("No request is waiting.")])
            return
        request = publishing.waiting_request(workshop.table, request_id)
        preview = publishing.preview_request(workshop, request_id) if request.kind == "publish" else None
        _echo([*_request_lines(request), *(_plan_lines(preview) if preview else ())])
        if not _agrees():
            Person(workshop.table).refuse(request_id)
            typer.echo(tr("Request {request_id} was refused.", request_id=request_id))
            return
        if request.kind == "answer":
            author = typer.prompt(tr("Your name, to show with the decision"))
            answers.approve_answer(workshop, request_id, author)
            typer.echo(
                tr("Request {request_id} was allowed, and the draft has the answer.", request_id=request_id)
            )
            return
        if not preview:
            publishing.allow(workshop.table, request_id)
            typer.echo(tr("Request {request_id} was allowed.", request_id=request_id))
            return
        result = publishing.publish(workshop, request.topic, preview.seal, request_id)
    finish(result, as_json=False)


def _agrees() -> bool:
    return asked_yes_or_no("\n" + tr("Allow it? No refuses it, and Ctrl-C leaves it waiting"), default=None)


def _echo(lines: list[str]) -> None:
    typer.echo(printable("\n".join(lines)))


def _row(label: str, value: object) -> str:
    return f"{label:<9} {value}"


def _headline(request: "Authorization") -> str:
    return tr(
        "Request {id}, in #{topic}: {requester} {asks}.",
        id=request.id,
        topic=request.topic,
        requester=request.requester,
        asks=tr(_ASKS[request.kind]),
    )


def _request_lines(request: "Authorization") -> Iterator[str]:
    yield _headline(request)
    # Marked, so that an agent's words cannot pass for the plan below them.
    yield from (f"  > {line}" for line in request.text.splitlines())
    if request.kind == "answer" and (proposal := request.payload):
        yield _row(tr("About"), f"{proposal['id']}: {' '.join(proposal['about'].split())}")
        yield _row(tr("Answer"), proposal["answer"])
    if request.kind == "share_file":
        yield _row(tr("File"), request.subject)
        if path := (request.payload or {}).get("path"):
            yield _row(tr("Read from"), path)


def _plan_lines(preview: "Preview") -> Iterator[str]:
    from backlog_squad.formats.board import shown_address

    yield ""
    for change in preview.changes:
        detail = change.reason or ", ".join(change.fields)
        line = f"{tr(change.action):<9} {change.key}  {shorten(change.title, 100)}"
        yield f"{line}  ({detail})" if detail else line
    yield ""
    yield _row(
        tr("Backlog"), tr("{name}, on {board}", name=preview.backlog, board=shown_address(preview.board))
    )
    yield _row(tr("Changes"), ", ".join(f"{tr(action)}: {count}" for action, count in preview.counts.items()))
    for name, value in preview.placement.model_dump(mode="json", exclude_defaults=True).items():
        yield f"{name.title():<9} {value}"
    if preview.outline:
        yield _row(tr("Drafter"), tr("outline, by rule: no language model was used"))
    yield from (_row(tr("Gap"), gap) for gap in preview.gaps)
    yield from (_row(tr("Error"), error.message) for error in preview.errors)
    if preview.report:
        yield _row(tr("Full text"), preview.report)
