"""Carries a backlog over to a new version of its spec, with no model.

It renames what was renumbered and flags what changed; the agents then see only the flagged items.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from backlog_squad.backlog import lifecycle
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.citations import renumbering
from backlog_squad.backlog.decision import Decision, Question
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.backlog.known_names import as_known
from backlog_squad.backlog.matching import match
from backlog_squad.backlog.reclaiming import still_reclaimed
from backlog_squad.backlog.tidy import tidy
from backlog_squad.backlog.versions import meaning, outdated_versions, same_version, versions_of
from backlog_squad.core.spec import Requirement, SetAside
from backlog_squad.core.text import digest


@dataclass(frozen=True)
class Followed:
    before: Backlog
    after: Backlog
    ids: Mapping[str, str]
    """Old id to new, for the requirements that are still there."""
    changed: Collection[str]
    """The new ids of those that have a new version."""


def follow(backlog: Backlog, requirements: Sequence[Requirement], set_aside: Sequence[SetAside]) -> Backlog:
    return followed(backlog, requirements, set_aside).after


def followed(
    backlog: Backlog, requirements: Sequence[Requirement], set_aside: Sequence[SetAside]
) -> Followed:
    requirements = as_known(backlog.requirements, requirements)
    reclaimed = still_reclaimed(backlog, requirements, set_aside)
    change = _SpecChange(backlog, [*requirements, *(passage for passage, _ in reclaimed)], set_aside)
    items = {item.key: change.carry(item) for item in backlog.items}
    change.revive(items)
    after = tidy(
        backlog.but(
            requirements=tuple(change.current.values()),
            set_aside=tuple(set_aside),
            items=tuple(items.values()),
            reclaimed={passage.id: reason for passage, reason in reclaimed},
            note=change.renumber(backlog.note),
            questions=tuple(map(change.carry_question, backlog.questions)),
            decisions=tuple(map(change.flagged, change.decisions)),
            dismissed={
                new: reason
                for id_, reason in backlog.dismissed.items()
                if (new := change.ids.get(id_))
                and new not in change.earlier
                and not change.current[new].labelled
            },
        )
    )
    return Followed(backlog, after, change.ids, change.earlier.keys())


class _SpecChange:
    def __init__(
        self, backlog: Backlog, requirements: Sequence[Requirement], set_aside: Sequence[SetAside]
    ) -> None:
        self._old = {requirement.id: requirement for requirement in backlog.requirements}
        self._old_set_aside = backlog.set_aside
        self.current = {requirement.id: requirement for requirement in requirements}
        self._recognised = {old: new.id for old, new in match(backlog.requirements, requirements).items()}
        # An id whose text is unrecognisable is paired last: after a renumbering it may be another rule's.
        free = self.current.keys() - self._recognised.values()
        reused = [
            id_
            for id_, old in self._old.items()
            if old.labelled and id_ in free and id_ not in self._recognised
        ]
        self.ids = self._recognised | {id_: id_ for id_ in reused}
        """Old id to new."""
        self.renumber = renumbering({old: new for old, new in self.ids.items() if old != new})

        for old, new in self.ids.items():
            before, after = self._old[old].text, self.current[new].text
            if before != after and meaning(before) == meaning(after):
                # The old layout stays, so that saving the file another way rewrites no item.
                self.current[new] = self.current[new].but(text=before)
        taken = set(self.ids.values())
        self._added = [requirement for requirement in self.current.values() if requirement.id not in taken]
        self.decisions = tuple(map(self._carry_decision, backlog.decisions))
        self._versions = versions_of(list(self.current.values()), set_aside, self.decisions)
        self.earlier = {
            self.ids[id_]: version
            for id_, version in backlog.versions().items()
            if id_ in self.ids
            and not same_version(version, now := self._versions[self.ids[id_]])
            and not same_version(self.renumber(version), now)
        }
        """By new id, the versions that have been replaced."""

    def carry(self, item: Item) -> Item:
        # Deleting an item turns down its rules. A different rule that gets one of their ids is new work.
        ids = self._recognised if item.standing == "deleted" else self.ids
        gone = [self._old[id_] for id_ in item.requirement_ids if id_ not in ids and id_ in self._old]
        if gone and item.status == "active" and item.type is not ItemType.TASK:
            item = lifecycle.requirements_removed(item, gone)
        item = item.but(
            requirement_ids=tuple(ids[id_] for id_ in item.requirement_ids if id_ in ids),
            changed={ids[id_]: version for id_, version in item.changed.items() if id_ in ids},
            missed={ids[id_]: version for id_, version in item.missed.items() if id_ in ids},
        )
        if item.status != "active":
            return item
        item = item.but(
            title=self.renumber(item.title),
            description=self.renumber(item.description),
            criteria=self.renumber(item.criteria),
            assumptions=tuple(map(self.renumber, item.assumptions)),
            questions=tuple(map(self.renumber, item.questions)),
            depends_on=tuple(
                self.ids.get(name, name)
                for name in item.depends_on
                if name in self.ids or name not in self._old
            ),
        )
        return (
            item
            if item.type is ItemType.TASK
            else lifecycle.requirements_changed(item, self.earlier, self._versions)
        )

    def carry_question(self, question: Question) -> Question:
        ids = tuple(self.ids[id_] for id_ in question.requirement_ids if id_ in self.ids)
        return question.but(text=self.renumber(question.text), requirement_ids=ids)

    def flagged(self, decision: Decision) -> Decision:
        had = {id_: self.earlier[id_] for id_ in decision.requirement_ids if id_ in self.earlier}
        had |= decision.changed
        return decision.but(changed=outdated_versions(had, self._versions)) if had else decision

    def _carry_decision(self, decision: Decision) -> Decision:
        returned = match(decision.lost, self._added) if decision.lost else {}
        gone = [
            self._old[id_] for id_ in decision.requirement_ids if id_ in self._old and id_ not in self.ids
        ]
        kept = [self.ids[id_] for id_ in decision.requirement_ids if id_ in self.ids]
        changed = {self.ids[id_]: had for id_, had in decision.changed.items() if id_ in self.ids}
        return decision.but(
            text=self.renumber(decision.text),
            requirement_ids=(*kept, *(back.id for back in returned.values())),
            changed=changed | {returned[r.id].id: r.text for r in decision.lost if r.id in returned},
            lost=(*(each for each in decision.lost if each.id not in returned), *gone),
        )

    def revive(self, items: dict[str, Item]) -> None:
        """A requirement that comes back gets its old items back, unless a person has deleted them."""
        waiting = [
            i for i in items.values() if i.lost and i.type is not ItemType.TASK and i.standing != "deleted"
        ]
        if not self._added or not waiting:
            return
        # Ids get reused, so what was lost is known by its words and its section alone.
        lost = list(
            {_name(gone): gone.but(id=_name(gone)) for item in waiting for gone in item.lost}.values()
        )
        returned, versions = (
            match(lost, self._added),
            versions_of([*lost, *self._old.values()], self._old_set_aside),
        )
        for item in waiting:
            if back := {returned[_name(gone)].id: gone for gone in item.lost if _name(gone) in returned}:
                earlier = {id_: versions[_name(gone)] for id_, gone in back.items()}
                revived = lifecycle.requirements_returned(items[item.key], back)
                items[item.key] = lifecycle.requirements_changed(revived, earlier, self._versions)
                parent = items.get(item.parent_key or "")
                if parent and parent.standing != "deleted":
                    extra = {id_: gone for id_, gone in back.items() if id_ not in parent.requirement_ids}
                    items[parent.key] = lifecycle.requirements_returned(parent, extra)


def _name(requirement: Requirement) -> str:
    return digest(meaning(requirement.text), requirement.section)
