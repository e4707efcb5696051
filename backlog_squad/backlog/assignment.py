"""The work that a backlog still needs, worked out from the backlog alone.

A first draft, a resumed run and a changed spec are therefore the same thing to the agents, and a
run is complete exactly when nothing is left here.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeVar

from backlog_squad.backlog.areas import Areas, by_area
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.coverage import accounted_for
from backlog_squad.backlog.item import STAGE_OF, Item, ItemType, Stage
from backlog_squad.backlog.rules import Rules
from backlog_squad.backlog.staged import Staged
from backlog_squad.core.messages import tr, tr_list, translatable
from backlog_squad.core.text import listed, shorten

Entry = TypeVar("Entry")
_TASKS_AS_NEEDED = (2, 6)


@dataclass(frozen=True)
class Revision:
    """A person's or a reviewer's request to the agent of one stage."""

    stage: Stage
    note: str
    keys: tuple[str, ...] = ()
    """The items it is about. With none, it is about all of the stage's items."""


@dataclass(frozen=True)
class Assignment:
    """What one agent owes under one parent."""

    parent: Item | None
    """None for Features."""
    cover: tuple[str, ...] = ()
    """Requirements that some child must come to cite."""
    themes: tuple[str, ...] = ()
    """Tasks that are missing."""
    revise: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Child's key to the reasons why it must be looked at again."""
    count: tuple[int, int] | None = None
    """Least and most new children. Only a first draft has one."""
    request: str = ""
    written: tuple[str, ...] = ()
    """The children that the agent has saved so far in this assignment."""
    judge: bool = False
    """Whether the parent is to be held against its requirements."""

    def may_revise(self, key: str) -> bool:
        """A new requirement may belong in any child. A changed one concerns only those that cite it."""
        return (
            key in self.revise or key in self.written or bool(self.request or (self.cover and not self.count))
        )

    @property
    def parent_key(self) -> str | None:
        return self.parent.key if self.parent else None

    @property
    def owed(self) -> bool:
        return bool(
            self.cover
            or self.themes
            or self.revise
            or self.request
            or self.judge
            or (self.count and self.count[0])
        )

    def still_to_do(self) -> str:
        owed = [
            f"cover {listed(self.cover)}" if self.cover else "",
            f"write the Tasks for {listed(self.themes)}" if self.themes else "",
            f"revise or keep {listed(list(self.revise))}" if self.revise else "",
        ]
        return f"Still to do{self.where}: {'; '.join(filter(None, owed)) or 'send what was refused'}."

    def without(self, dismissed: Collection[str]) -> "Assignment":
        """With fewer requirements to cover, proportionally fewer children will do."""
        if not (self.count and self.cover and dismissed):
            return self
        least, most = self.count
        left = sum(id_ not in dismissed for id_ in self.cover)
        return replace(self, count=(min(least, max(1, least * left // len(self.cover))), most))

    def with_room_for(self, areas: Areas) -> "Assignment":
        """Each further area needs a Feature of its own, on top of the least that is asked for."""
        if not (self.count and self.cover and areas):
            return self
        least, most = self.count
        return replace(self, count=(least, max(most, max(least, 1) + len(by_area(self.cover, areas)) - 1)))

    def after(self, saved: Staged, dismissed: Collection[str], *, faultless: bool) -> "Assignment":
        """What is left once a reply has been saved. `request` is cleared only by a reply with no mistake."""
        changes, children = saved.changes_under(self.parent_key), saved.children(self.parent_key)
        held = accounted_for(children)
        # A requirement that a revision let go of needs another child to take it.
        released = (
            i for _, old in changes if old and old.type is not ItemType.TASK for i in old.requirement_ids
        )
        cover = dict.fromkeys([*self.cover, *released])
        created = sum(not old for _, old in changes)
        return replace(
            self,
            cover=tuple(id_ for id_ in cover if id_ not in held and id_ not in dismissed),
            themes=tuple(theme for theme in self.themes if all(child.theme != theme for child in children)),
            revise={key: why for key, why in self.revise.items() if key not in saved.items},
            count=self.count and (max(0, self.count[0] - created), self.count[1] - created),
            request="" if faultless else self.request,
            judge=self.judge and self.parent_key not in saved.items,
            written=(*self.written, *(item.key for item, _ in changes)),
        )

    @property
    def where(self) -> str:
        return f" under {self.parent.key}" if self.parent else ""

    @property
    def divisions(self) -> int:
        """The most parts that it can be cut into."""
        if self.request:
            return 1
        if self.revise:
            return len(self.revise) + bool(self.cover)
        return max(1, min(len(self.cover), self.count[1] if self.count else len(self.cover)))

    def parts(self, wanted: int) -> list["Assignment"]:
        """Up to that many assignments that add up to this one."""
        n = min(wanted, self.divisions)
        if n < 2:
            return [self]
        if self.revise:
            rest = [replace(self, revise={})] if self.cover else []
            pieces = [
                Assignment(self.parent, revise={key: self.revise[key] for key in keys})
                for keys in _shares(list(self.revise), n - len(rest))
            ]
            return [*pieces, *rest] if rest else [replace(self, revise=pieces[0].revise), *pieces[1:]]
        covers = _shares(self.cover, n)
        if not self.count:
            return [replace(self, cover=tuple(cover)) for cover in covers]
        leasts, mosts = ([len(share) for share in _shares(range(bound), n)] for bound in self.count)
        return [
            replace(self, cover=tuple(cover), count=(max(1, min(least, most, len(cover))), most))
            for cover, least, most in zip(covers, leasts, mosts, strict=True)
        ]


class Files(Protocol):
    """The team's repository, as far as a reply is checked against it."""

    def has(self, path: str) -> bool: ...

    def nearest(self, path: str) -> list[str]: ...


@dataclass(frozen=True)
class Order:
    """The assignments that one request is about."""

    kind: ItemType
    work: Sequence[Assignment]
    outline: bool = False
    grouping_only: bool = False
    """Features may come without a description, to be written out afterwards."""
    on_saved: Callable[[Sequence[Item]], None] = lambda items: None
    rules: Rules = field(default_factory=Rules)
    repository: Files | None = None
    areas: Areas = field(default_factory=dict)
    """Empty except for Features."""


def assignments(backlog: Backlog, kind: ItemType, rules: Rules) -> list[Assignment]:
    finders = {ItemType.FEATURE: _feature_work, ItemType.STORY: _story_work, ItemType.TASK: _task_work}
    return [work for work in finders[kind](backlog, rules) if work.owed]


def has_work(backlog: Backlog, stage: Stage, rules: Rules) -> bool:
    if stage is Stage.ARCHITECTURE:
        return not backlog.note
    (kind,) = (kind for kind in ItemType if STAGE_OF[kind] is stage)
    unchecked = any(item.needs_check and item.editable for item in backlog.live(kind))
    return unchecked or bool(assignments(backlog, kind, rules))


def requested(backlog: Backlog, kind: ItemType, revisions: Sequence[Revision]) -> list[Assignment]:
    """One assignment for each parent of the items that the revisions are about."""
    items = backlog.by_key()
    notes: dict[str | None, dict[str, None]] = {}
    named: dict[str | None, dict[str, tuple[str, ...]]] = {}
    about: dict[str | None, list[Revision]] = defaultdict(list)
    for revision in revisions:
        for key in revision.keys or [""]:
            about[key].append(revision)
    for item in backlog.live(kind):
        for revision in (*about[""], *about[item.parent_key], *about[item.key]) if item.editable else ():
            subject = f"About {', '.join(revision.keys)}: " if revision.keys else ""
            notes.setdefault(item.parent_key, {})[subject + revision.note] = None
        if item.editable and about[item.key]:
            named.setdefault(item.parent_key, {})[item.key] = ("The request is about this item.",)
    return [
        Assignment(items[key] if key else None, revise=named.get(key, {}), request="\n".join(lines))
        for key, lines in notes.items()
    ]


def gaps(backlog: Backlog) -> list[str]:
    """What keeps the backlog from being complete, a sentence each."""
    found = [] if backlog.note else [tr("There is no architecture note yet.")]
    coverage = backlog.coverage()
    deleted = set(coverage.deleted)
    if missing := [id_ for id_ in coverage.missing if id_ not in deleted]:
        found.append(tr("No Story covers {missing}.", missing=tr_list(missing)))
    children = backlog.children()
    features, stories = backlog.live(ItemType.FEATURE), backlog.live(ItemType.STORY)
    editable = [story for story in stories if story.editable]
    for sentence, items in (
        (
            translatable("No Stories under {titles}."),
            [f for f in features if f.editable and not _active(children[f.key])],
        ),
        (
            translatable("Tasks are missing under {titles}."),
            [s for s in editable if s.needs_tasks and backlog.task_mode != "none"],
        ),
        (
            translatable("Not yet brought in line with the spec: {titles}."),
            [item for item in backlog.items if item.outdated],
        ),
        (
            translatable("Not yet through the checks: {titles}."),
            [story for story in editable if story.needs_check or story.needs_judging],
        ),
    ):
        if items:
            found.append(tr(sentence, titles=tr_list([f'"{shorten(item.title, 50)}"' for item in items])))
    return found


def _feature_work(backlog: Backlog, rules: Rules) -> list[Assignment]:
    features = _active(backlog.features())
    placed = accounted_for([*features, *(item for item in backlog.items if item.adopted)])
    cover = tuple(requirement.id for requirement in backlog.wanted() if requirement.id not in placed)
    count = rules.feature_range(len(cover)) if cover and all(f.adopted for f in features) else None
    return [Assignment(None, cover=cover, revise=_outdated(features), count=count)]


def _story_work(backlog: Backlog, rules: Rules) -> list[Assignment]:
    children = backlog.children()
    covered = accounted_for(item for item in backlog.items if item.type is ItemType.STORY)
    work = []
    for feature in _active(backlog.features()):
        stories = _active(children[feature.key])
        first = feature.editable and not children[feature.key]
        empty = feature.editable and not stories
        cover = tuple(
            id_ for id_ in feature.requirement_ids if feature.live and (empty or id_ not in covered)
        )
        covered.update(cover)
        if feature.outdated:
            # Stories are written from their Feature, so new ones wait until it is right.
            cover = ()
        count = (min(rules.stories[0], len(cover)), rules.stories[1]) if first and cover else None
        work.append(Assignment(feature, cover=cover, revise=_outdated(stories), count=count))
    return work


def _task_work(backlog: Backlog, rules: Rules) -> list[Assignment]:
    children = backlog.children()
    work = []
    for story in backlog.items:
        if story.type is ItemType.STORY:
            tasks = _active(children[story.key])
            present = {task.theme for task in tasks}
            ready = story.editable and not story.outdated
            themes = tuple(t for t in backlog.themes_owed if ready and story.needs_tasks and t not in present)
            count = (len(themes), len(themes)) if themes else None
            if backlog.task_mode == "auto" and ready and story.needs_tasks and not tasks:
                count = _TASKS_AS_NEEDED
            judge = ready and story.needs_judging
            work.append(Assignment(story, themes=themes, revise=_outdated(tasks), count=count, judge=judge))
    return work


def _active(items: list[Item]) -> list[Item]:
    """Deleted items count: what a person deleted is not work for us to do again."""
    return [item for item in items if item.status == "active"]


def _outdated(items: list[Item]) -> dict[str, tuple[str, ...]]:
    return {
        item.key: (
            *(f"{id_} has changed. It used to say: {before}" for id_, before in item.changed.items()),
            *(f"This was removed from the spec, so take it out: {gone.text}" for gone in item.lost),
            *([item.rework] if item.rework else []),
        )
        for item in items
        if item.outdated
    }


def _shares(entries: Sequence[Entry], n: int) -> list[Sequence[Entry]]:
    return [entries[len(entries) * i // n : len(entries) * (i + 1) // n] for i in range(n)]
