"""On Azure, an item's marker is the comment of a hyperlink."""

import re
from collections.abc import Iterable

from backlog_squad.boards.azure import wire
from backlog_squad.boards.azure.address import MARKER_QUERY
from backlog_squad.boards.conventions import FILE_PREFIX
from backlog_squad.formats.marker import Marker, decode_marker

_COMMENT_LIMIT = 255
_EXPLANATION = "(keeps this item in step with its spec; do not edit)"
_TALLY = re.compile(r" c=([0-9]+)\b")


def link_comment(marker: Marker, our_comments: int = 0) -> str:
    """People read this on the Links tab, so it says what it is for.

    It also counts the comments that we have left in the item's discussion: Azure reports only the
    total, and asking whose they are would cost a request for each item.
    """
    # The format's name stays first, since that is where every release looks for it.
    name, _, parts = marker.encode().partition(" ")
    tally = f" c={our_comments}" if our_comments else ""
    # Without the tally our comments pass for a person's, which only makes undo more careful.
    choices = (f"{name} {_EXPLANATION} {parts}{tally}", f"{name} {parts}{tally}")
    return next((text for text in choices if len(text) <= _COMMENT_LIMIT), marker.encode())


def longest_marker() -> Marker:
    """For a trial, since a real marker's comment may fill the limit."""
    room = _COMMENT_LIMIT - len(link_comment(Marker("check", "-")))
    return Marker("check", "-" * (1 + room))


def is_marker(relation: wire.Relation) -> bool:
    """Whatever comes before the query: projects get renamed, and servers have several names."""
    return relation.rel == wire.HYPERLINK and MARKER_QUERY in relation.url


def is_our_file(link: wire.Relation) -> bool:
    return link.rel == wire.ATTACHMENT and link.text("name").startswith(FILE_PREFIX)


def marker_links(item: wire.WorkItem, backlog: str) -> list[wire.Relation]:
    return [link for link in item.links if is_marker(link) and link.url.endswith(f"={backlog}")]


def newest_marker(relations: Iterable[wire.Relation]) -> Marker | None:
    markers = (decode_marker(link.text("comment")) for link in relations if is_marker(link))
    return max(filter(None, markers), key=lambda marker: marker.generation, default=None)


def our_comments(item: wire.WorkItem) -> int:
    tallies = (_TALLY.search(link.text("comment")) for link in item.links if is_marker(link))
    return max((int(tally[1]) for tally in tallies if tally), default=0)
