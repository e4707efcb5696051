"""A Word document as HTML."""

import io
import zipfile

import mammoth

from backlog_squad.core.errors import UsageError
from backlog_squad.intake.limits import MARKUP_LIMIT, too_large

_STYLES = "p[style-name='Title'] => h1:fresh"


def word_to_html(data: bytes, source: str) -> str:
    try:
        package = _without_pictures(data, source)
        converted = mammoth.convert_to_html(
            package,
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


def _without_pictures(data: bytes, source: str) -> io.BytesIO:
    """Only the XML parts, so that nothing is unpacked whose size has not been checked."""
    package = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(package, "w") as copy:
        parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
        if not any(part.filename.startswith("word/") for part in parts):
            raise UsageError(
                f"{source} is a zip archive but no Word document: perhaps a spreadsheet, slides or an .odt. "
                "Save the spec as .docx, PDF, HTML, Markdown or plain text."
            )
        if sum(part.file_size for part in parts) > MARKUP_LIMIT:
            raise too_large(source, MARKUP_LIMIT, "unpacked, not counting pictures")
        for part in parts:
            with archive.open(part) as stream:
                xml = stream.read(part.file_size)
            # Word writes none, and entities declared in one could expand without limit.
            if b"<!DOCTYPE" in xml.replace(b"\0", b""):
                raise ValueError(f"{part.filename} has a document type")
            copy.writestr(part.filename, xml)
    return package
