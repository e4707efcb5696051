"""A document's sections, also where its headings are only bold, numbered or on a line of their own."""

import re
from dataclasses import dataclass

from backlog_squad.core.spec import SECTION_SEPARATOR
from backlog_squad.core.text import shorten
from backlog_squad.intake.blocks import FIELD, Block, looks_like_title, names_a_section
from backlog_squad.intake.labels import CLAUSE, label_at
from backlog_squad.intake.vocabulary import (
    EXCLUDED,
    LISTINGS,
    Part,
    denies,
    is_field,
    may_name_a_feature,
    narrates,
    obliges,
    part_named,
    refers_back,
)

NUMBERED = re.compile(
    r"((?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2})*)[.)]?\s+(?:[-–—] )?(?=[^\W\d])(?!.{3,20} 20\d\d$)"
)
"""The number of a heading, and not the day of a date."""

_TYPED = 10
"""Added to the level of a typed heading, which ranks below every marked one."""
_UNNUMBERED = 2 * _TYPED
_LONGEST_HEADING = 200
_IN_SCOPE = re.compile(r"(?i)\b(?:in|no|dentro d\w+)[ -](?:scope|escopo|alcance)")
_DATED = re.compile(r"\d[./-]\d|\b(?:19|20)\d\d\b|\b[vV]\d")


@dataclass(frozen=True, slots=True)
class Section:
    path: str = ""
    level: int = 0
    part: Part | None = None
    above: str = ""
    """The path without its last heading."""

    def below(self, heading: str, level: int, named: Part | None = None) -> "Section":
        if self.part in EXCLUDED and not _IN_SCOPE.search(heading):
            named = self.part
        path = filter(None, [self.path, shorten(heading, _LONGEST_HEADING)])
        return Section(SECTION_SEPARATOR.join(path), level, named or self.part, self.path)


def find_headings(blocks: list[Block]) -> None:
    """Turns the blocks that serve as headings into headings."""
    marked = any(block.kind == "heading" for block in blocks)
    for at, block in enumerate(blocks):
        if block.kind == "heading" and len(block.text) > _LONGEST_HEADING:
            block.kind = "paragraph"
        elif level := _typed_level(blocks, at, marked):
            block.text = f"{block.marker} {block.text}".strip()
            block.kind, block.level, block.depth = "heading", level, 0
    _nest_fields([block for block in blocks if block.kind == "heading"])


def _typed_level(blocks: list[Block], at: int, marked: bool) -> int:
    block, text = blocks[at], blocks[at].text
    if block.kind not in ("paragraph", "item") or block.aside or block.marker == "-" or at + 1 == len(blocks):
        return 0
    if block.depth > (block.kind == "item") or "\n" in text or not looks_like_title(text) or ":" in text:
        return 0
    label = label_at(text)
    if label and label.family != CLAUSE:
        return 0
    before, after = blocks[max(0, at - 1)], blocks[at + 1]
    if block.kind == "item":
        in_list = any(
            other is not block and other.depth == 1 and other.marker[-1:] == block.marker[-1]
            for other in (before, after)
        )
        alone = block.marker[0].isdigit() and not in_list and after.depth < 2
        return _TYPED + 1 if not marked and (alone or names_a_section(text) or text.isupper()) else 0
    if number := NUMBERED.match(text):
        following = label_at(after.text)
        sibling = following and following.id.rpartition(".")[0] == number[1].rpartition(".")[0] != ""
        return 0 if sibling and not part_named(text) else _TYPED + 1 + number[1].count(".")
    if is_field(text):
        return 0
    if marked:
        return _UNNUMBERED if block.bold or names_a_section(text) else 0
    if names_a_section(text):
        return _TYPED + 1
    return _UNNUMBERED if block.bold or _stands_out(block, before, after) else 0


def _stands_out(block: Block, before: Block, after: Block) -> bool:
    """A few words between sentences. Among other short lines it is one more entry of a list."""
    if block.text.isupper():
        return len(block.text) > 4
    short = [other for other in (before, after) if other.kind == "paragraph" and not other.aside]
    alone = all(other is block or not looks_like_title(other.text) for other in short)
    return (
        len(block.text.split()) <= 6
        and not re.search(r"\d", block.text)
        and (alone or bool(label_at(after.text)))
    )


