"""The work that a backlog still needs, worked out from the backlog alone.

A first draft, a resumed run and a changed spec are therefore the same thing to the agents, and a
run is complete exactly when nothing is left here.
"""

import math
from dataclasses import dataclass, field, replace

from backlog_squad.core.backlog import Backlog, cited
from backlog_squad.core.item import Item, ItemType, Stage
from backlog_squad.core.rules import Rules
from backlog_squad.core.text import shorten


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

    @property
    def parent_key(self) -> str | None:
        return self.parent.key if self.parent else None

    def halves(self) -> list["Assignment"]:
        """Two smaller assignments that add up to this one, or none if it cannot be cut."""
        if len(self.revise) + bool(self.cover) > 1:
            keys = list(self.revise)
            middle = (len(keys) + 1) // 2
            return [
                replace(self, cover=(), themes=(), revise={key: self.revise[key] for key in keys[:middle]}),
                replace(self, revise={key: self.revise[key] for key in keys[middle:]}),
            ]
        if len(self.cover) < 2 or (self.count and self.count[1] < 2):
            return []
        middle = len(self.cover) // 2
        first, second = replace(self, cover=self.cover[:middle]), replace(self, cover=self.cover[middle:])
        if not self.count:
            return [first, second]
        least, most = self.count
        return [
            replace(first, count=(max(1, least // 2), most // 2)),
            replace(second, count=(math.ceil(least / 2), math.ceil(most / 2))),
        ]


def assignments(backlog: Backlog, kind: ItemType, rules: Rules) -> list[Assignment]:
    finders = {ItemType.FEATURE: _feature_work, ItemType.STORY: _story_work, ItemType.TASK: _task_work}
    return [work for work in finders[kind](backlog, rules) if work.cover or work.themes or work.revise]


def requested(backlog: Backlog, kind: ItemType, revision: Revision) -> list[Assignment]:
    """One assignment for each parent of the items that the revision is about."""
    items = backlog.by_key()
    named = set(revision.keys)
    by_parent: dict[str | None, dict[str, tuple[str, ...]]] = {}
    for item in backlog.live(kind):
        if item.editable and (not named or item.key in named or item.parent_key in named):
            about = by_parent.setdefault(item.parent_key, {})
            if item.key in named:
                about[item.key] = ("The request is about this item.",)
    return [
        Assignment(items[key] if key else None, revise=about, request=revision.note)
        for key, about in by_parent.items()
    ]


def gaps(backlog: Backlog) -> list[str]:
    """What keeps the backlog from being complete, a sentence each."""
    found = [] if backlog.note else ["There is no architecture note yet."]
    coverage = backlog.coverage()
    deleted = set(coverage.deleted)
    if missing := [id_ for id_ in coverage.missing if id_ not in deleted]:
        found.append(f"No Story covers {_listed(missing)}.")
    children = backlog.children()
    features, stories = backlog.live(ItemType.FEATURE), backlog.live(ItemType.STORY)
    editable = [story for story in stories if story.editable]
    for sentence, items in (
        ("No Stories under {}.", [f for f in features if f.editable and not _active(children[f.key])]),
        ("Tasks are missing under {}.", [story for story in editable if story.needs_tasks]),
        ("Not yet brought in line with the spec: {}.", [item for item in backlog.items if item.outdated]),
        ("Not yet through the checks: {}.", [story for story in editable if story.needs_check]),
    ):
        if items:
            found.append(sentence.format(_listed([f'"{shorten(item.title, 50)}"' for item in items])))
    return found


def _feature_work(backlog: Backlog, rules: Rules) -> list[Assignment]:
    features = _active(backlog.children()[None])
    placed = cited(features)
    cover = tuple(requirement.id for requirement in backlog.wanted() if requirement.id not in placed)
    count = None if features else rules.feature_range(len(cover))
    return [Assignment(None, cover=cover, revise=_outdated(features), count=count)]


def _story_work(backlog: Backlog, rules: Rules) -> list[Assignment]:
    children = backlog.children()
    covered = cited(_active([item for item in backlog.items if item.type is ItemType.STORY]))
    work = []
    for feature in _active(children[None]):
        stories = _active(children[feature.key])
        first = feature.editable and not children[feature.key]
        empty = feature.editable and not stories
        cover = tuple(
            id_ for id_ in feature.requirement_ids if feature.live and (empty or id_ not in covered)
        )
        covered.update(cover)
        count = (min(rules.stories[0], len(cover)), rules.stories[1]) if first else None
        work.append(Assignment(feature, cover=cover, revise=_outdated(stories), count=count))
    return work


def _task_work(backlog: Backlog, rules: Rules) -> list[Assignment]:
    children = backlog.children()
    work = []
    for story in backlog.items:
        if story.type is ItemType.STORY:
            tasks = _active(children[story.key])
            present = {task.theme for task in tasks}
            wanted = story.editable and story.needs_tasks and not story.outdated
            themes = tuple(theme for theme in backlog.themes if wanted and theme not in present)
            count = (len(themes), len(themes)) if themes else None
            work.append(Assignment(story, themes=themes, revise=_outdated(tasks), count=count))
    return work


def _active(items: list[Item]) -> list[Item]:
    """Deleted items count: what a person deleted is not work for us to do again."""
    return [item for item in items if item.status == "active"]


def _outdated(items: list[Item]) -> dict[str, tuple[str, ...]]:
    return {
        item.key: (
            *(f"{id_} has changed. It used to say: {before}" for id_, before in item.changed.items()),
            *([item.rework] if item.rework else []),
        )
        for item in items
        if item.outdated
    }


def _listed(names: list[str], limit: int = 20) -> str:
    return ", ".join(names[:limit]) + (f" and {len(names) - limit} more" if len(names) > limit else "")
