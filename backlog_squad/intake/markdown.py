"""Reads Markdown or typed text."""

import re
from collections.abc import Callable

from backlog_squad.intake.blocks import _ITEM, as_nodes, read_blocks
from backlog_squad.intake.inline import clean
from backlog_squad.intake.tree import Node

_TABLE_TAG = re.compile(r"(?i)(</table>)|<table\b")


def list_mark(text: str) -> tuple[str, str] | None:
    """The marker ("-" for any bullet, else as typed) and the rest, if the text starts as a list item does."""
    found = _ITEM.match(text)
    return (found[3] or "-", text[found.end() :]) if found else None


def read_markdown(text: str, read_html: Callable[[str], list[Node]] | None = None) -> list[Node]:
    """Markdown has no cell with several paragraphs, so such tables come as HTML, for `read_html`."""
    text = clean(text)
    nodes, done, start, depth = [], 0, 0, 0
    for tag in _TABLE_TAG.finditer(text):
        if not tag[1]:
            if depth or tag.start() == 0 or text[tag.start() - 1] == "\n":
                start, depth = start if depth else tag.start(), depth + 1
        elif depth and (depth := depth - 1) == 0 and read_html:
            nodes += [*as_nodes(read_blocks(text[done:start])), *read_html(text[start : tag.end()])]
            done = tag.end()
    return nodes + as_nodes(read_blocks(text[done:]))
