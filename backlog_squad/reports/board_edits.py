"""A run's backlog with what people wrote on the board in place of what was drafted."""

import re
from collections.abc import Mapping
from typing import Any

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.core.board_text import board_text
from backlog_squad.formats.board import TypeLayout, number_in_field
from backlog_squad.formats.marker import Field
from backlog_squad.formats.result import RunResult
from backlog_squad.sync.phrases import phrase
from backlog_squad.sync.render import Renderer

_HEADING = re.compile(r"<h3\b[^<>]*>([^<>]*)</h3>", re.IGNORECASE)
_CODE = re.compile(r"^```\n(.*?)\n```$", re.DOTALL | re.MULTILINE)
_LIST_ENTRY = re.compile(r"^- (.*)\n?", re.MULTILINE)
_QUESTION_ID = re.compile(r"^Q\d+\. ")
_LISTS = ("files", "new_files", "done", "assumptions", "questions")
# The sections that `render` puts after an item's own description.
_SECTIONS = ("criteria", "contract", *_LISTS, "decisions", "sources", "requirements", "architecture")
_DESCRIPTION_ONLY = dict.fromkeys(ItemType, TypeLayout("", frozenset({Field.DESCRIPTION})))


def edited_fields(result: RunResult) -> dict[str, dict[Field, str]]:
    """By key. A field that a previewed change would write is left out: a preview shows what would be."""
    written = {change.key: change.fields for change in result.changes if result.preview}
    return {
        key: fields
        for key, placed in result.placed.items()
        if (fields := {name: v for name, v in placed.edited.items() if name not in written.get(key, ())})
    }


def as_on_board(result: RunResult) -> Backlog:
    backlog, edits = result.backlog, edited_fields(result)
    renderer = Renderer(backlog, _DESCRIPTION_ONLY)
    items = (
        _edited(item, edits[item.key], renderer, backlog.language) if item.key in edits else item
        for item in backlog.items
    )
    return backlog.but(items=tuple(items))


def _edited(item: Item, fields: Mapping[Field, str], renderer: Renderer, language: str) -> Item:
    if Field.DESCRIPTION in fields:
        drafted = renderer.values(item)[Field.DESCRIPTION]
        item = item.but(**_from_description(fields[Field.DESCRIPTION], drafted, language))
    if Field.CRITERIA in fields:
        item = item.but(criteria=board_text(fields[Field.CRITERIA]))
    if Field.ESTIMATE in fields:
        item = item.but(estimate=number_in_field(fields[Field.ESTIMATE]))
    if Field.PRIORITY in fields:
        item = item.but(priority=int(number_in_field(fields[Field.PRIORITY]) or 0) or None)
    return item


def _from_description(html: str, drafted: str, language: str) -> dict[str, Any]:
    """Each section goes back to its own field, and what a person added around it joins the description."""
    ours = dict(_sections(drafted, language))
    values: dict[str, Any] = {}
    prose = []
    for name, text in _sections(html, language):
        if name == "criteria" and name not in values:
            values[name], text = text, ""
        elif name == "contract" and name not in values and (code := _CODE.search(text)):
            values[name], text = code[1], text.replace(code[0], "", 1)
        elif name in _LISTS and name not in values:
            values[name] = tuple(_QUESTION_ID.sub("", entry) for entry in _LIST_ENTRY.findall(text))
            text = _LIST_ENTRY.sub("", text).replace(_LIST_ENTRY.sub("", ours.get(name, "")).strip(), "")
        elif name and name in ours and f"{text}\n".startswith(f"{ours[name]}\n"):
            text = text.removeprefix(ours[name])
        elif name:
            text = f"{phrase(name, language)}\n{text}"
        prose.append(text.strip("\n"))
    return values | {"description": "\n\n".join(filter(None, prose))}


def _sections(html: str, language: str) -> list[tuple[str, str]]:
    """Each section's name and text. The first, above any heading of ours, has no name."""
    names = {phrase(name, language): name for name in _SECTIONS}
    sections, name, start = [], "", 0
    for heading in _HEADING.finditer(html):
        if following := names.get(board_text(heading[1]).strip()):
            sections.append((name, board_text(html[start : heading.start()])))
            name, start = following, heading.end()
    return [*sections, (name, board_text(html[start:]))]
