"""`table`, `mcp` and `approve`."""

import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from backlog_squad.core.errors import UsageError
from backlog_squad.core.extras import require_extra
from backlog_squad.core.text import printable, shorten

if TYPE_CHECKING:
    from backlog_squad.store.topics.records import Authorization
    from backlog_squad.table.publish_preview import Preview

_ASKS = {
    "question": "asks",
    "share_file": "asks to share a file",
    "reset_topic": "asks to erase everything in the topic",
    "delete_topic": "asks to delete the topic",
    "publish": "asks to publish the draft",
    "answer": "proposes an answer",
    "task": "asks to go on with a task",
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
            typer.echo(f"The table is at {url}#token={token}\nCtrl-C stops it.")
        else:
            typer.echo(f"The table is at {url}\nIts token is in {token_file}")

    with session(command) as (context, _):
        serve(Context(context.setup), ready, command.obj)


def mcp(command: typer.Context) -> None:
    """Serve the table to a coding agent, over MCP on standard input and output."""
    require_extra("mcp", "mcp")
    from backlog_squad.cli.progress import session
    from backlog_squad.mcp_server.server import serve
    from backlog_squad.wiring import Context

    with session(command) as (context, _):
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
            "A person must approve this, in a terminal or on the table's page. Nothing was done."
        )
    with session(command) as (context, _), closing(Workshop(context)) as workshop:
        if request_id is None:
            _echo([_headline(each) for each in workshop.table.pending()] or ["No request is waiting."])
            return
        request = publishing.waiting_request(workshop.table, request_id)
        preview = publishing.preview_request(workshop, request_id) if request.kind == "publish" else None
        _echo([*_request_lines(request), *(_plan_lines(preview) if preview else ())])
        if not _agrees():
            Person(workshop.table).refuse(request_id)
            typer.echo(f"Request {request_id} was refused.")
            return
        if request.kind == "answer":
            author = typer.prompt("Your name, to show with the decision")
            answers.approve_answer(workshop, request_id, author)
            typer.echo(f"Request {request_id} was allowed, and the draft has the answer.")
            return
        if not preview:
            publishing.allow(workshop.table, request_id)
            typer.echo(f"Request {request_id} was allowed.")
            return
        result = publishing.publish(workshop, request.topic, preview.seal, request_id)
    finish(result, as_json=False)


def _agrees() -> bool:
    try:
        return typer.confirm("\nAllow it? No refuses it, and Ctrl-C leaves it waiting", default=None)
    except typer.Abort:
        raise KeyboardInterrupt from None


def _echo(lines: list[str]) -> None:
    typer.echo(printable("\n".join(lines)))


def _headline(request: "Authorization") -> str:
    return f"Request {request.id}, in #{request.topic}: {request.requester} {_ASKS[request.kind]}."


def _request_lines(request: "Authorization") -> Iterator[str]:
    yield _headline(request)
    # Marked, so that an agent's words cannot pass for the plan below them.
    yield from (f"  > {line}" for line in request.text.splitlines())
    if request.kind == "answer" and (proposal := request.payload):
        yield f"About     {proposal['id']}: {' '.join(proposal['about'].split())}"
        yield f"Answer    {proposal['answer']}"
    if request.kind == "share_file":
        yield f"File      {request.subject}"
        if path := (request.payload or {}).get("path"):
            yield f"Read from {path}"


def _plan_lines(preview: "Preview") -> Iterator[str]:
    yield ""
    for change in preview.changes:
        detail = change.reason or ", ".join(change.fields)
        line = f"{change.action:<9} {change.key}  {shorten(change.title, 100)}"
        yield f"{line}  ({detail})" if detail else line
    yield ""
    yield f"Backlog   {preview.backlog}, on {preview.board}"
    yield f"Changes   {', '.join(f'{action}: {count}' for action, count in preview.counts.items())}"
    for name, value in preview.placement.model_dump(mode="json", exclude_defaults=True).items():
        yield f"{name.title():<9} {value}"
    if preview.outline:
        yield "Drafter   outline, by rule: no language model was used"
    yield from (f"Gap       {gap}" for gap in preview.gaps)
    yield from (f"Error     {error.message}" for error in preview.errors)
    if preview.report:
        yield f"Full text {preview.report}"
