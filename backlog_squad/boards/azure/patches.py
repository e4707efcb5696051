"""From the fields of our writes to JSON Patch operations."""

from collections.abc import Sequence
from typing import Any

from backlog_squad.backlog.item import ItemType
from backlog_squad.boards.azure import reading, wire
from backlog_squad.boards.azure.placement import placed_fields
from backlog_squad.boards.azure.process import Process, WorkItemType
from backlog_squad.boards.conventions import tags_after
from backlog_squad.formats.board import Create, Update
from backlog_squad.formats.marker import Field

_REMAINING = "Microsoft.VSTS.Scheduling.RemainingWork"
_ACTIVITY_FIELDS = ("Microsoft.VSTS.Common.Activity", "Microsoft.VSTS.Common.Discipline")
_ACTIVITIES = {
    "analysis": ("Requirements", "Analysis"),
    "design": ("Design", "User Experience"),
    "development": ("Development",),
    "testing": ("Testing", "Test"),
    "documentation": ("Documentation", "User Education"),
    "deployment": ("Deployment", "Development"),
}
_NUMBERS = {Field.ESTIMATE: float, Field.PRIORITY: int}


def field_patch(write: Create | Update, tags: Sequence[str], process: Process) -> wire.Patch:
    """`tags` are those that may be added."""
    return _creating(write, tags, process) if isinstance(write, Create) else _updating(write, tags, process)


def comment_patch(markup: str) -> wire.Patch:
    """Every server takes a comment this way, while Server 2019 has no route for posting one."""
    return [_set("System.History", markup)]


def _creating(create: Create, tags: Sequence[str], process: Process) -> wire.Patch:
    type_ = process.types[create.type]
    fields: dict[str, object] = {
        **_planning(create, type_),
        **placed_fields(process, type_, create.placement),
    }
    for name, value in create.values.items():
        if value and name in type_.references:
            fields[type_.references[name]] = _typed(name, value)
    if tags:
        fields[reading.TAGS] = "; ".join(tags)
    return [_set(name, value) for name, value in fields.items()]


def _planning(create: Create, type_: WorkItemType) -> dict[str, object]:
    """A Task's Remaining Work, and its Activity, whose list may have been customized."""
    fields: dict[str, object] = {}
    if (
        _REMAINING.lower() in type_.fields
        and create.type is ItemType.TASK
        and (hours := create.values.get(Field.ESTIMATE))
    ):
        fields[_REMAINING] = float(hours)
    for reference in _ACTIVITY_FIELDS if create.activity else ():
        allowed = (listed := type_.fields.get(reference.lower())) and listed.allowed_values
        if name := next(
            (name for name in _ACTIVITIES[create.activity or ""] if name in (allowed or ())), None
        ):
            fields[reference] = name
    return fields


def _updating(update: Update, tags: Sequence[str], process: Process) -> wire.Patch:
    if update.release:
        return []
    item: wire.WorkItem = update.item.native
    patch: wire.Patch = []
    references = process.types[update.type].references | process.type_of(item).references
    for name, value in update.values.items():
        if value and name in references:
            patch.append(_set(references[name], _typed(name, value)))
        elif references.get(name) in item.fields:
            patch.append({"op": "remove", "path": f"/fields/{references[name]}"})
    patch += _remaining_work(update, references.get(Field.ESTIMATE, ""), process.type_of(item))
    before = reading.tags(item)
    after = [tag for tag in tags_after(update, before) if tag in before or tag in tags]
    if after != before:
        # On this field `add` merges, so only `replace` can take a tag away.
        patch.append(_set(reading.TAGS, "; ".join(after)) | {"op": "replace" if before else "add"})
    if update.comment:
        patch += comment_patch(update.comment)
    return patch


def _remaining_work(update: Update, estimate: str, type_: WorkItemType) -> wire.Patch:
    """It follows a Task's Original Estimate for as long as nobody has made the two differ."""
    fields, hours = update.item.native.fields, update.values.get(Field.ESTIMATE)
    both = update.type is ItemType.TASK and estimate != _REMAINING and _REMAINING.lower() in type_.fields
    if not both or hours is None or fields.get(_REMAINING) != fields.get(estimate):
        return []
    if hours:
        return [_set(_REMAINING, float(hours))]
    return [{"op": "remove", "path": f"/fields/{_REMAINING}"}] if _REMAINING in fields else []


def _typed(name: Field, value: str) -> object:
    return _NUMBERS[name](value) if name in _NUMBERS else value


def _set(reference: str, value: object) -> dict[str, Any]:
    return {"op": "add", "path": f"/fields/{reference}", "value": value}
