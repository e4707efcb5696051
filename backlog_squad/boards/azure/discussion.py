"""Reads the comments on a work item."""

from collections.abc import Iterator

from markdown_it import MarkdownIt

from backlog_squad.boards.azure import wire
from backlog_squad.boards.azure.address import segment
from backlog_squad.boards.azure.transport import Refusal, RestCall, Transport
from backlog_squad.boards.conventions import comment_text, is_our_comment, timestamp
from backlog_squad.core.errors import BoardError
from backlog_squad.core.messages import tr
from backlog_squad.formats.board import Comment

# The route is still a preview, and each API version has its own revision of it.
_PREVIEWS = {"7.1": 4, "7.0": 3, "6.0": 3, "5.0": 2}
_BY_REVISION = "5.0"


def peoples_comments(transport: Transport, item: wire.WorkItem) -> list[Comment]:
    try:
        # A comment that is added between two pages makes another appear on both.
        held = {comment.id: comment for comment in _comments(transport, item)}
    except Refusal as refusal:
        raise BoardError(
            tr(
                "Azure DevOps would not show the discussion of #{id}: {message} Check that the item "
                "still exists, and that the token's owner can open it.",
                id=item.id,
                message=refusal.complaint.message,
            )
        ) from None
    return [
        Comment(
            id=id_,
            version=comment.version,
            text=comment_text(markup),
            author=comment.author.display_name,
            date=timestamp(comment.date),
        )
        for id_, comment in sorted(held.items())
        if not (comment.is_deleted or is_our_comment(markup := _html(comment)))
    ]


def _comments(transport: Transport, item: wire.WorkItem) -> Iterator[wire.Comment]:
    # The route names a project, and a person may have moved the item to another.
    path = f"/{segment(item.text('System.TeamProject'))}/_apis/wit/workItems/{item.id}/comments"
    by_revision = transport.version == _BY_REVISION
    query: dict[str, str | int] = {"order": "asc"}
    asked = []
    while query not in asked:
        asked.append(query)
        call = RestCall("GET", path, query=query, preview=_PREVIEWS[transport.version])
        page = transport.fetch(wire.CommentPage, call)
        yield from page.comments
        if page.continuation_token:
            query = query | {"continuationToken": page.continuation_token}
        elif by_revision and page.comments:
            query = query | {"fromRevision": max(comment.id for comment in page.comments) + 1}


def _html(comment: wire.Comment) -> str:
    if str(comment.format).lower() not in ("markdown", "0"):
        return comment.text
    # Only the inline marks are read, so that a list keeps its numbers. With HTML off, `List<T>` stays.
    return str(MarkdownIt("commonmark", {"html": False, "breaks": True}).renderInline(comment.text))
