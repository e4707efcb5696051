"""Requirement ids where they are cited in prose."""

import re
from collections.abc import Callable, Mapping

from backlog_squad.core.text import id_pattern


def renumbering(renamed: Mapping[str, str]) -> Callable[[str], str]:
    """A function that replaces each cited id by its new one."""
    if not renamed:
        return lambda text: text
    pattern = id_pattern(list(renamed))

    def replacement(found: re.Match[str]) -> str:
        # A bare clause number in prose may be a quantity ("3.1 s"); in brackets it is a citation.
        before = found.string[max(0, found.start() - 80) : found.start()]
        cites = any(map(str.isalpha, found[0])) or before.rfind("[") > before.rfind("]")
        return renamed[found[0]] if cites else found[0]

    return lambda text: pattern.sub(replacement, text)
