"""All that can happen to an item, a function each. No other module moves it between these states.

docs/design.md has the same as a table.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence

from backlog_squad.backlog.item import RENDERING, Item, ItemType, Objection, Standing
from backlog_squad.backlog.versions import meaning, outdated_versions, own_words, same_version
from backlog_squad.core.spec import Requirement
from backlog_squad.core.text import shorten

_LINES_TOLD = 4
_WRITE_OUT = "Only its title and requirements are fixed so far. Write its description."
_STORY_REVISED = "Its Story was revised. Bring it into line, or keep it if it still fits."


# What an agent, or a person at the table, does to it.


def written(item: Item, before: Item | None, *, to_be_judged: bool = False) -> Item:
    """It now answers the spec as it stands. `before` is None for a new item."""
    story = item.type is ItemType.STORY
    judged_as_it_is = before and before.says == item.says and not (before.changed or before.needs_judging)
    return item.but(
        rendering=RENDERING,
        changed={},
        lost=(),
        rework="" if item.description else _WRITE_OUT,
        needs_check=story and not item.outline,
        needs_judging=to_be_judged and story and not item.outline and not judged_as_it_is,
        objections=() if item.changed else item.objections,
        needs_tasks=before.needs_tasks if before else story,
        reworded=bool(before and item.reworded and item.says == before.says),
    )


def edited_by_hand(item: Item, *, still_outline: bool) -> Item:
    """Whatever the spec asks of it is still owed, for the requirements that it still cites."""
    changed = {id_: version for id_, version in item.changed.items() if id_ in item.requirement_ids}
    return item.but(reworded=True, outline=item.outline and still_outline, changed=changed)


def to_check_again(story: Item) -> Item:
    """What the checks find in it gets new rounds of repair."""
    return story.but(needs_check=True)


def to_judge_again(story: Item, objections: Sequence[str]) -> Item:
    """The objections buy another repair. It is judged again even if it is kept, as they may be wrong."""
    return sent_back(story, "\n".join(objections)).but(needs_judging=True)


def checked(story: Item) -> Item:
    return story.but(needs_check=False)


def judged(story: Item, objections: Sequence[Objection]) -> Item:
    """The first objections buy a repair. Those that outlive it are findings, for a person."""
    if objections and not story.objections:
        story = sent_back(story, "\n".join(map(str, objections)))
    return story.but(needs_judging=False, objections=tuple(objections))


def sent_back(item: Item, reason: str) -> Item:
    """Its agent must look at it again."""
    return item if reason in item.rework else item.but(rework="\n".join(filter(None, [item.rework, reason])))


def dropped(item: Item) -> Item:
    """By somebody's decision, so no returning requirement brings it back."""
    return item.but(status="obsolete", changed={}, lost=(), rework="")


def moved(story: Item, feature_key: str, left_behind: Sequence[str]) -> Item:
    """It follows its requirements to the Feature that holds them, and gives up those that went elsewhere."""
    if left_behind:
        story = sent_back(story, f"{', '.join(left_behind)} no longer belongs to this Feature.")
    kept = tuple(id_ for id_ in story.requirement_ids if id_ not in left_behind)
    return story.but(
        parent_key=feature_key, requirement_ids=kept, changed=_without(story.changed, left_behind)
    )


def confirmed(story: Item, versions: Mapping[str, str]) -> Item:
    """An agent has judged that a closed Story is still right under a new heading, glossary or decision."""
    ids = confirmable(story, versions)
    return story.but(
        confirmed=(*story.confirmed, *(meaning(versions[id_]) for id_ in ids)),
        changed=_without(story.changed, ids),
        missed=_without(story.missed, ids),
    )


def confirmable(story: Item, versions: Mapping[str, str]) -> list[str]:
    """What a closed Story misses although the requirement's own words are the same."""
    return [id_ for id_, had in story.missed.items() if had and same_version(own_words(had), versions[id_])]


# What the spec does to it.


