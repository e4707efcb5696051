"""Tables that show only by the blank strips between their columns."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from backlog_squad.intake.readers.pdf.layout import Line, Rule, Table, Word, is_list_mark, lines_of

_Gutter = tuple[float, float]
_CLAUSE_NUMBER = re.compile(r"\d+(?:\.\d+)*\.?")

# In font sizes. A space between words is about 0.3, and one line follows another at about 1.2.
_OPENS_GUTTER = 0.9
NARROWEST_GUTTER = 0.55
_NEXT_LINE = 1.55
_TOO_FAR = 4


def with_aligned_tables(lines: list[Line], rules: list[Rule]) -> Iterator[Line | Table]:
    at = 0
    while at < len(lines):
        end, gutters = _run(lines, at)
        if table := _table(lines[at:end], gutters, rules):
            yield table
            at = end
        else:
            yield lines[at]
            at += 1


def _run(lines: list[Line], start: int) -> tuple[int, list[_Gutter]]:
    """How far down the wide gaps of a line stay open."""
    first = lines[start]
    gutters = [
        (word.right, following.left)
        for word, following in pairwise(first.words)
        if following.left - word.right > _OPENS_GUTTER * first.size and not is_list_mark(word)
    ]
    # Two columns are more often a label and its text, or a hanging number, which read well as lines.
    if len(gutters) < 2 and not (gutters and first.bold and not _CLAUSE_NUMBER.match(first.text)):
        return start, []
    end = start + 1
    while end < len(lines):
        line, step = lines[end], lines[end].y - lines[end - 1].y
        narrowed = [left_open(gutter, line) for gutter in gutters]
        if step > _TOO_FAR * line.size or line.size > 1.15 * first.size:
            break
        if any(right - left < NARROWEST_GUTTER * line.size for left, right in narrowed):
            break
        if line.right < gutters[0][1] and step > _NEXT_LINE * line.size:
            break
        gutters, end = narrowed, end + 1
    return end, gutters


def left_open(gutter: _Gutter, line: Line) -> _Gutter:
    """The widest part of a gutter that a line's words leave blank."""
    left, right = gutter
    inside = [word for word in line.words if word.right > left and word.left < right]
    starts, ends = [left, *(word.right for word in inside)], [*(word.left for word in inside), right]
    return max(zip(starts, ends, strict=True), key=lambda part: part[1] - part[0])


def _table(lines: list[Line], gutters: list[_Gutter], rules: list[Rule]) -> Table | None:
    if len(lines) < 2:
        return None
    edges = [right for _, right in gutters]
    left, right, page = min(line.left for line in lines), max(line.right for line in lines), lines[0].page
    heights = [rule.at for rule in rules if rule.start < edges[0] and rule.end > edges[-1]]
    rows = []
    for group in _rows(lines, edges[0], heights):
        cells: list[list[Word]] = [[] for _ in range(len(edges) + 1)]
        for word in (word for line in group for word in line.words):
            cells[bisect_right(edges, word.left)].append(word)
        limits = [*(start for start, _ in gutters), right]
        rows.append([lines_of(words, page, limit) for words, limit in zip(cells, limits, strict=True)])
    # The gaps of a justified paragraph line up by chance on two lines, but hardly on three.
    full = sum(sum(map(bool, row)) >= max(2, len(edges)) for row in rows)
    headed = lines[0].bold and not lines[1].bold
    if full < (2 if headed else 3) or (len(edges) == 1 and not headed):
        return None
    return Table(rows, left, right, lines[0].y, lines[-1].y, page, lines[0].words[0].order)


def _rows(lines: list[Line], second_column: float, heights: list[float]) -> list[list[Line]]:
    """Lines between the rows tell them apart best, then spacing, and last a new entry in the first column."""
    pairs = list(pairwise(lines))
    ruled = [bisect_left(heights, above.y) < bisect_left(heights, line.y) for above, line in pairs]
    tightest = max(min(line.y - above.y for above, line in pairs), 1.15 * lines[-1].size)
    spaced = [line.y - above.y > 1.2 * tightest for above, line in pairs]
    entered = [line.left < second_column < line.right and not line.text[0].islower() for _, line in pairs]
    starts = next((signs for signs in (ruled, spaced) if 2 * sum(signs[1:]) > sum(entered[1:])), entered)
    rows = [[lines[0]]]
    for (above, line), new in zip(pairs, starts, strict=True):
        if new or (len(rows) == 1 and above.bold and not line.bold):
            rows.append([])
        rows[-1].append(line)
    return rows
