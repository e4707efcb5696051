"""Puts what following a spec did into a reviewer's terms: which requirements differ, and which items."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from backlog_squad.backlog.following import Followed
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.backlog.versions import entries_in, heading_in, meaning, versions_of
from backlog_squad.core.spec import Requirement

Kind = Literal["changed", "removed", "added", "renumbered"]
Part = Literal["words", "citation", "heading", "glossary"]
Effect = Literal["revised", "renumbered", "obsolete", "revived", "told", "kept", "succeeded"]


@dataclass(frozen=True)
class Rewording:
    part: Part
    old: str
    new: str


@dataclass(frozen=True)
class RequirementEdit:
    kind: Kind
    old: Requirement | None
    new: Requirement | None
    parts: Sequence[Rewording] = ()

    @property
    def latest(self) -> Requirement:
        found = self.new or self.old
        assert found, "an edit has at least one side"
        return found


@dataclass(frozen=True)
class ItemEffect:
    item: Item
    effect: Effect
    edits: Sequence[RequirementEdit]
    """Empty if it only mentions, or waits for, a requirement that was edited."""


def requirement_edits(change: Followed) -> list[RequirementEdit]:
    """In the order of the new spec, then those that it no longer has."""
    before, after = change.before, change.after
    old = {change.ids[each.id]: each for each in before.requirements if each.id in change.ids}
    was = versions_of(before.requirements, before.set_aside)
    now = versions_of(after.requirements, after.set_aside)
    # New words may use other terms, and that is no change to the glossary.
    with_old_glossary = versions_of(after.requirements, before.set_aside)

    def rewordings(first: Requirement, second: Requirement) -> Iterator[Rewording]:
        id_ = second.id
        sides: dict[Part, tuple[str, str]] = {"words": (first.text, second.text)}
        if id_ in change.changed:
            entries = entries_in(with_old_glossary[id_]), entries_in(now[id_])
            sides["heading"] = heading_in(was[first.id]), heading_in(now[id_])
            sides["glossary"] = _lacking(*entries), _lacking(*reversed(entries))
        else:
            sides = {"citation": sides["words"]}
        return (
            Rewording(part, a, b) for part, (a, b) in sides.items() if a != b and meaning(a) != meaning(b)
        )

    edits = []
    for new in after.requirements:
        if not (earlier := old.get(new.id)):
            edits.append(RequirementEdit("added", None, new))
        elif (parts := list(rewordings(earlier, new))) or earlier.id != new.id or new.id in change.changed:
            edits.append(
                RequirementEdit("changed" if new.id in change.changed else "renumbered", earlier, new, parts)
            )
    gone = (
        RequirementEdit("removed", each, None) for each in before.requirements if each.id not in change.ids
    )
    return [*edits, *gone]


def item_effects(change: Followed, edits: Sequence[RequirementEdit]) -> list[ItemEffect]:
    """The items that a run would look at. Where new requirements go is for the agents to say."""
    before = change.before.by_key()
    by_old = {edit.old.id: edit for edit in edits if edit.old}
    added = {edit.latest.id: edit for edit in edits if not edit.old}
    effects: dict[str | None, ItemEffect] = {}
    for item in change.after.items:
        was = before[item.key]
        if not (was.live or item.live):
            continue
        if item.type is ItemType.TASK:
            story = effects.get(item.parent_key)
            if story and story.effect in ("revised", "obsolete", "revived"):
                effect = story.effect if item.standing == "open" else "kept"
                effects[item.key] = ItemEffect(item, effect, story.edits)
            elif item.editable and item.says != was.says:
                effects[item.key] = ItemEffect(item, "renumbered", story.edits if story else ())
            continue
        own = [by_old[id_] for id_ in was.requirement_ids if id_ in by_old]
        own += [added[id_] for id_ in item.requirement_ids if id_ in added]
        if own or (item != was and item.editable):
            effects[item.key] = ItemEffect(item, _effect(was, item, own), own)
    return list(effects.values())


def _effect(was: Item, item: Item, edits: Sequence[RequirementEdit]) -> Effect:
    if item.standing == "closed":
        reworded = item.type is ItemType.STORY and any(edit.kind == "changed" for edit in edits)
        return "succeeded" if reworded else "kept"
    if item.adopted:
        return "told"
    if item.status != was.status:
        return "revived" if item.live else "obsolete"
    return "revised" if item.outdated else "renumbered"


def _lacking(entries: Sequence[str], others: Sequence[str]) -> str:
    kept = set(map(meaning, others))
    return "\n".join(entry for entry in entries if meaning(entry) not in kept)
