"""A seeded life of one backlog: spec edits, people's edits, crashes, runs and undos, in any order.

The promises are judged from what people see on the board, after every step.
"""

import random
from collections import Counter

from backlog_squad.core.errors import UsageError
from backlog_squad.formats.plan import Plan
from tests.support.squad import Squad, rule_text
from tests.support.team import with_dependencies

NAME = "Lockers"


class Life:
    def __init__(self, team, seed):
        self.team, self.people, self.dice = team, team.people, random.Random(seed)
        team.squad = Squad(with_dependencies, stories_per_feature=2)
        self.rules = dict.fromkeys(range(1, self.dice.randint(3, 5) + 1), 0)
        """Each rule's number, and how often it has been edited. In the order of the spec."""
        self.renumbering = self.dice.random() < 0.4
        self.removed = {}
        self.kept = {}
        """(item id, attribute) to what a person made it."""
        self.frozen = {}
        self.touched = set()
        self.deleted = set()
        """Keys that must not come back."""
        self.unsettled = False
        """A command has crashed, and no run has ended since."""
        self.log = []

    def live(self, steps):
        choices = [self.edit_spec] * 3 + [self.meddle] * 4 + [self.run] * 3 + [self.crash] * 3
        choices += [self.undo, self.undo, self.change_machine, self.plan_and_apply]
        try:
            for step in [self.dice.choice([self.run, self.crash]), *self.dice.choices(choices, k=steps)]:
                self.log.append(step.__name__)
                step()
                self.check_people()
            self.run()
            self.check_people()
        except Exception as error:
            error.add_note("After: " + " | ".join(self.log))
            raise

    def text(self, number):
        return rule_text(number).replace("within ", f"within {self.rules[number] + 1}00")

    def spec(self):
        ids = range(1, len(self.rules) + 1) if self.renumbering else self.rules
        lines = (f"- RF{id_:02}: {self.text(number)}" for id_, number in zip(ids, self.rules, strict=True))
        return "\n".join(["# Parcel lockers", "", *lines, ""])

    def edit_spec(self):
        rules, number = self.rules, self.dice.choice(list(self.rules))
        how = self.dice.choice(["change", "change", "revert", "add", "remove", "restore", "reorder"])
        self.log[-1] = f"{how} rule {number}"
        if how in ("change", "revert"):
            rules[number] = rules[number] + 1 if how == "change" else 0
        elif how == "add":
            rules[max([*rules, *self.removed]) + 1] = 0
        elif how == "remove" and len(rules) > 1:
            self.removed[number] = rules.pop(number)
        elif how == "restore" and self.removed:
            rules.update([self.removed.popitem()])
        elif how == "reorder":
            self.rules = dict(self.dice.sample(list(rules.items()), len(rules)))

    def meddle(self):
        kind = self.dice.choice(["feature", "story", "story", "task"])
        if not (cards := [card for card in self.people.items(kind) if card.marker]):
            return
        card, people = self.dice.choice(cards), self.people
        how = self.dice.choice(
            ["title", "description", "close", "start", "assign", "child", "move", "delete"]
        )
        self.log[-1] = f"{how} {kind} #{card.id}"
        if card.id in self.frozen:
            return
        self.touched.add(card.id)
        if how in ("title", "description"):
            people.edit(card.id, how, f"A person's words {len(self.log)}")
        elif how in ("close", "start", "assign"):
            getattr(people, how)(card.id)
        elif how == "child":
            child = people.add_child(card.id)
            self.touched.add(child)
            self.kept[child, "parent"] = card.id
        elif how == "move":
            above = {"feature": "epic", "story": "feature", "task": "story"}[kind]
            people.move(card.id, people.add(above, "A person's own"))
        elif how == "delete":
            self.delete(card)
        attribute = {"close": "state", "start": "state", "assign": "assignee", "move": "parent"}.get(how, how)
        if hasattr(card, attribute):
            self.kept[card.id, attribute] = getattr(people.item(card.id), attribute)
        if how == "close":
            self.frozen[card.id] = people.item(card.id).rev

    def delete(self, card):
        self.people.delete(card.id)
        self.touched.discard(card.id)
        self.kept = {
            (id_, attribute): value
            for (id_, attribute), value in self.kept.items()
            if id_ != card.id and (attribute, value) != ("parent", card.id)
        }
        # What a crashed run created is not in any record yet, and a lone Feature takes its record along.
        if not self.unsettled and card.type != "feature":
            self.deleted.add(card.key)
        if card.type == "feature":
            self.deleted.clear()

    def change_machine(self):
        if self.dice.random() < 0.5:
            self.team.change_machine()
        else:
            self.team.machine = 0

    def crash(self):
        undoing, position = self.dice.random() < 0.3, self.dice.randint(1, self.dice.choice([4, 12, 25]))
        committed = self.dice.random() < 0.5
        self.log[-1] = f"crash {'undo' if undoing else 'run'} {'after' if committed else 'before'} {position}"
        self.unsettled = True
        self.team.crash(
            self.undo if undoing else lambda: self.team.run(self.spec(), name=NAME),
            position,
            committed=committed,
        )

    def undo(self):
        shown, before = [], self.team.board()
        self.deleted.clear()
        try:
            result = self.team.undo(confirm=lambda run, changes: shown.extend(changes) or True)
        except UsageError as error:
            assert "no run to undo" in str(error)
            return
        assert (result.exit_status, result.problems) == (0, ())
        assert _actions(result.changes) == _actions(shown), "undo did something else than it showed"
        gone = {card.key for id_, card in before.items() if id_ not in self.team.board()}
        assert gone == {change.key for change in shown if change.action == "remove"}

    def plan_and_apply(self):
        planned = self.team.plan(self.spec(), name=NAME)
        assert self.team.writes == 0
        result = self.team.apply(Plan.model_validate_json(planned.plan.to_json()))
        assert self.team.requests == 0
        assert _actions(result.changes) == _actions(planned.result.changes), "apply differs from its plan"
        self.check_result(result)

    def run(self):
        before = self.team.board()
        result = self.team.run(self.spec(), name=NAME)
        assert before.keys() <= self.team.board().keys(), "a run deleted an item"
        self.check_result(result)

    def check_result(self, result):
        team = self.team
        assert (result.exit_status, result.problems) == (0, ())
        self.unsettled = False
        cards = {card.key: card for card in self.people.items() if card.marker}
        assert cards.keys() <= result.placed.keys(), "an item of ours was forgotten"
        coverage = result.backlog.coverage()
        assert coverage.missing == coverage.deleted
        stories = [card for card in cards.values() if card.type == "story" and "obsolete" not in card.tags]
        for number, requirement in zip(self.rules, result.backlog.requirements, strict=True):
            quoting = [card for card in stories if self.text(number) in _said(card)]
            assert quoting or requirement.id in coverage.deleted, f"{requirement.id} is in no Story"
        current = [self.text(number) for number in self.rules]
        for card in stories:
            if card.id not in self.frozen:
                assert any(text in _said(card) for text in current), f"#{card.id} is out of date"
        for item in result.backlog.items:
            assert item.key in cards or not item.live, f"{item.key} was not created"
            if item.type == "story" and item.editable:
                assert len(result.backlog.children()[item.key]) == 4

        machine, board = team.machine, team.board()
        # With every open item gone or closed, only the store can hold the newest record.
        if self.dice.random() < 0.5 and any(
            c.type == "feature" and c.id not in self.frozen for c in cards.values()
        ):
            team.change_machine()
        again = team.run(self.spec(), name=NAME)
        assert (again.exit_status, team.writes, team.requests) == (0, 0, 0), "the rerun was not idle"
        assert team.board() == board
        team.machine = machine

    def check_people(self):
        cards = self.team.board()
        assert self.team.duplicates() == 0
        assert self.touched <= cards.keys(), "an item that a person touched was removed"
        for (id_, attribute), value in self.kept.items():
            assert getattr(cards[id_], attribute) == value, f"the {attribute} of #{id_} was overwritten"
        for id_, rev in self.frozen.items():
            assert cards[id_].rev == rev, f"#{id_} was written although it is closed"
        assert self.deleted.isdisjoint(card.key for card in cards.values()), "a deleted item came back"
        untouched = [c for c in cards.values() if c.id not in self.touched and "obsolete" not in c.tags]
        alike = Counter((card.title, card.parent) for card in untouched if card.marker and card.parent)
        assert max(alike.values(), default=1) == 1, "an item is on the board twice"


def _said(card):
    return " ".join([card.description, card.criteria, *card.comments])


def _actions(changes):
    return {change.key: change.action for change in changes if change.action != "unchanged"}
