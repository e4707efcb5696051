"""How much intake reads before it refuses."""

from backlog_squad.core.errors import UsageError

_MEGABYTE = 1024 * 1024

SIZE_LIMIT = 50 * _MEGABYTE
"""Of a file, pictures included."""
MARKUP_LIMIT = 20 * _MEGABYTE
"""Of a Word file's unpacked XML, a page's HTML or a PDF's drawing commands, pictures left out."""
ELEMENT_LIMIT = 1_000_000
"""Of tags or drawing commands, each of which takes far more memory and time than its few bytes."""
TEXT_LIMIT = 5 * _MEGABYTE
PAGE_LIMIT = 2000


def too_large(source: str, limit: int, of_what: str) -> UsageError:
    return UsageError(
        f"{source} is too large: the limit is {limit // _MEGABYTE} MB {of_what}. Split it into several specs."
    )


def too_many(source: str, limit: int, things: str) -> UsageError:
    return UsageError(f"{source} is too large: the limit is {limit:,} {things}. Split it into several specs.")
