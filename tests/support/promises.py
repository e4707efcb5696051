"""What a seeded life remembers, and what must hold all through it.

The promises are judged from what people see on the board, after every step. After every run, the board
is also compared with `BoardModel`.
"""

import random
from collections import Counter
from pathlib import Path

from backlog_squad.formats.record import RECORD_FILE
from tests.support.board_model import BoardModel, is_open
from tests.support.changing_spec import Author
from tests.support.people import plain

NAME = "Lockers"


class Promises:
    def __init__(self, team, seed):
        self.team, self.people, self.dice = team, team.people, random.Random(seed)
        self.author, self.model = Author(self.dice), BoardModel()
        team.squad = self.author.squad()
        self.editions = []
        """Those published since the last crash or undo, which leave it open what the board has."""
        self.meddled = False
        """Whether a person has done anything since the last run."""
        self.conflicts = {}
        """Item id to the fields that the last run reported."""
        self.answered = set()
        """(item id, field) for the conflicts that a person has edited again."""
        self.kept = {}
        """(item id, attribute) to what a person made it."""
        self.replaced = {}
        """Likewise, for what `resolve --replace` has written over. An undo brings it back."""
        self.frozen = {}
        self.touched = set()
        self.copies = set()
        self.deleted = set()
        """Keys that must not come back."""
        self.log = []

    @property
    def published(self):
        return self.editions[-1] if self.editions else None

    def spec(self):
        self.model.read(self.author.edition)
        return self.author.edition.text()

    def command(self, **options):
        return self.team.run(self.spec(), name=NAME, **options)

    def board(self):
        return {id_: card for id_, card in self.team.board().items() if id_ not in self.copies}

    def ours(self, kind=None):
        return [card for card in self.board().values() if card.marker and kind in (None, card.type)]

    def check_run(self, before, result, warnings):
        after, edition = self.board(), self.author.edition
        assert (result.exit_status, result.problems) == (0, ())
        assert before.keys() <= after.keys(), "a run deleted an item"
        self.model.check(before, after, edition, self.published, warnings)
        self.check_result(result)
        self.editions.append(edition)
        self.meddled = False
        self.check_the_rerun_is_idle()

    def check_result(self, result):
        cards = {card.key: card for card in self.ours()}
        there = {key for key, card in cards.items() if card.state != "Removed"}
        assert there <= result.placed.keys(), "an item of ours was forgotten"
        assert self.copies.isdisjoint(placed.id for placed in result.placed.values()), "a copy was taken"
        coverage, edition = result.backlog.coverage(), self.author.edition
        assert coverage.missing == coverage.deleted
        for rule, requirement in zip(edition.in_order(), result.backlog.requirements, strict=True):
            if requirement.id in coverage.missing:
                assert rule.sentence in self.model.excused, f"{requirement.id} is said to be deleted"
            else:
                assert self.model.is_delivered(rule, edition, self.board()), (
                    f"{requirement.id} is in no Story"
                )
        for item in result.backlog.items:
            assert item.key in result.placed or not item.live, f"{item.key} was not created"
            if item.type == "story" and item.editable:
                assert len(result.backlog.children()[item.key]) == 4
        report = Path(result.report).read_text(encoding="utf-8")
        for item in result.backlog.items:
            if item.live and (card := cards.get(item.key)) and (card.id, "description") in self.model.edited:
                assert plain(card.description) in plain(report), f"the report ignores the edit of #{card.id}"
        holders = [card for card in self.ours("feature") if is_open(card)]
        assert not holders or any(RECORD_FILE in card.attachments for card in holders), "the record is gone"

        self.conflicts = {
            cards[change.key].id: change.conflicts for change in result.changes if change.conflicts
        }
        if self.published == edition:
            for id_, field in self.answered:
                assert field not in self.conflicts.get(id_, ()), f"the conflict on #{id_} did not end"
        self.answered.clear()

    def check_the_rerun_is_idle(self):
        team = self.team
        machine, board = team.machine, team.board()
        # With every open item gone or closed, only the store can hold the newest record.
        if self.dice.random() < 0.5 and any(map(is_open, self.ours())):
            team.change_machine()
        again = self.command()
        spent = again.exit_status, team.writes, team.requests
        assert spent == (0, 0, 0), f"the rerun was not idle: {spent}, {actions(again.changes)}"
        assert team.board() == board
        team.machine = machine

    def check_people(self):
        cards, ours = self.team.board(), self.ours()
        assert len({card.key for card in ours}) == len(ours), "two items have the same key"
        assert self.touched <= cards.keys(), "an item that a person touched was removed"
        for (id_, attribute), value in list(self.replaced.items()):
            if id_ in cards and getattr(cards[id_], attribute) == value:
                self.kept[id_, attribute] = self.replaced.pop((id_, attribute))
                self.model.edited.add((id_, attribute))
        for (id_, attribute), value in self.kept.items():
            assert getattr(cards[id_], attribute) == value, f"the {attribute} of #{id_} was overwritten"
        for id_, rev in self.frozen.items():
            assert cards[id_].rev == rev, f"#{id_} was written although it is closed or not ours"
        assert not any(cards[id_].children for id_ in self.copies), "a copy was given Tasks"
        assert self.deleted.isdisjoint(card.key for card in ours), "a deleted item came back"
        untouched = [card for card in ours if card.id not in self.touched and "obsolete" not in card.tags]
        alike = Counter((card.title, card.description, card.parent) for card in untouched if card.parent)
        assert max(alike.values(), default=1) == 1, "an item is on the board twice"


def actions(changes):
    return {change.key: change.action for change in changes if change.action != "unchanged"}
