"""A document's title, and the cover lines around it."""

import re

from backlog_squad.core.text import shorten
from backlog_squad.intake.blocks import FIELD, Block, looks_like_title, names_a_section
from backlog_squad.intake.labels import USUAL, label_at
from backlog_squad.intake.sections import NUMBERED
from backlog_squad.intake.vocabulary import Part, is_field, is_metadata, obliges, part_named

_TITLE_FIELD = re.compile(r"(?im)^(?:title|t[ií]tulo): *[\"']?(.*[^\"'\n])")
_OF_A_COVER = re.compile(
    r"(?i)specifica|document|requi[rs]|requerim|\b(?:prd|srs|draft|rascunho|borrador)\b|confiden[tc]ial"
    r"|copyright|©|reserv(?:ed|ados)|\b(?:19|20)\d\d\b|\bv\d|\w@\w"
)
_LONGEST = 120
_COVER_BLOCKS = 30


def take_title(blocks: list[Block]) -> str:
    """Finds the title, and marks it and its cover lines as the title block."""
    at = _title_heading(blocks)
    if at is None:
        cover = _cover(blocks, 0)
        title = _title_among(cover)
    else:
        title = blocks[at].text
        above = [
            block
            for block in blocks[:at]
            if block.kind != "item" and not (obliges(block.text) or label_at(block.text))
        ]
        cover = [*above, blocks[at], *_cover(blocks, at + 1)]
        blocks[at].kind = "paragraph"
    for block in cover:
        if block.text == title or _only_identifies(block, title):
            block.aside = block.aside or Part.TITLE_BLOCK
    # "Introduction" would give every untitled spec the same backlog.
    shown = [block for block in blocks if not (block.aside or names_a_section(block.text))]
    title = title or next((block.text for block in [*shown, *blocks]), "")
    return shorten(re.sub(r"^[^\w\[(\"“¿.]+", "", title) or title, _LONGEST)


def _only_identifies(block: Block, title: str) -> bool:
    """Names, dates and versions. "Export orders as CSV" is as short, but may be a requirement."""
    lines = [line for line in block.text.split("\n") if line != title]
    if block.bold or block.kind == "row":
        return True
    if any(line.endswith(".") and len(line.split()) > 6 for line in lines):
        return False
    return is_metadata(block.text) or all(map(_is_cover_line, lines))


def _is_cover_line(line: str) -> bool:
    proper_name = not any(word.islower() and len(word) > 3 for word in line.split())
    return proper_name or is_metadata(line) or bool(_OF_A_COVER.search(line))


def _title_heading(blocks: list[Block]) -> int | None:
    headings = [at for at, block in enumerate(blocks) if block.kind == "heading"]
    if not headings or headings[0] > _COVER_BLOCKS:
        return None
    first, *others = (blocks[at] for at in headings)
    before = [block for block in blocks[: headings[0]] if not block.aside]
    label = label_at(first.text)
    if part_named(first.text) not in (None, Part.REQUIREMENTS) or NUMBERED.match(first.text):
        return None
    one_requirement = label and USUAL.fullmatch(label.family) and all(is_field(h.text) for h in others)
    if one_requirement or (first is blocks[-1] and obliges(first.text)):
        return None
    if all(other.level > first.level for other in others):
        return headings[0] if first.level == 1 or not (before or label) else None
    return headings[0] if first.level == 1 and not (before or label) else None


def _cover(blocks: list[Block], start: int) -> list[Block]:
    """The names, dates and versions from here to the first section or sentence."""
    end = start
    while end < min(len(blocks), start + _COVER_BLOCKS) and _fits_a_cover(blocks[end], first=end == 0):
        end += 1
    run = blocks[start:end]
    if end < len(blocks) and _opens_a_section(blocks[end]):
        return run
    # With no section after them, short lines may be the requirements themselves or their heading.
    titled = start == 0 and end < len(blocks)
    return [block for at, block in enumerate(run) if _is_metadata(block) or (titled and at == 0)]


def _is_metadata(block: Block) -> bool:
    return is_metadata(block.text.replace("\n", ": ") if block.kind == "row" else block.text)


def _opens_a_section(block: Block) -> bool:
    if block.kind == "heading":
        return True
    numbered = block.marker[:1].isdigit() or NUMBERED.match(block.text)
    return names_a_section(block.text) or bool(numbered and looks_like_title(block.text))


def _fits_a_cover(block: Block, first: bool) -> bool:
    if block.aside:
        return True
    if block.kind in ("heading", "code") or label_at(block.text) or obliges(block.text):
        return False
    if _is_metadata(block):
        return True
    named = part_named(block.text.split(":")[0])
    # "Requirements Specification" names the document; "Requirements" alone may too, on its first line.
    of_document = first or re.search(r"(?i)specific|document", block.text) or block.bold
    if block.kind != "paragraph" or NUMBERED.match(block.text):
        return False
    if named and not (named is Part.REQUIREMENTS and (of_document or not _is_bare_name(block.text))):
        return False
    lines = block.text.split("\n")
    return all(is_metadata(line) or looks_like_title(line[0].upper() + line[1:]) for line in lines)


def _is_bare_name(text: str) -> bool:
    return text.endswith(":") or (names_a_section(text) and not re.search(r"\d", text))


def _title_among(cover: list[Block]) -> str:
    shown = [block for block in cover if not block.aside]
    if field := _TITLE_FIELD.search("\n".join(block.text for block in cover)):
        return field[1]
    # A cover sets its title in bold, often over several lines, below the name of the organization.
    if bold := [block.text for block in shown if block.bold and not is_metadata(block.text)]:
        return " ".join(bold)
    lines = (line for block in shown for line in block.text.split("\n"))
    return next((line for line in lines if not (is_metadata(line) or FIELD.fullmatch(line))), "")
