"""Which requirement of a new spec is which of the old one."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from backlog_squad.backlog.versions import unnumbered
from backlog_squad.core.spec import Requirement, wording
from backlog_squad.core.text import words

_SIMILAR = 0.55
"""Enough to pair two requirements that have nothing else in common."""
_SIMILAR_WITH_SAME_ID = 0.3
_RARE_WORDS = 8
_CANDIDATES_PER_WORD = 25
_SAME_TEXT_AND: tuple[Callable[[Requirement], tuple[str, ...]], ...] = (
    lambda found: (found.text, found.section, found.id),
    lambda found: (found.text, found.section),
    lambda found: (found.section, found.id if found.labelled else ""),
    lambda found: (found.section,),
    lambda found: (found.id,),
    lambda found: (),
)


def match(old: Sequence[Requirement], new: Sequence[Requirement]) -> dict[str, Requirement]:
    """Old id to its new version, where that is recognisable: by the same text, else by a similar one.

    An id alone pairs nothing, since every spec has an RF01.
    """
    given = {requirement.id: requirement for requirement in new}
    pairs = _paired(_without_heading_numbers(old), _without_heading_numbers(new))
    return {id_: given[after.id] for id_, after in pairs.items()}


def _without_heading_numbers(requirements: Sequence[Requirement]) -> list[Requirement]:
    """Removing one section renumbers those after it, and they are still the same places."""
    sections = unnumbered({found.section for found in requirements})
    return [found.but(section=sections[found.section]) for found in requirements]


def _paired(old: Sequence[Requirement], new: Sequence[Requirement]) -> dict[str, Requirement]:
    pairs: dict[str, Requirement] = {}
    free = {requirement.id: requirement for requirement in new}

    def unpaired() -> list[Requirement]:
        return [requirement for requirement in old if requirement.id not in pairs]

    def pair(before: Requirement, id_: str) -> None:
        if before.id not in pairs and id_ in free:
            pairs[before.id] = free.pop(id_)

    said = {requirement.text: wording(requirement.text) for requirement in (*old, *new)}
    # One sentence may stand in several places, and a passage's id may pass from one of them to another.
    for alike in _SAME_TEXT_AND:
        candidates: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for after in reversed(free.values()):
            candidates[said[after.text], *alike(after)].append(after.id)
        for before in unpaired():
            if ids := candidates.get((said[before.text], *alike(before))):
                pair(before, ids.pop())
    if not free or not unpaired():
        return pairs

    similarity = _Similarity(old, new)
    for before in unpaired():
        if before.id in free and similarity.score(before.id, before.id) >= _SIMILAR_WITH_SAME_ID:
            pair(before, before.id)
    for before, id_ in similarity.best_pairs(unpaired(), list(free)):
        pair(before, id_)
    return pairs


class _Similarity:
    """Shared words, weighted by rarity so that "the system shall allow" counts for little."""

    def __init__(self, old: Sequence[Requirement], new: Sequence[Requirement]) -> None:
        self._old = {requirement.id: set(words(requirement.text)) for requirement in old}
        self._new = {requirement.id: set(words(requirement.text)) for requirement in new}
        self._sections = {requirement.id: requirement.section for requirement in new}
        uses = Counter(word for found in self._old.values() for word in found)
        uses |= Counter(word for found in self._new.values() for word in found)
        total = max(len(old), len(new))
        self._weight = {word: math.log((1 + total) / count) for word, count in uses.items()}

    def score(self, old_id: str, new_id: str) -> float:
        before, after = self._old[old_id], self._new[new_id]
        union = math.fsum(self._weight[word] for word in before | after)
        return math.fsum(self._weight[word] for word in before & after) / union if union else 0.0

    def best_pairs(self, old: list[Requirement], new_ids: list[str]) -> list[tuple[Requirement, str]]:
        """Most alike first. Only requirements that share a rare word are compared, to stay linear."""
        having: dict[str, list[str]] = defaultdict(list)
        for id_ in new_ids:
            for word in self._new[id_]:
                having[word].append(id_)
        scored = []
        for position, before in enumerate(old):
            shared = self._old[before.id] & having.keys()
            rare = sorted(shared, key=lambda word: (len(having[word]), word))[:_RARE_WORDS]
            for id_ in {id_ for word in rare for id_ in having[word][:_CANDIDATES_PER_WORD]}:
                if (score := self.score(before.id, id_)) >= _SIMILAR:
                    scored.append((-score, before.section != self._sections[id_], position, id_))
        return [(old[position], id_) for *_, position, id_ in sorted(scored)]
