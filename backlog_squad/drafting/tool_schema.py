"""The arguments of the agents' tool, as a model is told them.

Gemini drops lengths and counts from a schema, so every limit is also in a description.
"""

from collections.abc import Iterable
from typing import Any

from backlog_squad.backlog.item import ItemType
from backlog_squad.backlog.passage_names import PASSAGE_ID
from backlog_squad.drafting.brief import Brief, Group

TOOL_NAME = "save_work_items"
TOOL_DESCRIPTION = "Saves backlog items. Send all the items of the job in one call."

Schema = dict[str, Any]

_FIELDS: dict[str, tuple[str, str]] = {
    "key": ("string", "Only to revise an existing item: its key. Leave it out of a new item."),
    "parent_id": ("string", "The key of the parent, exactly as the job gives it."),
    "theme": ("string", "One of the group's themes, exactly as the job gives it."),
    "title": ("string", "One line, best under 80 characters and never over 255."),
    "requirement_ids": ("array", "The ids of the requirements that this item covers."),
    "description": ("string", "What this item is about, in the form that the brief describes."),
    "contract": ("string", "REST operations or a CloudEvents example. Empty without an interface."),
    "criteria": ("string", "Gherkin scenarios."),
    "estimate": ("integer", "Story points: 1, 2, 3, 5, 8 or 13."),
    "priority": ("integer", "From 1, the most urgent, to 4."),
    "depends_on": ("array", "Ids of requirements whose Stories must be finished first."),
    "assumptions": ("array", "Choices that you had to make and the spec does not."),
    "questions": ("array", "What the spec leaves open. Each starts with its requirement ids."),
}
_REQUIRED = {
    ItemType.FEATURE: ("title", "requirement_ids", "description"),
    ItemType.STORY: (
        "parent_id",
        "title",
        "requirement_ids",
        "description",
        "criteria",
        "estimate",
        "priority",
    ),
    ItemType.TASK: ("parent_id", "theme", "title", "description"),
}
_OPTIONAL = {
    ItemType.FEATURE: ("key", "questions"),
    ItemType.STORY: ("key", "contract", "depends_on", "assumptions", "questions"),
    ItemType.TASK: ("key",),
}
_BOUNDS: dict[str, Schema] = {
    "title": {"minLength": 1},
    "requirement_ids": {"minItems": 1},
    "description": {"minLength": 1},
    "criteria": {"minLength": 1},
    "estimate": {"minimum": 1, "maximum": 13},
    "priority": {"minimum": 1, "maximum": 4},
    "assumptions": {"maxItems": 10},
    "questions": {"maxItems": 10},
}
"""Text has no upper bound, since a server would meet it by cutting a sentence short, and say nothing."""


def writable(kind: ItemType) -> set[str]:
    return {*_REQUIRED[kind], *_OPTIONAL[kind]}


def tool_schema(kind: ItemType) -> Schema:
    fields = {name: _field(*_FIELDS[name]) for name in _FIELDS if name in writable(kind)}
    properties = {
        "items": {
            "type": "array",
            "description": "New and revised items.",
            "items": _object(fields, _REQUIRED[kind]),
        },
        "keep": _field("array", "Keys that you were asked to revise and that are right as they are."),
        "remove": _field("array", "Keys of existing items that are no longer wanted."),
    }
    if kind is ItemType.FEATURE:
        passage = {"id": _field("string", "The passage's id."), "reason": _field("string", "One sentence.")}
        properties["set_aside"] = {
            "type": "array",
            "description": "Passages with labelled: false that ask for nothing to be built.",
            "items": _object(passage, passage),
        }
        properties["reclaim"] = properties["set_aside"] | {
            "description": "Passages of the background, by their ids, that are requirements after all."
        }
    return _object(properties, ["items"])


def narrowed_schema(kind: ItemType, brief: Brief) -> Schema:
    """For a server that enforces a schema as it writes: a small model then cannot invent a name.

    It differs from request to request, which would defeat a large provider's prompt cache.
    """
    schema = tool_schema(kind)
    arguments, groups = schema["properties"], brief.groups
    fields = arguments["items"]["items"]["properties"]
    ids = [requirement.id for requirement in brief.requirements]
    ids += [id_ for group in groups for item in group.existing for id_ in item["requirement_ids"]]
    if not (aside := PASSAGE_ID.findall(brief.background) if kind is ItemType.FEATURE else []):
        arguments.pop("reclaim", None)
    ids += aside
    keys = [key for group in groups for key in _revisable(group)]
    for holder, name, choices in (
        (fields, "key", keys),
        (fields, "parent_id", [group.parent["key"] for group in groups if group.parent]),
        (fields, "theme", [theme for group in groups for theme in group.themes]),
        (fields, "requirement_ids", ids),
        (fields, "depends_on", [*ids, *brief.other_requirements]),
        (arguments, "keep", [key for group in groups for key in _keepable(group)]),
        (arguments, "remove", keys if any(group.request for group in groups) else []),
    ):
        if name in holder and choices:
            unique = list(dict.fromkeys(choices))
            holder[name].get("items", holder[name])["enum"] = unique
            holder[name] |= {"maxItems": len(unique)} if "items" in holder[name] else {}
        elif name not in _REQUIRED[kind]:
            holder.pop(name, None)
    for name in fields.keys() & _BOUNDS.keys():
        fields[name] |= {} if name == "description" and brief.grouping_only else _BOUNDS[name]
    if all(requirement.labelled for requirement in brief.requirements):
        arguments.pop("set_aside", None)
    if not any(group.request for group in groups):
        new = [group.count or (len(group.themes), len(group.themes or group.cover)) for group in groups]
        least, most = sum(bounds[0] for bounds in new), sum(bounds[1] for bounds in new)
        # Where passages may be set aside, fewer items are needed, and the registry works out how many.
        least = min(least, 1) if "set_aside" in arguments else least
        arguments["items"] |= {"minItems": least, "maxItems": most + len(keys)}
        if keys and not most:
            # Otherwise a small model leaves the key out, and its revision is taken for a new item.
            content = [name for name in _REQUIRED[kind] if name not in ("parent_id", "theme")]
            arguments["items"]["items"]["required"] = ["key", *content]
    return _undescribed(schema)


def _undescribed(schema: Schema) -> Schema:
    """A small model copies a field's description as its value. The prompts explain every field anyway."""
    bare = {name: value for name, value in schema.items() if name != "description"}
    if "items" in bare:
        bare["items"] = _undescribed(bare["items"])
    if "properties" in bare:
        bare["properties"] = {name: _undescribed(field) for name, field in bare["properties"].items()}
    return bare


def _keepable(group: Group) -> list[str]:
    return [*group.revise, *(item["key"] for item in group.frozen if "done_for" in item)]


def _revisable(group: Group) -> list[str]:
    return [item["key"] for item in group.existing] if group.cover or group.request else list(group.revise)


def _field(kind: str, description: str) -> Schema:
    return {"type": kind, "description": description} | (
        {"items": {"type": "string"}} if kind == "array" else {}
    )


def _object(properties: Schema, required: Iterable[str]) -> Schema:
    return {"type": "object", "properties": properties, "required": list(required)}
