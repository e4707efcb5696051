"""Finds requirement ids in text, in time that does not grow with the number of ids."""

import re
from collections.abc import Iterable, Iterator

from backlog_squad.core.text import id_spelling

_CONTINUES = re.compile(r"\w|[.-]\d")
_BRACKETED = re.compile(r"\[([^\[\]]{1,400})\]")
_SEPARATOR = re.compile(r"[,;/&+]| (?:and|e|y) ")
_OPENING = re.compile(r"\s*(\d[\d.,; ]{0,80})(?::| [-–—] )")


class Mentions:
    def __init__(self, ids: Iterable[str]) -> None:
        self._ids = dict.fromkeys(ids)
        self._by_spelling = {id_spelling(id_): id_ for id_ in reversed(self._ids)}
        lengths: dict[str, set[int]] = {}
        for id_ in self._ids:
            if any(map(str.isalpha, id_)):
                lengths.setdefault(id_[0], set()).add(len(id_))
        self._lengths = {first: sorted(sizes, reverse=True) for first, sizes in lengths.items()}
        initials = re.escape("".join(sorted(lengths)))
        self._start = re.compile(rf"[{initials}](?<![\w.-].)" if initials else "(?!)")

    def named(self, text: str, tags: Iterable[str] = ()) -> tuple[str, ...]:
        """The ids that a title or a question names, each once.

        A bare clause number counts only in brackets, in a tag or before an opening colon, because
        anywhere else "3.2" is as likely an amount.
        """
        opening = _OPENING.match(text)
        groups = [*([opening[1]] if opening else []), *_BRACKETED.findall(text)]
        labels = [label.strip() for group in groups for label in _SEPARATOR.split(group)]
        found = [self._labelled(label) for label in (*labels, *tags)]
        found += [text[start:end] for start, end in self._spans(text)]
        return tuple(dict.fromkeys(filter(None, found)))

    def removed(self, text: str) -> str:
        """The text with a mark in place of each id, so that RF-12 is not read as a code or a number."""
        pieces, position = [], 0
        for start, end in self._spans(text):
            pieces.append(text[position:start])
            position = end
        return "¤".join([*pieces, text[position:]])

    def _labelled(self, label: str) -> str | None:
        exact = label.removeprefix("@")
        return exact if exact in self._ids else self._by_spelling.get(id_spelling(label))

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        end = 0
        for match in self._start.finditer(text):
            start = match.start()
            for length in self._lengths[match[0]] if start >= end else ():
                if text[start : start + length] in self._ids and not _CONTINUES.match(text, start + length):
                    end = start + length
                    yield start, end
                    break
