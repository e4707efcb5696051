"""From a table's cells, merged or not, to rows with one text for each column."""

from dataclasses import dataclass

from backlog_squad.intake.inline import is_struck
from backlog_squad.intake.readers.reading import Reading
from backlog_squad.intake.readers.runs import as_lines, is_menu
from backlog_squad.intake.tree import Node, walk

WIDEST = 1000
"""A browser goes no further for one cell, and Word stops at 63 columns."""


@dataclass(slots=True)
class Cell:
    nodes: list[Node]
    across: int = 1
    down: int = 1
    continues: bool = False
    """Word repeats a cell that is merged down, where HTML counts its rows."""


@dataclass(slots=True)
class Row:
    cells: list[Cell]
    is_header: bool = False


def table_nodes(rows: list[Row], reading: Reading) -> list[Node]:
    cells = [cell for row in rows for cell in row.cells]
    blocks = [node for cell in cells for node in cell.nodes]
    if _only_frames(rows, cells):
        return blocks
    table = Node("table")
    for row, texts in zip(rows, _laid_out(rows, reading), strict=True):
        if any(texts):
            shown = [node for cell in row.cells for node in cell.nodes if node.form != "hidden"]
            node = Node("row", "\n".join(filter(None, texts)), cells=texts)
            # Few authors mark their header, so the first row is offered as one, as it is in Markdown.
            node.is_header = row.is_header or not table.children
            own = sum(cell.across for cell in row.cells if not cell.continues)
            node.is_merged = own < len(texts)
            node.bold = bool(shown) and all(block.bold for block in shown)
            if is_struck(texts[0]) or is_struck(node.text):
                node.form = "struck"
            elif len(rows) == 1 and _are_a_menu(shown):
                node.form = "navigation"
            table.children.append(node)
    _drop_unused_columns(table.children, rows)
    hidden = [node for node in walk(blocks) if node.form == "hidden"]
    return [table, *hidden] if table.children else hidden


def _only_frames(rows: list[Row], cells: list[Cell]) -> bool:
    """Whether it lays out a page or draws a box around a note, and holds no data."""
    levels = [[node.level for node in cell.nodes if node.kind == "heading"] for cell in cells]
    nests = any(levels) or any(node.kind == "table" for cell in cells for node in cell.nodes)
    holds_a_page = any(1 in found or len(found) > 1 for found in levels)
    return len(cells) == 1 or (nests and len(cells) == len(rows)) or holds_a_page


def _are_a_menu(blocks: list[Node]) -> bool:
    names = [block.text.removesuffix(f"({block.link})") for block in blocks]
    return all(block.link for block in blocks) and is_menu(names)


def _laid_out(rows: list[Row], reading: Reading) -> list[tuple[str, ...]]:
    grid: list[tuple[str, ...]] = []
    # By first column: the row at which a cell from above ends, and its width.
    reaching: dict[int, tuple[int, int]] = {}
    for number, row in enumerate(rows):
        above = grid[-1] if grid else ()
        reaching = {column: reach for column, reach in reaching.items() if reach[0] > number}
        # A few bytes of markup can merge a cell over very many places.
        spanned = sum(cell.across - 1 for cell in row.cells)
        reading.spend("elements", spanned + (len(above) if reaching else 0))
        reading.spend("markup", sum(len(above[column]) for column in reaching))
        texts: list[str] = []
        for cell in row.cells:
            while len(texts) in reaching:
                texts += [above[len(texts)], *[""] * (reaching[len(texts)][1] - 1)]
            column = len(texts)
            inherited = above[column : column + 1] if cell.continues else ()
            if inherited:
                reading.spend("markup", len(inherited[0]))
            text = "\n".join(filter(None, [*inherited, *as_lines(cell.nodes)]))
            texts += [text, *[""] * (cell.across - 1)]
            if cell.down > 1:
                reaching[column] = (number + cell.down, cell.across)
        for column in sorted(reaching):
            if column >= len(texts):
                texts += [*[""] * (column - len(texts)), above[column]]
        grid.append(tuple(texts))
    return grid


def _drop_unused_columns(nodes: list[Node], rows: list[Row]) -> None:
    """Word adds a column to its grid wherever a border was dragged, and lets the cells span it."""
    if any(cell.across > 1 for row in rows for cell in row.cells):
        used = {column for node in nodes for column, text in enumerate(node.cells) if text}
        for node in nodes:
            node.cells = tuple(text for column, text in enumerate(node.cells) if column in used)
