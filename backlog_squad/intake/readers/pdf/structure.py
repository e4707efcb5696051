"""Lines and tables in reading order, as headings, paragraphs, nested lists and rows."""

from collections.abc import Iterator
from itertools import pairwise

from backlog_squad.intake.inline import is_struck
from backlog_squad.intake.labels import label_at
from backlog_squad.intake.markdown import list_mark
from backlog_squad.intake.readers.pdf.hyphens import Hyphens
from backlog_squad.intake.readers.pdf.layout import Cell, Line, Table, usual_size
from backlog_squad.intake.readers.pdf.paragraphs import Paragraph, gather, is_bold, leading_of
from backlog_squad.intake.tree import Node

_Style = tuple[float, bool]
_HEADING_LINES = 3
_INDENT = 4
"""In points. Numbers that are set flush right start a little apart without being nested."""
_DEEPEST = 12


def as_tree(blocks: list[Line | Table], body: float) -> list[Node]:
    """`body` is the size of most of the text."""
    leading = leading_of(blocks)
    gathered = gather(blocks, leading)
    hyphens = Hyphens(_texts(gathered))
    paragraphs = [block for block in gathered if isinstance(block, list)]
    # Where tables in small print hold most of the text, the sentences around them are still no headings.
    prose = (word for lines in paragraphs if _is_sentence(lines) for line in lines for word in line.words)
    body = max(body, usual_size(prose))
    levels = _heading_levels(paragraphs, body)
    cover = _cover(paragraphs)

    nodes: list[Node] = []
    items: list[tuple[float, Node]] = []
    for block in gathered:
        if isinstance(block, Table):
            items.clear()
            nodes.append(_table(block, leading, hyphens))
            continue
        node = _node(block, hyphens.mend(_text(block)), levels.get(_style(block), 0))
        if not node.text:
            continue
        if block[0] in cover and node.kind == "paragraph" and not label_at(node.text):
            node.bold, node.text = False, node.text.replace("\n", " ")
        indent = block[0].indent
        while items and (node.level or indent < items[-1][0] + _INDENT or len(items) >= _DEEPEST):
            items.pop()
        (items[-1][1].children if items else nodes).append(node)
        if node.kind == "item":
            items.append((indent + _INDENT * node.marker[0].isdigit(), node))
    return nodes


def _texts(gathered: list[Paragraph | Table]) -> Iterator[str]:
    for block in gathered:
        if isinstance(block, Table):
            yield from (_text(cell) for row in block.rows for cell in row)
        else:
            yield _text(block)


def _text(lines: list[Line]) -> str:
    return "\n".join(line.marked_text for line in lines).replace("~~ ~~", " ").replace("~~\n~~", "\n")


def _is_sentence(lines: Paragraph) -> bool:
    return lines[-1].text.endswith(".") and sum(len(line.words) for line in lines) > 4


def _style(lines: Paragraph) -> _Style:
    return lines[0].size, all(line.bold for line in lines)


def _cover(paragraphs: list[Paragraph]) -> set[Line]:
    """What comes before the heading of the first sentence. There bold is for show, and a title may wrap."""
    start = next((at for at, lines in enumerate(paragraphs) if _is_sentence(lines)), 0)
    return {lines[0] for lines in paragraphs[: max(0, start - 1)] if lines[0].page == 1}


def _heading_levels(paragraphs: list[Paragraph], body: float) -> dict[_Style, int]:
    """Larger is further out, and so is bold. Of the sizes that only a cover has, just the title's counts."""
    start = next((at for at, lines in enumerate(paragraphs) if lines[0].size <= body), 0)
    styles = set(map(_style, paragraphs[start:]))
    if opening := paragraphs[:start]:
        title = max(map(_style, opening))
        if sum(len(lines) for lines in opening if _style(lines) == title) <= _HEADING_LINES:
            styles.add(title)
        if opening[-1][0].page == paragraphs[start][0].page and len(opening) <= _HEADING_LINES:
            styles.add(_style(opening[-1]))
    larger = [(size, bold) for size, bold in styles if size > (1.05 if bold else 1.12) * body]
    return {style: min(level, 6) for level, style in enumerate(sorted(larger, reverse=True), 1)}


def _node(lines: Paragraph, text: str, level: int) -> Node:
    mark = list_mark(text)
    if level and len(lines) <= _HEADING_LINES and not (mark and mark[0] == "-"):
        node = Node("heading", text.replace("\n", " "), level=level)
    else:
        bold = _style(lines)[1] and any(map(str.isalpha, text))
        # A line in bold, number and all, is more likely a section's name than part of a list.
        if mark and mark[0][0].isdigit() and bold and lines[0].words[0].bold:
            mark = None
        marker, text = mark or ("", text)
        node = Node("item" if mark else "paragraph", text, marker=marker, bold=bold)
    node.form = "struck" if is_struck(node.text) else None
    return node


def _table(table: Table, leading: float, hyphens: Hyphens) -> Node:
    def text_of(cell: Cell) -> str:
        paragraphs = (block for block in gather(cell, leading) if isinstance(block, list))
        texts = (hyphens.mend(_text(lines)).replace("\n", " ") for lines in paragraphs)
        return "\n".join(" ".join(list_mark(text) or [text]) for text in texts)

    rows = [Node("row", cells=tuple(map(text_of, row))) for row in table.rows]
    for row in rows:
        row.form = "struck" if is_struck(row.cells[0]) else None
    for row, (above, cells) in zip(rows[1:], pairwise(table.rows), strict=True):
        row.is_merged = any(cell and cell is upper for upper, cell in zip(above, cells, strict=True))
    # Two columns with no bold row are usually a form, whose first row is data.
    rows[0].is_header = table.has_header or is_bold(table.rows[0]) or sum(map(bool, rows[0].cells)) > 2
    return Node("table", children=rows)
