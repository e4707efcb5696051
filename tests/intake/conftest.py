"""Readers for typed text, and the smallest real Word and PDF files."""

import io
import zipfile
from pathlib import Path
from textwrap import dedent

import pytest
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from backlog_squad.intake.reader import parse_spec

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


@pytest.fixture
def read():
    return lambda text: parse_spec(dedent(text).encode(), "spec.md")


@pytest.fixture
def own(read):
    """The requirements of a text that have ids of their own, as id to text."""
    return lambda text: {found.id: found.text for found in read(text).requirements if found.labelled}


@pytest.fixture
def passages(read):
    return lambda text: [found.text for found in read(text).requirements if not found.labelled]


@pytest.fixture
def examples():
    return Path(__file__).parents[2] / "specs"


@pytest.fixture
def zipped():
    def build(parts):
        package = io.BytesIO()
        with zipfile.ZipFile(package, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in parts.items():
                archive.writestr(name, content)
        return package.getvalue()

    return build


@pytest.fixture
def docx(zipped):
    def build(body, numbering="", styles="", **others):
        return zipped(
            {
                "word/document.xml": f"<w:document {W}><w:body>{body}</w:body></w:document>",
                "word/numbering.xml": f"<w:numbering {W}>{numbering}</w:numbering>",
                "word/styles.xml": f'<w:styles {W}><w:style w:type="paragraph" w:styleId="Title">'
                f'<w:name w:val="Title"/></w:style>{styles}</w:styles>',
                **others,
            }
        )

    return build


@pytest.fixture
def pdf():
    """Each page is a list of (height, font size, text)."""

    def dictionary(**entries):
        return DictionaryObject({NameObject(f"/{name}"): value for name, value in entries.items()})

    def build(*pages, password=None):
        writer = PdfWriter()
        names = {
            "Type": "/Font",
            "Subtype": "/Type1",
            "BaseFont": "/Helvetica",
            "Encoding": "/WinAnsiEncoding",
        }
        font = dictionary(**{key: NameObject(name) for key, name in names.items()})
        for lines in pages:
            page = writer.add_blank_page(595, 842)
            page[NameObject("/Resources")] = dictionary(Font=dictionary(F1=font))
            stream = DecodedStreamObject()
            drawn = (
                f"BT /F1 {size} Tf 72 {y} Td <{text.encode('cp1252').hex()}> Tj ET" for y, size, text in lines
            )
            stream.set_data("\n".join(drawn).encode())
            page.replace_contents(stream)
        if password is not None:
            writer.encrypt(password, owner_password="owner")
        written = io.BytesIO()
        writer.write(written)
        return written.getvalue()

    return build
