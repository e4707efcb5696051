"""A document's title and sections, also where its headings are only bold, numbered or in capitals."""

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
    is_field,
    is_metadata,
    may_name_a_feature,
    obliges,
    part_named,
)

_NUMBER = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)[.)]?\s+(?:[-–—] )?(?=[^\W\d])")
_TITLE_FIELD = re.compile(r"(?im)^(?:title|t[ií]tulo): *[\"']?(.*[^\"'\n])")
_TYPED = 10
"""Added to the level of a typed heading, which ranks below every marked one."""
_UNNUMBERED = 2 * _TYPED
_TITLE_LIMIT = 120
_HEADING_LIMIT = 200


@dataclass(frozen=True, slots=True)
class Section:
    path: str = ""
    level: int = 0
    part: Part | None = None

    def below(self, heading: str, level: int) -> "Section":
        named = part_named(heading)
        if self.part in EXCLUDED and not re.search(
            r"(?i)\b(?:in|no|dentro d\w+) (?:scope|escopo|alcance)", heading
        ):
            named = self.part
        elif self.part is Part.REQUIREMENTS and named and may_name_a_feature(heading):
            named = None
        # Every passage carries its path, so an endless heading would multiply.
        path = filter(None, [self.path, shorten(heading, _HEADING_LIMIT)])
        return Section(SECTION_SEPARATOR.join(path), level, named or self.part)


def find_headings(blocks: list[Block]) -> None:
    """Turns the blocks that serve as headings into headings."""
    marked = sum(block.kind == "heading" for block in blocks) > 1
    for at, block in enumerate(blocks):
        if block.kind == "heading" and len(block.text) > _HEADING_LIMIT:
            block.kind = "paragraph"
        elif level := _typed_level(blocks, at, marked):
            block.text = f"{block.marker} {block.text}".strip()
            block.kind, block.level, block.depth = "heading", level, 0
    _nest_fields([block for block in blocks if block.kind == "heading"])


def _typed_level(blocks: list[Block], at: int, marked: bool) -> int:
    block = blocks[at]
    text = block.text
    if block.kind not in ("paragraph", "item") or block.aside or block.marker == "-" or at + 1 == len(blocks):
        return 0
    if block.depth > (block.kind == "item") or "\n" in text or not looks_like_title(text) or ":" in text:
        return 0
    label = label_at(text)
    if label and label.family != CLAUSE:
        return 0
    if block.kind == "item":
        in_list = any(
            other.kind == "item" and other.depth == 1 and other.marker[-1] == block.marker[-1]
            for other in (*blocks[max(0, at - 1) : at], blocks[at + 1])
        )
        named = not marked and (names_a_section(text) or text.isupper())
        alone = not marked and not in_list and block.marker[0].isdigit()
        return _TYPED + 1 if named or alone else 0
    if number := _NUMBER.match(text):
        following = label_at(blocks[at + 1].text)
        sibling = following and following.id.rpartition(".")[0] == number[1].rpartition(".")[0] != ""
        return 0 if sibling and not part_named(text) else _TYPED + 1 + number[1].count(".")
    if is_field(text):
        return 0
    if names_a_section(text):
        return _UNNUMBERED if marked else _TYPED + 1
    return _UNNUMBERED if block.bold or (text.isupper() and len(text) > 4 and not marked) else 0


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


def take_title(blocks: list[Block]) -> str:
    """Finds the title, and marks it and the cover lines around it as the title block."""
    headings = [at for at, block in enumerate(blocks) if block.kind == "heading"]
    marked = [at for at in headings if blocks[at].level < _TYPED]
    first_section = next((at for at in headings if _opens_body(blocks[at])), len(blocks))
    named = [at for at in marked[:1] if _is_title(blocks, at, marked, first_section)]
    if not named:
        named = [at for at in headings[:1] if at < min([first_section, *marked]) and _is_cover(blocks[:at])]
        # A cover sets one title over several bold lines.
        while (
            named and blocks[named[-1]].bold and named[-1] + 1 in headings and named[-1] + 1 < first_section
        ):
            if not blocks[named[-1] + 1].bold or blocks[named[-1] + 2].kind == "item" or len(named) > 5:
                break
            named.append(named[-1] + 1)
    end_of_cover = named[0] if named else headings[0] if headings else 1
    cover = [block for block in blocks[:end_of_cover] if not block.aside and _is_cover([block])]
    title = " ".join(blocks[at].text for at in named) or _cover_title(cover)
    for block in (*cover, *(blocks[at] for at in named)):
        block.kind, block.aside = "paragraph" if block.kind == "heading" else block.kind, Part.TITLE_BLOCK
    for block in blocks[: next((at for at in headings if blocks[at].kind == "heading"), 8)]:
        if is_metadata(block.text) and not obliges(block.text):
            block.aside = block.aside or Part.TITLE_BLOCK
    fallback = next((block.text for block in blocks if not block.aside), "")
    return shorten(re.sub(r"^[^\w\[(\"“¿.]+", "", title or fallback) or fallback, _TITLE_LIMIT)


def _opens_body(heading: Block) -> bool:
    label = label_at(heading.text)
    return bool(
        _NUMBER.match(heading.text) or label or part_named(heading.text) not in (None, Part.REQUIREMENTS)
    )


def _is_title(blocks: list[Block], at: int, marked: list[int], first_section: int) -> bool:
    heading = blocks[at]
    if at >= first_section:
        return (
            at == first_section
            and len(marked) > 1
            and _above_all(blocks, marked)
            and not label_at(heading.text)
        )
    if _above_all(blocks, marked):
        return True
    return heading.level == 1 and not any(_is_cover([block]) and not block.aside for block in blocks[:at])


def _above_all(blocks: list[Block], marked: list[int]) -> bool:
    return all(blocks[other].level > blocks[marked[0]].level for other in marked[1:])


def _is_cover(blocks: list[Block]) -> bool:
    """Names, dates and versions, with no sentence among them."""
    return all(
        block.aside
        or (
            block.kind == "paragraph"
            and not label_at(block.text)
            and all(
                is_metadata(line) or looks_like_title(line.capitalize()) for line in block.text.split("\n")
            )
            and not (block.text.endswith(":") and part_named(block.text))
        )
        for block in blocks
    )


def _cover_title(cover: list[Block]) -> str:
    lines = [line for block in cover for line in block.text.split("\n")]
    if field := _TITLE_FIELD.search("\n".join(lines)):
        return field[1]
    return next((line for line in lines if not (is_metadata(line) or FIELD.fullmatch(line))), "")


def find_sections(blocks: list[Block]) -> list[Section]:
    """The section of each block. A heading is in its own section."""
    stack = [Section()]
    sections = []
    lead: Block | None = None
    led = stack[0]
    for block in blocks:
        if block.kind == "heading":
            # A listing has no typed subsections: the next heading that we can see ends it.
            while stack[-1].level >= block.level or (stack[-1].level > _TYPED and stack[-1].part in LISTINGS):
                stack.pop()
            stack.append(stack[-1].below(block.text, block.level))
        if not (lead and _leads(lead, block)):
            lead = None
            field = FIELD.match(block.text) if block.kind in ("paragraph", "item") else None
            if field and _sets_aside(field[1], block):
                lead, led = block, stack[-1].below(field[1], _UNNUMBERED)
        sections.append(led if lead else stack[-1])
    return sections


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
