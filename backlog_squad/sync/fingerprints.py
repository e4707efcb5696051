"""Reads fields as a board holds them: whether they still say what we wrote, and what they quote."""

import html
import re
from collections.abc import Iterable, Mapping

from backlog_squad.core.text import digest
from backlog_squad.formats.board import BoardItem
from backlog_squad.formats.marker import Field
from backlog_squad.sync.render import HTML, LINKS

_OUR_TAGS = frozenset({"p", "div", "br", "ul", "li", "pre", "h3"})
_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]*)([^<>]*)>")
_TARGET = re.compile(r"""\b(?:href|src)\s*=\s*["']?([^"'\s]*)""")
_QUOTATION = re.compile(r"<(?:p|div)\b[^<>]*>\s*\[([^\[\]<>]+)\]", re.IGNORECASE)
_HEADING = re.compile("</h3>", re.IGNORECASE)
_LINE_BREAK = re.compile(r"<(p|div|br|li|pre)\b[^<>]*>", re.IGNORECASE)


def fingerprint(name: Field, value: str) -> str:
    """Empty for no value. For HTML it survives a server's rewriting, but not a person's edit.

    Formatting, links and pictures count as content: we write none, so they are a person's work.
    """
    text = _plain(value) if name in HTML else " ".join(value.split())
    return digest(text, length=8) if text else ""


def live_fingerprint(item: BoardItem, name: Field, keys: Mapping[str, str], lost: Iterable[str] = ()) -> str:
    """`keys` maps a board id to its key. Links count by key, as if those to `lost` keys were still there."""
    value = item.values.get(name, "")
    if name in LINKS:
        value = ",".join(sorted({*(keys.get(id_, id_) for id_ in value.split(",") if id_), *lost}))
    return fingerprint(name, value)


def quoted(description: str) -> dict[str, str]:
    """By id, the words of the requirements that a Story's description on the board ends with."""
    sources = _HEADING.split(description)[-1]
    parts = _QUOTATION.split(sources)[1:]
    words: dict[str, str] = {}
    for label, markup in zip(map(html.unescape, parts[::2]), parts[1::2], strict=True):
        # Passages of one section share a label.
        words[f"{label} {len(words)}" if label in words else label] = _as_lines(markup)
    return words


def _as_lines(markup: str) -> str:
    """Takes back `text_html`. A list's levels and a table's rows can be compared only as lines."""
    broken = _LINE_BREAK.sub(lambda tag: "\n- " if tag[1].lower() == "li" else "\n", markup)
    lines = html.unescape(_TAG.sub(_visible, broken)).replace("\xa0", " ").splitlines()
    return "\n".join(line.rstrip() for line in lines if line.strip()).strip()


def _plain(markup: str) -> str:
    return " ".join(html.unescape(_TAG.sub(_visible, markup)).split())


def _visible(tag: re.Match[str]) -> str:
    closing, name, attributes = tag.groups()
    if name.lower() in _OUR_TAGS or closing:
        return " "
    return f" ‹{name.lower()} {' '.join(_TARGET.findall(attributes))}› "
