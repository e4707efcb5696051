"""Cuts text that has no ids into passages, each about the size of one requirement."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from backlog_squad.intake.blocks import FIELD, Block, looks_like_title, render
from backlog_squad.intake.definitions import row_text
from backlog_squad.intake.sections import Section
from backlog_squad.intake.vocabulary import (
    EXCLUDED,
    LISTINGS,
    Part,
    is_field,
    makes_an_exception,
    obliges,
    part_named,
    product_acts,
    refers_back,
)

_SENTENCE_END = re.compile(r"(?<=[^\W\d_]{2}[.!?]|[\d)%][\d)%][.!?]|[\d ][\ds][.!?])\s+(?=[A-ZÀ-Ý¿])")
_POSITION = re.compile(r"^\d{1,3}(?:\.\d{1,2})*[.)]\s+")
_HEADING_NUMBER = re.compile(r"^\d{1,2}(?:(?:\.\d{1,2})+\.?|[.)])\s+")
_LONG_PARAGRAPH = 1500
_LONG_FORM = 6000
_SHORT_LIST = 12
_SHORT_LEAD = 120
_DEEPEST_GROUP = 4


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    section: str
    aside: Part | None = None


def cut(blocks: list[Block], sections: list[Section], taken: set[int]) -> Iterator[tuple[int, Passage]]:
    """Passages for all that is in no requirement's body, each with a position that keeps them in order."""
    at = 0
    while at < len(blocks):
        block, section, end = blocks[at], sections[at], at + 1
        if at in taken:
            pass
        elif block.aside:
            yield at, Passage(render([block]), section.path, block.aside)
        elif block.kind != "heading":
            while (
                end < len(blocks) and end not in taken and sections[end] is section and not blocks[end].aside
            ):
                end += 1
            yield from ((at, passage) for passage in _passages(blocks[at:end], section, end in taken))
        elif (form_end := _form_end(blocks, at, taken)) and section.part in (None, Part.REQUIREMENTS):
            end = form_end
            yield at, Passage(_HEADING_NUMBER.sub("", render(blocks[at:end])), section.above)
        elif end == len(blocks) or (blocks[end].kind == "heading" and blocks[end].level <= block.level):
            empty = Part.LAYOUT if part_named(block.text) else _aside(block.text, section)
            yield at, Passage(_HEADING_NUMBER.sub("", block.text), section.above, empty)
        at = end


def _form_end(blocks: list[Block], start: int, taken: set[int]) -> int:
    """Where a use case or a story ends, if one starts here: its actors and steps mean nothing apart."""
    heading, size, fields = blocks[start], 0, 0
    end = start + 1
    while end < len(blocks) and (blocks[end].kind != "heading" or blocks[end].level > heading.level):
        block = blocks[end]
        size += len(block.text)
        name = FIELD.match(block.text)
        named = is_field(name[1] if name else block.text)
        if end in taken or size > _LONG_FORM or (block.kind == "heading" and not named and not fields):
            return 0
        fields += named and (2 if re.search(r"(?i)accept|acei?p?t", block.text[:30]) else 1)
        end += 1
    grouping = part_named(heading.text) is Part.REQUIREMENTS
    return end if fields >= 2 and not grouping else 0


def _aside(text: str, section: Section) -> Part | None:
    """An introduction may slip a requirement in. A glossary or a list of exclusions seldom does."""
    part = section.part
    if part in (None, Part.REQUIREMENTS) or (part in EXCLUDED and makes_an_exception(text)):
        return None
    certain = part in EXCLUDED or part in LISTINGS or part is Part.QUESTIONS
    certain = certain and not (part is Part.GLOSSARY and product_acts(text))
    return part if certain or not obliges(text, firmly=True) else None


def _passages(run: list[Block], section: Section, before_id: bool) -> Iterator[Passage]:
    units = _units(run)
    at = 0
    while at < len(units):
        unit, where = units[at], section.path
        at += 1
        end = at
        named = (
            len(unit) == 1
            and at < len(units)
            and units[at][0].kind == "item"
            and looks_like_title(unit[0].text)
        )
        leads = unit[0].kind == "paragraph" and (unit[-1].text.endswith(":") or named)
        while leads and end < len(units) and units[end][0].kind == units[at][0].kind != "paragraph":
            end += 1
        members = units[at:end]
        if members and _is_one_thought(unit[0], members):
            unit, at = [*unit, *(block for member in members for block in member)], end
        elif leads and (members or (before_id and at == len(units))) and _only_introduces(unit[0].text):
            yield Passage(render(unit), where, _aside("", section) or Part.LAYOUT)
            inner = section.below(unit[0].text.rstrip(":"), 0)
            for member in members:
                yield from _from_unit(member, inner)
            at = end
            continue
        yield from _from_unit(unit, section)


