"""Tells a file's format from its content, and turns it into clean Markdown."""

import re

from backlog_squad.core.errors import UsageError
from backlog_squad.core.events import Listener
from backlog_squad.intake.blocks import as_nodes, read_blocks
from backlog_squad.intake.encoding import decoded
from backlog_squad.intake.inline import clean
from backlog_squad.intake.limits import TEXT_LIMIT, Allowance, too_large
from backlog_squad.intake.source import Source
from backlog_squad.intake.tree import Document

_SAVE_AS = "Save it as .docx, PDF, HTML, Markdown or plain text."
_OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_BINARY = re.compile(r"\0|[\x01-\x06\x0e-\x19].{0,8}[\x01-\x06\x0e-\x19]")
_EMBEDDED = re.compile(r"data:[\w.+-]{1,40}/[\w.+-]{1,80};base64,[A-Za-z0-9+/=]*")
_PAGE = re.compile(
    r"(?i)\s*(?:<\?xml[^<>]*>\s*|<!--(?s:.*?)-->\s*)*+<(?:!doctype html|html|head|body|meta)\b"
)
_FRAGMENT = re.compile(r"(?i)\s*<(?:h[1-6]|p|div|ul|ol|table|section|article|main|style|title)\b")
_MARKDOWN_LINE = re.compile(r"(?m)^(?:#{1,6} |[-*] |\|)")
_TABLE_TAG = re.compile(r"(?im)^ {0,3}<table\b|(</table>)|<table\b")


def read_document(source: Source, allowance: Allowance, listener: Listener) -> Document:
    allowance.spend(source.name, "file", len(source.data))
    if source.data[:1024].lstrip().startswith(b"%PDF-"):
        from backlog_squad.intake.pdf import read_pdf

        return read_pdf(source, allowance, listener)
    text = clean(_convert(source.data, source.name))
    allowance.spend(source.name, "text", len(text))
    return Document(as_nodes(read_blocks(text)), list(source.unread), source.name, source.title)


def _convert(data: bytes, source: str) -> str:
    if data.startswith(b"PK\x03\x04"):
        from backlog_squad.intake.word import word_to_html

        return _from_html(word_to_html(data, source), source)
    if data.startswith(_OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise UsageError(f"{source} is locked with a password. Save a copy without the password.")
        raise UsageError(f"{source} is an old Office file, such as a .doc. {_SAVE_AS}")
    if data.startswith(b"{\\rtf"):
        raise UsageError(f"{source} is an RTF file. {_SAVE_AS}")

    text = _EMBEDDED.sub("data:", _decode(data, source))
    if text.startswith(("MIME-Version:", "Message-ID:", "From: <Saved by")):
        raise UsageError(f"{source} is a web archive (.mht, or Confluence's export to Word). {_SAVE_AS}")
    if _PAGE.match(text) or (_FRAGMENT.match(text) and not _MARKDOWN_LINE.search(text)):
        return _from_html(text, source)
    if len(text) > TEXT_LIMIT:
        raise too_large(source, TEXT_LIMIT, "of text")
    return _with_tables_converted(text, source)


def _decode(data: bytes, source: str) -> str:
    if (text := decoded(data)) is None or _BINARY.search(text):
        raise UsageError(
            f"{source} is a binary file: it has control bytes, or is not UTF-8, UTF-16 or Windows-1252. "
            + _SAVE_AS
        )
    return text


def _from_html(html: str, source: str) -> str:
    from backlog_squad.intake.webpage import html_to_markdown

    return html_to_markdown(html, source)


def _with_tables_converted(markdown: str, source: str) -> str:
    """Markdown has no cell with several paragraphs, so authors and exporters write such tables in HTML."""
    pieces, done, start, depth = [], 0, 0, 0
    for tag in _TABLE_TAG.finditer(markdown):
        if not tag[1]:
            if depth or tag.start() == 0 or markdown[tag.start() - 1] in "\r\n":
                start, depth = start if depth else tag.start(), depth + 1
        elif depth and (depth := depth - 1) == 0:
            pieces += [markdown[done:start], _from_html(markdown[start : tag.end()], source)]
            done = tag.end()
    return "\n\n".join([*pieces, markdown[done:]])
