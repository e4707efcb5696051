"""A scripted model that does each agent's job well. Give it to a provider's stand-in as `answer`.

To script a mistake, pass `change(brief, reply, attempt)`, which returns the reply to send instead.
Criteria are in their text form, in which a mistake is easy to plant, unless `in_fields` is set.
"""

import re
import threading
from collections import Counter

from backlog_squad.backlog.item import Stage
from backlog_squad.core.language import gherkin_words
from backlog_squad.drafting.brief import Brief

NOTE = "## Overview\n\nOne service and one database."


def spec_text(count, title="Parcel lockers", changes=None):
    """RF01, RF02... each with words of its own. `changes` maps a number to new text, or to None."""
    lines = [f"# {title}"]
    for n in range(1, count + 1):
        text = (changes or {}).get(n, rule_text(n))
        lines += [f"\n## Area {n // 10 + 1}\n"] if n % 10 == 1 else []
        lines += [f"- RF{n:02}: {text}"] if text else []
    return "\n".join(lines) + "\n"


def thing_of(n):
    """The word that only this rule has."""
    return rule_text(n).split()[5]


def rule_text(n):
    def word(seed):
        return "".join("bdfgklmnprstvz"[(seed // 14**i) % 14] + "aeiou"[(seed + i) % 5] for i in range(4))

    thing, person, place = (word(3 * n + i) for i in range(3))
    return f"The courier shall hand the {thing} to the {person} at the {place} within {n + 1} hours."


class Squad:
    def __init__(self, change=None, stories_per_feature=4, in_fields=False):
        self._story = _story_in_fields if in_fields else _story
        self.briefs = []
        self._change = change
        self._stories_per_feature = stories_per_feature
        self._attempts = Counter()
        self._lock = threading.Lock()

    def __call__(self, system, user, tool_names):
        brief = Brief.from_text(user)
        with self._lock:
            self.briefs.append(brief)
            self._attempts[brief.stage] += 1
            attempt = self._attempts[brief.stage]
        reply = self.reply(brief)
        return self._change(brief, reply, attempt) if self._change else reply

    def asked(self, stage):
        return [brief for brief in self.briefs if brief.stage is stage]

    def reply(self, brief):
        if brief.stage is Stage.ARCHITECTURE:
            return NOTE + (f"\n\nRevised: {brief.request}" if brief.request else "")
        if brief.candidates:
            return {"matches": list(_matches(brief))}
        write = {Stage.FEATURES: self._features, Stage.STORIES: self._stories, Stage.TASKS: _tasks}[
            brief.stage
        ]
        items = [item for group in brief.groups for item in write(brief, group)]
        return {"items": items}

    def _features(self, brief, group):
        for old in _to_revise(group):
            yield {**old, "description": _rules(brief, old["requirement_ids"]) + _asked(group)}
        for ids in _shares(group.cover, group.count[1] if group.count else 1):
            description = "" if brief.grouping_only else _rules(brief, ids)
            yield {"title": _title("Process", brief, ids), "requirement_ids": ids, "description": description}

    def _stories(self, brief, group):
        for old in _to_revise(group):
            yield {**_without(old, "criteria"), **self._story(brief, old["requirement_ids"], _asked(group))}
        most = min(self._stories_per_feature, group.count[1]) if group.count else len(group.cover)
        for ids in _shares(group.cover, most):
            yield {
                "parent_id": group.parent["key"],
                "title": _title("Handle", brief, ids),
                **self._story(brief, ids),
            }


def with_quotations(brief, reply):
    """As the narrowed schema asks: each Story and scenario has the words of its first requirement."""
    quotes = {each.id: f"{each.id}: {each.text}" for each in brief.requirements}
    for story in reply["items"] if brief.stage is Stage.STORIES else ():
        for holder in (story, *story["scenarios"]):
            holder["rule"] = quotes[holder["requirement_ids"][0]]
    return reply


def _matches(brief):
    """A candidate is about the rules whose made-up thing it names."""
    for candidate in brief.candidates:
        said = f"{candidate['title']} {candidate['text']}".split()
        if ids := [each.id for each in brief.requirements if set(each.text.split()[5:6]) & set(said)]:
            yield {"id": candidate["id"], "requirement_ids": ids, "reason": "It names the same thing."}


def _tasks(brief, group):
    story = group.parent
    body = story["description"] + _asked(group)
    for old in _to_revise(group):
        yield {**old, "description": f"{old['title']}: {body}"}
    for theme in group.themes or ("build", "release")[: group.count[0] if group.count else 0]:
        title = f"{theme.capitalize()}: {story['title']}"
        yield {"parent_id": story["key"], "theme": theme, "title": title, "description": f"{title}: {body}"}


def _story(brief, ids, remark=""):
    words = gherkin_words(brief.language)

    def scenario(title, outcome):
        steps = (
            f"  {words['given']} a parcel\n  {words['when']} the courier acts\n  {words['then']} {outcome}"
        )
        return f"{words['scenario']}: {title}\n{steps}"

    scenarios = [scenario(f"[{id_}] it works", _text(brief, id_)) for id_ in ids]
    return {
        "requirement_ids": ids,
        "description": f"As a courier, I want this, so that parcels arrive.\n{_rules(brief, ids)}{remark}",
        "criteria": "\n\n".join(
            [*scenarios, "@failure\n" + scenario(f"[{ids[0]}] it fails", "it is refused")]
        ),
        "estimate": 3,
        "priority": 2,
    }


def _story_in_fields(brief, ids, remark=""):
    def scenario(id_, title, outcome):
        steps = {"given": ["a parcel"], "when": "the courier acts", "then": [outcome]}
        return {"requirement_ids": [id_], "title": title, "failure": title == "it fails"} | steps

    scenarios = [scenario(id_, "it works", _text(brief, id_)) for id_ in ids]
    scenarios.append(scenario(ids[0], "it fails", "it is refused"))
    return _without(_story(brief, ids, remark), "criteria") | {"scenarios": scenarios}


def _without(fields, name):
    return {each: value for each, value in fields.items() if each != name}


def _to_revise(group):
    """A request that names no item is taken to be about the first."""
    named = [item for item in group.existing if item["key"] in group.revise]
    return named or (group.existing[:1] if group.request else [])


def _asked(group):
    return f"\nRevised: {group.request}" if group.request else ""


def _text(brief, id_):
    decided = (each["decision"] for each in brief.decisions if id_ in each["requirement_ids"])
    return " ".join([*next(r.text for r in brief.requirements if r.id == id_).split(), *decided])


def _rules(brief, ids):
    return "\n".join(f"- {id_}: {_text(brief, id_)}" for id_ in ids)


def _title(verb, brief, ids):
    return f"{verb} {' '.join(re.findall(r'[^ ]+', _text(brief, ids[0]))[3:9])[:80]} {ids[0]}"


def _shares(ids, most):
    n = min(most, len(ids))
    return [list(ids[len(ids) * i // n : len(ids) * (i + 1) // n]) for i in range(n)]
