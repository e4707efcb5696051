"""Chooses what one request is told: all that its work needs, and nothing that grows with the spec."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from backlog_squad.backlog import lifecycle
from backlog_squad.backlog.areas import Areas
from backlog_squad.backlog.assignment import Assignment
from backlog_squad.backlog.capacity import room
from backlog_squad.backlog.decision import in_force
from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.item import STAGE_OF, Item, ItemType
from backlog_squad.context.library import Library, Passage
from backlog_squad.context.repository import Repository
from backlog_squad.core.text import id_pattern, shorten
from backlog_squad.drafting.brief import Brief, Group, in_full, in_short

CONTEXT_CHARACTERS = 8_000
CODE_CHARACTERS = 6_000
_AGREED_CHARACTERS = 3_000
_BACKGROUND_CHARACTERS = 16_000
_NEIGHBOURS = 40
"""Of other requirements on each side, as possible dependencies; and of siblings not being revised."""


class Briefing:
    def __init__(
        self,
        draft: Draft,
        title: str,
        kind: ItemType,
        library: Library | None = None,
        repository: Repository | None = None,
        areas: Areas | None = None,
    ) -> None:
        self._areas = areas or {}
        self._library = library or Library()
        self._repository = repository
        self._draft = draft
        self._title = title
        self._kind = kind
        self._operations = self._questions = Library()
        self._index()

    def _index(self) -> None:
        self._ids = list(self._draft.requirements)
        self._several_sources = len({found.source for found in self._draft.requirements.values()}) > 1
        self._position = {id_: n for n, id_ in enumerate(self._ids)}
        self._mentions = id_pattern(self._ids if self._kind is ItemType.STORY else [])

    def brief(self, work: Sequence[Assignment], *, grouping_only: bool = False) -> Brief:
        head = self._draft.head
        if len(self._ids) != len(head.requirements):  # Mimi has reclaimed a passage.
            self._index()
        needed = {id_ for each in work for id_ in self._needs(each)} & self._position.keys()
        ids = sorted(needed, key=self._position.__getitem__)
        requirements = [self._draft.requirements[id_] for id_ in ids]
        subjects = [*(found.text for found in requirements), *self._lines_of_the_note(needed)]
        grandparents = dict.fromkeys(each.parent.parent_key or "" for each in work if each.parent)
        brief = Brief(
            stage=STAGE_OF[self._kind],
            language=head.language,
            title=self._title,
            architecture_note=head.note,
            repository=self._repository.overview
            if self._repository and self._kind is not ItemType.FEATURE
            else "",
            background="" if self._kind is ItemType.TASK else self._background(),
            requirements=tuple(r if self._several_sources else r.but(source="") for r in requirements),
            decisions=tuple(self._decisions(needed)),
            context=tuple(self._library.about(subjects, CONTEXT_CHARACTERS)),
            other_requirements=self._others(ids) if self._kind is ItemType.STORY and ids else {},
            features=tuple(in_short(feature) for key in grandparents if (feature := self._draft.get(key))),
            areas={id_: self._areas[id_] for id_ in ids if id_ in self._areas},
            groups=tuple(map(self._group, work)),
            grouping_only=grouping_only,
        )
        return (
            brief.but(**self._agreed([found.text for found in requirements]))
            if self._kind is ItemType.STORY
            else brief
        )

    def _lines_of_the_note(self, ids: set[str]) -> list[str]:
        """Those that name these requirements. They have the English names, whatever the spec's language."""
        lines = self._draft.head.note.splitlines() if self._library.passages else []
        return [line for line in lines if not ids.isdisjoint(self._mentions.findall(line))]

    def _decisions(self, ids: set[str]) -> Iterator[dict[str, Any]]:
        questions = {question.id: question.text for question in self._draft.head.questions}
        for decision in in_force(self._draft.head.decisions):
            if not ids.isdisjoint(decision.requirement_ids):
                shown = {
                    "requirement_ids": decision.requirement_ids,
                    "question": questions.get(decision.question),
                    "decision": decision.text,
                    "older_than_the_requirement": decision.in_doubt,
                }
                yield {name: value for name, value in shown.items() if value}

    def take_stock(self) -> None:
        """Before a round of requests, so that what each is told does not depend on which reply came first."""
        if self._kind is ItemType.STORY:
            items = [item for item in self._draft.backlog().items if item.live]
            self._operations = Library(
                [Passage(item.title, item.contract) for item in items if item.contract]
            )
            self._questions = Library(
                [Passage("", question) for item in items for question in item.questions]
            )

    def _agreed(self, subjects: list[str]) -> dict[str, Any]:
        """What a Story must agree with: the code, the other Stories' operations, and the open questions."""
        return {
            "code": tuple(self._repository.about(subjects, CODE_CHARACTERS)) if self._repository else (),
            "operations": tuple(
                each.text for each in self._operations.all_or_about(subjects, _AGREED_CHARACTERS)
            ),
            "asked": tuple(each.text for each in self._questions.all_or_about(subjects, _AGREED_CHARACTERS)),
        }

    def _needs(self, work: Assignment) -> list[str]:
        holders = (
            [work.parent] if work.parent else [i for i in self._children(work) if work.may_revise(i.key)]
        )
        return [*work.cover, *(id_ for item in holders for id_ in item.requirement_ids)]

    def _children(self, work: Assignment) -> list[Item]:
        """In an order of their own, so that the order in which replies arrived leaves no trace."""
        children = [item for item in self._draft.children(work.parent_key) if item.status != "obsolete"]
        return sorted(children, key=lambda item: item.key)

    def _group(self, work: Assignment) -> Group:
        children = self._children(work)
        open_to_change = [item for item in children if item.editable and work.may_revise(item.key)]
        others = [item for item in children if item.editable and not work.may_revise(item.key)]
        parent = None
        if work.parent:
            feature = {"feature": work.parent.parent_key} if work.parent.parent_key else {}
            parent = in_full(work.parent) | feature
        return Group(
            parent=parent,
            existing=(
                *(self._open(item, work) for item in open_to_change),
                *map(in_short, others[:_NEIGHBOURS]),
            ),
            frozen=tuple(self._frozen(item) for item in children if not item.editable),
            cover=work.cover,
            themes=work.themes,
            count=work.count,
            revise=work.revise,
            request=work.request,
            judge=work.judge,
            files=self._files(work),
        )

    def _open(self, item: Item, work: Assignment) -> dict[str, Any]:
        """A Feature's room is told only where the work could fill it."""
        stories = self._draft.children(item.key) if item.type is ItemType.FEATURE else []
        free = room(item.requirement_ids, stories)
        return in_full(item) | ({"room": free} if stories and free < len(work.cover) else {})

    def _files(self, work: Assignment) -> tuple[Passage, ...]:
        if not (
            self._repository
            and work.parent
            and self._kind is ItemType.TASK
            and (work.count or work.revise or work.request)
        ):
            return ()
        story = work.parent
        cited = (self._draft.requirements[id_].text for id_ in story.requirement_ids if id_ in self._position)
        return tuple(
            self._repository.files_about(" ".join([story.title, story.contract, story.criteria, *cited]))
        )

    def _frozen(self, item: Item) -> dict[str, Any]:
        """In full where the agent is to judge whether it still fits."""
        ids = lifecycle.confirmable(item, self._draft.versions) if item.missed else []
        shown = (
            in_full(item) | {"done_for": {id_: item.missed[id_] for id_ in ids}} if ids else in_short(item)
        )
        return shown | {"requirement_ids": list(item.covers)}

    def _background(self) -> str:
        """Each kind of passage gets a share, so that a long glossary cannot push out the exclusions."""
        head = self._draft.head
        kinds: dict[str, list[str]] = defaultdict(list)
        for aside in head.set_aside:
            if aside.id and aside.id not in self._draft.requirements and self._kind is ItemType.FEATURE:
                kinds[aside.reason].append(f"[{aside.id}] {aside.text}")
            elif aside.is_context and aside.id not in self._draft.requirements:
                kinds[aside.reason].append(aside.text)
        for id_ in sorted(head.dismissed):
            kinds["Context"].append(self._draft.requirements[id_].text)
        blocks = sorted((f"({reason}) {' '.join(texts)}" for reason, texts in kinds.items()), key=len)
        room = _BACKGROUND_CHARACTERS
        for position, block in enumerate(blocks):
            blocks[position] = shorten(block, room // (len(blocks) - position))
            room -= len(blocks[position])
        return "\n".join(blocks)

    def _others(self, ids: list[str]) -> dict[str, str]:
        """Those that the batch's requirements mention, in full, and the nearest in the spec, in brief."""
        requirements, taken = self._draft.requirements, {*ids, *self._draft.head.dismissed}
        mentioned = [found for id_ in ids for found in self._mentions.findall(requirements[id_].text)]
        others = {id_: requirements[id_].text for id_ in mentioned if id_ not in taken}
        first, last = self._position[ids[0]], self._position[ids[-1]]
        sides = (reversed(self._ids[:first]), self._ids[first:last], self._ids[last:])
        nearby = [id_ for side in sides for id_ in islice((i for i in side if i not in taken), _NEIGHBOURS)]
        nearby.sort(key=self._position.__getitem__)
        return {id_: shorten(requirements[id_].text, 90) for id_ in nearby} | others
