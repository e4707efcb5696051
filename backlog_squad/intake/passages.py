"""Cuts what has no id into passages, each about the size of one requirement."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from backlog_squad.intake.cards import completes, is_card, stories_in, usual_openings
from backlog_squad.intake.noise import aside_for
from backlog_squad.intake.outline import Branch, Piece, Section, descend, render, row_text, unwrap
from backlog_squad.intake.shapes import (
    has_digit,
    is_story,
    looks_like_title,
    refers_back,
    starts_a_field,
)
from backlog_squad.intake.vocabulary import (
    BUILT,
    EXCLUDED,
    LISTINGS,
    Part,
    has,
    is_field,
    obliges,
    opens,
    part_named,
    reads,
)

_SENTENCE_END = re.compile(r"(?<=[^\W\d_]{2}[.!?]|[\d)%][\d)%][.!?]|[\d ][\ds][.!?])\s+(?=[A-ZÀ-Ý¿])")
_POSITION = re.compile(r"^\d{1,3}(?:(?:\.\d{1,2})+\.?|[.)])\s+")
_LONG_PARAGRAPH = 1500
_SHORT_LIST = 12
_SHORT_LEAD = 120
_DEEPEST_GROUP = 3

Unit = list[Branch]
"""Blocks that follow each other and stay together."""


def passages(root: Branch) -> Iterator[Piece]:
    return _within(root, usual_openings(root))


def _within(heading: Branch, openings: set[str]) -> Iterator[Piece]:
    if heading.label:
        yield from _closed_in(heading)
    elif heading.level and is_card(heading, openings):
        if len(stories := stories_in(heading)) == 1:
            yield Piece(heading, _POSITION.sub("", render([heading])), heading.place)
        else:
            yield from (Piece(story[0], render(story), heading.section.path) for story in stories)
    elif heading.level and not heading.had_text:
        piece = _judged(_POSITION.sub("", heading.text), [heading], heading.section)
        if part_named(heading.text):
            piece.aside, piece.is_guess = Part.LAYOUT, False
        yield replace(piece, section=heading.place)
    else:
        yield from _cut([one for one in heading.children if one.kind != "heading"], heading.section)
        for branch in heading.children:
            yield from _within(branch, openings) if branch.kind == "heading" else ()


def _closed_in(parent: Branch) -> Iterator[Piece]:
    """The user may set aside a section inside a requirement."""
    for branch in parent.children:
        if not branch.section.is_closed:
            yield from _closed_in(branch)
        else:
            yield from _within(branch, set()) if branch.kind == "heading" else _cut([branch], branch.section)


def _judged(text: str, unit: Unit, section: Section) -> Piece:
    return Piece(unit[0], text, section.path, aside_for(text, unit, section), is_guess=not section.given)


def _cut(run: list[Branch], section: Section, depth: int = 0) -> Iterator[Piece]:
    units: list[Unit] = []
    for branch in run:
        if units and _joins(units[-1], branch):
            units[-1].append(branch)
        else:
            units.append([branch])
    for unit, after in zip_longest(units, units[1:]):
        first = unit[0]
        # A lead-in such as "Out of scope:" has a section of its own.
        where = first.section if first.names_section else section
        is_lead = first.kind == "paragraph" and first.text.endswith(":") and not (first.children or unit[1:])
        leads_nothing = is_lead and (len(first.text.split()) < 5 or (after and after[0].label))
        if first.label:
            yield from _closed_in(first)
        elif leads_nothing and _only_introduces(first.text):
            yield _lead(first, where)
        else:
            yield from _from_unit(unit, where, depth)


def _lead(lead: Branch, section: Section) -> Piece:
    part = Part.LAYOUT if section.part in BUILT else section.part
    return Piece(lead, unwrap(lead.text), section.path, part)


def _joins(unit: Unit, branch: Branch) -> bool:
    first, last = unit[0], unit[-1]
    if branch.section is not first.section or any(one.label for one in descend([last, branch])):
        return False
    # The labels of a drawing come out as a run of tiny paragraphs.
    scraps = all(
        one.kind == "paragraph" and len(one.text) < 20 and one.text[-1] not in ".:" and not one.children
        for one in (first, branch)
    )
    return branch.kind == "code" or scraps or completes(unit, branch)


def _from_unit(unit: Unit, section: Section, depth: int) -> Iterator[Piece]:
    first, *others = unit
    has_ids = any(
        one.label or (one.names_section and one.section.is_closed) for one in descend(first.children)
    )
    if first.kind == "table":
        yield from _from_table(first, section)
        yield from _cut(others, section)
    elif has_ids or (first.children and not others and _only_heads(first, depth)):
        only_names = _only_introduces(first.text) or (first.kind == "item" and not has_ids)
        yield from (
            [_lead(first, section)]
            if only_names
            else _from_unit([replace(first, children=[])], section, depth)
        )
        if only_names and not (has_ids or first.names_section):
            section = section.below(unwrap(first.text).rstrip(":"))
        yield from _cut([*first.children, *others], section, depth + (first.kind == "item"))
    elif first.kind == "paragraph" and not others and not first.children:
        yield from (_judged(text, unit, section) for text in _statements(render(unit)))
    else:
        yield _judged(render(unit), unit, section)


def _only_heads(lead: Branch, depth: int) -> bool:
    """Whether each entry under it stands alone, as under "Features:" and not "The export formats are:"."""
    blocks = list(descend(lead.children))
    rules = sum(obliges(block.text) for block in blocks)
    if lead.kind == "item":
        names_group = looks_like_title(lead.text) and not starts_a_field(lead.text)
        return depth < _DEEPEST_GROUP and names_group and rules > 1
    if is_story(lead.text) or opens("<scenario>", lead.text) or has("criteria", lead.text.partition("\n")[2]):
        return False
    lists_features = part_named(lead.text) is Part.REQUIREMENTS
    if len(blocks) > _SHORT_LIST or 4 * rules >= len(blocks) or _mitigates(lead):
        return True
    return not obliges(lead.text) and (
        lists_features or any(len(block.text.split()) > 12 for block in blocks)
    )


def _mitigates(lead: Branch) -> bool:
    return lead.section.part is Part.RISKS and reads("<mitigation>", lead.text.rpartition("\n")[2])


def mitigations(root: Branch) -> set[Branch]:
    """What is listed as the answer to a risk is often work."""
    return {entry for lead in descend([root]) if _mitigates(lead) for entry in lead.children}


def _only_introduces(text: str) -> bool:
    return len(text) <= _SHORT_LEAD and not obliges(text) and not has_digit(text)


def _from_table(table: Branch, section: Section) -> Iterator[Piece]:
    rows = [row for row in table.children if not row.label]
    one_column = all(len(row.cells) == 1 for row in rows)
    # A form holds one thing: a name above a statement, or fields beside their values.
    if rows and one_column:
        is_form = len(rows) <= 2 and not obliges(rows[0].text)
    else:
        is_form = sum(len(row.cells) == 2 and is_field(row.cells[0]) for row in rows) >= 2
    if rows and (is_form or section.part in LISTINGS or section.part in EXCLUDED):
        boxed = _POSITION.sub("", "\n".join(" ".join(row.text.split()) for row in rows))
        yield _judged(boxed if one_column else render(rows), rows, section)
        return
    for row in rows:
        cells = list(row.cells)
        counts = row.columns and row.columns[0].lower().rstrip(".º°o") in ("#", "n", "id", "item")
        if counts and cells[0].rstrip(".").isdigit() and any(cells[1:]):
            cells[0] = ""
        if row.is_header or row.aside:
            yield Piece(row, render([row]), section.path, row.aside or Part.LAYOUT)
        else:
            yield _judged(row_text(cells, row.columns), [row], section)


def _statements(paragraph: str) -> list[str]:
    """A paragraph stays whole unless it is a run of requirements. Only its words decide, never its lines."""
    sentences = _SENTENCE_END.split(paragraph)
    starts = list(map(is_story, sentences))
    if sum(starts) < 2:
        starts = [obliges(sentence) and not refers_back(sentence) for sentence in sentences]
        if sum(starts) < 3 and len(paragraph) <= _LONG_PARAGRAPH:
            return [paragraph]
        if sum(starts) < 3:
            starts = [not refers_back(sentence) for sentence in sentences]
    groups: list[list[str]] = []
    for sentence, start in zip(sentences, starts, strict=True):
        if start or not groups:
            groups.append([])
        groups[-1].append(sentence)
    return [" ".join(group) for group in groups]
