"""An item's fields as a board gets them. The model writes plain text; the HTML is all ours."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.decision import Decision, decided_on
from backlog_squad.backlog.item import TITLE_LIMIT, Item, ItemType, utf16_length
from backlog_squad.backlog.passage_names import name_of, place_of, with_names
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


class Renderer:
    def __init__(self, backlog: Backlog, layout: Layout) -> None:
        self._layout = layout
        self._language = backlog.language
        self._requirements = {requirement.id: requirement for requirement in backlog.requirements}
        self._questions = {question.id: question for question in backlog.questions}
        self._question_ids = {question.text: question.id for question in backlog.questions}
        self._decided = decided_on(backlog.decisions)
        self._answered: dict[str, list[Decision]] = defaultdict(list)
        for id_, decision in backlog.answers().items():
            self._answered[self._questions[id_].key].append(decision)

    def values(self, item: Item, *, attached: bool = True) -> Values:
        """Every field but the links, among those that the item's type has. `attached` is about the note."""
        held = self._layout[item.type].fields
        title, criteria = self._named(item, item.title), text_html(self._named(item, item.criteria))
        sections = {
            "criteria": "" if Field.CRITERIA in held else criteria,
            "contract": _code(_FENCE.sub("", item.contract)),
            "files": _list(item.files),
            "new_files": _list(item.new_files),
            "done": _list(item.done),
            "assumptions": _list(self._named(item, text) for text in item.assumptions),
            "decisions": _list(self.decisions(item)),
            "questions": self._open_questions(item),
            **self._origins(item),
        }
        if item.type is ItemType.FEATURE and attached:
            sections["architecture"] = text_html(self._phrase("see_note").format(file=NOTE_FILE))
        description = text_html(self._named(item, item.description)) + "".join(
            f"<h3>{self._phrase(name)}</h3>{body}" for name, body in sections.items() if body
        )
        values = {
            Field.TITLE: title if utf16_length(title) <= TITLE_LIMIT else shorten(title, TITLE_LIMIT // 2),
            Field.DESCRIPTION: description,
            Field.CRITERIA: criteria,
            Field.ESTIMATE: f"{item.estimate:g}" if item.estimate else "",
            Field.PRIORITY: f"{item.priority:g}" if item.priority else "",
        }
        return {name: value for name, value in values.items() if name in held}

    def _origins(self, item: Item) -> dict[str, str]:
        cited = [self._requirements[id_] for id_ in item.requirement_ids if id_ in self._requirements]
        by_name = item.rendering > 1
        if item.type is ItemType.STORY:
            quotations = (f"[{place_of(r) if by_name else r.id}] {without_emphasis(r.text)}" for r in cited)
            return {"sources": "".join(map(text_html, quotations))}
        if item.type is ItemType.TASK:
            return {}
        if by_name and not all(found.labelled for found in cited):
            return {"requirements": _list(map(name_of, cited))}
        return {"requirements": text_html(", ".join(item.requirement_ids))}

    def _open_questions(self, item: Item) -> str:
        if item.rendering == 1 or not item.questions:
            return _list(item.questions)
        first = self._question_ids.get(item.questions[0])
        how = text_html(self._phrase("how_to_answer").format(id=first)) if first else ""
        return _list(self.questions(item)) + how

    def questions(self, item: Item) -> list[str]:
        ids = self._question_ids
        return [self._named(item, f"{ids[text]}. {text}" if text in ids else text) for text in item.questions]

    def decisions(self, item: Item) -> list[str]:
        """A Story shows those on its requirements, and any item the answers to its own questions."""
        ids = item.requirement_ids if item.type is ItemType.STORY else ()
        found = [*(each for id_ in ids for each in self._decided.get(id_, ())), *self._answered[item.key]]
        return list(dict.fromkeys(self._named(item, self._decision(each)) for each in found))

    def _decision(self, decision: Decision) -> str:
        question = self._questions.get(decision.question)
        subject = f"{question.id}. {question.text} →" if question else f"{decision.subject}:"
        doubt = f" {self._phrase('in_doubt')}" if decision.in_doubt else ""
        return f"{subject} {decision.signed}{doubt}"

    def _named(self, item: Item, text: str) -> str:
        return with_names(text, self._requirements) if item.rendering > 1 else text

    def _phrase(self, name: str) -> str:
        return phrase(name, self._language)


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
