"""A document's title, and the cover lines around it."""

from itertools import dropwhile, takewhile

from backlog_squad.core.text import shorten
from backlog_squad.intake.labels import code_at, label_at
from backlog_squad.intake.outline import Branch, descend
from backlog_squad.intake.shapes import (
    NUMBERED,
    field_name,
    has_digit,
    is_dated,
    is_metadata,
    looks_like_title,
    names_a_section,
    narrates,
)
from backlog_squad.intake.vocabulary import (
    BUILT,
    Part,
    bare,
    has,
    is_field,
    obliges,
    opens,
    part_named,
    reads,
)

_LONGEST = 120
_COVER_BLOCKS = 30


def take_title(branches: list[Branch], given: str, is_first: bool) -> str:
    """Finds the title, and marks it and its cover lines as the title block."""
    blocks = list(descend(branches))
    at = _title_heading(blocks, given, is_first)
    if at is None:
        cover = _cover(blocks, 0, untitled=not given)
        title = given or _title_among(cover) or _title_among(_front_page(blocks))
    else:
        title = blocks[at].text
        above = [
            one
            for one in blocks[:at]
            if one.kind not in ("item", "heading") and not (obliges(one.text) or label_at(one.text))
        ]
        cover = [*above, blocks[at], *_cover(blocks, at + 1, untitled=False)]
        blocks[at].kind = "paragraph"
    for block in cover:
        if block.text == title or _only_identifies(block, title):
            block.aside = block.aside or Part.TITLE_BLOCK
    for block in _front_page(blocks):
        block.kind, block.aside = (
            "paragraph" if block.kind == "heading" else block.kind,
            block.aside or Part.TITLE_BLOCK,
        )
    # "Introduction" would give every untitled spec the same backlog.
    shown = (block for block in blocks if not (block.aside or names_a_section(block.text)))
    title = given or title or next(shown, blocks[0] if blocks else Branch("paragraph")).text
    return shorten(
        "".join(dropwhile(lambda sign: not (sign.isalnum() or sign in '_[("“¿.'), title)) or title, _LONGEST
    )


def _title_heading(blocks: list[Branch], given: str, is_first: bool) -> int | None:
    headings = [at for at, block in enumerate(blocks) if block.kind == "heading" and not block.aside]
    if not headings:
        return None
    first, *others = (blocks[at] for at in headings)
    before = [block for block in blocks[: headings[0]] if not block.aside]
    label, alone = code_at(first.text), all(other.level > first.level for other in others)
    if part_named(first.text) is Part.CONTENTS and others and others[0].level < first.level and not before:
        at = _title_heading(blocks[headings[1] :], given, is_first)
        return None if at is None else headings[1]
    if headings[0] > _COVER_BLOCKS or part_named(first.text) not in BUILT or NUMBERED.match(first.text):
        return None
    one_requirement = label and label.prior == "usual" and all(is_field(other.text) for other in others)
    if one_requirement or (first is blocks[-1] and obliges(first.text)):
        return None
    if given:
        return (
            headings[0]
            if bare(given) == bare(first.text) or (first.level == 1 and alone and others)
            else None
        )
    plain = not (before or label)
    return headings[0] if (first.level == 1 and (alone or plain)) or (alone and plain and is_first) else None


def _cover(blocks: list[Branch], start: int, untitled: bool) -> list[Branch]:
    """The names, dates and versions from here to the first section or sentence."""
    near = blocks[start : start + _COVER_BLOCKS]
    run = list(takewhile(lambda block: _fits_a_cover(block, untitled and block is blocks[0]), near))
    after = blocks[start + len(run)] if start + len(run) < len(blocks) else None
    if after and _opens_a_section(after) and (start or untitled):
        return run
    # With no section after them, short lines may be the requirements themselves or their heading.
    return [block for block in run if _is_metadata(block) or (untitled and after and block is blocks[0])]


def _front_page(blocks: list[Branch]) -> list[Branch]:
    """Short lines that come before the contents or the revision history, however they are set."""
    for at, block in enumerate(blocks[: 2 * _COVER_BLOCKS]):
        name = part_named(block.text) if block.kind != "row" and not block.aside else None
        name = name if " " in bare(block.text) or name is Part.CONTENTS else None
        if name in (Part.CONTENTS, Part.HISTORY) or block.aside is Part.CONTENTS:
            return blocks[:at]
        states = obliges(block.text) or narrates(block.text) or code_at(block.text) or block.kind == "item"
        if not block.aside and (
            states or len(block.text) > _LONGEST or not (block.bold or _is_cover_line(block.text))
        ):
            break
    return []


def _is_metadata(block: Branch) -> bool:
    columns = block.cells if block.is_header else block.columns
    if columns and reads("<version>", columns[0]) and sum(reads("<metadata>", name) for name in columns) > 2:
        return True
    return is_metadata(block.text.replace("\n", ": ") if block.kind == "row" else block.text)


def _opens_a_section(block: Branch) -> bool:
    numbered = (block.marker[:1].isdigit() or NUMBERED.match(block.text)) and looks_like_title(block.text)
    return block.kind == "heading" or names_a_section(block.text) or bool(numbered)


def _fits_a_cover(block: Branch, first: bool) -> bool:
    text = block.text
    if block.aside:
        return True
    if (
        block.kind in ("heading", "code")
        or code_at(text)
        or obliges(text)
        or (text[0].isdigit() and label_at(text))
    ):
        return False
    if _is_metadata(block):
        return True
    named = part_named(text.split(":")[0])
    if block.kind != "paragraph" or NUMBERED.match(text) or named not in BUILT:
        return False
    # "Requirements Specification" names the document; "Requirements" alone may too, on its first line.
    of_document = first or block.bold or opens(r".*(?:specific|document)", text)
    if named and not of_document and (text.endswith(":") or (names_a_section(text) and not has_digit(text))):
        return False
    return all(
        is_metadata(line) or opens("<cover>", line) or looks_like_title(line[:1].upper() + line[1:])
        for line in text.split("\n")
    )


def _only_identifies(block: Branch, title: str) -> bool:
    """Names, dates and versions. "Export orders as CSV" is as short, but may be a requirement."""
    lines = [line for line in block.text.split("\n") if line != title]
    if block.bold or block.kind == "row":
        return True
    if any(line.endswith(".") and len(line.split()) > 6 and not opens("<cover>", line) for line in lines):
        return False
    return is_metadata(block.text) or all(map(_is_cover_line, lines))


def _is_cover_line(line: str) -> bool:
    proper_name = not any(word.islower() and len(word) > 3 for word in line.split())
    return (
        proper_name or is_metadata(line) or has("cover", line) or is_dated(line) or "@" in line or "©" in line
    )


def _title_among(cover: list[Branch]) -> str:
    for line in (line for block in cover for line in block.text.split("\n")):
        name, _, value = line.partition(":")
        if reads("title |titulo ", name) and value.strip():
            return value.strip(" \"'")
    shown = [block for block in cover if not block.aside]
    # A cover sets its title in bold, often over several lines, below the name of the organization.
    if bold := [block.text for block in shown if block.bold and not is_metadata(block.text)]:
        return " ".join(bold)
    lines = (line for block in shown for line in block.text.split("\n"))
    return next((line for line in lines if not (is_metadata(line) or line == f"{field_name(line)}:")), "")
