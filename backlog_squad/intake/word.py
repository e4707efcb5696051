"""A Word document as HTML."""

import io
import zipfile

import mammoth

from backlog_squad.core.errors import UsageError
from backlog_squad.intake.limits import ELEMENT_LIMIT, MARKUP_LIMIT, too_large, too_many
from backlog_squad.intake.numbering import with_ids_typed

_STYLES = "\n".join(
    [
        "p[style-name='Title'] => h1:fresh",
        *(
            f"p[style-name='{name}'] => pre:separator('\\n')"
            for name in ("Code", "Source Code", "HTML Preformatted")
        ),
        *(f"p[style-name='heading {level}'] => h{level + 1}:fresh" for level in range(1, 6)),
        *(f"p.Heading{level} => h{level + 1}:fresh" for level in range(1, 6)),
    ]
)
_DOCUMENT = "word/document.xml"


def word_to_html(data: bytes, source: str) -> str:
    try:
        parts = _xml_parts(data, source)
        numbered = [parts.get(name) for name in (_DOCUMENT, "word/numbering.xml", "word/styles.xml")]
        if all(numbered):
            parts[_DOCUMENT] = with_ids_typed(*filter(None, numbered))
        converted = mammoth.convert_to_html(
            _packed(parts),
            style_map=_STYLES,
            include_embedded_style_map=False,
            convert_image=mammoth.images.img_element(lambda image: {}),
        )
    except UsageError:
        raise
    except (
        Exception
    ) as error:  # A damaged file fails in zipfile, zlib, expat or mammoth, each in its own way.
        raise UsageError(f"{source} is a damaged Word file. Open it in Word and save it again.") from error
    return str(converted.value)


def _xml_parts(data: bytes, source: str) -> dict[str, bytes]:
    """Pictures are left out, so that nothing is unpacked whose size has not been checked."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith((".xml", ".rels"))]
        if not any(member.filename.startswith("word/") for member in members):
            raise UsageError(
                f"{source} is a zip archive but no Word document: perhaps a spreadsheet, slides or an .odt. "
                "Save the spec as .docx, PDF, HTML, Markdown or plain text."
            )
        if sum(member.file_size for member in members) > MARKUP_LIMIT:
            raise too_large(source, MARKUP_LIMIT, "unpacked, not counting pictures")
        parts = {}
        for member in members:
            with archive.open(member) as stream:
                parts[member.filename] = xml = stream.read(member.file_size)
            # Word writes none, and entities declared in one could expand without limit.
            if b"<!DOCTYPE" in xml.replace(b"\0", b""):
                raise ValueError(f"{member.filename} has a document type")
    if sum(xml.count(b"<") for xml in parts.values()) > ELEMENT_LIMIT:
        raise too_many(source, ELEMENT_LIMIT, "XML tags")
    return parts


def _packed(parts: dict[str, bytes]) -> io.BytesIO:
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    return package
