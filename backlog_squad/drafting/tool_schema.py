"""The arguments of the agents' tool, as a model is told them.

Gemini drops lengths and counts from a schema, so every limit is also in a description.
"""

from collections.abc import Iterable, Iterator
from typing import Any, get_args

from backlog_squad.backlog.assignment import Order
from backlog_squad.backlog.item import Activity, ItemType, Mismatch

TOOL_NAME = "save_work_items"
TOOL_DESCRIPTION = "Saves backlog items. Send all the items of the job in one call."

Schema = dict[str, Any]

_TEXT_FORM = {"scenarios": "criteria", "operations": "contract", "events": "contract", "hours": "estimate"}
"""The field of an item that each of these arguments becomes."""


def _field(kind: str, description: str, choices: Iterable[str] = ()) -> Schema:
    return {"type": kind, "description": description} | ({"enum": list(choices)} if choices else {})


def _texts(description: str) -> Schema:
    return _field("array", description) | {"items": {"type": "string"}}


def _objects(description: str, fields: Schema, optional: Iterable[str] = ()) -> Schema:
    return _field("array", description) | {"items": _object(fields, optional)}


def _object(fields: Schema, optional: Iterable[str] = ()) -> Schema:
    return {"type": "object", "properties": fields, "required": [n for n in fields if n not in optional]}


def tool_schema(order: Order) -> Schema:
    fields, optional = _item_fields(order)
    arguments = {
        "items": _objects("New and revised items.", fields, optional),
        "keep": _texts("Keys that you were asked to revise and that are right as they are."),
        "remove": _texts("Keys of existing items that are no longer wanted."),
    }
    if order.kind is ItemType.FEATURE:
        passage = {"id": _field("string", "The passage's id."), "reason": _field("string", "One sentence.")}
        arguments["set_aside"] = _objects(
            "Passages with labelled: false that ask for nothing to be built.", passage
        )
        arguments["reclaim"] = _objects(
            "Passages of the background that are requirements after all.", dict(passage)
        )
    if order.kind is ItemType.TASK:
        arguments["mismatches"] = _objects(
            "Where a Story departs from its requirement. Usually none.", _mismatch()
        )
    return _object(arguments, optional=arguments.keys() - {"items"})


def fields_of(holder: Schema) -> Iterator[tuple[Schema, str, Schema]]:
    """Every field at any depth, with its name and the object that holds it, which may be changed."""
    for name, field in list(holder.get("properties", {}).items()):
        yield holder, name, field
        yield from fields_of(field.get("items", {}))


def writable(order: Order) -> set[str]:
    """The fields of an item that this order's agent may set."""
    return {_TEXT_FORM.get(name, name) for name in _item_fields(order)[0]}


def _item_fields(order: Order) -> tuple[Schema, set[str]]:
    """In the order that they should be written, and which of them may be left out."""
    key = {"key": _field("string", "Only to revise an existing item: its key. Leave it out of a new item.")}
    parent = {"parent_id": _field("string", "The key of the parent, exactly as the job gives it.")}
    title = {"title": _field("string", "One line, best under 80 characters and never over 255.")}
    ids = {"requirement_ids": _texts("The ids of the requirements that this item covers.")}
    description = {
        "description": _field("string", "What this item is about, in the form that the brief gives.")
    }
    questions = {"questions": _texts("What the spec leaves open. Each starts with its requirement ids.")}
    if order.kind is ItemType.FEATURE:
        return key | title | ids | description | questions, {"key", "questions"}
    if order.kind is ItemType.STORY:
        fields = key | parent | ids | title | description | _story_fields(order) | questions
        return fields, {"key", "operations", "events", "depends_on", "assumptions", "questions"}
    theme = {
        "theme": _field("string", "One of the group's themes, exactly as the job gives it, if it has any.")
    }
    return key | parent | theme | title | description | _task_fields(order), {"key", "files", "new_files"}


def _story_fields(order: Order) -> Schema:
    tested = {"requirement_ids": _texts("The requirements that this really tests.")}
    if order.rules.criteria == "checklist":
        scenario = tested | {"text": _field("string", "One thing that a tester can tick, with its values.")}
    else:
        scenario = tested | {
            "title": _field("string", "A few words."),
            "failure": _field("boolean", "Whether something is refused or goes wrong."),
            "given": _texts("The starting state: one or two steps, without the keyword."),
            "when": _field("string", "One action, without the keyword."),
            "then": _texts("What can be observed: one or two steps, without the keyword."),
        }
    example = 'One "name: example value" for each field. For a list of objects, as in "items[].id: 7".'
    response = {"status": _field("integer", "The HTTP status."), "body": _texts(example)}
    operation = {
        "method": _field("string", "The HTTP method.", ("GET", "POST", "PUT", "PATCH", "DELETE")),
        "path": _field("string", "Such as /orders/{orderId}/notes."),
        "request": _texts(f"{example} Those of a GET go in its query."),
        "responses": _objects("Each status that a scenario meets.", response, ["body"]),
    }
    event = {"type": _field("string", "Such as order.note.added."), "data": _texts(example)}
    return {
        "scenarios": _objects("The acceptance criteria.", scenario),
        "operations": _objects(
            "The REST operations that this Story adds or extends.", operation, ["request"]
        ),
        "events": _objects("The events that this Story publishes.", event),
        "estimate": _field("integer", "Story points: 1, 2, 3, 5, 8 or 13."),
        "priority": _field("integer", "From 1, the most urgent, to 4."),
        "depends_on": _texts("Ids of requirements whose Stories must be finished first."),
        "assumptions": _texts("Choices that you had to make and the spec does not."),
    }


def _task_fields(order: Order) -> Schema:
    fields = {}
    if order.repository:
        fields["files"] = _texts("Files of the repository to change, each by its whole path.")
        fields["new_files"] = _texts("Files to add, each by its whole path.")
    if order.rules.task_hours:
        fields["hours"] = _field("number", "Hours of work, from 0.5 to 16.")
    if order.rules.task_activity:
        fields["activity"] = _field("string", "The kind of work.", get_args(Activity))
    return fields


def _mismatch() -> Schema:
    return {
        "story": _field("string", "The Story's key."),
        "requirement_id": _field("string", "The requirement's id."),
        "requirement_says": _field("string", "Words copied exactly from the requirement."),
        "story_says": _field("string", "Words copied exactly from one line of the Story."),
        "kind": _field("string", "How they differ.", get_args(Mismatch)),
        "why": _field("string", "One sentence on what would be built wrong."),
    }
