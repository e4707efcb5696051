"""Carries a backlog over to a new version of its spec. Pure, and with no model.

It renames what was renumbered and flags what changed; the agents then see only the flagged items.
"""

import re
from collections.abc import Callable, Mapping, Sequence

from backlog_squad.backlog.backlog import Backlog, cited
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.backlog.matching import match
from backlog_squad.backlog.tidy import tidy
from backlog_squad.core.spec import Requirement, wording
from backlog_squad.core.text import id_pattern

_PARTLY_BACK = "Its requirements left the spec, and only those it now cites came back."
_DONE_ALREADY = "It was closed with its requirements as they now stand. This text may be from before."


def follow(
    backlog: Backlog, requirements: Sequence[Requirement], done: Mapping[str, Sequence[str]] | None = None
) -> Backlog:
    """`done` gives, for closed Stories that an undo spared, the requirements that they quote on the board."""
    old = {requirement.id: requirement for requirement in backlog.requirements}
    pairs = match(backlog.requirements, requirements)
    ids = {old_id: new.id for old_id, new in pairs.items()}
    renumber = _renumbering({old_id: new_id for old_id, new_id in ids.items() if old_id != new_id})

    current = {requirement.id: requirement for requirement in requirements}
    changed = set()
    for old_id, new in pairs.items():
        before, says = old[old_id].text, wording(new.text)
        if says == wording(before):
            # The old layout stays, so that saving the file another way rewrites no item.
            current[new.id] = new.but(text=before)
        elif says != wording(renumber(before)):
            changed.add(old_id)

    items = {item.key: _carried(item, old, ids, changed, renumber) for item in backlog.items}
    taken = set(ids.values())
    _revive(items, [requirement for requirement in requirements if requirement.id not in taken])
    followed = backlog.but(
        requirements=tuple(current.values()),
        items=tuple(_settled(items, done or {}).values()),
        note=renumber(backlog.note),
        dismissed={
            ids[id_]: reason
            for id_, reason in backlog.dismissed.items()
            if id_ in ids and id_ not in changed and not current[ids[id_]].labelled
        },
    )
    return tidy(followed)


def _renumbering(renamed: dict[str, str]) -> Callable[[str], str]:
    if not renamed:
        return lambda text: text
    pattern = id_pattern(list(renamed))

    def replacement(found: re.Match[str]) -> str:
        # A bare clause number in prose may be a quantity ("3.1 s"); in brackets it is a citation.
        before = found.string[max(0, found.start() - 80) : found.start()]
        cites = any(map(str.isalpha, found[0])) or before.rfind("[") > before.rfind("]")
        return renamed[found[0]] if cites else found[0]

    return lambda text: pattern.sub(replacement, text)


def _carried(
    item: Item,
    old: dict[str, Requirement],
    ids: dict[str, str],
    changed: set[str],
    renumber: Callable[[str], str],
) -> Item:
    if item.status != "active":
        return item.but(requirement_ids=tuple(ids[id_] for id_ in item.requirement_ids if id_ in ids))
    gone = [old[id_] for id_ in item.requirement_ids if id_ not in ids and id_ in old]
    kept = tuple(ids[id_] for id_ in item.requirement_ids if id_ in ids)
    carried = item.but(
        title=renumber(item.title),
        description=renumber(item.description),
        criteria=renumber(item.criteria),
        assumptions=tuple(map(renumber, item.assumptions)),
        questions=tuple(map(renumber, item.questions)),
        depends_on=tuple(ids.get(name, name) for name in item.depends_on if name in ids or name not in old),
        revised_for=tuple(ids[id_] for id_ in item.revised_for if id_ in ids),
    )
    if item.type is ItemType.TASK:
        return carried
    if not kept:
        # If it is ever revived, it still owes whatever it owes now.
        owed = item.rework or ("Its requirements changed before they left the spec." if item.changed else "")
        return item.but(status="obsolete", requirement_ids=(), lost=tuple(gone), changed={}, rework=owed)
    earlier = {id_: old[id_].text for id_ in item.requirement_ids if id_ in changed} | item.changed
    removals = [f"This was removed from the spec, so take it out: {lost.text}" for lost in gone]
    return carried.but(
        requirement_ids=kept,
        changed={ids[id_]: text for id_, text in earlier.items() if id_ in ids},
        rework="\n".join(filter(None, [item.rework, *removals])),
    )


def _revive(items: dict[str, Item], added: list[Requirement]) -> None:
    """A requirement that comes back gets its old items back, not a second set."""
    sleeping = [item for item in items.values() if item.lost and item.type is not ItemType.TASK]
    if not added or not sleeping:
        return
    # Ids get reused, so what was lost is known by its wording alone.
    lost = {wording(gone.text): gone for item in sleeping for gone in item.lost}
    returned = match([gone.but(id=says) for says, gone in lost.items()], added, trust_ids=False)
    for item in sleeping:
        back = {returned[says].id: gone for gone in item.lost if (says := wording(gone.text)) in returned}
        if not back:
            continue
        intact = len(back) == len(item.lost) and all(id_ == gone.id for id_, gone in back.items())
        items[item.key] = item.but(
            status="active",
            lost=(),
            requirement_ids=tuple(back),
            revised_for=tuple(back) if item.revised_for else (),
            changed={
                id_: gone.text
                for id_, gone in back.items()
                if wording(returned[wording(gone.text)].text) != wording(gone.text)
            },
            rework=item.rework if intact else _PARTLY_BACK,
        )
        _return_to_parent(items, item, list(back))


def _return_to_parent(items: dict[str, Item], item: Item, ids: Sequence[str]) -> None:
    parent = items.get(item.parent_key or "")
    if parent and (extra := [id_ for id_ in ids if id_ not in parent.requirement_ids]):
        items[parent.key] = parent.but(
            status="active",
            lost=(),
            requirement_ids=(*parent.requirement_ids, *extra),
            rework=f"{', '.join(extra)} came back into the spec.",
        )


def _settled(carried: dict[str, Item], done: Mapping[str, Sequence[str]]) -> dict[str, Item]:
    """After an undo, a closed Story can say more on the board than the record knows: that is no gap.

    That holds for one sync only. Later, going back to a rule whose replacement was done is new work.
    """
    items = {key: _after_closing(item.but(spared=False)) for key, item in carried.items()}
    active = [item for item in items.values() if item.status == "active"]
    covered = cited(item for item in active if item.type is ItemType.STORY)
    placed = cited(item for item in active if item.type is ItemType.FEATURE)
    kept = set()
    for key, quoted in done.items():
        if back := [id_ for id_ in quoted if id_ not in covered]:
            items[key] = items[key].but(
                status="active",
                lost=(),
                requirement_ids=(*items[key].requirement_ids, *back),
                revised_for=tuple(back),
                rework=_DONE_ALREADY,
            )
            _return_to_parent(items, items[key], [id_ for id_ in back if id_ not in placed])
            kept.add(key)
    return {
        key: item.but(status="active") if item.parent_key in kept and item.status == "superseded" else item
        for key, item in items.items()
    }


def _after_closing(item: Item) -> Item:
    """A closed Story stops covering what changed, which leaves a gap for a new Story to fill."""
    if item.type is not ItemType.STORY or item.standing != "closed" or item.status != "active":
        return item
    missed = {*item.changed, *item.revised_for}
    if not missed:
        return item
    kept = tuple(id_ for id_ in item.requirement_ids if id_ not in missed)
    return item.but(
        requirement_ids=kept, changed={}, revised_for=(), status="active" if kept else "superseded"
    )
