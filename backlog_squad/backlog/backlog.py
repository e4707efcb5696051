"""The whole backlog of one spec, and how much of the spec it covers."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, Self

from pydantic import Field

from backlog_squad.backlog.coverage import Coverage, coverage_of
from backlog_squad.backlog.decision import Decision, Question, decided_on, in_force
from backlog_squad.backlog.item import Item, ItemType, Stage
from backlog_squad.backlog.versions import spec_version, versions_of
from backlog_squad.core.spec import Requirement, SetAside, Value, wording
from backlog_squad.core.text import digest, fold

TaskMode = Literal["four", "auto", "none"]
DEFAULT_THEMES = ("analysis", "development", "integration tests", "unit tests")


def backlog_id(name: str) -> str:
    return digest(fold(name))


class Remark(Value):
    """What a reviewer said, kept until the agent of `stage` has dealt with it."""

    stage: Stage
    text: str
    keys: tuple[str, ...]
    sent: dict[str, str] = Field(default_factory=dict)
    """By key, a fingerprint of the work as it was when the agent was first asked."""


class Review(Value):
    """How far one of a flow's steps has got."""

    seen: dict[str, str] | None = None
    """By key, fingerprints of the work that its reviewer has read or may skip. None when nothing is due."""
    remarks: tuple[Remark, ...] = ()


class Backlog(Value):
    name: str
    language: str
    note: str = ""
    """Bic's architecture note, in Markdown."""
    outline_note: bool = False
    themes: tuple[str, ...] = DEFAULT_THEMES
    task_mode: TaskMode = "four"
    """Four means a Task for each theme, and auto those that each Story needs."""
    items: tuple[Item, ...] = ()
    requirements: tuple[Requirement, ...] = ()
    set_aside: tuple[SetAside, ...] = ()
    """What code set aside while reading the spec."""
    dismissed: dict[str, str] = Field(default_factory=dict)
    """Passage id to the reason an agent gave for setting it aside."""
    reclaimed: dict[str, str] = Field(default_factory=dict)
    """Passage id to the reason an agent gave for building what code had set aside."""
    questions: tuple[Question, ...] = ()
    """All that were ever asked, with their ids. The open ones also stand in an item's `questions`."""
    decisions: tuple[Decision, ...] = ()
    """Oldest first."""
    discussed: dict[str, int] = Field(default_factory=dict)
    """By key, how many comments of people's an item had when they were last read for answers."""
    awaiting: tuple[str, ...] = ()
    """The review steps and checkpoints that this draft must pass before it may be published."""
    reviews: dict[str, Review] = Field(default_factory=dict)
    """By name, for the review steps in `awaiting`."""

    @property
    def themes_owed(self) -> tuple[str, ...]:
        return self.themes if self.task_mode == "four" else ()

    def by_key(self) -> dict[str, Item]:
        return {item.key: item for item in self.items}

    def live(self, kind: ItemType) -> list[Item]:
        return [item for item in self.items if item.type is kind and item.live]

    def features(self) -> list[Item]:
        """In any status."""
        return [item for item in self.items if item.type is ItemType.FEATURE]

    def children(self) -> dict[str | None, list[Item]]:
        """Items by parent key. Under None are the Features, and adopted Stories that have none.

        A childless key gives an empty list.
        """
        children: dict[str | None, list[Item]] = defaultdict(list)
        for item in self.items:
            children[item.parent_key].append(item)
        return children

    def wanted(self) -> list[Requirement]:
        """The requirements that must reach a Story."""
        return [requirement for requirement in self.requirements if requirement.id not in self.dismissed]

    def versions(self) -> dict[str, str]:
        return versions_of(self.requirements, self.set_aside, self.decisions)

    def spec_version(self) -> str:
        """Of the documents alone, whatever people have decided since."""
        return spec_version(self.requirements, self.set_aside)

    def answers(self) -> dict[str, Decision]:
        """By question id."""
        return {decision.question: decision for decision in in_force(self.decisions) if decision.question}

    def open_questions(self) -> list[Question]:
        standing = {text for item in self.items if item.live for text in item.questions}
        answers = self.answers()
        return [each for each in self.questions if each.text in standing and each.id not in answers]

    def material(self) -> dict[str, Requirement]:
        """Each requirement with what people have decided about it: all that its Stories may state."""
        decided = decided_on(self.decisions)
        return {
            each.id: each.but(text="\n".join([each.text, *(d.text for d in decided[each.id])]))
            if each.id in decided
            else each
            for each in self.requirements
        }

    def coverage(self) -> Coverage:
        return coverage_of([requirement.id for requirement in self.wanted()], self.items)

    def in_spec_order(self) -> Self:
        """Each parent, then its children; siblings by first requirement, Tasks by theme or as written."""
        position = {requirement.id: n for n, requirement in enumerate(self.requirements)}
        theme_position = {theme: n for n, theme in enumerate(self.themes)}
        children = self.children()

        def rank(item: Item) -> tuple[int, int, str]:
            if item.type is ItemType.TASK:
                return item.position, theme_position.get(item.theme, len(theme_position)), item.key
            places = (position[id_] for id_ in item.requirement_ids if id_ in position)
            return 0, min(places, default=len(position)), item.key

        def walk(parent_key: str | None) -> Iterable[Item]:
            for item in sorted(children[parent_key], key=rank):
                yield item
                yield from walk(item.key)

        return self.but(items=tuple(walk(None)))

    def content_digest(self) -> str:
        """Equal for two backlogs that differ only in order, layout or what people did on the board.

        Plans and drafts store it to name the backlog that they were made from, so its recipe cannot change.
        """
        derived = {"standing", "missed"}
        return digest(
            self.language,
            self.note,
            *self.themes,
            *([] if self.task_mode == "four" else [self.task_mode]),
            *sorted(item.model_dump_json(exclude=derived, exclude_defaults=True) for item in self.items),
            requirements_digest(self.requirements),
            *sorted(self.dismissed),
            *(decision.model_dump_json(exclude_defaults=True) for decision in self.decisions),
            length=20,
        )


def requirements_digest(requirements: Iterable[Requirement]) -> str:
    return digest(*sorted(requirement.id + wording(requirement.text) for requirement in requirements))
