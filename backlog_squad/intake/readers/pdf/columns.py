"""Puts a sheet's lines and tables in reading order."""

from collections.abc import Iterator

from backlog_squad.intake.readers.pdf.aligned import NARROWEST_GUTTER, with_aligned_tables
from backlog_squad.intake.readers.pdf.layout import Line, Sheet, Table, Word, is_list_mark, lines_of

_Part = Word | Table
_NARROWEST_COLUMN = 0.18
"""Of the page's width."""
_MOST_SPLITS = 8


def in_reading_order(sheet: Sheet) -> Iterator[Line | Table]:
    parts: list[_Part] = [*sheet.words, *sheet.tables]
    return _read(sorted(parts, key=lambda part: part.order), sheet, 0, _MOST_SPLITS)


def _read(parts: list[_Part], sheet: Sheet, shift: float, splits: int) -> Iterator[Line | Table]:
    if splits and (columns := _columns(parts, sheet)):
        first, second = columns
        inside, top = {*first, *second}, second[0].y
        others = [part for part in parts if part not in inside]
        apart = min(part.left for part in second) - min(part.left for part in first)
        # Some programs draw the bullets after all the text.
        bottom, edge = max(part.y for part in inside), max(part.right for part in first)
        for part in others:
            if top <= part.y <= bottom:
                (first if part.left < edge else second).append(part)
        yield from _read([part for part in others if part.y < top], sheet, shift, splits - 1)
        yield from _read(first, sheet, shift, splits - 1)
        yield from _read(second, sheet, shift + apart, splits - 1)
        yield from _read([part for part in others if part.y > bottom], sheet, shift, splits - 1)
        return
    lines = lines_of((part for part in parts if isinstance(part, Word)), sheet.page, shift=shift)
    tables = [part for part in parts if isinstance(part, Table)]
    yield from sorted([*with_aligned_tables(lines, sheet.across), *tables], key=lambda block: block.y)


def _columns(parts: list[_Part], sheet: Sheet) -> tuple[list[_Part], list[_Part]] | None:
    """Where the writing goes back up the page, to the right of what it wrote, a new column starts."""
    for at in range(1, len(parts)):
        last, head = parts[at - 1], parts[at]
        size = head.size if isinstance(head, Word) else 10
        if last.y - head.y < 1.5 * size or head.left < last.right:
            continue
        start, end = at - 1, at + 1
        while start and parts[start - 1].y > head.y - size and parts[start - 1].right < head.left:
            start -= 1
        first = parts[start:at]
        edge = max(part.right for part in first)
        while end < len(parts) and parts[end].left > edge:
            end += 1
        wide = edge - min(part.left for part in first) > _NARROWEST_COLUMN * sheet.width
        if wide and not _is_row(parts[:start], parts[end:], edge, size):
            return first, parts[at:end]
    return None


def _is_row(before: list[_Part], after: list[_Part], edge: float, size: float) -> bool:
    """Wrapped cells are written like columns too, but the row above or below has the same gutter."""
    for near in (before[-60:][::-1], after[:60]):
        words = [part for part in near if isinstance(part, Word) and not is_list_mark(part)]
        level = [word for word in words if abs(word.y - words[0].y) < size]
        ends = [word.right for word in level if word.left < edge]
        starts = [word.left for word in level if word.left >= edge]
        if ends and starts and min(starts) - max(ends) > NARROWEST_GUTTER * size:
            return True
    return False
