"""Finds the few passages that concern one request."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from backlog_squad.core.text import stems

_SATURATION, _LENGTH_PENALTY = 1.2, 0.6
_SHARE_OF_THE_BEST = 0.25
"""A passage that scores less than this, beside the best one, shares only commonplace words."""


@dataclass(frozen=True)
class Passage:
    source: str
    """The file, and the heading or the operation in it."""
    text: str


class Library:
    """Ranks by BM25: words that few passages have count for most."""

    def __init__(self, passages: Sequence[Passage] = (), terms: Callable[[str], list[str]] = stems) -> None:
        self._terms = terms
        self.passages = passages
        self._having: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._lengths = []
        for number, passage in enumerate(passages):
            counts = Counter(terms(f"{passage.source} {passage.text}"))
            self._lengths.append(counts.total())
            for stem, count in counts.items():
                self._having[stem].append((number, count))
        self._usual_length = sum(self._lengths) / max(len(passages), 1)

    def about(self, subjects: Sequence[str], characters: int) -> list[Passage]:
        """The best for each subject, then the second best for each, and so on while there is room."""
        rankings = [self._ranked(subject) for subject in subjects] if self.passages else []
        chosen: dict[int, None] = {}
        for rank in range(max(map(len, rankings), default=0)):
            for number in (ranking[rank] for ranking in rankings if rank < len(ranking)):
                if number not in chosen and (size := len(self.passages[number].text)) <= characters:
                    chosen[number] = None
                    characters -= size
        return [self.passages[number] for number in sorted(chosen)]

    def all_or_about(self, subjects: Sequence[str], characters: int) -> Sequence[Passage]:
        fits = sum(len(passage.text) for passage in self.passages) <= characters
        return self.passages if fits else self.about(subjects, characters)

    def _ranked(self, subject: str, most: int = 8) -> list[int]:
        telling = (stem for stem in self._terms(subject) if len(stem) > 3 or stem.isdigit())
        return self.ranked(dict.fromkeys(telling, 1), most)

    def ranked(self, weights: Mapping[str, float], most: int) -> list[int]:
        """The positions of the passages that best fit these terms."""
        scores: dict[int, float] = defaultdict(float)
        total = len(self.passages)
        for stem in weights.keys() & self._having.keys():
            having = self._having[stem]
            # In a large library, a word that half of it has says nothing and takes long to count.
            if len(having) > max(total / 2, 20):
                continue
            rarity = math.log(1 + (total - len(having) + 0.5) / (len(having) + 0.5))
            for number, count in having:
                length = 1 - _LENGTH_PENALTY + _LENGTH_PENALTY * self._lengths[number] / self._usual_length
                scores[number] += weights[stem] * rarity * count / (count + _SATURATION * length)
        best = sorted(scores, key=lambda number: (-round(scores[number], 9), number))[:most]
        return [number for number in best if scores[number] >= _SHARE_OF_THE_BEST * scores[best[0]]]
