"""Tables whose cells are drawn."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from backlog_squad.intake.readers.pdf.layout import Cell, Line, Rule, Sheet, Table, Word, lines_of

_SLACK = 3
_MOST_RULES = 400
"""In one direction on one page. More make a chart or a hatching."""
_FRAME = 0.6
"""The share of a page's height that a cell of full width has when it is just a frame around the page."""

_Place = tuple[int, int]


def take_ruled_tables(sheet: Sheet) -> None:
    """Moves the words that stand in a grid to `sheet.tables`."""
    if max(len(sheet.across), len(sheet.down)) > _MOST_RULES:
        return
    for across, down in _grids(sheet):
        xs, ys = _edges(down, across), _edges(across, down)
        if len(xs) > 2 and len(ys) > 1:
            _take(sheet, xs, ys, _owners(xs, ys, across, down))


def _grids(sheet: Sheet) -> list[tuple[set[Rule], list[Rule]]]:
    """Each set of lines that touch one another, the widest first, so that a cell keeps a table inside it."""
    grids: list[tuple[set[Rule], list[Rule]]] = []
    for post in sheet.down:
        across = {rule for rule in sheet.across if _reaches(rule, post.at) and _reaches(post, rule.at)}
        down = [post]
        for grid in [grid for grid in grids if not across.isdisjoint(grid[0])]:
            grids.remove(grid)
            across, down = across | grid[0], down + grid[1]
        if across:
            grids.append((across, down))
    return sorted(grids, key=lambda grid: min(rule.start - rule.end for rule in grid[0]))


def _reaches(rule: Rule, point: float) -> bool:
    return rule.start - _SLACK <= point <= rule.end + _SLACK


def _edges(rules: Iterable[Rule], crossing: Iterable[Rule]) -> list[float]:
    """A table may lack its outer lines, as it does where a page cuts a row."""
    ends = [end for rule in crossing for end in (rule.start, rule.end)]
    edges: list[float] = []
    for at in sorted([min(ends), max(ends), *(rule.at for rule in rules)]):
        if not edges or at - edges[-1] > 2 * _SLACK:
            edges.append(at)
    return edges


def _walls(rules: Iterable[Rule], edges: list[float], others: list[float]) -> Iterator[_Place]:
    """The edge that each line lies on, with each stretch of it that the line covers."""
    middles = [(start + end) / 2 for start, end in pairwise(others)]
    for rule in rules:
        for stretch in range(bisect_left(middles, rule.start), bisect_right(middles, rule.end)):
            yield bisect_right(edges, rule.at) - 1, stretch


def _owners(xs: list[float], ys: list[float], across: set[Rule], down: list[Rule]) -> dict[_Place, _Place]:
    """For each row and column, where its cell starts. A missing wall merges two cells."""
    ceilings, walls = set(_walls(across, ys, xs)), set(_walls(down, xs, ys))
    owners: dict[_Place, _Place] = {}
    for row in range(len(ys) - 1):
        for column in range(len(xs) - 1):
            if column and (column, row) not in walls:
                owners[row, column] = owners[row, column - 1]
            elif row and (row, column) not in ceilings:
                owners[row, column] = owners[row - 1, column]
            else:
                owners[row, column] = row, column
    return owners


def _take(sheet: Sheet, xs: list[float], ys: list[float], owners: dict[_Place, _Place]) -> None:
    ends = {owner: place for place, owner in owners.items()}
    frames = {
        (row, column)
        for (row, column), (last_row, last_column) in ends.items()
        if last_column - column == len(xs) - 2 and ys[last_row + 1] - ys[row] > _FRAME * sheet.height
    }

    def sort_into_cells(words: list[Word]) -> dict[_Place, list[Word]]:
        cells = defaultdict(list)
        for word in words:
            row = bisect_right(ys, word.y - word.size / 3) - 1
            owner = owners.get((row, bisect_right(xs, (word.left + word.right) / 2) - 1))
            if owner and owner not in frames:
                cells[owner].append(word)
        return cells

    level, sideways = sort_into_cells(sheet.words), sort_into_cells(sheet.sideways)
    if len(level.keys() | sideways.keys()) < 2 and len(ys) > 2:
        return
    cells: dict[_Place, Cell] = {}
    for owner, words in level.items():
        padding = min(word.left for word in words) - xs[owner[1]]
        cells[owner] = lines_of(words, sheet.page, xs[ends[owner][1] + 1] - padding)
    for owner, words in sideways.items():
        cells.setdefault(owner, []).append(Line(words, words[0].y, words[0].size, sheet.page))
    taken = {word for cell in cells.values() for line in cell for word in line.words}
    if not taken:
        return
    sheet.words = [word for word in sheet.words if word not in taken]
    sheet.sideways = [word for word in sheet.sideways if word not in taken]
    columns = range(len(xs) - 1)
    rows = [
        [cells.get(owners[row, at], []) if owners[row, at][1] == at else [] for at in columns]
        for row in sorted({row for row, _ in cells})
    ]
    order = min(word.order for word in taken)
    sheet.tables.append(Table(rows, xs[0], xs[-1], ys[0], ys[-1], sheet.page, order))
