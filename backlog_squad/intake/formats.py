"""Tells a file's format from its content, and hands it to the reader for that format.

A reader is imported only when it is needed, so that Markdown does not wait for the others' libraries.
"""

import re

from backlog_squad.core.errors import UsageError
from backlog_squad.core.events import Listener
from backlog_squad.core.messages import tr, translatable
from backlog_squad.intake.encoding import decoded
from backlog_squad.intake.inline import IMAGE
from backlog_squad.intake.limits import Allowance
from backlog_squad.intake.markdown import read_markdown
from backlog_squad.intake.readers.package import holds_several_files
from backlog_squad.intake.readers.reading import Reading, several_files
from backlog_squad.intake.source import Source
from backlog_squad.intake.tree import Document, Node, walk

_SAVE_AS = translatable("Save it as .docx, PDF, HTML, Markdown or plain text.")
_ZIP = b"PK\x03\x04"
_RTF = b"{\\rtf"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_BINARY = re.compile(r"\0|[\x01-\x06\x0e-\x19].{0,8}[\x01-\x06\x0e-\x19]")
_PICTURE_DATA = re.compile(r"data:[\w.+-]{1,40}/[\w.+-]{1,80};base64,[A-Za-z0-9+/=]*")
_ARCHIVE = re.compile(
    rb"(?i)(?:\xef\xbb\xbf)?\s*(?:[\w-]+:.*\n(?:[ \t].*\n)*+){0,40}?"
    rb"(?:MIME-Version: *1|Content-Type: *multipart/related)"
)
_PAGE = re.compile(
    r"(?i)\s*(?:<\?xml[^<>]*>\s*|<!--(?s:.*?)-->\s*)*+<(?:!doctype html|html|head|body|meta)\b"
)
_FRAGMENT = re.compile(r"(?i)\s*<(?:h[1-6]|p|div|ul|ol|table|section|article|main|style|title)\b")
_MARKDOWN_LINE = re.compile(r"(?m)^(?:#{1,6} |[-*] |\|)")
_DEEPEST_EMBEDDING = 3


def read_document(source: Source, allowance: Allowance, listener: Listener) -> Document:
    allowance.spend(source.name, "file", len(source.data))
    if holds_several_files(source.data):
        raise several_files(source.name)
    if _is_pdf(source.data):
        from backlog_squad.intake.readers.pdf.reader import read_pdf

        return read_pdf(source, allowance, listener)
    reading = Reading(source, allowance)
    nodes = _read(source.data, reading)
    if nodes is None:
        raise UsageError(tr("{name} is {why_not}", name=source.name, why_not=_why_not(source.data)))
    return reading.document(nodes)


def _is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip().startswith(b"%PDF-")


def _read(data: bytes, reading: Reading, depth: int = 0) -> list[Node] | None:
    """None if it is of no format that we read. A Word file can hold others, which come here too."""
    if data.startswith((_OLD_OFFICE, _RTF)) or _is_pdf(data) or depth > _DEEPEST_EMBEDDING:
        return None
    if data.startswith(_ZIP):
        from backlog_squad.intake.readers.word import read_word

        return read_word(data, reading, lambda embedded: _read(embedded, reading, depth + 1))
    if _ARCHIVE.match(b"\n".join(data[:10_000].splitlines())):
        from backlog_squad.intake.readers.web_archive import read_archive

        return read_archive(data, reading)
    if (text := decoded(data)) is None or _BINARY.search(text):
        return None
    text = _PICTURE_DATA.sub("data:", text)
    if _PAGE.match(text) or (_FRAGMENT.match(text) and not _MARKDOWN_LINE.search(text)):
        return _read_page(text, reading)
    reading.spend("text", len(text))
    return _read_typed(text, reading)


def _read_typed(text: str, reading: Reading) -> list[Node]:
    from_html: set[Node] = set()

    def read_table(html: str) -> list[Node]:
        from_html.update(walk(nodes := _read_page(html, reading)))
        return nodes

    nodes = read_markdown(text, read_table)
    for node in walk(nodes):
        shown = "" if node in from_html or node.kind == "code" else " ".join([node.text, *node.cells])
        for _ in IMAGE.finditer(shown):
            reading.skip("picture")
        reading.passed([] if node in from_html else [node])
    return nodes


def _read_page(html: str, reading: Reading) -> list[Node]:
    from backlog_squad.intake.readers.webpage import read_page

    return read_page(html, reading)


def _why_not(data: bytes) -> str:
    if data.startswith(_OLD_OFFICE) and "EncryptedPackage".encode("utf-16-le") in data:
        return tr("locked with a password. Save a copy without the password.")
    if data.startswith(_OLD_OFFICE):
        return tr("an old Office file, such as a .doc. {save_as}", save_as=tr(_SAVE_AS))
    if data.startswith(_RTF):
        return tr("an RTF file. {save_as}", save_as=tr(_SAVE_AS))
    return tr(
        "a binary file: it has control bytes, or is not UTF-8, UTF-16 or Windows-1252. {save_as}",
        save_as=tr(_SAVE_AS),
    )
