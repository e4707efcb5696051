"""From runs of formatted text to a block of the tree. Word and HTML differ only in how they say it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from backlog_squad.intake.inline import clean, is_struck
from backlog_squad.intake.tree import Form, Kind, Node, walk

_EXPONENT = re.compile(r"[-−–+]?(?:\d+(?:[.,]\d+)?|[iknxyN])")
_EXPRESSION = re.compile(r"[-−–+]?[\w()]{1,8}(?: ?[-−–+*/×] ?[\w()]{1,8}){1,4}|\d+[a-z]")
_MENU_WORDS = 5


class Look(NamedTuple):
    bold: bool = False
    struck: bool = False
    hidden: bool = False
    code: bool = False
    shift: Literal["", "raised", "lowered"] = ""
    link: str = ""


class Run(NamedTuple):
    text: str
    look: Look


@dataclass
class Line:
    """A block while it is being read."""

    runs: list[Run] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """The text of each footnote that it cites."""

    def add(self, text: str, look: Look) -> None:
        self.runs.append(Run(text, look))

    def cite(self, note: list[Node]) -> None:
        self.notes.append(" ".join(as_lines(note)))
        for node in walk(note):
            if node.form == "hidden":
                self.add(f" {node.text} ", Look(hidden=True))

    def nodes(self, kind: Kind = "paragraph", level: int = 0, marker: str = "") -> list[Node]:
        """The block if any of it shows, and then its hidden words."""
        shown = [run for run in self.runs if not run.look.hidden]
        node = Node(kind, level=level, marker=marker)
        if kind == "code":
            lines = clean("".join(run.text for run in shown)).split("\n")
            node.text = "\n".join(line.rstrip() for line in lines).strip("\n")
        else:
            node.text = _written(shown)
            _describe(node, shown)
        nodes = [node] if node.text else []
        notes = " ".join(f"({note})" for note in self.notes if note)
        # In a heading, typed or not, a note would become part of the section's name.
        if notes and (kind in ("heading", "code") or node.bold or not node.text):
            nodes.append(Node("paragraph", notes))
        elif notes:
            node.text += f" {notes}"
        hidden = (
            "".join(run.text for run in runs)
            for is_hidden, runs in groupby(self.runs, lambda run: run.look.hidden)
            if is_hidden
        )
        if words := _tidy(" ".join(hidden)):
            nodes.append(Node("paragraph", words, form="hidden"))
        return nodes


def picture(name: str) -> str:
    name = " ".join(re.findall(r"[^\s\[\]]+", name))
    return f"[image: {name}]" if name else "[image]"


def grouped(term: str) -> str:
    """In brackets, unless it is one number or name."""
    return term if re.fullmatch(r".|[-−]?[\w.,]*|\([^()]*\)", term) else f"({term})"


def side_by_side(terms: Sequence[str]) -> str:
    """The terms of a formula. With no space, the y of x^2 y would join the exponent."""
    return "".join(
        f" {term}" if term[:1].isalnum() and before[-1:].isalnum() and re.search("[/^_]", before) else term
        for before, term in pairwise(["", *terms])
    )


def with_form(nodes: list[Node], form: Form | None) -> list[Node]:
    for node in walk(nodes if form else []):
        node.form = node.form or form
    return nodes


def as_lines(nodes: Iterable[Node]) -> Iterator[str]:
    """Blocks as the text of one cell or note, without their hidden words."""
    for node in walk(nodes):
        if node.form != "hidden" and node.kind != "table":
            text = " | ".join(filter(None, node.cells)) if node.kind == "row" else node.text
            yield f"{node.marker} {text}".strip()


def _describe(node: Node, shown: Sequence[Run]) -> None:
    worded = [run for run in shown if any(map(str.isalnum, run.text))]
    if node.kind == "heading":
        node.text = node.text.replace("\n", " ")
    if not worded:
        return
    node.bold = all(run.look.bold for run in worded)
    if is_struck(node.text):
        node.form = "struck"
    elif node.kind != "heading" and all(run.look.link for run in worded):
        links = [
            (link, "".join(run.text for run in runs))
            for link, runs in groupby(shown, lambda run: run.look.link)
            if link
        ]
        if len({link for link, _ in links}) == 1:
            node.link = links[0][0]
        if node.link.startswith("#") or (not node.link and is_menu([name for _, name in links])):
            node.form = "navigation"


def is_menu(names: Sequence[str]) -> bool:
    """Of links that stand side by side with no other words."""
    return len(names) > 1 and all(len(name.split()) <= _MENU_WORDS for name in names)


def _written(runs: Sequence[Run]) -> str:
    pieces: list[str] = []
    last = ""
    for struck, stretch in groupby(runs, lambda run: run.look.struck):
        inside: list[str] = []
        for link, linked in groupby(stretch, lambda run: run.look.link):
            text = []
            for (code, shift), alike in groupby(linked, lambda run: (run.look.code, run.look.shift)):
                words = _shifted("".join(run.text for run in alike), shift, last)
                last = words.rstrip()[-1:] or last
                text.append(_between("`", words) if code else words)
            inside.append(_with_address("".join(text), link))
        pieces.append(_between("~~", "".join(inside)) if struck else "".join(inside))
    return _tidy("".join(pieces))


def _shifted(text: str, shift: str, after: str) -> str:
    """The "st" of 1st and the 2 of CO2 read well on the line. An exponent or a base would join its number."""
    term = text.strip()
    if shift == "raised" and after and _EXPONENT.fullmatch(term):
        return text.replace(term, f"^{term}")
    if shift == "raised" and after.isalnum() and _EXPRESSION.fullmatch(term):
        return text.replace(term, f"^({term})")
    if shift == "lowered" and after.isdigit() and term[:1].isdigit():
        return text.replace(term, f"_{term}")
    return text


def _between(mark: str, text: str) -> str:
    return text.replace(words, f"{mark}{words}{mark}") if (words := text.strip()) else text


def _with_address(text: str, link: str) -> str:
    words = text.strip()
    if words in ("", link) or not link.startswith(("http://", "https://")):
        return text
    return text.replace(words, f"{words} ({link})")


def _tidy(text: str) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in clean(text).split("\n"))))
