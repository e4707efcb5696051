"""Bytes to text, for every text file that a user gives us."""

import math

from charset_normalizer import from_bytes


def decoded(data: bytes) -> str | None:
    """None unless it is UTF-8, UTF-16 or Windows-1252."""
    # The library's own ranking can prefer cp1252 for valid UTF-8 that has many symbols, so any fit counts.
    fits = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf, preemptive_behaviour=False
    )
    found = min(fits, key=lambda fit: "utf_8" not in fit.could_be_from_charset, default=None)
    return None if found is None else str(found)
