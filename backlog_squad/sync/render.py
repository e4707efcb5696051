"""An item's fields as a board gets them. The model writes plain text; the HTML is all ours."""

import html
import re
from collections.abc import Iterable, Mapping
from itertools import groupby

from backlog_squad.backlog.item import TITLE_LIMIT, Item, ItemType, utf16_length
from backlog_squad.backlog.passage_names import name_of, place_of, with_names
from backlog_squad.core.spec import Requirement
from backlog_squad.core.text import digest, printable, shorten, without_emphasis
from backlog_squad.formats.board import BoardItem, Layout, Values
from backlog_squad.formats.marker import Field
from backlog_squad.formats.record import NOTE_FILE
from backlog_squad.sync.phrases import phrase

LINKS = (Field.PARENT, Field.PREDECESSORS)
HTML = (Field.DESCRIPTION, Field.CRITERIA)
TEXT = (Field.TITLE, *HTML)

_OUR_TAGS = frozenset({"p", "div", "br", "ul", "li", "pre", "h3"})
_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]*)([^<>]*)>")
_TARGET = re.compile(r"""\b(?:href|src)\s*=\s*["']?([^"'\s]*)""")
_FENCE = re.compile(r"^[ \t]*```[\w+-]*[ \t]*$\n?", re.MULTILINE)
_QUOTATION = re.compile(r"<(?:p|div)\b[^<>]*>\s*\[([^\[\]<>]+)\]", re.IGNORECASE)
_HEADING = re.compile("</h3>", re.IGNORECASE)
_LINE_BREAK = re.compile(r"<(p|div|br|li|pre)\b[^<>]*>", re.IGNORECASE)
_SPACES = re.compile(r"^ +| {2,}")


def render(
    item: Item,
    requirements: Mapping[str, Requirement],
    language: str,
    layout: Layout,
    *,
    attached: bool = True,
) -> Values:
    """Every field but the links, among those that the item's type has. `attached` is about the note."""
    held = layout[item.type].fields
    cited = [requirements[id_] for id_ in item.requirement_ids if id_ in requirements]
    by_name = item.rendering > 1
    item = _with_names(item, requirements) if by_name else item
    criteria = text_html(item.criteria)
    sections = {
        "criteria": "" if Field.CRITERIA in held else criteria,
        "contract": _code(_FENCE.sub("", item.contract)),
        "files": _list(item.files),
        "new_files": _list(item.new_files),
        "done": _list(item.done),
        "assumptions": _list(item.assumptions),
        "questions": _list(item.questions),
    }
    if item.type is ItemType.STORY:
        quotations = (f"[{place_of(r) if by_name else r.id}] {without_emphasis(r.text)}" for r in cited)
        sections["sources"] = "".join(map(text_html, quotations))
    if item.type is ItemType.FEATURE:
        sections["requirements"] = (
            _list(map(name_of, cited))
            if by_name and not all(found.labelled for found in cited)
            else text_html(", ".join(item.requirement_ids))
        )
    if item.type is ItemType.FEATURE and attached:
        sections["architecture"] = text_html(phrase("see_note", language).format(file=NOTE_FILE))
    description = text_html(item.description) + "".join(
        f"<h3>{phrase(name, language)}</h3>{body}" for name, body in sections.items() if body
    )
    values = {
        Field.TITLE: item.title,
        Field.DESCRIPTION: description,
        Field.CRITERIA: criteria,
        Field.ESTIMATE: f"{item.estimate:g}" if item.estimate else "",
        Field.PRIORITY: f"{item.priority:g}" if item.priority else "",
    }
    return {name: value for name, value in values.items() if name in held}


def text_html(text: str) -> str:
    parts = _FENCE.split(text)
    return "".join(_code(part) if n % 2 else _prose(part) for n, part in enumerate(parts))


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


def _with_names(item: Item, requirements: Mapping[str, Requirement]) -> Item:
    def named(text: str) -> str:
        return with_names(text, requirements)

    title = named(item.title)
    return item.but(
        title=title if utf16_length(title) <= TITLE_LIMIT else shorten(title, TITLE_LIMIT // 2),
        description=named(item.description),
        criteria=named(item.criteria),
        assumptions=tuple(map(named, item.assumptions)),
        questions=tuple(map(named, item.questions)),
    )


def _plain(markup: str) -> str:
    return " ".join(html.unescape(_TAG.sub(_visible, markup)).split())


def _visible(tag: re.Match[str]) -> str:
    closing, name, attributes = tag.groups()
    if name.lower() in _OUR_TAGS or closing:
        return " "
    return f" ‹{name.lower()} {' '.join(_TARGET.findall(attributes))}› "


def _prose(text: str) -> str:
    blocks = []
    lines = text.split("\n")
    for kind, run in groupby(lines, lambda line: "list" if line.startswith("- ") else bool(line.strip())):
        if kind == "list":
            blocks.append(_list(line[2:] for line in run))
        elif kind:
            blocks.append(f"<p>{'<br>'.join(map(_line, run))}</p>")
    return "".join(blocks)


def _line(text: str) -> str:
    return _SPACES.sub(lambda spaces: "&nbsp;" * len(spaces[0]), _escaped(text.rstrip().expandtabs(4)))


def _list(entries: Iterable[str]) -> str:
    body = "".join(f"<li>{_line(entry)}</li>" for entry in entries)
    return f"<ul>{body}</ul>" if body else ""


def _code(text: str) -> str:
    lines = text.strip("\n")
    return f"<pre>{_escaped(lines)}</pre>" if lines.strip() else ""


def _escaped(text: str) -> str:
    return html.escape(printable(text), quote=False)
