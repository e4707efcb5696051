"""How the registry tells an agent that one item of its reply was not saved."""

from collections.abc import Iterable

from backlog_squad.core.text import listed


class Refused(Exception):
    """Says what is wrong with one item, and what would be valid."""


class Duplicate(Refused):
    """The one refusal that leaves nothing to send again."""


def refusal(mistake: str, valid: Iterable[str] = ()) -> Refused:
    choices = listed(list(valid), 60)
    return Refused(f"{mistake}. Valid: {choices}." if choices else f"{mistake}.")
