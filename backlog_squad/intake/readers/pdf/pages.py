"""Opens each page with PDFium, and keeps what stands on it."""

import threading
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfDocument, PdfiumError

from backlog_squad.core.events import Listener, PagesRead
from backlog_squad.intake.limits import Allowance
from backlog_squad.intake.readers.pdf.admission import damaged, locked
from backlog_squad.intake.readers.pdf.drawing import Box, Drawing, drawing_of
from backlog_squad.intake.readers.pdf.layout import Rule, Sheet, Word, lines_of
from backlog_squad.intake.readers.pdf.letters import letters_of, upright
from backlog_squad.intake.source import Source

_PDFIUM = threading.Lock()
"""PDFium must not run in two threads at once, even on different files."""
_SILENT_ANNOTATIONS = (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP)
_STAMP_WORDS = 20
_TOUCHING = 2


@dataclass
class Page:
    number: int
    sheets: list[Sheet]
    slanted: str
    pictured: float
    """The share of it that pictures cover."""
    curves: int
    illegible: int
    annotations: set[int]


def read_pages(source: Source, allowance: Allowance, listener: Listener) -> tuple[list[Page], int]:
    """The pages, and how many files are attached."""
    pages = []
    try:
        with _PDFIUM, closing(PdfDocument(source.data)) as document:
            for at in range(len(document)):
                with closing(document[at]) as page, closing(page.get_textpage()) as text:
                    allowance.spend(source.name, "text", text.count_chars())
                    pages.append(_read(at + 1, page, text))
                listener(PagesRead(source.name, at + 1, len(document)))
            return pages, document.count_attachments()
    except PdfiumError as error:
        is_locked = error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
        raise (locked if is_locked else damaged)(source.name) from error


def _read(number: int, page: Any, text: Any) -> Page:
    letters, drawing, paper = letters_of(text.raw, text.count_chars()), drawing_of(page.raw), page.get_bbox()
    directions = sorted(letters.words, key=lambda turns: -len(letters.words[turns]))
    sheets: list[Sheet] = []
    for turns in directions:
        words = letters.words[turns]
        if not sheets or len(words) > _STAMP_WORDS:
            sheets.append(_sheet(number, words, drawing, paper, turns))
        else:
            sheets[0].sideways += [_turned(word, turns, directions[0], paper) for word in words]
    pictured = sum(map(_area, drawing.pictures)) / (_area(paper) or 1)
    return Page(
        number, sheets, letters.slanted, pictured, drawing.curves, letters.illegible, _notes(page.raw)
    )


def _area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _notes(page: Any) -> set[int]:
    kinds = set()
    for at in range(pdfium.FPDFPage_GetAnnotCount(page)):
        if annotation := pdfium.FPDFPage_GetAnnot(page, at):
            kinds.add(pdfium.FPDFAnnot_GetSubtype(annotation))
            pdfium.FPDFPage_CloseAnnot(annotation)
    return kinds.difference(_SILENT_ANNOTATIONS)


def _turned(word: Word, own: int, wanted: int, paper: Box) -> Word:
    """A word with only its middle known, where that falls on a sheet of another direction."""
    x, y = (word.left + word.right) / 2, word.y - word.size / 3
    for _ in range((wanted - own) % 4):
        x, y = -y, x
    left, top, _, _ = upright(paper, wanted)
    return Word(word.text, x - left, x - left, y - top, word.size, word.bold, word.order)


def _sheet(number: int, words: list[Word], drawing: Drawing, paper: Box, turns: int) -> Sheet:
    x, y, far_x, far_y = upright(paper, turns)

    def placed(boxes: list[Box]) -> list[Box]:
        turned = (upright(box, turns) for box in boxes)
        return [(left - x, top - y, right - x, bottom - y) for left, top, right, bottom in turned]

    for word in words:
        word.left, word.right, word.y = word.left - x, word.right - x, word.y - y
    across, down = [], []
    for left, top, right, bottom in placed(drawing.strokes):
        if right - left > bottom - top:
            across.append(Rule((top + bottom) / 2, left, right))
        else:
            down.append(Rule((left + right) / 2, top, bottom))
    words = [*words, *_bullets(words, placed(drawing.dots))]
    return Sheet(number, far_x - x, far_y - y, words, _strike(words, _joined(across)), _joined(down))


def _joined(rules: Iterable[Rule]) -> list[Rule]:
    """A table's line is often drawn cell by cell. The result is sorted."""
    levels: list[list[Rule]] = []
    for rule in sorted(rules):
        if levels and rule.at - levels[-1][0].at < _TOUCHING:
            levels[-1].append(rule)
        else:
            levels.append([rule])
    joined = []
    for level in levels:
        first, *others = sorted(level, key=lambda rule: rule.start)
        joined.append(first._replace(at=level[0].at))
        for rule in others:
            if rule.start - joined[-1].end < _TOUCHING:
                joined[-1] = joined[-1]._replace(end=max(rule.end, joined[-1].end))
            else:
                joined.append(rule._replace(at=level[0].at))
    return joined


def _strike(words: list[Word], rules: list[Rule]) -> list[Rule]:
    """Marks the words that a line runs through, and returns the other lines."""
    heights = [rule.at for rule in rules]
    strikes = set()
    for word in words if rules else ():
        first = bisect_left(heights, word.y - 0.5 * word.size)
        for rule in rules[first : bisect_right(heights, word.y - 0.15 * word.size)]:
            if min(rule.end, word.right) - max(rule.start, word.left) > 0.6 * (word.right - word.left):
                word.struck = True
                strikes.add(rule)
    return [rule for rule in rules if rule not in strikes]


def _bullets(words: list[Word], dots: list[Box]) -> list[Word]:
    """A browser draws a bullet as a shape."""
    lines = lines_of(words, 0) if dots else []
    heights = [line.y for line in lines]
    bullets: dict[Word, Word] = {}
    for left, top, right, bottom in dots:
        at = bisect_left(heights, (top + bottom) / 2)
        for line in lines[at : at + 1]:
            word = next((word for word in line.words if word.right > left - line.size), None)
            if word and 0 < word.left - right < 2 * word.size and word.y - top < word.size:
                bullets[word] = Word("•", left, right, word.y, word.size, word.bold, word.order - 1)
    return list(bullets.values())
