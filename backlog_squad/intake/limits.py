"""How much intake reads before it refuses."""

from collections import Counter
from typing import Literal

from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr, translatable

_MEGABYTE = 1024 * 1024

SIZE_LIMIT = 50 * _MEGABYTE
"""Of a file, pictures included."""
MARKUP_LIMIT = 20 * _MEGABYTE
"""Of a Word file's unpacked XML, a page's HTML or a PDF's drawing commands, pictures left out."""
ELEMENT_LIMIT = 1_000_000
"""Of tags or drawing commands, each of which takes far more memory and time than its few bytes."""
TEXT_LIMIT = 5 * _MEGABYTE
PAGE_LIMIT = 2000


class OverLimit(UsageError):
    """Never passed over with a warning, as a file of an unreadable kind may be."""


def too_large(source: str, limit: int, of_what: str) -> OverLimit:
    return OverLimit(
        tr(
            "{source} is too large: the limit is {limit} MB {of_what}. Split it into several specs.",
            source=source,
            limit=limit // _MEGABYTE,
            of_what=of_what,
        )
    )


def too_many(source: str, limit: int, things: str) -> OverLimit:
    return OverLimit(
        tr(
            "{source} is too large: the limit is {limit:,} {things}. Split it into several specs.",
            source=source,
            limit=limit,
            things=things,
        )
    )


Measure = Literal["file", "markup", "elements", "text", "pages"]
_BYTES: dict[Measure, tuple[int, str]] = {
    "file": (SIZE_LIMIT, translatable("for a file")),
    "markup": (MARKUP_LIMIT, translatable("unpacked, not counting pictures")),
    "text": (TEXT_LIMIT, translatable("of text")),
}
_COUNTS: dict[Measure, tuple[int, str]] = {
    "elements": (ELEMENT_LIMIT, translatable("tags or drawing commands")),
    "pages": (PAGE_LIMIT, translatable("pages")),
}


class Allowance:
    """The limits hold for all the sources of a spec together."""

    def __init__(self) -> None:
        self._spent: Counter[Measure] = Counter()
        self._sources: dict[str, None] = {}

    def spend(self, source: str, measure: Measure, amount: int) -> None:
        """Before the work that it stands for, so that a refusal is quick."""
        self._spent[measure] += amount
        self._sources[source] = None
        limit, what = (_BYTES if measure in _BYTES else _COUNTS)[measure]
        if self._spent[measure] > limit:
            name = (
                source
                if len(self._sources) == 1
                else tr("{source}, with the sources before it,", source=source)
            )
            raise (too_large if measure in _BYTES else too_many)(name, limit, tr(what))
