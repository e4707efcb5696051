"""How a model of a few billion parameters is asked.

It cannot keep several things apart, copies whatever it is shown in place of the work, and takes the least
that a schema allows. So it gets one Story at a time, a short prompt, and a schema with one shape of reply.
"""

from collections.abc import Sequence

from backlog_squad.backlog.assignment import Assignment
from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.item import ItemType, Stage
from backlog_squad.backlog.rules import Rules
from backlog_squad.core.text import shorten
from backlog_squad.drafting.brief import Brief, Group
from backlog_squad.drafting.loads import ITEM_TOKENS, Load
from backlog_squad.drafting.tool_schema import Schema, fields_of

_QUOTED_CHARACTERS = 300
_SCENARIOS_PER_RULE = 2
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


def likely_rules(rules: Rules, requirements: int) -> Rules:
    """For a forecast: it is held to the fewest Features, and writes the most Stories."""
    fewest, most = rules.feature_range(requirements)[0], rules.stories[1]
    return rules.but(features=(fewest, fewest), stories=(most, most))


def requests_for(load: Load) -> int:
    """What `one_at_a_time` is likely to make of it."""
    stories = load.tokens // ITEM_TOKENS[ItemType.STORY] if load.stage is Stage.STORIES else 0
    return max(load.pieces, stories)


def is_routine(brief: Brief, draft: Draft) -> bool:
    """Whether it is just to write a Story, or a Story's Tasks. The rest needs the full prompt."""
    [group] = brief.groups
    if brief.stage is not Stage.STORIES or group.request:
        return brief.stage is Stage.TASKS and not group.request
    # When the spec has changed, a Story that people have read or finished may be right as it is.
    spec_changed = any(item and (item.changed or item.lost) for item in map(draft.get, group.revise))
    may_be_done = any(set(item.get("done_for", ())) & set(group.cover) for item in group.frozen)
    has_room = group.cover and not (group.count and not group.count[1])
    return bool(group.revise or has_room) and not (spec_changed or may_be_done)


def bare_brief(brief: Brief, routine: bool) -> Brief:
    """With nothing to copy in the place of a Story's own requirements."""
    if brief.stage is Stage.FEATURES:
        return brief
    brief = brief.but(architecture_note="", features=(), other_requirements={}, operations=(), asked=())
    if brief.stage is Stage.TASKS or not routine:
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


def guide(schema: Schema, brief: Brief, routine: bool) -> None:
    """Narrows a narrowed schema further, in place."""
    for _, name, field in fields_of(schema):
        # It copies a field's description as its value, so only the prompts explain the fields.
        field.pop("description", None)
        field |= {"maxItems": _MOST[name]} if name in _MOST else {}
    arguments, [group] = schema["properties"], brief.groups
    items = arguments["items"]
    if brief.stage is Stage.FEATURES:
        if not (group.existing or group.request or brief.areas or "set_aside" in arguments):
            _fewest_features(items, group)
    elif brief.stage is Stage.STORIES:
        scenarios = items["items"]["properties"]["scenarios"]
        scenarios |= {"minItems": 2, "maxItems": 1 + _SCENARIOS_PER_RULE * max(len(brief.requirements), 1)}
        if routine:
            arguments.pop("keep", None)
            _one_story(items, brief)
    elif routine and group.themes and not group.revise:
        _a_task_for_each(items, group.themes)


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