def _units(run: list[Block]) -> list[list[Block]]:
    """A paragraph, a list item with all under it, or a table. Code goes with what comes before it."""
    units: list[list[Block]] = []
    for block in run:
        first = units[-1][0] if units else None
        if first and (
            first.holds(block)
            or first.table == block.table != 0
            or block.kind == "code"
            or _are_scraps(first, block)
        ):
            units[-1].append(block)
        else:
            units.append([block])
    return units


def _are_scraps(*blocks: Block) -> bool:
    """The labels of a drawing come out as a run of tiny paragraphs."""
    return all(
        block.kind == "paragraph" and len(block.text) < 20 and block.text[-1] not in ".:" for block in blocks
    )


def _is_one_thought(lead: Block, members: list[list[Block]]) -> bool:
    """As in "The export formats are:" with its list, and not "Features:" with its own."""
    blocks = [block for member in members for block in member]
    if len(blocks) > _SHORT_LIST or any(obliges(block.text) for block in blocks):
        return False
    if obliges(lead.text):
        return True
    fragments = all(len(block.text.split()) <= 12 for block in blocks)
    return fragments and part_named(lead.text) is not Part.REQUIREMENTS


def _only_introduces(text: str) -> bool:
    return len(text) <= _SHORT_LEAD and not obliges(text) and not re.search(r"\d", text)


def _from_unit(unit: list[Block], section: Section) -> Iterator[Passage]:
    first = unit[0]
    if first.kind == "row" and not (section.part in LISTINGS or section.part in EXCLUDED or _is_form(unit)):
        for block in unit:
            text = _row_text(block) if block.kind == "row" and not block.is_header else render([block])
            yield Passage(text, section.path, Part.LAYOUT if block.is_header else _aside(text, section))
        return
    if first.kind == "row" and len(first.cells) == 1:
        texts = [_POSITION.sub("", "\n".join(" ".join(block.text.split()) for block in unit))]
    elif first.kind == "paragraph" and len(unit) == 1:
        texts = _statements(render(unit))
    elif _heads_a_group(unit):
        yield from _passages(unit[1:], section.below(first.text.rstrip(":"), 0), before_id=False)
        return
    else:
        texts = [render(unit)]
    yield from (Passage(text, section.path, _aside(text, section)) for text in texts)


def _heads_a_group(unit: list[Block]) -> bool:
    """Whether a list item only names the requirements that are under it."""
    first = unit[0]
    name = first.kind == "item" and first.depth < _DEEPEST_GROUP and looks_like_title(first.text)
    return name and sum(obliges(block.text) for block in unit[1:]) > 1


def _is_form(rows: list[Block]) -> bool:
    """A table that holds one thing: a name above a statement, or fields beside their values."""
    if all(len(row.cells) == 1 for row in rows):
        return len(rows) <= 2 and not obliges(rows[0].text)
    return sum(len(row.cells) == 2 and is_field(row.cells[0]) for row in rows) >= 2


def _row_text(row: Block) -> str:
    cells = list(row.cells)
    counter = re.fullmatch(r"(?i)#|n[º°o]?\.?|id|item", row.columns[0] if row.columns else "")
    if counter and cells[0].rstrip(".").isdigit() and any(cells[1:]):
        cells[0] = ""
    return row_text(cells, row.columns)


def _statements(paragraph: str) -> list[str]:
    """A paragraph stays whole unless it is a run of requirements. Only its words decide, never its lines."""
    sentences = _SENTENCE_END.split(paragraph)
    starts = [obliges(sentence) and not refers_back(sentence) for sentence in sentences]
    if sum(starts) < 3:
        if len(paragraph) <= _LONG_PARAGRAPH:
            return [paragraph]
        starts = [not refers_back(sentence) for sentence in sentences]
    groups: list[list[str]] = []
    for sentence, start in zip(sentences, starts, strict=True):
        if start or not groups:
            groups.append([])
        groups[-1].append(sentence)
    return [" ".join(group) for group in groups]
