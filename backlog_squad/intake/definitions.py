"""Tells where a document defines an id from where it mentions one, or has something that looks like one."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise

from backlog_squad.intake.blocks import FIELD, Block, unwrap
from backlog_squad.intake.labels import CLAUSE, ID_FIELD, USUAL, Label, label_after, label_at, without_ids
from backlog_squad.intake.sections import Section
from backlog_squad.intake.vocabulary import EXCLUDED, LISTINGS, Part, obliges

_STORIES = re.compile(r".*(?:STORY|HIST[OÓ]RIA|USE CASE|CASO DE USO).*")
_NOT_AN_ID = re.compile(r"[PQVHv]\d(?:\.\d+)*")
"""Priorities, quarters, versions and half-years come in series too."""
_BODY = (None, Part.REQUIREMENTS)
_NUMBERED_TOO = (Part.RISKS, Part.QUESTIONS, Part.PEOPLE, Part.SCHEDULE)
"""R1 is a risk there, and M2 a milestone."""
_ID_COLUMN = re.compile(rf"{ID_FIELD}:?")


@dataclass(frozen=True, slots=True)
class _Candidate:
    at: int
    block: Block
    label: Label
    part: Part | None
    inside: bool
    """Under a heading or a list item that has an id of its own."""
    opening: str
    """Its first words, even where they are in the block after the label."""


def find_definitions(blocks: list[Block], sections: list[Section]) -> dict[int, Label]:
    """The position of each block that defines an id."""
    families: dict[str, list[_Candidate]] = defaultdict(list)
    for candidate in _without_mentions(_candidates(blocks, sections)):
        families[candidate.label.family].append(candidate)
    series = {family: members for family, members in families.items() if _is_series(family, members)}
    # Beside FR-001, "User Story 1" is the title of an illustration and "3.1" the number of a paragraph.
    coded = any(family != CLAUSE and not _STORIES.fullmatch(family) for family in series)
    return {
        member.at: member.label
        for family, members in series.items()
        for member in members
        if not (coded and _STORIES.fullmatch(family))
        and not (coded and family == CLAUSE and not _states(member.label))
    }


def _states(clause: Label) -> bool:
    return obliges(clause.rest.split(". ")[0], firmly=True)


def _candidates(blocks: list[Block], sections: list[Section]) -> list[_Candidate]:
    found: list[_Candidate] = []
    heading: Block | None = None
    item: Block | None = None
    excluded = {
        label.id
        for block, section in zip(blocks, sections, strict=True)
        if section.part in EXCLUDED and (label := _label_of(block))
    }
    for at, (block, section) in enumerate(zip(blocks, sections, strict=True)):
        if heading and block.kind == "heading" and block.level <= heading.level:
            heading = None
        if item and not item.holds(block):
            item = None
        label = None if block.aside or section.part in EXCLUDED else _label_of(block)
        if not label:
            continue
        if section.part in LISTINGS and (
            label.id in excluded or not _outlives_listing(block, label, section)
        ):
            continue
        if label.family == CLAUSE and (heading or item or not _is_clause(block, label, section)):
            continue
        named = (
            at + 1 < len(blocks) and len(label.rest) < 80 and label.firm and blocks[at + 1].kind != "heading"
        )
        if section.part in _NUMBERED_TOO and not USUAL.fullmatch(label.family):
            continue
        following = (
            blocks[at + 1].text if named and (block.kind != "item" or block.holds(blocks[at + 1])) else ""
        )
        opening = label.rest if label_at(following) else f"{label.rest} {following}"
        found.append(_Candidate(at, block, label, section.part, bool(heading or item), opening))
        if label.family != CLAUSE and label.firm:
            heading = heading or (block if block.kind == "heading" else None)
            item = item or (block if block.kind == "item" else None)
    return found


def _outlives_listing(block: Block, label: Label, section: Section) -> bool:
    """A heading that we cannot see may have ended the glossary, and a matrix may be the only list."""
    if block.kind == "row" and section.part is Part.TRACEABILITY and USUAL.fullmatch(label.family):
        return any(len(re.findall(r"[^\W\d]+", without_ids(cell))) > 3 for cell in block.cells)
    sentence = block.kind != "row" and label.rest.endswith(".") and section.part is not Part.HISTORY
    return label.firm and (sentence or obliges(label.rest, firmly=True))


def _label_of(block: Block) -> Label | None:
    if block.kind == "row":
        return None if block.is_header else _row_label(block)
    if block.kind == "code":
        return None
    label = label_at(block.text)
    return label if label and label.family != CLAUSE else label_after(block.text) or label


def _row_label(row: Block) -> Label | None:
    """The id is in the column named for it, after a cell that says "ID", or else among the first two."""
    named = [at for at, name in enumerate(row.columns[: len(row.cells)]) if _ID_COLUMN.fullmatch(name)]
    keyed = bool(_ID_COLUMN.fullmatch(row.cells[0])) and len(row.cells) > 1
    for at in [*named[:1], *range(min(2, len(row.cells)))]:
        label = label_at(row.cells[at])
        second = at == 1 and at not in named and not keyed
        if not label or (second and (label.rest or len(row.cells) < 3 or len(row.cells[0].split()) > 4)):
            continue
        if label.family == CLAUSE and (second or not obliges(row.text)) and at not in named:
            continue
        cells = [*row.cells[:at], label.rest, *row.cells[at + 1 :]]
        text = row_text(cells[keyed:], row.columns[keyed:])
        return replace(
            label, rest=text, marked=label.marked or not label.rest, as_field=keyed or label.as_field
        )
    return None


def row_text(cells: list[str], columns: tuple[str, ...]) -> str:
    """The statement first, and then each other cell after the name of its column."""
    filled = [(at, unwrap(cell)) for at, cell in enumerate(cells) if cell]
    first = next((at for at, cell in filled if obliges(cell)), None)
    if first is None:
        first = next((at for at, cell in filled if len(cell.split()) > 2), filled[0][0] if filled else 0)
    return "\n".join(
        f"{columns[at]}: {cell}" if at != first and at < len(columns) and columns[at] else cell
        for at, cell in sorted(filled, key=lambda pair: pair[0] != first)
    )


def _is_clause(block: Block, label: Label, section: Section) -> bool:
    if block.kind == "heading":
        return obliges(label.rest)
    return section.part in _BODY or _states(label)


def _without_mentions(candidates: list[_Candidate]) -> list[_Candidate]:
    by_id: dict[str, list[_Candidate]] = defaultdict(list)
    for candidate in candidates:
        by_id[candidate.label.id].append(candidate)
    kept: list[_Candidate] = []
    for same in by_id.values():
        same = [one for one in same if one.part in _BODY] or same
        firm = [one for one in same if one.label.firm]
        if not firm:
            kept += same if len(same) == 1 else [one for one in same if not one.label.trailing][:1]
            continue
        outside = [one for one in firm if not one.inside or one.block.kind == "heading"]
        if any(one.block.kind != "row" or obliges(one.opening) for one in outside):
            firm = [one for one in firm if not one.inside or one.block.kind == "heading" or _restates(one)]
        family = firm[0].label.family
        if len(firm) > 1 and not USUAL.fullmatch(family):
            # AC1 under every story and step 2.1 of every use case belong to what they are in.
            firm = [] if family == CLAUSE and len(firm) > 2 else [one for one in firm if not one.inside]
        kept += firm
    return sorted(kept, key=lambda one: one.at)


def _restates(candidate: _Candidate) -> bool:
    """A nested bullet that reuses an id by mistake still says what must happen."""
    label = candidate.label
    return (
        label.marked and not FIELD.match(label.rest) and obliges(label.rest[:80]) and label.rest[:1].isupper()
    )


def _is_series(family: str, members: list[_Candidate]) -> bool:
    """Whether ids with these letters are requirements here, or merely S3, A4 and RS-232."""
    ids = Counter(member.label.id for member in members)
    firm = [member for member in members if member.label.firm or (member.label.trailing and len(ids) > 1)]
    obliging = sum(obliges(member.opening) for member in members)
    if USUAL.fullmatch(family) or _STORIES.fullmatch(family) or any(one.label.as_field for one in members):
        return bool(firm) or len(ids) > 1 or obliging > 0
    if family == CLAUSE:
        return len(ids) > 1
    if all(_NOT_AN_ID.fullmatch(id_) for id_ in ids):
        return False
    deliberate = all(re.search(r"[-_]|\D0\d", id_) for id_ in ids)
    numbers = sorted({int(re.findall(r"\d+", id_)[-1]) for id_ in ids})
    counted = numbers[0] == 1 or any(after - before in (1, 10) for before, after in pairwise(numbers))
    if len(ids) == 1:
        return deliberate and counted and members[0].label.marked and obliging > 0
    if 2 * obliging >= len(members):
        return (counted and (bool(firm) or numbers[0] == 1)) or (deliberate and len(firm) > 2)
    wordy = 2 * sum(len(member.opening.split()) > 3 for member in members) >= len(members)
    expected = any(member.part is Part.REQUIREMENTS for member in members)
    return counted and bool(firm) and (deliberate or numbers[0] == 1) and (wordy or expected)
