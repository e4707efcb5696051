"""A spec as its author thinks of it, and a squad that writes down all that it understood of each rule.

A rule's meaning is its heading, its sentence and the glossary's definition of the term that it uses.
The squad puts that meaning in every Story and Task, so a test can read on the board what each delivers.
"""

import random
import re
from dataclasses import dataclass, replace

from tests.support.people import plain
from tests.support.squad import Squad
from tests.support.team import with_dependencies

TERM = "working day"
_HEADINGS = ("Refunds within {} days", "What only a manager may do", "What anyone may do")
_REPEATED_UNDER = ("Customers", "Products")


def spelling_out(brief, reply, attempt):
    """A Squad's `change`: each Story says under which heading its rules stand, and what TERM means."""
    rules = {requirement.id: requirement for requirement in brief.requirements}
    for item in reply.get("items", ()) if brief.stage == "stories" else ():
        for id_ in item["requirement_ids"]:
            text = " ".join(rules[id_].text.split())
            definition = re.search(r"any day until \d+", brief.as_text())[0] if TERM in text else ""
            said = f"BEGIN {meaning(rules[id_].section.lstrip('0123456789. '), text, definition)} END"
            item["description"] += f"\n\n{said}"
            item["criteria"] += f"\n  And {said}"
    return reply


def _with_free_titles(brief, reply):
    """Titles are made from a rule's words, so a repeated or returning rule would take another item's."""
    shown = [item for group in brief.groups for item in group.existing]
    for item in reply["items"] if brief.stage in ("features", "stories") and not brief.candidates else ():
        while any(each["title"] == item["title"] and each["key"] != item.get("key") for each in shown):
            item["title"] += " again"
    return reply


def meaning(heading, text, definition):
    return f"{heading}: {text} {definition}".strip()


def meanings_in(markup):
    return set(re.findall("BEGIN (.+?) END", plain(markup)))


@dataclass(frozen=True)
class Rule:
    number: int
    """Which rule it is, whatever its id and however it is edited."""
    label: int
    heading: str
    sentence: int
    """Two rules have the same one only when a sentence is repeated under another heading."""
    hours: int = 10
    sign: str = "+"

    @property
    def text(self):
        dice = random.Random(self.sentence)
        words = [
            "".join(dice.choice("bdfgklmnprstvz") + dice.choice("aeiou") for _ in "123") for _ in range(9)
        ]
        when = f" each {TERM}" if self.sentence % 3 == 0 else ""
        subject = " ".join(words[:7]).capitalize()
        return f"{subject} shall be {words[7]} {self.sign} {words[8]} {self.hours}{when}."


@dataclass(frozen=True)
class Edition:
    """The spec at one moment. `ids` is "fixed", "by position" or "none"."""

    ids: str
    rules: tuple
    days: int = 30
    closing_hour: int = 17

    def headings(self):
        return list(dict.fromkeys(rule.heading for rule in self.rules))

    def in_order(self):
        return sorted(self.rules, key=lambda rule: self.headings().index(rule.heading))

    def id_of(self, rule):
        number = rule.label if self.ids == "fixed" else self.in_order().index(rule) + 1
        return None if self.ids == "none" else f"RF{number:02}"

    def meaning_of(self, rule):
        definition = f"any day until {self.closing_hour}" if TERM in rule.text else ""
        return meaning(rule.heading.format(self.days), rule.text, definition)

    def meanings(self):
        return {self.meaning_of(rule): rule for rule in self.rules}

    def text(self):
        lines = ["# Parcel lockers"]
        for number, heading in enumerate(self.headings(), 1):
            lines += ["", f"## {number}. {heading.format(self.days)}", ""]
            for rule in self.rules:
                if rule.heading == heading:
                    lines.append(
                        f"- {self.id_of(rule)}: {rule.text}" if self.id_of(rule) else f"- {rule.text}"
                    )
        glossary = f"- **{TERM.capitalize()}**: any day until {self.closing_hour} o'clock."
        return "\n".join([*lines, "", "## Glossary", "", glossary, ""])


class Author:
    """Each public method but `squad` is one kind of edit, and is given the rule that it may work on."""

    EDITS = (
        *("change_number", "flip_sign", "revert", "move", "change_heading", "change_glossary"),
        *("add", "repeat", "remove", "replace", "restore", "reorder"),
    )

    def __init__(self, dice):
        self._dice, self._count, self._removed = dice, 0, []
        ids = dice.choice(["fixed", "fixed", "by position", "by position", "none"])
        self.edition = Edition(ids, tuple(self._new() for _ in range(dice.randint(3, 4))))
        if ids == "none":
            self.repeat(None)

    def squad(self):
        def change(brief, reply, attempt):
            reply = _with_free_titles(brief, spelling_out(brief, reply, attempt))
            return reply if self.edition.ids == "none" else with_dependencies(brief, reply, attempt)

        return Squad(change, stories_per_feature=2)

    def change_number(self, rule):
        self._edit(rule, hours=rule.hours + 1)

    def flip_sign(self, rule):
        self._edit(rule, sign="-" if rule.sign == "+" else "+")

    def revert(self, rule):
        self._edit(rule, hours=Rule.hours, sign=Rule.sign)

    def move(self, rule):
        self._edit(rule, heading=self._dice.choice([other for other in _HEADINGS if other != rule.heading]))

    def change_heading(self, rule):
        self.edition = replace(self.edition, days=self.edition.days - 1)

    def change_glossary(self, rule):
        self.edition = replace(self.edition, closing_hour=self.edition.closing_hour + 1)

    def add(self, rule):
        self._set([*self.edition.rules, self._new()])

    def repeat(self, rule):
        first, second = (self._new(heading=heading) for heading in _REPEATED_UNDER)
        self._set([*self.edition.rules, first, replace(second, sentence=first.sentence)])

    def remove(self, rule):
        if len(self.edition.rules) > 2:
            self._removed.append(rule)
            self._set(other for other in self.edition.rules if other != rule)

    def replace(self, rule):
        """A wholly different rule takes its place and its id."""
        new = self._new(label=rule.label)
        new = new if rule.heading in _REPEATED_UNDER else replace(new, heading=rule.heading)
        self._set(new if other == rule else other for other in self.edition.rules)

    def restore(self, rule):
        labels = {rule.label for rule in self.edition.rules}
        if self._removed and (back := self._removed.pop()).label not in labels:
            self._set([*self.edition.rules, back])

    def reorder(self, rule):
        self._set(self._dice.sample(self.edition.rules, len(self.edition.rules)))

    def _new(self, **given):
        number = self._count = self._count + 1
        return replace(Rule(number, number, self._dice.choice(_HEADINGS), number), **given)

    def _edit(self, rule, **changes):
        # Once one of two equal sentences is moved or edited, not even a person can tell which is which.
        if rule.heading not in _REPEATED_UNDER:
            self._set(replace(rule, **changes) if other == rule else other for other in self.edition.rules)

    def _set(self, rules):
        self.edition = replace(self.edition, rules=tuple(rules))
