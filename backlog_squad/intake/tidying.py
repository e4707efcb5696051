"""Turns a reader's nodes into branches: typed lists become items, and each label starts a block."""

import re
from collections.abc import Iterator
from dataclasses import replace

from backlog_squad.intake.footers import split_off_footers
from backlog_squad.intake.inline import IMAGE, is_struck, plain
from backlog_squad.intake.labels import Label, label_at, names_an_id
from backlog_squad.intake.outline import Branch
from backlog_squad.intake.shapes import (
    dangles,
    field_name,
    has_digit,
    is_contents_line,
    is_page_number,
    list_mark,
    narrates,
    only_presents,
)
from backlog_squad.intake.tree import Form, Node
from backlog_squad.intake.vocabulary import Part, obliges, reads

_PARTS: dict[Form | None, Part] = {
    "struck": Part.STRUCK,
    "hidden": Part.HIDDEN,
    "margin": Part.COMMENT,
    "comment": Part.COMMENT,
    "picture": Part.IMAGE,
    "navigation": Part.CONTENTS,
    "properties": Part.TITLE_BLOCK,
}
_PLACES = re.compile(r"\n|(?<=[.;!?]) ")


def branches_of(nodes: list[Node], inherited: Part | None = None) -> list[Branch]:
    """A copy, with nothing moved."""
    branches = []
    for node in nodes:
        aside = _PARTS.get(node.form) or inherited
        text = "\n".join(filter(None, node.cells)) if node.kind == "row" else node.text
        children = branches_of(node.children, aside if node.kind == "table" else None)
        if not text.strip() and node.kind != "table":
            branches += children
            continue
        link = "" if aside else node.link
        branch = Branch(node.kind, text, children, node.level, node.marker, node.bold, node.cells, link)
        branch.is_header, branch.is_merged, branch.aside = node.is_header, node.is_merged, aside
        if node.kind == "table":
            _name_columns(children)
        branches += [branch] if text or children else []
    return branches


def _name_columns(rows: list[Branch]) -> None:
    """Readers offer a first row as the header, but a form or a table of rules may start with data."""
    columns: tuple[str, ...] = ()
    for row in rows:
        row.columns = columns
        row.is_header = row.is_header and row is rows[0] and len(rows) > 1 and len(row.cells) > 1
        if row.is_header:
            properties = [reads("<metadata>", cell) for cell in (*row.cells, rows[1].cells[0])]
            row.is_header = properties != [True, False, True] and not any(map(_is_data, row.cells))
            columns = row.cells if row.is_header else ()
        if row.cells[0].startswith("~~") and not row.is_header:
            row.aside = Part.STRUCK


def _is_data(cell: str) -> bool:
    states = len(cell.split()) > 3 and (cell[-1] == "." or obliges(cell) or narrates(f"{cell}."))
    return states or len(cell) > 60 or has_digit(cell)


def tidy(branches: list[Branch]) -> list[Branch]:
    return _tidied(list(split_off_footers(branches)))


def _tidied(branches: list[Branch]) -> list[Branch]:
    tidied: list[Branch] = []
    for branch in branches:
        children = _tidied(branch.children)
        if branch.kind == "code" and _lists_requirements(branch.text):
            branch.kind, branch.text = "paragraph", plain(branch.text)
        if branch.kind in ("paragraph", "item") and not branch.aside:
            branch.aside = _aside_by_form(branch)
        if branch.kind in ("paragraph", "item") and not branch.aside:
            tidied += [piece for typed in _typed_items(branch) for piece in _split_at_labels(typed)]
        else:
            tidied.append(branch)
        tidied[-1].children = children
    _put_ids_first(tidied)
    return tidied


def _aside_by_form(branch: Branch) -> Part | None:
    text = branch.text
    if branch.link.startswith("#") or is_contents_line(text):
        return Part.CONTENTS
    caption = IMAGE.sub("", text).strip()
    if caption != text and (only_presents(caption) or (len(caption.split()) < 4 and not obliges(caption))):
        return Part.IMAGE
    if is_struck(text):
        return Part.STRUCK
    blank = not any(map(str.isalnum, text))
    return Part.LAYOUT if blank or (only_presents(text) and text[-1] != ":") or is_page_number(text) else None


def _typed_items(branch: Branch) -> Iterator[Branch]:
    """In Word or on a page, people type their bullets, and often with line breaks between them."""
    if branch.kind == "item" or branch.bold:
        yield branch
        return
    first, *others = branch.text.split("\n")
    groups = [[first]]
    for line in others:
        mark = list_mark(line)
        if mark and line[0] not in "–—" and (mark[0] == "-" or list_mark(first) or first.endswith(":")):
            groups.append([])
        groups[-1].append(line)
    for text in map("\n".join, groups):
        marker, rest = list_mark(text) or ("", text)
        yield replace(
            branch, kind="item" if marker else "paragraph", marker=marker, text=rest or text, children=[]
        )


def _split_at_labels(branch: Branch) -> Iterator[Branch]:
    """Requirements typed one under another share a paragraph, and after reflowing even a line."""
    text, start = branch.text, 0
    current = label_at(text[:200])
    for place in _PLACES.finditer(text):
        label = label_at(text[place.end() : place.end() + 200])
        before = text[max(0, place.start() - 20) : place.start()]
        if label and label.family and _starts_anew(label, current, before, place[0] == "\n"):
            yield replace(branch, text=text[start : place.start()], bold=False, children=[])
            start, current = place.end(), label
            branch = replace(branch, marker=branch.marker and "-")
    yield replace(branch, text=text[start:], bold=False) if start else branch


def _starts_anew(label: Label, current: Label | None, before: str, on_new_line: bool) -> bool:
    if dangles(before) or before.lower().endswith(("e.g.", "i.e.", "cf.", "ex.")):
        return False
    same_series = current is not None and current.family == label.family
    if label.prior == "doubtful":
        return same_series and obliges(label.rest)
    if label.marked and not label.rest[:1].islower():
        return on_new_line or bool(label.rest)
    if label.marked:
        return same_series or (on_new_line and before[-1:] in ".:;")
    if same_series and current and not current.marked:
        return on_new_line or label.firm
    return on_new_line and label.firm and (same_series or before[-1:] in ".:;")


def _lists_requirements(code: str) -> bool:
    """Some authors fence their list only to keep its line breaks."""
    labels = [label_at(line) for line in code.split("\n") if line[:1].strip()]
    return len(labels) > 1 and all(label and label.marked and label.prior == "usual" for label in labels)


def _put_ids_first(branches: list[Branch]) -> None:
    """In a form that goes "Name: ...", "ID: ...", the name belongs to the id below it."""
    names = [branch.cells[0] if branch.cells else field_name(branch.text) for branch in branches]
    fields = [at for at, name in enumerate(names) if names_an_id(name) and not branches[at].is_header]
    if len(fields) == 1 and all(branch.kind == "row" and not branch.columns for branch in branches):
        branches.insert(0, branches.pop(fields[0]))
    elif all(
        at and reads("<name>", names[at - 1]) and "\n" not in branches[at - 1].text[len(names[at - 1]) + 1 :]
        for at in fields
    ):
        for at in fields:
            name, form = branches[at - 1 : at + 1]
            id_line, _, rest = form.text.partition("\n")
            if form.kind == "row":
                branches[at - 1 : at + 1] = form, name
            else:
                name.text, form.text = id_line, f"{name.text}\n{rest}".strip()
