"""Joins lines into paragraphs, and the parts of a table into one, across columns and pages."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from backlog_squad.intake.labels import label_at
from backlog_squad.intake.markdown import list_mark
from backlog_squad.intake.readers.pdf.layout import Cell, Line, Table, cell_text
from backlog_squad.intake.shapes import dangles

Paragraph = list[Line]
_USUAL_LEADING = 1.3
_ROWS_OF_EVIDENCE = 10
_AMBIGUOUS_MARKS = "-–—*+(0123456789"
"""A wrapped line may start with one of these, or with a letter, by chance."""


def leading_of(blocks: Iterable[Line | Table]) -> float:
    """The step from one line of a paragraph to the next, in font sizes."""
    steps = Counter(
        round((line.y - above.y) / line.size, 1)
        for above, line in pairwise(blocks)
        if isinstance(above, Line) and isinstance(line, Line) and _follows(above, line)
        if line.text[0].islower() and not list_mark(line.text) and not _had_room(above, line)
    )
    return max(steps, key=steps.__getitem__, default=_USUAL_LEADING)


def gather(blocks: Iterable[Line | Table], leading: float) -> list[Paragraph | Table]:
    gathered: list[Paragraph | Table] = []
    for block in blocks:
        last = gathered[-1] if gathered else None
        if isinstance(block, Table):
            if not (isinstance(last, Table) and _extend(last, block)):
                gathered.append(block)
        elif isinstance(last, list) and _continues(last, block, leading):
            last.append(block)
        else:
            gathered.append([block])
    return gathered


def _follows(above: Line, line: Line) -> bool:
    """Whether it is further down the same column."""
    return line.page == above.page and line.y > above.y


def _had_room(above: Line, line: Line) -> bool:
    """Whether the line's first word would have fitted on the line above, with some to spare."""
    first = line.words[0]
    return above.right + (first.right - first.left) + 2 * line.size < above.limit


def _continues(paragraph: Paragraph, line: Line, leading: float) -> bool:
    above, text = paragraph[-1], line.text
    if abs(above.size - line.size) > 0.12 * line.size:
        return False
    follows, had_room = _follows(above, line), _had_room(above, line)
    spaced = follows and line.y - above.y > 1.2 * leading * line.size
    ended = above.text.endswith((".", ":", ";", "!", "?"))
    if list_mark(text):
        in_list = list_mark(paragraph[0].text) and line.indent < above.indent + 2 and len(paragraph) == 1
        outdented = line.indent < above.indent - 2
        by_chance = text[0] in _AMBIGUOUS_MARKS or text[0].isalpha()
        return by_chance and not (had_room or spaced or ended or in_list or outdented or line.bold)
    if text[0].islower() or dangles(above.text):
        return not (had_room and spaced)
    if had_room or spaced or (paragraph[0].bold and above.bold and not line.bold):
        return False
    if list_mark(paragraph[0].text) and line.indent < paragraph[0].indent + 2 and ended:
        return False
    return follows or not (ended or (line.bold and not above.bold))


def _extend(table: Table, rest: Table) -> bool:
    """Adds what the next page or column holds of a table, if that is what `rest` is."""
    header, first = table.rows[0], rest.rows[0]
    if (rest.page == table.page and rest.y > table.y) or len(first) != len(header):
        return False
    rows = rest.rows
    if list(map(cell_text, first)) == list(map(cell_text, header)):
        table.has_header, rows = True, rows[1:]
    elif (first[0] and cell_text(first[0]) == cell_text(header[0])) or is_bold(first):
        return False
    if rows and _is_rest_of_row(rows[0], table.rows[-_ROWS_OF_EVIDENCE:]):
        table.rows[-1] = [start + end for start, end in zip(table.rows[-1], rows[0], strict=True)]
        rows = rows[1:]
    table.rows += rows
    table.page, table.y = rest.page, rest.y
    return True


def is_bold(row: list[Cell]) -> bool:
    return sum(map(bool, row)) > 1 and all(line.bold for cell in row for line in cell)


def _is_rest_of_row(row: list[Cell], above: list[list[Cell]]) -> bool:
    """Its first cell is empty, but so is that of a new row under a cell that is merged downwards."""
    texts = [cell[0].text for cell in row if cell]
    if row[0]:
        return False
    if len(texts) == 1 or any(text[0].islower() for text in texts):
        return True
    merges = any(not lower[0] or lower[0] is upper[0] for upper, lower in pairwise(above))
    return not merges and not any(map(label_at, texts))
