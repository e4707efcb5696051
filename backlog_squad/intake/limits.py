"""How much intake reads before it refuses."""

from backlog_squad.core.errors import UsageError

_MEGABYTE = 1024 * 1024

SIZE_LIMIT = 50 * _MEGABYTE
"""Of a file, pictures included."""
MARKUP_LIMIT = 20 * _MEGABYTE
"""Of a Word file's unpacked XML, a page's HTML or a PDF's drawing commands, pictures left out."""
TEXT_LIMIT = 5 * _MEGABYTE
PAGE_LIMIT = 2000


def too_large(source: str, limit: int, of_what: str) -> UsageError:
    return UsageError(
        f"{source} is too large: the limit is {limit // _MEGABYTE} MB {of_what}. Split it into several specs."
    )
