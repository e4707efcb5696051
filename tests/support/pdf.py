"""Small real PDFs, drawn command by command on A4 pages. Heights count from the top."""

import io

from pypdf import PdfWriter
from pypdf.generic import (
    DecodedStreamObject,
    DictionaryObject,
    NameObject,
    NumberObject,
    RectangleObject,
)

HEIGHT = 842
PICTURE = "q 200 0 0 100 72 300 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q"
_FONTS = {"plain": "Helvetica", "bold": "Helvetica-Bold", "typed": "Courier"}


def text(y, words, x=72, size=10, font="plain", turn="1 0 0 1"):
    return f"BT /{font} {size} Tf {turn} {x} {HEIGHT - y} Tm <{words.encode('cp1252').hex()}> Tj ET"


def line(x, y, to_x, to_y):
    return f"{x} {HEIGHT - y} m {to_x} {HEIGHT - to_y} l S"


def grid(top, edges, rows, font="plain"):
    """A ruled table. A cell wraps at each "\\n", and `font` is that of the first row."""
    drawn, y = [line(edges[0], top, edges[-1], top)], top
    for row in rows:
        for x, cell in zip(edges, row, strict=False):
            parts = enumerate(filter(None, cell.split("\n")), 1)
            drawn += [text(y + 12 * at, part, x + 4, font=font) for at, part in parts]
        above, y, font = y, y + 18 + 12 * max(cell.count("\n") for cell in row), "plain"
        drawn += [line(edges[0], y, edges[-1], y), *(line(x, above, x, y) for x in edges)]
    return "\n".join(drawn)


def _dictionary(**entries):
    values = {key: NameObject(value) if type(value) is str else value for key, value in entries.items()}
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})


def _stream(commands, **entries):
    stream = DecodedStreamObject()
    stream.update(_dictionary(**entries))
    stream.set_data(commands.encode())
    return stream.flate_encode()


def document(*pages, form="", change=lambda writer: None):
    """Each page is a list of commands, among which "/form Do" draws `form`."""
    writer = PdfWriter()
    fonts = {
        name: _dictionary(Type="/Font", Subtype="/Type1", BaseFont=f"/{base}", Encoding="/WinAnsiEncoding")
        for name, base in _FONTS.items()
    }
    box = RectangleObject([0, 0, 595, HEIGHT])
    shared = writer._add_object(_stream(form, Subtype="/Form", BBox=box, FormType=NumberObject(1)))
    resources = writer._add_object(_dictionary(Font=_dictionary(**fonts), XObject=_dictionary(form=shared)))
    for commands in pages:
        page = writer.add_blank_page(595, HEIGHT)
        page.update(
            _dictionary(Resources=resources, Contents=writer._add_object(_stream("\n".join(commands))))
        )
    change(writer)
    written = io.BytesIO()
    writer.write(written)
    return written.getvalue()
