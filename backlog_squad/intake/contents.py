"""Finds a table of contents that was typed, with no links or leaders, by the headings that it repeats."""

from itertools import takewhile

from backlog_squad.intake.outline import LONGEST_HEADING, Branch, descend
from backlog_squad.intake.shapes import looks_like_title
from backlog_squad.intake.vocabulary import Part, bare, part_named

_FRONT_BLOCKS = 60
_FEWEST_ENTRIES = 3


def mark_contents(branches: list[Branch]) -> None:
    """It has a title or page numbers. With neither, it may be a list of features that are detailed later."""
    blocks = [block for block in descend(branches) if not block.aside]
    for at, block in enumerate(blocks[:_FRONT_BLOCKS]):
        if part_named(block.text) is Part.CONTENTS:
            entries = _repeated(blocks[at + 1 :], paged=False)
        elif _has_page(block) and not (at and _has_page(blocks[at - 1]) and _is_title(blocks[at - 1])):
            entries = _repeated(blocks[at:], paged=True)
        else:
            continue
        for entry in entries:
            entry.kind, entry.marker, entry.aside = "paragraph", "", Part.CONTENTS
        if entries:
            return


def _repeated(blocks: list[Branch], paged: bool) -> list[Branch]:
    """Of the titles that these blocks start with, those that come again, if most do."""
    run = list(takewhile(lambda block: _is_title(block) and (_has_page(block) or not paged), blocks))
    names = [bare(block.text.rstrip("0123456789") if _has_page(block) else block.text) for block in run]
    if names and names[0] in names[1:]:
        names = names[: names.index(names[0], 1)]
    if len(names) < _FEWEST_ENTRIES:
        return []
    later = {bare(block.text) for block in blocks[len(names) :] if len(block.text) <= LONGEST_HEADING}
    found = [block for block, name in zip(run, names, strict=False) if name in later]
    return found if 2 * len(found) > len(names) else []


def _is_title(block: Branch) -> bool:
    return block.kind not in ("row", "code") and looks_like_title(block.text, long=True)


def _has_page(block: Branch) -> bool:
    return block.text[-1].isdigit() and block.text.rstrip("0123456789")[-1:].isspace()
