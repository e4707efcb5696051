"""Finds code by the words of a spec."""

import re
from collections.abc import Sequence
from functools import lru_cache

from backlog_squad.context.library import Library, Passage
from backlog_squad.core.text import stems

_WORD = re.compile(r"[A-Z]+(?![^\W\d_A-Z])|[^\W\d_][^\W\d_A-Z]*")
_ROOT = 5
_GRAMMAR = frozenset(
    stems(
        "the and for with from that this when then given must shall should can may not only each any all has "
        "have are was its their than into after before more most system get post put patch "
        "que para com por uma dos das nao deve pode cada quando como sistema los las del con una debe puede"
    )
)


class Index:
    """Ranks texts made of identifiers: `dueDate` and `due_date` are both "due date"."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._library = Library([Passage("", text) for text in texts], terms)

    def best(self, subject: str, most: int) -> list[int]:
        return self._library.ranked(subject, most)


def terms(text: str) -> list[str]:
    return [term for word in _WORD.findall(text) for term in _terms_of(word)]


@lru_cache(maxsize=50_000)
def _terms_of(word: str) -> tuple[str, ...]:
    """The word and its first letters, which "reserve" shares with "reservation" and "reserva"."""
    found = [stem for stem in stems(word) if len(word) > 2 and stem not in _GRAMMAR]
    # The library passes over short terms, and in code "tag" and "fee" are as telling as any.
    return tuple(term for stem in found for term in (f"{stem}==", f"{stem[:_ROOT]}--"))
