"""Finds code by the words of a spec."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files

from backlog_squad.context.library import Library, Passage
from backlog_squad.core.text import stems

_WORD = re.compile(r"[A-Z]+(?![^\W\d_A-Z])|[^\W\d_][^\W\d_A-Z]*")
_ROOT = 5
_ACTOR = re.compile(r"(?i)\b(\w++) (?:can|may|podem?|pueden?) (?!be |ser )")
_ACTOR_WEIGHT = 0.3
"""In "a member can renew a loan", what changes is the loan."""
_GRAMMAR = frozenset(
    stems(
        "the and for with from that this when then given must shall should can may only each any all has "
        "have are was its their than into after before more most system get post put patch "
        "who which while out not does per first time data "
        "que para com por uma dos das nao deve pode cada quando como sistema los las del con una debe puede"
    )
)


class Index:
    """Ranks texts made of identifiers: `dueDate` and `due_date` are both "due date"."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._library = Library([Passage("", text) for text in texts], _terms)

    def best(self, subject: str, most: int) -> list[int]:
        return self._library.ranked(weights_of(subject), most)


def weights_of(subject: str) -> dict[str, float]:
    """A word that the subject repeats is what it is about, and counts for more."""
    counts = Counter(_terms(subject))
    actors = set(_terms(" ".join(["user", *_ACTOR.findall(subject)])))
    return {term: _ACTOR_WEIGHT if term in actors else 1 + math.log(count) for term, count in counts.items()}


def terms_of_name(name: str) -> frozenset[str]:
    return frozenset(_terms(name))


def is_named(terms: frozenset[str], weights: Mapping[str, float]) -> bool:
    """Whether a subject has each word of a name, or one that starts alike, and not just as its actor."""
    return bool(terms) and all(weights.get(term, 0) >= 1 for term in terms if term.endswith("-"))


def _terms(text: str) -> list[str]:
    return [term for word in _WORD.findall(text) for term in _terms_of(word)]


@lru_cache(maxsize=50_000)
def _terms_of(word: str) -> tuple[str, ...]:
    """The word and its first letters, which "reserve" shares with "reservation" and "reserva"."""
    found = [_english().get(stem, stem) for stem in stems(word) if len(word) > 2 and stem not in _GRAMMAR]
    return tuple(term for stem in found for term in (stem, f"{stem[:_ROOT]}-"))


@cache
def _english() -> dict[str, str]:
    lines = files(__package__).joinpath("english.txt").read_text("utf-8").splitlines()
    rows = [stems(line) for line in lines if not line.startswith("#")]
    return {word: english for english, *others in rows for word in others}
