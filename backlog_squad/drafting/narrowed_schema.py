"""The tool's schema for a server that enforces one: it leaves out what the registry would refuse anyway.

It differs from request to request, which would defeat a large provider's prompt cache. No text has an
upper bound, since a server would meet it by cutting a sentence short, and say nothing.
"""

from collections.abc import Sequence

from backlog_squad.backlog.assignment import Order
from backlog_squad.backlog.item import ItemType
from backlog_squad.backlog.passage_names import PASSAGE_ID
from backlog_squad.drafting.brief import Brief, Group
from backlog_squad.drafting.tool_schema import Schema, fields_of, tool_schema

_BOUNDS: dict[str, Schema] = {
    **{name: {"minLength": 1} for name in ("title", "description", "when", "text", "path", "type")},
    **{name: {"minItems": 1} for name in ("requirement_ids", "scenarios", "given", "then", "responses")},
    "status": {"minimum": 200, "maximum": 599},
    "estimate": {"minimum": 1, "maximum": 13},
    "hours": {"minimum": 0.5, "maximum": 16},
    "priority": {"minimum": 1, "maximum": 4},
}


def narrowed_schema(order: Order, brief: Brief) -> Schema:
    schema, choices = tool_schema(order), _choices(order.kind, brief)
    for holder, name, field in fields_of(schema):
        field |= _BOUNDS.get(name, {})
        if names := list(dict.fromkeys(choices.get(name, ()))):
            field.get("items", field)["enum"] = names
            field |= {"maxItems": len(names)} if "items" in field else {}
        elif name in choices and name not in holder["required"]:
            del holder["properties"][name]
    arguments, groups = schema["properties"], brief.groups
    item = arguments["items"]["items"]
    if brief.grouping_only:
        del item["properties"]["description"]["minLength"]
    if all(requirement.labelled for requirement in brief.requirements):
        arguments.pop("set_aside", None)
    if not PASSAGE_ID.search(brief.background):
        arguments.pop("reclaim", None)
    if not any(group.judge for group in groups):
        arguments.pop("mismatches", None)
    if any(group.request for group in groups):
        return schema

    counts = [_new_items(group) for group in groups]
    least, most = (sum(bounds) for bounds in zip(*counts, strict=True))
    revisable = sum(len(_revisable(group)) for group in groups)
    if any(group.cover and not group.frozen for group in groups):
        least = max(least, 1)
    # Where passages may be set aside, fewer items are needed, and the registry works out how many.
    least = min(least, 0 if groups[0].existing else 1) if "set_aside" in arguments else least
    arguments["items"] |= {"minItems": least, "maxItems": most + revisable}
    if revisable and not most:
        # Otherwise a model may leave the key out, and its revision is taken for a new item.
        item["required"] = ["key", *(name for name in item["required"] if name not in ("parent_id", "theme"))]
    return schema


def _new_items(group: Group) -> tuple[int, int]:
    least, most = group.count or (len(group.themes), len(group.themes or group.cover))
    return (1, min(most, len(group.cover))) if _only_the_rest(group) else (least, most)


def _choices(kind: ItemType, brief: Brief) -> dict[str, Sequence[str]]:
    """By argument, all that it may name."""
    groups = brief.groups
    ids = [requirement.id for requirement in brief.requirements]
    ids += [id_ for group in groups for item in group.existing for id_ in item["requirement_ids"]]
    if all(map(_only_the_rest, groups)):
        ids = [id_ for group in groups for id_ in group.cover]
    keys = [key for group in groups for key in _revisable(group)]
    closed = [item["key"] for group in groups for item in group.frozen if "done_for" in item]
    parents = [group.parent["key"] for group in groups if group.parent]
    return {
        "key": keys,
        "parent_id": parents,
        "story": parents,
        "theme": [theme for group in groups for theme in group.themes],
        "requirement_id": ids,
        "requirement_ids": [
            *ids,
            *(PASSAGE_ID.findall(brief.background) if kind is ItemType.FEATURE else ()),
        ],
        "depends_on": [*ids, *brief.other_requirements],
        "files": [file.source for group in groups for file in group.files],
        "keep": [*(key for group in groups for key in group.revise), *closed],
        "remove": keys if any(group.request for group in groups) else [],
    }


def _only_the_rest(group: Group) -> bool:
    """A first draft left requirements out. Shown its items again, a small model only repeats them."""
    return bool(group.cover and group.existing and group.count and group.count[1] and not group.revise)


def _revisable(group: Group) -> list[str]:
    if _only_the_rest(group):
        return []
    return [item["key"] for item in group.existing] if group.cover or group.request else list(group.revise)