def _nest_fields(headings: list[Block]) -> None:
    """Authors slip and give "Postconditions" the level of the use case that it belongs to."""
    owner, fields = None, 0
    for heading in headings:
        if owner and is_field(heading.text) and heading.level > owner.level:
            fields += 1
        elif owner and fields and is_field(heading.text) and heading.level == owner.level:
            heading.level += 1
        elif not (owner and fields and heading.level > owner.level):
            owner, fields = heading, 0


def find_sections(blocks: list[Block]) -> list[Section]:
    """The section of each block. A heading is in its own section."""
    stack = [Section()]
    sections = []
    lead: Block | None = None
    led = stack[0]
    for at, block in enumerate(blocks):
        if block.kind == "heading":
            while stack[-1].level >= block.level or _ends_at(block, stack[-1]):
                stack.pop()
            stack.append(stack[-1].below(block.text, block.level, _part_at(blocks, at, stack[-1])))
        elif _resumes(block, blocks[at - 1], stack[-1]):
            stack.pop()
        if not (lead and _leads(lead, block)):
            lead = None
            field = FIELD.match(block.text) if block.kind in ("paragraph", "item") else None
            if field and _sets_aside(field[1], block):
                lead, led = block, stack[-1].below(field[1], _UNNUMBERED, part_named(field[1]))
        sections.append(led if lead else stack[-1])
    return sections


def _ends_at(heading: Block, section: Section) -> bool:
    """Typed headings have no sure rank, so what is set aside ends at the next one that has no number."""
    aside = section.part not in (None, Part.REQUIREMENTS)
    return section.level > _TYPED and aside and (heading.level == _UNNUMBERED or section.part in LISTINGS)


def _resumes(block: Block, before: Block, section: Section) -> bool:
    """A bold "Out of scope" between two requirements covers its list, and not the next requirement."""
    after_list = block.kind == "paragraph" and block.depth == 0 and before.depth > 0
    if section.level != _UNNUMBERED or section.part not in EXCLUDED or not after_list:
        return False
    remark = block.text.endswith(":") or refers_back(block.text) or denies(block.text)
    return bool(label_at(block.text)) or not remark


def _part_at(blocks: list[Block], at: int, parent: Section) -> Part | None:
    """What a heading names. "History" or "Approvals" may be a feature, and then its text shows it."""
    named = part_named(blocks[at].text)
    if named in (None, Part.REQUIREMENTS):
        return named
    end = at + 1
    while end < len(blocks) and blocks[end].kind != "heading":
        end += 1
    texts = [block.text for block in blocks[at + 1 : end] if not block.aside]
    prose = [block.text for block in blocks[at + 1 : end] if block.kind != "row" and not block.aside]
    told = sum(narrates(text) and not (named in EXCLUDED and denies(text)) for text in prose)
    narrated = 2 * told > len(texts)
    if not may_name_a_feature(blocks[at].text):
        # A wiki has a "Revision history" feature, and a course a "Glossary".
        lists_nothing = all(block.kind == "paragraph" for block in blocks[at + 1 : end])
        possible = parent.part is Part.REQUIREMENTS or (
            named in (Part.HISTORY, Part.CONTENTS) and lists_nothing
        )
        introduces = end < len(blocks) and blocks[end].level > blocks[at].level
        return None if narrated and possible and named not in EXCLUDED and not introduces else named
    if narrated and named is not Part.RISKS:
        return None
    if named is Part.HISTORY:
        genuine = any(_DATED.search(text) and not obliges(text) and not label_at(text) for text in texts)
    elif named in (Part.RISKS, Part.PEOPLE):
        genuine = not any(label_at(text) and obliges(text, firmly=True) for text in prose) and bool(
            texts or named is Part.PEOPLE
        )
    else:
        genuine = not any(obliges(text) or (label_at(text) and text.endswith(".")) for text in prose)
    return named if genuine and parent.part is not Part.REQUIREMENTS else None


def _sets_aside(name: str, block: Block) -> bool:
    """As in "Out of scope: payroll", or "Glossary:" above a list."""
    part = part_named(name)
    if part in (None, Part.REQUIREMENTS) or may_name_a_feature(name):
        return False
    return part in EXCLUDED or block.text == f"{name}:"


def _leads(lead: Block, block: Block) -> bool:
    if lead.kind == "item":
        return lead.holds(block)
    return lead.text.endswith(":") and (block.depth > 0 or block.kind == "row")
