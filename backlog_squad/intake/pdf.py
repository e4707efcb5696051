"""A PDF's text layer as Markdown: paragraphs from the spacing of its lines, headings from their size."""

import io
import logging
import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count, pairwise
from statistics import median
from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.errors import DependencyError, FileNotDecryptedError, LimitReachedError

from backlog_squad.core.errors import UsageError
from backlog_squad.core.events import Listener
from backlog_squad.intake.labels import label_at
from backlog_squad.intake.limits import (
    ELEMENT_LIMIT,
    MARKUP_LIMIT,
    PAGE_LIMIT,
    Allowance,
    too_large,
    too_many,
)
from backlog_squad.intake.markdown import read_markdown
from backlog_squad.intake.source import Source
from backlog_squad.intake.tree import Document
from backlog_squad.intake.vocabulary import dangles

_PAGE_NUMBER = re.compile(r"(?i)[-– ]*(?:page |p[aá]g(?:ina|\.) )?\d{1,4}(?: ?(?:of|de|/) ?\d{1,4})?[-– ]*")
_COUNTER = re.compile(r"(?i)(?<=page )\d+|(?<=gina )\d+|(?<!\d)\d{1,4}(?: ?(?:of|de|/) ?\d{1,4})?$|^\d{1,4} ")
_MARGIN_LINES = 3
_EDGE = 28
"""In points: a centimetre, where only a browser prints its date and address."""
_TITLE_LINES = 3


@dataclass(slots=True, eq=False)
class _Line:
    text: str
    size: float
    y: float
    at_edge: bool = False


def read_pdf(source: Source, allowance: Allowance, listener: Listener) -> Document:
    text = pdf_to_markdown(source.data, source.name)
    allowance.spend(source.name, "text", len(text))
    return Document(read_markdown(text), list(source.unread), source.name, source.title)


def pdf_to_markdown(data: bytes, source: str) -> str:
    pages = _read(data, source)
    if not any(pages):
        raise UsageError(
            f"{source} is a PDF with no text layer, probably a scan. Run OCR on it, or give the document "
            "that it was made from."
        )
    margins = _margins(pages)
    lines = [line for page in pages for line in page if line not in margins]
    notes = [f"<!-- {text} -->" for text in dict.fromkeys(line.text for line in margins)]
    unread = [f"![page {number}]()" for number, page in enumerate(pages, 1) if not page]
    return "\n\n".join([_flow(lines), *notes, *unread]) + "\n"


def _read(data: bytes, source: str) -> list[list[_Line]]:
    # pypdf warns of every flaw that it works around, and none is for the user to mend.
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pages = PdfReader(io.BytesIO(data)).pages
        if len(pages) > PAGE_LIMIT:
            raise too_many(source, PAGE_LIMIT, "pages")
        size = 0
        for page in pages:
            contents = page.get_contents()
            size += 0 if contents is None else len(contents.get_data())
            if size > MARKUP_LIMIT:
                raise LimitReachedError
        commands = count()

        # Counted as they run, because a page can draw one form any number of times.
        def spend(*command: object) -> None:
            if next(commands) > ELEMENT_LIMIT:
                raise too_many(source, ELEMENT_LIMIT, "drawing commands")

        return [_lines(page, spend) for page in pages]
    except UsageError:
        raise
    except LimitReachedError as error:
        raise too_large(source, MARKUP_LIMIT, "unpacked, not counting pictures") from error
    except (FileNotDecryptedError, DependencyError) as error:
        raise UsageError(
            f"{source} is a locked PDF. Save a copy without the password or protection."
        ) from error
    except Exception as error:  # pypdf lets KeyError, TypeError and the like out of a damaged file.
        raise UsageError(f"{source} is a damaged PDF. Export it again from the original document.") from error


def _lines(page: PageObject, before_command: Callable[..., None]) -> list[_Line]:
    lines = [_Line("", 0, 0)]

    def visit(text: str, page_matrix: Any, text_matrix: Any, font: Any, size: float) -> None:
        scale = math.hypot(*text_matrix[2:4]) * math.hypot(*page_matrix[2:4])
        y = text_matrix[4] * page_matrix[1] + text_matrix[5] * page_matrix[3] + page_matrix[5]
        for number, piece in enumerate(text.split("\n")):
            if number:
                lines.append(_Line("", 0, 0))
            line = lines[-1]
            if piece.strip() and not line.text.strip():
                line.size, line.y = round(size * scale, 1), y
            line.text += piece

    page.extract_text(visitor_text=visit, visitor_operand_before=before_command)
    for line in lines:
        line.text = " ".join(line.text.split())
        line.at_edge = not page.mediabox.bottom + _EDGE < line.y < page.mediabox.top - _EDGE
    return [line for line in lines if line.text]


def _margins(pages: list[list[_Line]]) -> dict[_Line, None]:
    """Page numbers, small print at the edge, and what most pages repeat near the top or the bottom."""

    def key(line: _Line) -> tuple[str, int]:
        return _COUNTER.sub("", line.text), round(line.y)

    edges: list[_Line] = []
    margins: dict[_Line, None] = {}
    for page in filter(None, pages):
        by_height = sorted(page, key=lambda line: line.y)
        edges += dict.fromkeys([*by_height[:_MARGIN_LINES], *by_height[-_MARGIN_LINES:]])
        usual = median(line.size for line in page)
        for line in (by_height[0], by_height[-1]):
            if _PAGE_NUMBER.fullmatch(line.text) or (line.at_edge and line.size < usual):
                margins[line] = None
    counts = Counter(map(key, edges))
    often = max(2, len(pages) / 2)
    return margins | {line: None for line in edges if counts[key(line)] >= often and not label_at(line.text)}


def _flow(lines: list[_Line]) -> str:
    if not lines:
        return ""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    body = sizes.most_common(1)[0][0]
    levels = _heading_levels(lines, body)
    width = sorted(len(line.text) for line in lines)[len(lines) * 9 // 10]
    steps = [above.y - line.y for above, line in pairwise(lines) if line.text[0].islower()]
    leading = min((step for step in steps if step > 0.9 * body), default=1.3 * body)

    pieces = []
    for above, line in zip([None, *lines], lines, strict=False):
        heading = f"{'#' * levels[line.size]} " if line.size in levels else ""
        if above is None:
            gap = heading
        elif heading and above.size == line.size and 0 < above.y - line.y < 1.5 * line.size:
            gap = " "
        elif heading or above.size in levels or _ends_paragraph(above, line, width, leading):
            gap = f"\n\n{heading}"
        else:
            gap = "\n"
        pieces += [gap, re.sub(r"^(?=#|<!--|```)", r"\\", line.text)]
    return "".join(pieces)


def _heading_levels(lines: list[_Line], body: float) -> dict[float, int]:
    """A cover has large print too. Of the sizes found only there, just the title's makes a heading."""
    start = next(at for at, line in enumerate(lines) if line.size == body)
    cover = Counter(line.size for line in lines[:start])
    sizes = {line.size for line in lines[start:]}
    if cover and cover[max(cover)] <= _TITLE_LINES:
        sizes.add(max(cover))
    larger = sorted((size for size in sizes if size > 1.12 * body), reverse=True)
    return {size: min(level, 6) for level, size in enumerate(larger, 1)}


def _ends_paragraph(above: _Line, line: _Line, width: int, leading: float) -> bool:
    if line.text[0].islower() or dangles(above.text):
        return False
    had_room = len(above.text) + len(line.text.split()[0]) < 0.8 * width
    return had_room or above.y - line.y > 1.25 * leading