def requirements_changed(item: Item, earlier: Mapping[str, str], versions: Mapping[str, str]) -> Item:
    """`earlier` has the versions that have just been replaced. A change that is taken back is no change."""
    if item.adopted:
        return item
    had = {id_: earlier[id_] for id_ in item.requirement_ids if id_ in earlier} | item.changed
    changed = outdated_versions(had, versions)
    return item if changed == item.changed else item.but(changed=changed)


def requirements_removed(item: Item, gone: Sequence[Requirement]) -> Item:
    """An item with no requirement left is obsolete. `lost` keeps those that went, in case they return."""
    ids = {requirement.id for requirement in gone}
    if ids & item.changed.keys():
        item = sent_back(item, "A requirement changed before it left the spec.")
    kept = tuple(id_ for id_ in item.requirement_ids if id_ not in ids)
    return item.but(
        status=item.status if kept else "obsolete",
        requirement_ids=kept,
        changed=_without(item.changed, ids),
        lost=(*item.lost, *gone),
    )


def requirements_returned(item: Item, back: Mapping[str, Requirement]) -> Item:
    """`back` has each returning requirement as it was when it left, by the id that it has today.

    The item goes back to its agent if the id is new, or if its text no longer states that requirement.
    """
    known = {id_: gone for id_, gone in back.items() if gone in item.lost}
    if ids := [id_ for id_, gone in back.items() if id_ not in known or id_ != gone.id]:
        item = sent_back(item, f"{', '.join(ids)} came back into the spec.")
    return item.but(
        status="active",
        requirement_ids=tuple(dict.fromkeys([*item.requirement_ids, *back])),
        lost=tuple(gone for gone in item.lost if gone not in known.values()),
    )


# What the board shows of it.


def observed(item: Item, standing: Standing, missed: Mapping[str, str]) -> Item:
    """`missed` counts only for a closed Story: an open one can still be brought up to date."""
    missed = dict(missed) if standing == "closed" else {}
    return (
        item
        if (standing, missed) == (item.standing, item.missed)
        else item.but(standing=standing, missed=missed)
    )


def handed_over(story: Item, ids: Collection[str]) -> Item:
    """A successor has these requirements now, and keeps them even if this Story is reopened."""
    kept = tuple(id_ for id_ in story.requirement_ids if id_ not in ids)
    return story.but(
        status=story.status if kept else "superseded",
        requirement_ids=kept,
        changed=_without(story.changed, ids),
        missed=_without(story.missed, ids),
    )


# What follows between a Story and its Tasks.


def left_stale(tasks: Iterable[Item], before: Item, after: Item) -> list[Item]:
    """The Tasks of a Story that no longer says what it did `before`. Closed ones too: they may reopen."""
    # Replacing a placeholder changes no requirement, so it is no reason to touch a person's words.
    reason = "\n".join([_STORY_REVISED, *_changed_lines(before, after)])
    keep_reworded = before.placeholder and not before.changed
    return [
        sent_back(task, reason)
        for task in tasks
        if task.status == "active" and task.standing != "deleted" and not (task.reworded and keep_reworded)
    ]


def following(task: Item, story: Item) -> Item:
    """A Task takes its Story's status. One that was dropped on its own has an empty `lost`: it stays out."""
    if task.status == "active" and story.status != "active":
        task = task.but(status=story.status, lost=story.lost)
    elif task.lost and story.status == "active":
        task = task.but(status="active", lost=())
    return (
        task
        if task.requirement_ids == story.requirement_ids
        else task.but(requirement_ids=story.requirement_ids)
    )


def owing_tasks(story: Item, owed: bool) -> Item:
    return story.but(needs_tasks=owed and story.type is ItemType.STORY)


def _changed_lines(before: Item, after: Item) -> list[str]:
    old, new = (
        dict.fromkeys(line.strip() for text in item.says for line in text.splitlines())
        for item in (before, after)
    )
    gone = [f"It no longer says: {shorten(line, 200)}" for line in old if line and line not in new]
    added = [f"It now says: {shorten(line, 200)}" for line in new if line and line not in old]
    return [*gone[:_LINES_TOLD], *added[:_LINES_TOLD]]


def _without(versions: Mapping[str, str], ids: Collection[str]) -> dict[str, str]:
    return {id_: version for id_, version in versions.items() if id_ not in ids}
