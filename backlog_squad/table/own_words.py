"""What the person wrote in a draft stays. Where the squad would write over it, both versions are kept."""

from collections.abc import Collection

from backlog_squad.backlog import lifecycle
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import Item
from backlog_squad.core.messages import tr, tr_list
from backlog_squad.core.spec import Value
from backlog_squad.core.text import shorten
from backlog_squad.store.topics.drafts import TopicDraft
from backlog_squad.table.draft_diff import as_text
from backlog_squad.table.draft_state import plan_of, with_backlog
from backlog_squad.table.errors import TableError

_GUARDED = ("title", "description", "criteria", "contract", "estimate", "priority", "assumptions")
"""The other fields hold ids, which must follow the spec and the rest of the backlog."""


class Versions(Value):
    field: str
    person: str
    squad: str


class Rewrite(Value):
    key: str
    fields: tuple[Versions, ...]


def claimed(draft: TopicDraft, before: Item, edited: Item) -> TopicDraft:
    fields = dict.fromkeys([*_persons_fields(draft, before), *_differing(before, edited, _GUARDED)])
    return draft.but(by_hand=draft.by_hand | {before.key: tuple(fields)})


def given_up(draft: TopicDraft, key: str, fields: Collection[str]) -> TopicDraft:
    kept = tuple(name for name in draft.by_hand.get(key, ()) if name not in fields)
    return draft.but(by_hand=draft.by_hand | {key: kept})


def without_offer(draft: TopicDraft, key: str) -> TopicDraft:
    return draft.but(offered={other: offer for other, offer in draft.offered.items() if other != key})


def with_edits_restored(
    draft: TopicDraft, before: Backlog, but: Collection[str] = ()
) -> tuple[TopicDraft, list[str]]:
    """`draft` is as the squad has left it, and `but` the items that the person asked it to rewrite.

    Also gives what to tell the person.
    """
    backlog, notes = plan_of(draft).backlog, []
    items = backlog.by_key()
    for old in before.items:
        if not (fields := _persons_fields(draft, old)) or not old.editable:
            continue
        new, title = items.get(old.key), shorten(old.title, 80)
        if not new or new.status != "active":
            notes.append(tr('"{title}", which you had edited, has left the draft.', title=title))
        elif (overwritten := _differing(old, new, fields)) and old.key in but:
            draft = given_up(without_offer(draft, old.key), old.key, overwritten)
        elif overwritten and new.editable:
            offer = draft.offered.get(old.key, {}) | new.model_dump(mode="json", include=set(overwritten))
            draft = draft.but(
                offered=draft.offered | {old.key: offer}, by_hand=draft.by_hand | {old.key: fields}
            )
            restored = new.but(**{name: getattr(old, name) for name in overwritten})
            items[old.key] = lifecycle.edited_by_hand(restored, still_outline=old.outline)
            notes.append(
                tr(
                    'Your edit of "{title}" stays. Compare it with the squad\'s version, and choose.',
                    title=title,
                )
            )
    if items != backlog.by_key():
        draft = with_backlog(draft, backlog.but(items=tuple(items.values())))
    return draft, notes


def rewrites_of(draft: TopicDraft) -> tuple[Rewrite, ...]:
    return tuple(
        Rewrite(
            key=item.key,
            fields=tuple(
                Versions(field=name, person=as_text(getattr(item, name)), squad=as_text(value))
                for name, value in draft.offered[item.key].items()
            ),
        )
        for item in plan_of(draft).backlog.items
        if item.editable and item.key in draft.offered
    )


def refuse_while_undecided(draft: TopicDraft) -> None:
    """The person's version may state a rule that the spec no longer has."""
    if rewrites := rewrites_of(draft):
        items = plan_of(draft).backlog.by_key()
        raise TableError(
            tr(
                "The squad has another version of what was edited by hand in {names}. Choose between "
                "them on the table's page, and then publish.",
                names=tr_list([f'"{items[each.key].title}" ({each.key})' for each in rewrites]),
            )
        )


def _persons_fields(draft: TopicDraft, item: Item) -> tuple[str, ...]:
    """For an edit made in a plan file, or by version 1, only the item is known."""
    return draft.by_hand.get(item.key, _GUARDED if item.reworded else ())


def _differing(first: Item, second: Item, fields: Collection[str]) -> list[str]:
    return [name for name in fields if getattr(first, name) != getattr(second, name)]
