"""Watermarks, page numbers, and running headers and footers."""

import re
from collections import Counter, defaultdict
from itertools import pairwise, takewhile

from backlog_squad.intake.labels import label_at
from backlog_squad.intake.readers.pdf.layout import Line, Sheet, Table, Word, lines_of

_PAGE_NUMBER = re.compile(
    r"(?i)[-– ]*(?:page |p[aá]g(?:ina|\.) )?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|de|/) ?\d{1,4})?[-– ]*"
)
_NUMBER = re.compile(r"(?<![\w.-])\d{1,4}(?!\w|\.\d)")
_WATERMARK = 2.5
"""Times the size of the body."""
_ZONE = 0.2
"""The share of a page, at its top and at its bottom, where a header or a footer may be."""
_EDGE = 28
"""A centimetre, where only a browser prints its date and address."""

_Block = Line | Table


def take_watermarks(sheets: list[Sheet], body: float) -> list[str]:
    """Removes large words that most pages have in the same place, and returns them."""

    def key(word: Word) -> tuple[str, int, int]:
        return word.text, round(word.left), round(word.y)

    large = [[word for word in sheet.words if word.size >= _WATERMARK * body] for sheet in sheets]
    counts = Counter(key(word) for words in large for word in words)
    texts = []
    for sheet, words in zip(sheets, large, strict=True):
        # A heading stands at the top, and may well start each page with the same word.
        low = (word for word in words if word.y > _ZONE * sheet.height)
        if marks := dict.fromkeys(word for word in low if counts[key(word)] >= max(2, len(sheets) / 2)):
            sheet.words = [word for word in sheet.words if word not in marks]
            texts.append(" ".join(word.text for word in marks))
    return texts


def take_running_text(sheets: list[Sheet], body: float) -> list[str]:
    """Removes what pages repeat at their top or bottom, apart from their body, and returns it."""
    pages: list[list[_Block]] = [
        sorted([*lines_of(sheet.words, sheet.page), *sheet.tables], key=lambda block: block.y)
        for sheet in sheets
    ]
    at_edges: Counter[tuple[str, int]] = Counter()
    in_body: Counter[str] = Counter()
    for sheet, blocks in zip(sheets, pages, strict=True):
        at_edges.update({key for block in blocks if _in_zone(block, sheet) for key in _keys(block, sheet)})
        in_body.update(block.text for block in blocks if not _in_zone(block, sheet))
    heights = defaultdict(set)
    for sheet, blocks in zip(sheets, pages, strict=True):
        for block in blocks:
            heights[block.text].add(round(_from_edge(block, sheet)))
    often = 2 if len(sheets) < 6 else 3

    def runs(block: _Block, sheet: Sheet, outermost: bool) -> bool:
        if isinstance(block, Line) and outermost:
            small_print = block.size < body and not _EDGE < block.y < sheet.height - _EDGE
            if small_print or (_PAGE_NUMBER.fullmatch(block.text) and block.size < 1.5 * body):
                return True
        if not _in_zone(block, sheet) or in_body[block.text] > 1:
            return False
        # A table's header tops each page but its first, where it stands lower.
        if isinstance(block, Line) and block.bold and _is_row(block) and len(heights[block.text]) > 1:
            return False
        if isinstance(block, Line) and (block.size > 1.15 * body or _is_labelled(block)):
            return at_edges[block.text, round(_from_edge(block, sheet))] == len(sheets) > 2
        return any(at_edges[key] >= often for key in _keys(block, sheet))

    texts = []
    for sheet, blocks in zip(sheets, pages, strict=True):
        taken: dict[_Block, None] = {}
        for inwards in (blocks, blocks[::-1]):
            signs = (runs(block, sheet, not at) for at, block in enumerate(inwards))
            count = len(list(takewhile(bool, signs)))
            while 0 < count < len(inwards) and _gap(inwards[count - 1], inwards[count]) < 0.6 * body:
                count -= 1
            taken |= dict.fromkeys(inwards[:count])
        words = {word for block in taken if isinstance(block, Line) for word in block.words}
        sheet.words = [word for word in sheet.words if word not in words]
        sheet.tables = [table for table in sheet.tables if table not in taken]
        texts += [block.text for block in taken]
    return texts


def _is_row(line: Line) -> bool:
    return any(following.left - word.right > line.size for word, following in pairwise(line.words))


def _is_labelled(line: Line) -> bool:
    label = label_at(line.text)
    return bool(label and (label.marked or label.prior != "doubtful")) and not _PAGE_NUMBER.fullmatch(
        line.text
    )


def _span(block: _Block) -> tuple[float, float]:
    return (block.y - block.size, block.y) if isinstance(block, Line) else (block.y, block.bottom)


def _gap(one: _Block, other: _Block) -> float:
    upper, lower = sorted([_span(one), _span(other)])
    return lower[0] - upper[1]


def _in_zone(block: _Block, sheet: Sheet) -> bool:
    top, bottom = _span(block)
    return bottom < _ZONE * sheet.height or top > (1 - _ZONE) * sheet.height


def _from_edge(block: _Block, sheet: Sheet) -> float:
    """The same on an upright page and on a wide one."""
    return block.y if block.y < sheet.height / 2 else block.y - sheet.height


def _keys(block: _Block, sheet: Sheet) -> list[tuple[str, int]]:
    """Its text, and its text with each number in turn taken for one that counts the pages."""
    text = block.text
    texts = [text]
    for number in list(_NUMBER.finditer(text))[-8:]:
        counter = f"<{int(number[0]) - sheet.page}>"
        texts.append(text[: number.start()] + counter + text[number.end() :])
    # Beside the page's number there may be the name of the chapter, which changes.
    if isinstance(block, Line) and len(words := block.words) > 1:
        for end, gap in (
            (words[0], words[1].left - words[0].right),
            (words[-1], words[-1].left - words[-2].right),
        ):
            if _NUMBER.fullmatch(end.text) and gap > 4 * block.size:
                texts.append(f"<{int(end.text) - sheet.page}>")
    return [(text, round(_from_edge(block, sheet))) for text in texts]
