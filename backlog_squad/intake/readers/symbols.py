"""Word stores a character of a picture font by its place in that font, where "≤" is "£"."""

_FONTS = {
    "symbol": {
        **{code: chr(code) for code in b" !#%&()+,./0123456789:;<=>?[]_{|}"},
        **dict(zip(b"abcdefghijklmnopqrstuwxyz", "αβχδεφγηιϕκλμνοπθρστυωξψζ", strict=True)),
        **dict(zip(b"DFGLPQSW*-@", "ΔΦΓΛΠΘΣΩ*−≅", strict=True)),
        **dict(zip(b"\xa3\xa5\xab\xac\xad\xae\xaf\xb0\xb1\xb3\xb4\xb7\xb8", "≤∞↔←↑→↓°±≥×•÷", strict=True)),
        **dict(zip(b"\xb9\xba\xbb\xbe\xce\xd2\xd3\xd4\xd6\xd7\xdb\xde\xe5", "≠≡≈—∈®©™√⋅⇔⇒∑", strict=True)),
    },
    "wingdings": dict(
        zip(b" lnoq\x9f\xa7\xa8\xd8\xdf\xe0\xe7\xe8\xfb\xfc\xfd\xfe", " ●■☐☐•▪☐➢←→←→✗✓☒☑", strict=True)
    ),
}
UNKNOWN = "\ufffd"


def in_font(text: str, font: str) -> str:
    table = _FONTS.get(font.lower())
    if table is None:
        return text
    return "".join(
        table.get(ord(one) & 0xFF, UNKNOWN) if one < "\u0100" or "\uf000" <= one <= "\uf0ff" else one
        for one in text
    )


def symbol(code: str, font: str) -> str:
    character = chr(int(code, 16))
    shown = in_font(character, font)
    return UNKNOWN if "\uf000" <= shown <= "\uf0ff" else shown
