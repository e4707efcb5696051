"""Comparing and showing text that people and models wrote."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence

_WORD = re.compile(r"\w+")
_ACCENT = re.compile("[\u0300-\u036f]")
_BOLD = re.compile(r"(?<![\w*])\*\*(?=\S)([^*\n]+)(?<=\S)\*\*(?![\w*])")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PLURALS = (
    *(("oes", "ao"), ("aes", "ao"), ("ies", "y"), ("ais", "al"), ("fis", "fil"), ("teis", "til")),
    *(("eis", "el"), ("ss", "ss")),
    # "Itens" cannot be told from "tokens", so "item" and "items" take its stem.
    *(("em", "en"), ("ems", "en")),
    *(("es", ""), ("s", ""), ("e", "")),
)


def digest(*parts: str, length: int = 12) -> str:
    return hashlib.sha256("\x1f".join(parts).encode(errors="replace")).hexdigest()[:length]


def fold(text: str) -> str:
    """Without case, accents or differences in spacing."""
    plain = text if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return " ".join(plain.casefold().split())


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def stems(text: str) -> list[str]:
    """Its words, cut so that a singular and its plural agree in English, Portuguese and Spanish."""
    return [
        next((word[: -len(end)] + stem for end, stem in _PLURALS if word.endswith(end)), word)
        for word in words(text)
    ]


def printable(text: str) -> str:
    """Without the characters that drive a terminal or reorder a line. Tabs and newlines stay."""
    return _UNPRINTABLE.sub("", text)


def without_emphasis(markdown: str) -> str:
    return _BOLD.sub(r"\1", markdown)


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut between words where there are any."""
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    return line[: limit - 1].rsplit(" ", 1)[0].rstrip(",;:") + "…"


def listed(names: Sequence[str], limit: int = 20) -> str:
    return ", ".join(names[:limit]) + (f" and {len(names) - limit} more" if len(names) > limit else "")


def id_spelling(label: str) -> str:
    """Equal for RF01, [rf-01], **RF 01** and @RF_01, but not for RF1-1 and RF11."""
    bare = re.sub(r"[\[\]*#@]", "", fold(label)).rstrip(".")
    return re.sub(r"(?<!\d)-|-(?!\d)", "", re.sub(r"[ _-]+", "-", bare))


def id_pattern(ids: list[str]) -> re.Pattern[str]:
    """Matches any of these requirement ids as a whole: RF-1 is not found inside RF-1.2 or RF-10."""
    choices = "|".join(map(re.escape, sorted(ids, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<![\w.-])(?:{choices})(?!\w|[.-]\d)")
