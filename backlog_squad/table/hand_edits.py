"""A person's own changes to a draft. They need neither a model nor the board."""

from collections.abc import Callable

from pydantic import Field

from backlog_squad.backlog import lifecycle
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.backlog.tidy import tidy
from backlog_squad.backlog.validation import feature_mistake, mistakes
from backlog_squad.checks.findings import findings_of
from backlog_squad.core.spec import Value
from backlog_squad.core.text import listed, shorten
from backlog_squad.runs.rewording import reworded
from backlog_squad.table.draft_diff import difference
from backlog_squad.table.draft_state import keep, plan_of, ready_to_change, stamp_of
from backlog_squad.table.errors import NotFound, TableError
from backlog_squad.table.jobs import Workshop
from backlog_squad.table.limits import checked_text
from backlog_squad.table.names import PERSON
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

    def change(item: Item, backlog: Backlog) -> list[Item]:
        if (edited := item.but(**values)) == item:
            return []
        if item.type is ItemType.STORY:
            # Checked before `tidy`, which would move the Story or take the new ids away again.
            added = set(edited.requirement_ids) - set(item.requirement_ids)
            if mistake := feature_mistake(edited, backlog.by_key()[item.parent_key or ""], added):
                raise TableError(f"{mistake}. Edit the Feature first.")
            known = {each.key for each in backlog.live(ItemType.STORY)} | {r.id for r in backlog.requirements}
            known.update(item.depends_on)
            if unknown := [name for name in edited.depends_on if name not in known]:
                raise TableError(f"It cannot depend on {listed(unknown)}, which is not in the plan.")
        return [lifecycle.checked(reworded(edited, backlog.language))]

    _by_hand(workshop, topic, key, stamp, "Edited", change)


def drop_item(workshop: Workshop, topic: str, key: str, stamp: str) -> None:
    """With all that is under it. What is already on the board will be marked obsolete, not deleted."""

    def change(item: Item, backlog: Backlog) -> list[Item]:
        stories = backlog.children()[item.key] if item.type is ItemType.FEATURE else []
        dropped = [item, *(story for story in stories if story.editable)]
        return [lifecycle.dropped(each) for each in dropped]

    _by_hand(workshop, topic, key, stamp, "Dropped", change)


def _by_hand(
    workshop: Workshop,
    topic: str,
    key: str,
    stamp: str,
    verb: str,
    change: Callable[[Item, Backlog], list[Item]],
) -> None:
    with workshop.doing(workshop.begin(topic, "edit", PERSON)) as work:
        draft = ready_to_change(work)
        plan = plan_of(draft)
        items = plan.backlog.by_key()
        if not (item := items.get(key)):
            raise NotFound(f"The draft has no item {shorten(key, 30)}.")
        if not item.editable:
            raise TableError(f"{key} cannot be changed: it was dropped, closed or deleted.")
        if stamp != stamp_of(item):
            raise TableError(f"{key} was changed after you opened it. Copy your text, and open it again.")
        if not (changed := change(item, plan.backlog)):
            return
        backlog = plan.backlog.but(items=tuple((items | {each.key: each for each in changed}).values()))
        backlog = tidy(backlog)
        # Mistakes that the draft already had must not keep the person from mending them one by one.
        earlier = set(mistakes(plan.backlog, draft.placed))
        if found := [each for each in mistakes(backlog, draft.placed) if each not in earlier]:
            raise TableError("\n".join(found[:20]))
        draft = draft.but(
            plan=plan.but(backlog=backlog), findings=tuple(findings_of(backlog)), edited=True, compared=False
        )
        text = f"{verb} {key}."
        missed = set(plan.backlog.coverage().missing)
        if lost := [id_ for id_ in backlog.coverage().missing if id_ not in missed]:
            text += f" No Story covers {listed(lost)} now."
        with work.saving():
            keep(work, draft)
            Person(work.table).record_change(work.topic, text, difference(plan.backlog, backlog))


def _cleaned(name: str, value: object) -> object:
    if isinstance(value, str):
        text = checked_text(value, name, limit=_FIELD_LIMIT, required=False)
        return " ".join(text.split()) if name == "title" else text
    if isinstance(value, tuple):
        lines = (checked_text(line, name, required=False).strip() for line in value)
        return tuple(dict.fromkeys(filter(None, lines)))
    return value
