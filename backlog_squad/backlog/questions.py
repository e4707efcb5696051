"""The same question asked twice is one question: it has one id, and once answered it is not asked again."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import count

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.decision import Question
from backlog_squad.backlog.item import Item
from backlog_squad.backlog.mentions import Mentions
from backlog_squad.core.text import stems

_ALIKE = 0.6
_SHORTEST_TELLING_WORD = 4
_COMPARED_PER_WORD = 50


def without_repeated_questions(backlog: Backlog, fresh: Collection[str]) -> list[Item]:
    """Those of the `fresh` items that asked what another item had, now without it."""
    asked, changed = _Wordings(), []
    # What is on the board keeps its questions, and a Feature keeps its own before a Story does.
    for item in sorted(backlog.items, key=lambda item: (item.key in fresh, bool(item.parent_key))):
        kept = []
        for question in item.questions if item.live else ():
            if item.key not in fresh or not asked.like(question):
                kept.append(question)
                asked.add(question)
        if item.live and len(kept) < len(item.questions):
            changed.append(item.but(questions=tuple(kept)))
    return changed


def with_question_ids(backlog: Backlog) -> Backlog:
    """Every open question has its id, which outlasts a rewording. Answered ones leave their items."""
    if not any(item.questions for item in backlog.items):
        return backlog
    known, answers = {question.id: question for question in backlog.questions}, backlog.answers()
    ids = {question.text: question.id for question in backlog.questions}
    standing = {text for item in backlog.items if item.live for text in item.questions}
    earlier = _Wordings(text for text, id_ in ids.items() if id_ in answers or text not in standing)
    taken = known.keys() | {requirement.id for requirement in backlog.requirements}
    unused = (f"Q{n}" for n in count(len(known) + 1) if f"Q{n}" not in taken)
    mentions = Mentions(requirement.id for requirement in backlog.requirements)
    items, given = backlog.by_key(), dict[str, str]()
    for item in (item for item in backlog.in_spec_order().items if item.live and item.questions):
        still_open = []
        for text in item.questions:
            about = mentions.named(text) or item.requirement_ids
            if ids.get(text) in answers and _about_others(known[ids[text]], about):
                text = f"{', '.join(about)}: {text}"
            alike = (known[ids[other]] for other in earlier.like(text) if ids[other] not in given)
            same = (other.id for other in alike if not set(about).isdisjoint(other.requirement_ids))
            id_ = ids[text] = ids.get(text) or next(same, None) or next(unused)
            if id_ not in answers:
                still_open.append(text)
                if given.setdefault(id_, item.key) == item.key:
                    known[id_] = Question(id=id_, text=text, key=item.key, requirement_ids=about)
                else:
                    both = dict.fromkeys([*known[id_].requirement_ids, *about])
                    known[id_] = known[id_].but(requirement_ids=tuple(both))
        items[item.key] = item.but(questions=tuple(still_open))
    return backlog.but(items=tuple(items.values()), questions=tuple(known.values()))


def _about_others(question: Question, ids: Collection[str]) -> bool:
    """The same words about other requirements are another question, which its answer does not settle."""
    return bool(ids) and set(question.requirement_ids).isdisjoint(ids)


class _Wordings:
    """Finds the questions that are like another, without comparing it with them all."""

    def __init__(self, questions: Iterable[str] = ()) -> None:
        self._by_word: dict[str, list[tuple[frozenset[str], str]]] = defaultdict(list)
        for question in questions:
            self.add(question)

    def add(self, question: str) -> None:
        for word in (words := _telling_words(question)):
            self._by_word[word].append((words, question))

    def like(self, question: str) -> list[str]:
        words = _telling_words(question)
        near = {other for word in words for other in self._by_word[word][-_COMPARED_PER_WORD:]}
        return sorted(text for other, text in near if _alike(words, other))


def _telling_words(question: str) -> frozenset[str]:
    """Without the ids that it opens with: two Stories may ask the same about different requirements."""
    ids, colon, rest = question.partition(":")
    body = rest if colon and any(map(str.isdigit, ids)) and len(ids) < 60 else question
    return frozenset(stem for stem in stems(body) if len(stem) >= _SHORTEST_TELLING_WORD or stem.isdigit())


def _alike(first: frozenset[str], second: frozenset[str]) -> bool:
    """One must hold all the other's words: "refund" in place of "exchange" makes a different question."""
    shorter, longer = sorted((first, second), key=len)
    return shorter <= longer and len(shorter) >= _ALIKE * len(longer)
