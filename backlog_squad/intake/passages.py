"""Cuts what has no id into passages, each about the size of one requirement."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from backlog_squad.intake.noise import aside_for
from backlog_squad.intake.outline import Branch, Piece, Section, descend, render, row_text, unwrap
from backlog_squad.intake.shapes import (
    field_name,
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
_LONG_CARD = 6000
_SHORT_LIST = 12
_SHORT_LEAD = 120
_DEEPEST_GROUP = 3

Unit = list[Branch]
"""Blocks that follow each other and stay together."""


def passages(root: Branch) -> Iterator[Piece]:
    headings = [branch for branch in descend([root]) if branch.kind == "heading"]
    openings = Counter(field_name(heading.children[0].text) for heading in headings if heading.children)
    yield from _within(root, {name for name, count in openings.items() if name and count > 1})


def _within(heading: Branch, slots: set[str]) -> Iterator[Piece]:
    """`slots` are the fields with which several sections open, as cards of one kind do."""
    if heading.label:
        yield from _closed_in(heading, slots)
    elif heading.level and _is_card(heading, slots):
        cards = _cards(heading.children)
        if len(cards) == 1:
            yield Piece(heading, _POSITION.sub("", render([heading])), heading.place)
        else:
            yield from (Piece(card[0], render(card), heading.section.path) for card in cards)
    elif heading.level and not heading.had_text:
        text = _POSITION.sub("", heading.text)
        empty = Piece(heading, text, heading.place, Part.LAYOUT)
        yield (
            empty
            if part_named(heading.text)
            else replace(_judged(text, [heading], heading.section), section=heading.place)
        )
    else:
        run: list[Branch] = []
        for branch in heading.children:
            if branch.kind == "heading":
                yield from _within(branch, slots)
            else:
                run.append(branch)
        yield from _cut(run, heading.section)


def _closed_in(parent: Branch, slots: set[str]) -> Iterator[Piece]:
    """The user may set aside a section inside a requirement."""
    for branch in parent.children:
        if not branch.section.is_closed:
            yield from _closed_in(branch, slots)
        else:
            yield from _within(branch, slots) if branch.kind == "heading" else _cut([branch], branch.section)


def _is_card(heading: Branch, slots: set[str]) -> bool:
    """A use case, a story or a requirement with its scenarios, whose parts mean nothing apart."""
    blocks = list(descend(heading.children))
    if (
        not blocks
        or heading.section.part not in BUILT
        or any(one.label or one.section.is_closed for one in blocks)
    ):
        return False
    if _names_one(heading.text) and not any(one.kind == "heading" and _names_one(one.text) for one in blocks):
        return True
    if part_named(heading.text) is Part.REQUIREMENTS or sum(len(one.text) for one in blocks) > _LONG_CARD:
        return False
    names = [field_name(branch.text) for branch in heading.children]
    if (
        len(names) > 1
        and names[0] in slots
        and all(names)
        and sum(obliges(branch.text) for branch in heading.children) < 2
    ):
        return True
    fields = 0
    for block in blocks:
        if starts_a_field(block.text):
            fields += (
                2
                if opens("<criteria>" if block.kind != "heading" else "<criteria|scenario>", block.text)
                else 1
            )
        elif block.kind == "heading" and not fields:
            return False
    return fields > 1


def _names_one(text: str) -> bool:
    """As "Requirement: Share by link" does."""
    return reads("<requirement|story>", field_name(text)) and not text.endswith(":")


def _cards(branches: list[Branch]) -> list[Unit]:
    """Each story after the first starts a card of its own."""
    flat = [
        one
        for branch in branches
        for one in (
            [replace(branch, children=[]), *branch.children] if branch.kind == "heading" else [branch]
        )
    ]
    cards: list[Unit] = [[]]
    told = False
    for branch in flat:
        if is_story(branch.text):
            if told:
                named = (
                    cards[-1][-1].kind != "item"
                    and not cards[-1][-1].children
                    and looks_like_title(cards[-1][-1].text)
                )
                cards.append([cards[-1].pop()] if named else [])
            told = True
        cards[-1].append(branch)
    return cards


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
            yield from _closed_in(first, set())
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
    if branch.kind == "code" or scraps:
        return True
    name = field_name(branch.text)
    if last.text.endswith("?"):
        return reads("<answer>", name)
    if branch.section.part not in BUILT or "table" in (first.kind, branch.kind) or is_story(branch.text):
        return False
    if last is first and _names_one(first.text) and looks_like_title(first.text):
        return not _names_one(branch.text)
    if (
        last is not first
        and opens("<criteria|scenario|step>", last.text)
        and not last.children
        and (opens("<step>", branch.text) or is_field(last.text))
    ):
        return True
    detail = opens("<criteria|scenario>", branch.text) or not obliges(branch.text)
    return (
        starts_a_field(branch.text)
        and detail
        and (obliges(first.text[:_LONG_PARAGRAPH]) or _names_one(first.text))
    )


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
