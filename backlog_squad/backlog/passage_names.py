"""A passage's id, such as P-3fa91c, means nothing to people. They are shown its section and its opening."""

import re
from collections.abc import Mapping

from backlog_squad.backlog.versions import without_number
from backlog_squad.core.spec import SECTION_SEPARATOR, Requirement
from backlog_squad.core.text import shorten, without_emphasis

PASSAGE_ID = re.compile(r"\bP-[0-9a-f]{6}(?:[0-9a-f]{6})?\b")
_BRACKETS = str.maketrans("[]", "()")
"""A name often stands in square brackets, so it must hold none."""


def place_of(found: Requirement) -> str:
    """For where the whole text follows."""
    if found.labelled:
        return found.id
    heading = without_number(found.section.rpartition(SECTION_SEPARATOR)[2])
    return shorten(heading, 40).translate(_BRACKETS) or "§"


def name_of(found: Requirement) -> str:
    if found.labelled:
        return found.id
    opening = shorten(without_emphasis(found.text), 40).translate(_BRACKETS)
    return f"{place_of(found)}: “{opening}”" if found.section else f"“{opening}”"


def with_names(text: str, requirements: Mapping[str, Requirement]) -> str:
    return PASSAGE_ID.sub(
        lambda id_: name_of(requirements[id_[0]]) if id_[0] in requirements else id_[0], text
    )
