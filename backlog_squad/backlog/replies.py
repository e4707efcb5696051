"""Finds the answers in a comment, as people type them."""

import re
from collections.abc import Iterable, Iterator

from backlog_squad.core.text import id_spelling

_OPENING = re.compile(
    r"^[ \t>*_•-]*(?:\d{1,2}[.)][ *_]+)?(?:answer|resposta|respuesta|decision|decis[aã]o|decisión)[ \t]+",
    re.IGNORECASE | re.MULTILINE,
)
_PREPOSITION = re.compile(r"(?:to|on|for|para|sobre|a|à|ao|al|da|do|de) +", re.IGNORECASE)
_SEPARATOR = re.compile(r"[*_ \t]*(?::|\s[-–—]\s)[*_]*")
_ID_LIMIT = 120


class Ids:
    """The ids that an answer may name, however they are typed."""

    def __init__(self, ids: Iterable[str]) -> None:
        self.exact = set(ids)
        self._loose: dict[str, str | None] = {}
        for id_ in self.exact:
            self._loose[id_spelling(id_)] = None if id_spelling(id_) in self._loose else id_

    def meant_by(self, typed: str) -> str | None:
        """None where it could be either of two, such as RF-1-11 and RF-11-1."""
        return typed if typed in self.exact else self._loose.get(id_spelling(typed))


def answers_in(comment: str, ids: Ids) -> list[tuple[str, str]]:
    """The id as typed and the text of each answer. One runs from its opening line to the next such line."""
    found = [
        (opening.start(), named[0], opening.end() + named[1])
        for opening in _OPENING.finditer(comment)
        if (named := _named(_rest_of_line(comment, opening), ids))
    ]
    ends = [*(start for start, _, _ in found), len(comment)][1:]
    return [(id_, comment[body:end].strip()) for (_, id_, body), end in zip(found, ends, strict=True)]


def named_without_a_colon(comment: str, ids: Ids) -> list[str]:
    """As in "Answer Q3 today, please". It may be an answer or a reminder, so a person must be told."""
    lines = (_rest_of_line(comment, opening) for opening in _OPENING.finditer(comment))
    words = (line[start:].partition(" ")[0].strip("*_.,") for line in lines for start in _starts(line))
    return [id_ for word in words if (id_ := ids.meant_by(word))]


def _named(line: str, ids: Ids) -> tuple[str, int] | None:
    """The id, and where the answer starts. An id may itself hold a colon or a dash."""
    readings = [
        (line[start : separator.start()].lstrip("*"), separator.end())
        for start in _starts(line)
        for separator in _SEPARATOR.finditer(line, start)
    ]
    return next(
        iter(
            [reading for reading in reversed(readings) if reading[0] in ids.exact]
            or [reading for reading in readings if ids.meant_by(reading[0])]
            # One that is unknown gets a warning.
            or [reading for reading in readings[:1] if any(map(str.isdigit, reading[0]))]
        ),
        None,
    )


def _starts(line: str) -> Iterator[int]:
    if preposition := _PREPOSITION.match(line):
        yield preposition.end()
    yield 0


def _rest_of_line(comment: str, opening: re.Match[str]) -> str:
    return comment[opening.end() : opening.end() + _ID_LIMIT].partition("\n")[0]
