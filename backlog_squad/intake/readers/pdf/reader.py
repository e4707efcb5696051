"""A PDF as a document tree."""

from backlog_squad.core.errors import UsageError
from backlog_squad.core.events import Listener
from backlog_squad.core.messages import tr
from backlog_squad.intake.limits import Allowance
from backlog_squad.intake.readers.pdf.admission import admit
from backlog_squad.intake.readers.pdf.columns import in_reading_order
from backlog_squad.intake.readers.pdf.layout import usual_size
from backlog_squad.intake.readers.pdf.margins import take_running_text, take_watermarks
from backlog_squad.intake.readers.pdf.pages import read_pages
from backlog_squad.intake.readers.pdf.ruled import take_ruled_tables
from backlog_squad.intake.readers.pdf.structure import as_tree
from backlog_squad.intake.readers.pdf.unread import unread_in
from backlog_squad.intake.source import Source
from backlog_squad.intake.tree import Document, Node


def read_pdf(source: Source, allowance: Allowance, listener: Listener) -> Document:
    """Spends all but the size of the file, which is the caller's to spend."""
    admit(source, allowance)
    pages, attachments = read_pages(source, allowance, listener)
    sheets = [sheet for page in pages for sheet in page.sheets]
    body = usual_size(word for sheet in sheets for word in sheet.words)
    margins = [*(page.slanted for page in pages), *take_watermarks(sheets, body)]
    for sheet in sheets:
        take_ruled_tables(sheet)
        allowance.spend(source.name, "text", sum(table.repeated_text for table in sheet.tables))
        margins.append(" ".join(word.text for word in sheet.sideways))
    margins += take_running_text(sheets, body)

    blocks = [block for sheet in sheets for block in in_reading_order(sheet)]
    if not blocks:
        raise UsageError(
            tr(
                "{name} is a PDF with no text layer, probably a scan. Run OCR on it, or give the "
                "document that it was made from.",
                name=source.name,
            )
        )
    nodes = as_tree(blocks, body)
    nodes += [Node("paragraph", text, form="margin") for text in dict.fromkeys(margins) if text]
    return Document(nodes, [*source.unread, *unread_in(pages, attachments)], source.name, source.title)
