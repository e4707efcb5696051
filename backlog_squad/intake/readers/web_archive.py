"""Reads a page saved as one MIME file: an .mht, or Confluence's export to Word."""

import email
import re
from email.errors import CloseBoundaryNotFoundDefect
from email.message import Message

from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr, translatable
from backlog_squad.intake.encoding import decoded
from backlog_squad.intake.readers.reading import Reading, several_files
from backlog_squad.intake.readers.webpage import read_page
from backlog_squad.intake.tree import Node

_PART = re.compile(rb"(?i)content-type:")
_NESTING = re.compile(rb"(?i)content-type:\s*(?:multipart|message)/")
_DEEPEST = 20
_ADVICE = translatable("Save it as .docx, PDF or HTML.")


def read_archive(data: bytes, reading: Reading) -> list[Node]:
    # A part costs about as much as 20 tags, and ten lines as much as one.
    lines = max(data.count(b"\n"), data.count(b"\r"))
    reading.spend("elements", 20 * len(_PART.findall(data)) + lines // 10)
    # MIME allows spaces at the end of a line, but Python's decoder does not.
    data = b"\n".join(line.rstrip() for line in data.splitlines())
    if len(_NESTING.findall(data)) > _DEEPEST:
        raise UsageError(
            tr(
                "{name} is a web archive nested too deeply to read. {advice}",
                name=reading.name,
                advice=tr(_ADVICE),
            )
        )
    archive = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())
    if (archive.epilogue or "").strip():
        raise several_files(reading.name)
    pages = [part for part in archive.walk() if part.get_content_type() == "text/html"]
    html = _text(pages[0]) if pages else None
    if html is None:
        raise UsageError(
            tr(
                "{name} is a web archive with no page that can be read. {advice}",
                name=reading.name,
                advice=tr(_ADVICE),
            )
        )
    unclosed = any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in archive.defects)
    if unclosed and "</html>" not in html.lower():
        raise UsageError(
            tr("{name} is a web archive that was cut short. Export it again.", name=reading.name)
        )
    return read_page(html, reading)


def _text(page: Message) -> str | None:
    data = page.get_payload(decode=True)
    assert isinstance(data, bytes)
    charset = page.get_content_charset("utf-8")
    try:
        return data.decode("cp1252" if charset == "iso-8859-1" else charset)  # As browsers do.
    except (LookupError, ValueError):  # Word declares "unicode", or ASCII for what is not.
        return decoded(data)
