"""How a model of a few billion parameters is asked.

It cannot keep several things apart, copies whatever it is shown in place of the work, and takes the least
that a schema allows. So it gets one Story at a time, a short prompt, and a schema with one shape of reply.
"""

from collections.abc import Sequence

from backlog_squad.backlog.assignment import Assignment
from backlog_squad.backlog.item import ItemType, Stage
from backlog_squad.core.text import shorten
from backlog_squad.drafting.brief import Brief, Group
from backlog_squad.drafting.loads import ITEM_TOKENS, Load
from backlog_squad.drafting.tool_schema import Schema, fields_of

_QUOTED_CHARACTERS = 300
_MOST = {
    **dict.fromkeys(("assumptions", "questions", "events"), 1),
    **dict.fromkeys(("given", "then", "operations", "mismatches"), 2),
    **dict.fromkeys(("request", "body", "data"), 5),
    **dict.fromkeys(("files", "new_files"), 8),
    "responses": 3,
}
"""Once it has begun a list, it goes on to the bound, at a few tokens a second."""


def one_at_a_time(work: Sequence[Assignment]) -> list[list[Assignment]]:
    """A request for each Story, and one for each Story's Tasks."""
    return [
        [part]
        for each in work
        for part in each.parts(each.divisions if each.parent and each.parent.type is ItemType.FEATURE else 1)
    ]


def requests_for(load: Load) -> int:
    """What `one_at_a_time` is likely to make of it."""
    stories = load.tokens // ITEM_TOKENS[ItemType.STORY] if load.stage is Stage.STORIES else 0
    return max(load.pieces, stories)


def is_about_one_story(brief: Brief) -> bool:
    """Mimi's work, and whatever a person asks for, need the whole brief."""
    [group] = brief.groups
    if brief.stage is Stage.STORIES:
        return bool(group.cover or group.revise) and not group.request
    return brief.stage is Stage.TASKS and not group.request


def bare_brief(brief: Brief) -> Brief:
    """The Story's own requirements, and nothing to copy in their place."""
    brief = brief.but(architecture_note="", features=(), other_requirements={}, operations=(), asked=())
    if brief.stage is Stage.TASKS:
        return brief
    group = _bare_group(brief.groups[0])
    ids = {*group.cover, *(id_ for item in group.existing for id_ in item["requirement_ids"])}
    return brief.but(
        requirements=tuple(each for each in brief.requirements if each.id in ids),
        decisions=tuple(each for each in brief.decisions if not ids.isdisjoint(each["requirement_ids"])),
        groups=(group,),
    )


def _bare_group(group: Group) -> Group:
    """Shown a Story to mend, it sends the same one back. So it writes that Story anew."""
    return group.but(
        parent=group.parent and {name: group.parent[name] for name in ("key", "title")},
        existing=tuple(
            {name: item[name] for name in ("key", "title", "requirement_ids")}
            for item in group.existing
            if item["key"] in group.revise
        ),
        frozen=(),
    )


def guide(schema: Schema, brief: Brief) -> None:
    """Narrows a narrowed schema further, in place."""
    for _, name, field in fields_of(schema):
        # It copies a field's description as its value. The prompts explain the fields anyway.
        field.pop("description", None)
        field |= {"maxItems": _MOST[name]} if name in _MOST else {}
    arguments, [group] = schema["properties"], brief.groups
    items = arguments["items"]
    if group.request:
        return
    if brief.stage is Stage.STORIES and is_about_one_story(brief):
        arguments.pop("keep", None)
        _one_story(items, brief)
    elif group.themes and not group.revise:
        _a_task_for_each(items, group.themes)
    elif brief.stage is Stage.FEATURES and not group.existing and "set_aside" not in arguments:
        _fewest_features(items, group)


def _fewest_features(items: Schema, group: Group) -> None:
    """Given the choice, it makes a Feature of each component."""
    items["maxItems"] = items["minItems"]
    if items["maxItems"] == 1:
        items["items"]["properties"]["requirement_ids"]["minItems"] = len(group.cover)


def _one_story(items: Schema, brief: Brief) -> None:
    items |= {"minItems": 1, "maxItems": 1}
    story = items["items"]["properties"]
    story.pop("depends_on", None)
    story["requirement_ids"]["minItems"] = len(brief.requirements)
    story["scenarios"] |= {"minItems": 2, "maxItems": 1 + 2 * len(brief.requirements)}
    scenario = story["scenarios"]["items"]
    # These sum a scenario up, so they come once it is written.
    for name in ("title", "failure"):
        if name in scenario["properties"]:
            scenario["properties"][name] = scenario["properties"].pop(name)
    # It writes about what it has just written, so the Story and each scenario open with their rule.
    quotes = [f"{each.id}: {shorten(each.text, _QUOTED_CHARACTERS)}" for each in brief.requirements]
    for holder in (items["items"], scenario):
        holder["properties"] = {"rule": {"type": "string", "enum": quotes}} | holder["properties"]
        holder["required"] = [name for name in holder["properties"] if name in ("rule", *holder["required"])]


def _a_task_for_each(items: Schema, themes: Sequence[str]) -> None:
    """With a choice of themes, it repeats one and leaves out another."""
    task = items.pop("items")
    items["prefixItems"] = [
        task | {"properties": task["properties"] | {"theme": {"type": "string", "enum": [theme]}}}
        for theme in themes
    ]
