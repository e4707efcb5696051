"""A person's own changes to a draft. They need neither a model nor the board."""

from collections.abc import Callable

from pydantic import Field

from backlog_squad.backlog import lifecycle
from backlog_squad.backlog.adoption import without_adopted
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.backlog.questions import with_question_ids
from backlog_squad.backlog.tidy import tidy
from backlog_squad.backlog.validation import feature_mistake, mistakes
from backlog_squad.core.messages import tr, tr_list
from backlog_squad.core.spec import Value
from backlog_squad.core.text import shorten
from backlog_squad.runs.rewording import reworded
from backlog_squad.store.topics.drafts import TopicDraft
from backlog_squad.sync.resolving import Choice
from backlog_squad.table.draft_diff import difference
from backlog_squad.table.draft_state import keep, plan_of, ready_to_change, stamp_of, with_backlog
from backlog_squad.table.errors import NotFound, TableError
from backlog_squad.table.jobs import Workshop
from backlog_squad.table.limits import checked_text
from backlog_squad.table.names import PERSON, as_spelled
from backlog_squad.table.own_words import claimed, given_up, without_offer
from backlog_squad.table.person import Person

_FIELD_LIMIT = 100_000


class Edit(Value):
    """Only the fields that are given change."""

    title: str = ""
    description: str = ""
    criteria: str = ""
    contract: str = ""
    estimate: float | None = Field(None, gt=0, le=1000)
    priority: int | None = Field(None, ge=1, le=4)
    requirement_ids: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    questions: tuple[str, ...] = ()


def edit_item(workshop: Workshop, topic: str, key: str, stamp: str, edit: Edit) -> None:
    values = {name: _cleaned(name, getattr(edit, name)) for name in edit.model_fields_set}

    def change(item: Item, draft: TopicDraft) -> TopicDraft:
        backlog = plan_of(draft).backlog
        _require_editable(item)
        if (edited := _with_known_names(item.but(**values), item, backlog)) == item:
            return draft
        return _with_items(claimed(draft, item, edited), [_as_the_persons(edited, backlog)])

    _by_hand(workshop, topic, key, stamp, tr("Edited {key}.", key=key), change)


def drop_item(workshop: Workshop, topic: str, key: str, stamp: str) -> None:
    """With all that is under it. What is already on the board will be marked obsolete, not deleted.

    For an adopted item, only the match is dropped: the item stays its authors'.
    """

    def change(item: Item, draft: TopicDraft) -> TopicDraft:
        backlog = plan_of(draft).backlog
        if item.adopted:
            # It stays in the backlog as obsolete, so that the match is not made again.
            return _with_items(
                with_backlog(draft, without_adopted(backlog, {key})), [lifecycle.dropped(item)]
            )
        _require_editable(item)
        stories = backlog.children()[key] if item.type is ItemType.FEATURE else []
        dropped = [item, *(story for story in stories if story.editable)]
        return _with_items(draft, [lifecycle.dropped(each) for each in dropped])

    _by_hand(workshop, topic, key, stamp, tr("Dropped {key}.", key=key), change)


def choose_version(workshop: Workshop, topic: str, key: str, stamp: str, choice: Choice) -> None:
    """Keep what the person wrote in an item, or replace it with what the squad has offered since."""

    def change(item: Item, draft: TopicDraft) -> TopicDraft:
        if not (offer := draft.offered.get(key)):
            raise TableError(tr("{key} has only one version now.", key=key))
        if choice == "keep":
            return without_offer(draft, key)
        replaced = Item.model_validate(item.model_dump() | offer)
        return _with_items(given_up(without_offer(draft, key), key, offer), [replaced])

    text = (
        tr("Kept the edit of {key}.", key=key)
        if choice == "keep"
        else tr("Took the squad's version of {key}.", key=key)
    )
    _by_hand(workshop, topic, key, stamp, text, change)


def _by_hand(
    workshop: Workshop,
    topic: str,
    key: str,
    stamp: str,
    text: str,
    change: Callable[[Item, TopicDraft], TopicDraft],
) -> None:
    with workshop.doing(workshop.begin(topic, "edit", PERSON)) as work:
        draft = ready_to_change(work)
        before = plan_of(draft).backlog
        if not (item := before.by_key().get(key)):
            raise NotFound(tr("The draft has no item {key}.", key=shorten(key, 30)))
        if stamp != stamp_of(item):
            raise TableError(
                tr("{key} was changed after you opened it. Copy your text, and open it again.", key=key)
            )
        if (changed := change(item, draft)) == draft:
            return
        after = plan_of(changed).backlog
        # Mistakes that the draft already had must not keep the person from mending them one by one.
        earlier = set(mistakes(before, draft.placed))
        if found := [each for each in mistakes(after, draft.placed) if each not in earlier]:
            raise TableError("\n".join(found[:20]))
        missed = set(before.coverage().missing)
        if lost := [id_ for id_ in after.coverage().missing if id_ not in missed]:
            text += " " + tr("No Story covers {names} now.", names=tr_list(lost))
        with work.saving():
            keep(work, changed)
            Person(work.table).record_change(work.topic, text, difference(before, after))


def _require_editable(item: Item) -> None:
    if item.adopted:
        raise TableError(
            tr(
                "#{adopted} is adopted, so its text is its authors'. Edit it on the board.",
                adopted=item.adopted,
            )
        )
    if not item.editable:
        raise TableError(tr("{key} cannot be changed: it was dropped, closed or deleted.", key=item.key))


def _with_known_names(edited: Item, item: Item, backlog: Backlog) -> Item:
    known = {each.key for each in backlog.live(ItemType.STORY)} | {r.id for r in backlog.requirements}
    known.update(item.depends_on)
    edited = edited.but(
        requirement_ids=as_spelled(edited.requirement_ids, known),
        depends_on=as_spelled(edited.depends_on, known),
    )
    if item.type is ItemType.STORY:
        # Checked before `tidy`, which would move the Story or take the new ids away again.
        added = set(edited.requirement_ids) - set(item.requirement_ids)
        if mistake := feature_mistake(edited, backlog.by_key()[item.parent_key or ""], added):
            raise TableError(tr("{mistake}. Edit the Feature first.", mistake=mistake))
        if unknown := [name for name in edited.depends_on if name not in known]:
            raise TableError(
                tr("It cannot depend on {names}, which is not in the plan.", names=tr_list(unknown))
            )
    return edited


def _as_the_persons(edited: Item, backlog: Backlog) -> Item:
    return lifecycle.checked(reworded(edited, backlog.language))


def _with_items(draft: TopicDraft, changed: list[Item]) -> TopicDraft:
    backlog = plan_of(draft).backlog
    items = backlog.by_key() | {each.key: each for each in changed}
    return with_backlog(draft, with_question_ids(tidy(backlog.but(items=tuple(items.values())))))


def _cleaned(name: str, value: object) -> object:
    if isinstance(value, str):
        text = checked_text(value, name, limit=_FIELD_LIMIT, required=False)
        return " ".join(text.split()) if name == "title" else text
    if isinstance(value, tuple):
        lines = (checked_text(line, name, required=False).strip() for line in value)
        return tuple(dict.fromkeys(filter(None, lines)))
    return value
