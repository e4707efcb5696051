"""Names what a PDF shows and its text layer lacks."""

from itertools import groupby

import pypdfium2.raw as pdfium

from backlog_squad.core.messages import tr, tr_plural, translatable
from backlog_squad.intake.readers.pdf.pages import Page

_SCANNED = 0.6
"""The share of a page that a picture covers when it is the page."""
_CAPTION_WORDS = 12
_DIAGRAM_CURVES = 20


def unread_in(pages: list[Page], attachments: int) -> list[str]:
    """Once the margins are taken away, since a scan may carry a typed page number."""
    scans = {page.number for page in pages if _is_scan(page)}
    others = [page for page in pages if page.number not in scans]
    forms = {pdfium.FPDF_ANNOT_WIDGET}
    found = {
        translatable(
            "the scan or picture that fills {pages} was not read. Run OCR on it if it holds text"
        ): sorted(scans),
        translatable("pictures on {pages} were not read"): [page.number for page in others if page.pictured],
        translatable("drawings on {pages} were not read, except for their words"): [
            page.number for page in others if page.curves >= _DIAGRAM_CURVES
        ],
        translatable("some letters on {pages} were not read, because their font does not name them"): [
            page.number for page in others if page.illegible
        ],
        translatable("comments or other annotations on {pages} were not read"): [
            page.number for page in pages if page.annotations - forms
        ],
        translatable("form fields on {pages} were not read"): [
            page.number for page in pages if page.annotations & forms
        ],
    }
    unread = [tr(what, pages=_named(numbers)) for what, numbers in found.items() if numbers]
    return unread + [tr("the files attached to it were not read")] * bool(attachments)


def _is_scan(page: Page) -> bool:
    if any(sheet.tables for sheet in page.sheets):
        return False
    words = sum(len(sheet.words) for sheet in page.sheets)
    if not words:
        return bool(page.pictured) or page.curves >= _DIAGRAM_CURVES
    return page.pictured > _SCANNED and words < _CAPTION_WORDS


def _named(numbers: list[int]) -> str:
    """As in "pages 2, 5-7"."""
    spans = []
    for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in run)
        spans.append(f"{first}-{rest[-1]}" if rest else str(first))
    return tr_plural("page {spans}", "pages {spans}", len(numbers), spans=", ".join(spans))
