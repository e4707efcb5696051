"""A page's letters, gathered into words."""

import math
import re
from collections import defaultdict
from ctypes import c_double, c_int, create_string_buffer
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from backlog_squad.intake.inline import clean
from backlog_squad.intake.readers.pdf.layout import Word

_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|-medi$|cmbx|sfbx")
_LINE_END_HYPHENS = (0x02, 0xAD, 0xFFFE)
"""PDFium's stand-ins for a hyphen that ends a line."""
_SKEW = 5
"""In degrees. The text layer of a scan leans a little."""
_ORDINAL = re.compile(r"[^\W\d]{2,}|[oaeºª]|[^\w+−-].*")
"""Raised for its looks alone, as in 1st, nº and ®."""
_SYMBOLS = re.compile("[\ue000-\uf8ff]")


@dataclass
class Letters:
    words: dict[int, list[Word]] = field(default_factory=lambda: defaultdict(list))
    """By the quarter turns of their direction, each in the coordinates of `upright`."""
    slanted: str = ""
    illegible: int = 0
    """How many come from a font that does not say which letters it draws."""


class _Style(NamedTuple):
    turns: int | None
    y: float
    size: float
    bold: bool
    typewriter: bool


def upright(box: tuple[float, float, float, float], turns: int) -> tuple[float, float, float, float]:
    """Left, top, right and bottom, for someone who has turned the page to read it."""
    x0, y0, x1, y1 = box
    if turns % 2:
        return (y0, x0, y1, x1) if turns == 1 else (-y1, -x1, -y0, -x0)
    return (-x1, y0, -x0, y1) if turns else (x0, -y1, x1, -y0)


def letters_of(text: Any, count: int) -> Letters:
    """This loop is most of the reading time, so a letter's style is asked for only where it may change."""
    letters = Letters()
    box = pdfium.FS_RECTF()
    style = _Style(0, 0, 0, False, False)
    word: Word | None = None
    word_turns, height, spaced = 0, (0.0, 0.0), True
    raised: dict[Word, int] = {}
    typed: set[Word] = set()
    for at in range(count):
        code = pdfium.FPDFText_GetUnicode(text, at)
        letter = "-" if code in _LINE_END_HYPHENS else chr(min(code, 0x10FFFF))
        if letter.isspace():
            # PDFium makes up a line break wherever the baseline moves, even for an exponent.
            spaced = spaced or letter not in "\r\n"
            letters.slanted += " " * (style.turns is None)
            continue
        if letter < " " or code == 0xFFFD:
            letters.illegible += 1
            letter = "\ufffd"
        pdfium.FPDFText_GetLooseCharBox(text, at, box)
        bottom, top = box.bottom, box.top
        if spaced or (bottom, top) != height:
            style, height = _style(text, at), (bottom, top)
        if style.turns is None:
            letters.slanted += letter
            word, spaced = None, False
            continue
        left, _, right, _ = upright((box.left, bottom, box.right, top), style.turns)
        if word and not spaced and style.turns == word_turns and _adjoins(word, left, style):
            if style.size < 0.9 * word.size and word.y - style.y > 0.2 * word.size:
                raised.setdefault(word, len(word.text))
            word.text += letter
            word.right = max(word.right, right)
        else:
            word, word_turns = Word(letter, left, right, style.y, style.size, style.bold, at), style.turns
            letters.words[word_turns].append(word)
            if style.typewriter:
                typed.add(word)
        spaced = False
    for word, start in raised.items():
        if not _ORDINAL.fullmatch(word.text[start:].rstrip(".,;:)")):
            word.text = f"{word.text[:start]}^{word.text[start:]}"
    for words in letters.words.values():
        _tidy(words, typed)
    letters.slanted = " ".join(_whole(letters.slanted).split())
    return letters


def _adjoins(word: Word, left: float, style: _Style) -> bool:
    near = word.left - 0.1 * word.size < left < word.right + 0.2 * word.size
    return near and abs(style.y - word.y) < 0.7 * word.size


def _style(text: Any, at: int) -> _Style:
    matrix, x, y, flags = pdfium.FS_MATRIX(), c_double(), c_double(), c_int()
    name = create_string_buffer(128)
    pdfium.FPDFText_GetMatrix(text, at, matrix)
    pdfium.FPDFText_GetCharOrigin(text, at, x, y)
    pdfium.FPDFText_GetFontInfo(text, at, name, len(name), flags)
    angle = math.degrees(math.atan2(matrix.b, matrix.a))
    turns = round(angle / 90)
    scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    return _Style(
        turns % 4 if abs(angle - 90 * turns) < _SKEW else None,
        upright((x.value, y.value, x.value, y.value), turns % 4)[1],
        round(abs(pdfium.FPDFText_GetFontSize(text, at)) * scale, 1) or 1,
        bool(_BOLD.search(name.value)),
        b"Courier" in name.value or b"Mono" in name.value,
    )


def _tidy(words: list[Word], typed: set[Word]) -> None:
    for word, following in zip(words, [*words[1:], None], strict=False):
        if not word.text.isascii():
            word.text = _whole(word.text)
        # Word draws its bullets with a symbol font, and those of the second level with Courier's "o".
        apart = following is not None and following.left - word.right > 0.8 * following.size
        if _SYMBOLS.fullmatch(word.text) or (word.text == "o" and word in typed and apart):
            word.text = "•"
    words[:] = [word for word in words if word.text]


def _whole(text: str) -> str:
    """PDFium gives an emoji as two halves."""
    return clean(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
