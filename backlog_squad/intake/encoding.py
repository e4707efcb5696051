"""Bytes to text, for every text file that a user gives us."""

import math
from pathlib import Path

from charset_normalizer import from_bytes

from backlog_squad.core.errors import UsageError, os_reason
from backlog_squad.core.messages import tr


def decoded(data: bytes) -> str | None:
    """None unless it is UTF-8, UTF-16 or Windows-1252."""
    # The library's own ranking can prefer cp1252 for valid UTF-8 that has many symbols, so any fit counts.
    fits = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf, preemptive_behaviour=False
    )
    found = min(fits, key=lambda fit: "utf_8" not in fit.could_be_from_charset, default=None)
    return None if found is None else str(found)


def read_small_text(path: Path, limit: int, too_large: str) -> str:
    """`too_large` is the error for a file of more than `limit` bytes."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise UsageError(tr("Cannot read {path}: {why}.", path=path, why=os_reason(error))) from error
    if len(data) > limit:
        raise UsageError(too_large)
    if (text := decoded(data)) is None:
        raise UsageError(tr("{path} is not text. Save it as UTF-8.", path=path))
    return text
