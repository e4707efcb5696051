"""The same question asked twice is one question."""

from collections import defaultdict
from collections.abc import Collection

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import Item
from backlog_squad.core.text import stems

_ALIKE = 0.6
_SHORTEST_TELLING_WORD = 4
_COMPARED_PER_WORD = 50


def without_repeated_questions(backlog: Backlog, fresh: Collection[str]) -> list[Item]:
    """Those of the `fresh` items that asked what another item had, now without it."""
    asked: dict[str, list[frozenset[str]]] = defaultdict(list)
    changed = []
    # What is on the board keeps its questions, and a Feature keeps its own before a Story does.
    for item in sorted(backlog.items, key=lambda item: (item.key in fresh, bool(item.parent_key))):
        kept = []
        for question in item.questions if item.live else ():
            words = _telling_words(question)
            earlier = {other for word in words for other in asked[word][-_COMPARED_PER_WORD:]}
            if item.key not in fresh or not any(_alike(words, other) for other in earlier):
                kept.append(question)
                for word in words:
                    asked[word].append(words)
        if item.live and len(kept) < len(item.questions):
            changed.append(item.but(questions=tuple(kept)))
    return changed


def _telling_words(question: str) -> frozenset[str]:
    """Without the ids that it opens with: two Stories may ask the same about different requirements."""
    ids, colon, rest = question.partition(":")
    body = rest if colon and any(map(str.isdigit, ids)) and len(ids) < 60 else question
    return frozenset(stem for stem in stems(body) if len(stem) >= _SHORTEST_TELLING_WORD or stem.isdigit())


def _alike(first: frozenset[str], second: frozenset[str]) -> bool:
    """One must hold all the other's words: "refund" in place of "exchange" makes a different question."""
    shorter, longer = sorted((first, second), key=len)
    return shorter <= longer and len(shorter) >= _ALIKE * len(longer)
