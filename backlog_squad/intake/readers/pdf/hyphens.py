"""Tells a hyphen that only breaks a word at the end of a line from one that belongs to the word."""

import re
from collections.abc import Iterable

_WORD = re.compile(r"\w++(?:-\w++)*+")
_BROKEN = re.compile(r"(?<![\w-])([\w-]*\w)-\n-?(\w[\w-]*+)")
"""Portuguese may repeat a compound's hyphen on the next line."""
_HYPHENATING = 0.04
"""The share of wrapped lines that end in a hyphen, above which compounds alone do not explain them."""


class Hyphens:
    """Decides from how the document writes the same words elsewhere, so it needs no dictionary."""

    def __init__(self, texts: Iterable[str]) -> None:
        text = "\0".join(texts).casefold()
        breaks = _BROKEN.findall(text)
        self._words = set(_WORD.findall(_BROKEN.sub(" ", text)))
        self._prefixes = {word.partition("-")[0] for word in self._words if "-" in word}
        mended = sum(start + end in self._words for start, end in breaks)
        self._hyphenates = len(breaks) > _HYPHENATING * text.count("\n") or 4 * mended > len(breaks)

    def mend(self, text: str) -> str:
        return _BROKEN.sub(self._joined, text) if "-\n" in text else text

    def _joined(self, found: re.Match[str]) -> str:
        start, end = found.groups()
        kept = "\n-" in found[0] or self._is_compound(start, end)
        return f"{start}-{end}" if kept else start + end

    def _is_compound(self, start: str, end: str) -> bool:
        left, right = start.casefold(), end.casefold()
        if f"{left}-{right}" in self._words:
            return True
        if left + right in self._words:
            return False
        # No typesetter breaks beside a digit, before a capital, off one letter or inside a compound.
        if not (start + end).isalpha() or (end[0].isupper() != start[-1].isupper()) or len(start) < 2:
            return True
        both_words = right in self._words and (left in self._words or left in self._prefixes)
        return (both_words and len(right) > 2) or not self._hyphenates
