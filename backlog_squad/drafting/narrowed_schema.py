"""The tool's schema for a server that enforces one as it writes. A small model does the least that it allows.

It differs from request to request, which would defeat a large provider's prompt cache. No text has an
upper bound, since a server would meet it by cutting a sentence short, and say nothing.
"""

import math
from collections.abc import Sequence

from backlog_squad.backlog.assignment import Order
from backlog_squad.backlog.item import ItemType
from backlog_squad.backlog.passage_names import PASSAGE_ID
from backlog_squad.core.text import shorten
from backlog_squad.drafting.brief import Brief, Group
from backlog_squad.drafting.tool_schema import Schema, tool_schema

_QUOTED_CHARACTERS = 6_000
"""Of all the requirements together, since the schema is also in the prompt."""
_BOUNDS: dict[str, Schema] = {
    **{name: {"minLength": 1} for name in ("title", "description", "when", "text", "path", "type")},
    **{name: {"minItems": 1, "maxItems": 2} for name in ("given", "then")},
    # A small model fills each list to its bound, at a few tokens a second.
    **{name: {"maxItems": 2} for name in ("assumptions", "questions", "operations")},
    **{name: {"maxItems": 5} for name in ("request", "body", "data")},
    **{name: {"maxItems": 8} for name in ("files", "new_files")},
    "events": {"maxItems": 1},
    "mismatches": {"maxItems": 10},
    "requirement_ids": {"minItems": 1},
    "responses": {"minItems": 1, "maxItems": 3},
    "status": {"minimum": 200, "maximum": 599},
    "estimate": {"minimum": 1, "maximum": 13},
    "priority": {"minimum": 1, "maximum": 4},
}


def narrowed_schema(order: Order, brief: Brief) -> Schema:
    schema = tool_schema(order)
    _narrow(schema, _choices(order.kind, brief))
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
    if order.kind is ItemType.STORY:
        item["properties"]["scenarios"] |= {"minItems": 2, "maxItems": 2 + 3 * len(brief.requirements)}
        _quote_before_writing(item, brief)
    if any(group.request for group in groups):
        return schema

    counts = [_new_items(order.kind, group) for group in groups]
    least, most = (sum(bounds) for bounds in zip(*counts, strict=True))
    revisable = sum(len(_revisable(group)) for group in groups)
    # Where passages may be set aside, fewer items are needed, and the registry works out how many.
    least = min(least, 0 if groups[0].existing else 1) if "set_aside" in arguments else least
    arguments["items"] |= {"minItems": least, "maxItems": most + revisable}
    if order.kind is ItemType.FEATURE and not revisable and "set_aside" not in arguments and least:
        # Given the choice, a small model makes a Feature of each component, and has no room left to mend.
        arguments["items"]["maxItems"] = least
        item["properties"]["requirement_ids"]["minItems"] = len(groups[0].cover) if least == 1 else 1
    if order.kind is ItemType.STORY and not revisable and all(fewest for fewest, _ in counts):
        share = max(math.ceil(len(g.cover) / fewest) for g, (fewest, _) in zip(groups, counts, strict=True))
        item["properties"]["requirement_ids"]["maxItems"] = max(share, 1)
        item["properties"]["scenarios"]["maxItems"] = 1 + 2 * max(share, 1)
    if revisable and not most:
        # Otherwise a small model leaves the key out, and its revision is taken for a new item.
        item["required"] = ["key", *(name for name in item["required"] if name not in ("parent_id", "theme"))]
    return schema


def _quote_before_writing(story: Schema, brief: Brief) -> None:
    """A small model writes about what it has just written, so each Story and scenario opens with its rule."""
    scenario = story["properties"]["scenarios"]["items"]
    ids = story["properties"]["requirement_ids"]["items"].get("enum", ())
    cited = [each for each in brief.requirements if each.id in ids]
    room = max(_QUOTED_CHARACTERS // max(len(cited), 1), 80)
    quotes = [f"{each.id}: {shorten(' '.join(each.text.split()), room)}" for each in cited]
    for holder in (story, scenario) if quotes else ():
        fields = list(holder["properties"].items())
        before_the_ids = list(holder["properties"]).index("requirement_ids")
        fields.insert(before_the_ids, ("rule", {"type": "string", "enum": quotes}))
        holder["properties"] = dict(fields)
        holder["required"] = [name for name, _ in fields if name in (*holder["required"], "rule")]


def _new_items(kind: ItemType, group: Group) -> tuple[int, int]:
    least, most = group.count or (len(group.themes), len(group.themes or group.cover))
    if _only_the_rest(group):
        return 1, min(most, len(group.cover))
    if kind is ItemType.STORY and group.count and least:
        least = most = max(least, min(most, len(group.cover)))
    return least, most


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


def _narrow(holder: Schema, choices: dict[str, Sequence[str]]) -> None:
    for name, field in list(holder.get("properties", {}).items()):
        # A small model copies a field's description as its value. The prompts explain every field anyway.
        field.pop("description", None)
        field |= _BOUNDS.get(name, {})
        if names := list(dict.fromkeys(choices.get(name, ()))):
            field.get("items", field)["enum"] = names
            field |= {"maxItems": len(names)} if "items" in field else {}
        elif name in choices and name not in holder["required"]:
            del holder["properties"][name]
        _narrow(field.get("items", {}), choices)


def _only_the_rest(group: Group) -> bool:
    """A first draft left requirements out. Shown its items again, a small model only repeats them."""
    return bool(group.cover and group.existing and group.count and group.count[1] and not group.revise)


def _revisable(group: Group) -> list[str]:
    if _only_the_rest(group):
        return []
    return [item["key"] for item in group.existing] if group.cover or group.request else list(group.revise)
