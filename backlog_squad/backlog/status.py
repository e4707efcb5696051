"""Where each requirement stands, from the states of its Stories on the board."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.coverage import covering
from backlog_squad.backlog.decision import Decision, Question, in_force
from backlog_squad.backlog.item import ItemType
from backlog_squad.core.spec import Requirement

State = Literal["uncovered", "todo", "doing", "done"]
STATES: tuple[State, ...] = ("done", "doing", "todo", "uncovered")


@dataclass(frozen=True)
class Card:
    """An item as the board has it, whoever wrote or edited it."""

    id: int
    url: str
    title: str
    state: State
    points: float
    parent_key: str | None
    adopted: bool


@dataclass(frozen=True)
class RequirementStatus:
    requirement: Requirement
    state: State
    stories: Sequence[Card]


@dataclass(frozen=True)
class FeatureStatus:
    feature: Card | None
    """None gathers the Stories that are under no Feature of this backlog."""
    stories: Sequence[Card]

    def count(self, state: State) -> int:
        return sum(story.state == state for story in self.stories)

    def points(self, state: State | None = None) -> float:
        return round(sum(story.points for story in self.stories if state in (None, story.state)), 2)


@dataclass(frozen=True)
class QuestionStatus:
    question: Question
    answer: Decision | None
    asker: Card | None


@dataclass(frozen=True)
class BacklogStatus:
    requirements: Sequence[RequirementStatus]
    features: Sequence[FeatureStatus]
    questions: Sequence[QuestionStatus]
    """The open ones and the answered ones."""
    in_doubt: Sequence[Decision]

    @property
    def open_questions(self) -> list[QuestionStatus]:
        return [each for each in self.questions if not each.answer]

    def in_state(self, state: State) -> list[RequirementStatus]:
        return [each for each in self.requirements if each.state == state]


def status_of(backlog: Backlog, cards: Mapping[str, Card]) -> BacklogStatus:
    """`backlog` is as observed on the board. `cards` are by key, without the deleted and the removed."""
    covered_by = covering(backlog.items)
    requirements = []
    for requirement in backlog.wanted():
        stories = [cards.get(story.key) for story in covered_by[requirement.id]]
        requirements.append(RequirementStatus(requirement, _state(stories), list(filter(None, stories))))
    answers, still_open = backlog.answers(), {question.id for question in backlog.open_questions()}
    return BacklogStatus(
        requirements,
        list(_features(backlog, cards)),
        [
            QuestionStatus(question, answers.get(question.id), cards.get(question.key))
            for question in backlog.questions
            if question.id in still_open or question.id in answers
        ],
        [decision for decision in in_force(backlog.decisions) if decision.in_doubt],
    )


def _state(stories: Sequence[Card | None]) -> State:
    """None is a Story that a run has yet to create: it covers nothing so far, and it is still to do."""
    if not any(stories):
        return "uncovered"
    states: set[State] = {story.state if story else "todo" for story in stories}
    return states.pop() if len(states) == 1 else "doing"


def _features(backlog: Backlog, cards: Mapping[str, Card]) -> Iterable[FeatureStatus]:
    """A Story counts for the Feature that it is under now, even if a person moved it there."""
    features = {item.key: item for item in backlog.features() if item.key in cards}
    stories: dict[str | None, list[Card]] = defaultdict(list)
    for story in backlog.live(ItemType.STORY):
        if story.covers and (card := cards.get(story.key)):
            stories[card.parent_key if card.parent_key in features else None].append(card)
    for key, feature in features.items():
        if feature.live or stories[key]:
            yield FeatureStatus(cards[key], stories[key])
    if stories[None]:
        yield FeatureStatus(None, stories[None])
