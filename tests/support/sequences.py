"""A seeded life of one backlog: spec edits, people's edits, answers, adoption, crashes, `resolve`, undos."""

import re
from dataclasses import replace

from backlog_squad.core.errors import UsageError
from backlog_squad.formats.plan import Plan
from tests.support.board_model import is_live, is_open, newly_obsolete
from tests.support.changing_spec import Author
from tests.support.people import AREA, BOARDS, SPRINT, plain
from tests.support.promises import NAME, Promises, actions
from tests.support.team import team_on

STEPS = 20
_WATCHED = {
    **dict.fromkeys(("close", "start", "resolve", "remove"), "state"),
    "title": "title",
    "description": "description",
    "assign": "assignee",
    "move": "parent",
}
"""What a person does, to the attribute of the Card that it sets."""


def live(folder, seed):
    """Even seeds are played on the local board, and odd ones on Azure."""
    with team_on(BOARDS[seed % 2], folder) as team:
        Life(team, seed).live(STEPS)


class Life(Promises):
    def live(self, steps):
        choices = [self.edit_spec] * 6 + [self.meddle] * 7 + [self.run] * 5 + [self.crash] * 2
        choices += [self.undo, self.change_machine, self.change_machine, self.plan_and_apply]
        choices += [self.run_an_old_copy, self.run_with_a_limit, self.answer_a_conflict, self.copy]
        choices += [self.strip_the_features, self.change_a_started_story, self.reuse_a_deleted_id]
        choices += [self.resolve_a_conflict, self.decide, self.adopt] * 2 + [self.take_back_a_change]
        first = self.dice.choice([self.run, self.run, self.crash, self.race])
        try:
            for step in [first, *self.dice.choices(choices, k=steps), self.run]:
                self.log.append(step.__name__)
                step()
                self.check_people()
        except Exception as error:
            error.add_note(f"With ids {self.author.edition.ids}, after: " + " | ".join(self.log))
            raise

    def edit_spec(self):
        how, rule = self.dice.choice(Author.EDITS), self.dice.choice(self.author.edition.rules)
        self.log[-1] = f"spec: {how} {rule.number}"
        getattr(self.author, how)(rule)

    def meddle(self):
        kind = self.dice.choice(["feature", "story", "story", "story", "task"])
        if not (cards := [card for card in self.ours(kind) if card.id not in self.frozen]):
            return
        ways = ["title", "description", "close", "start", "assign", "child", "move", "delete", "place"]
        ways += ["description", "close", "resolve", "remove"] if kind == "story" else []
        self.act(self.dice.choice(ways), self.dice.choice(cards))

    def act(self, how, card):
        people, self.meddled = self.people, True
        self.log[-1] = f"{how} {card.type} #{card.id}"
        if how != "detach":
            self.touched.add(card.id)
        if how in ("delete", "remove") and card.type == "story":
            self.model.discard(card, self.board(), self.published)
        if how in ("title", "description"):
            people.edit(card.id, how, f"A person's words {len(self.log)}")
            self.model.edited.add((card.id, how))
            self.answered |= {(card.id, how)} if how in self.conflicts.get(card.id, ()) else set()
        elif how == "child":
            child = people.add_child(card.id)
            self.touched.add(child)
            self.kept[child, "parent"] = card.id
        elif how == "move":
            above = {"feature": "epic", "story": "feature", "task": "story"}[card.type]
            people.move(card.id, people.add(above, "A person's own"))
        elif how == "place":
            people.set(card.id, AREA, "Shop\\Payments")
            people.set(card.id, SPRINT, "Shop\\Sprint 1")
        elif how == "delete":
            self.delete(card)
        else:
            getattr(people, how)(card.id)
        if attribute := _WATCHED.get(how):
            self.kept[card.id, attribute] = getattr(people.item(card.id), attribute)
        if how in ("close", "remove", "unmark"):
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
        if self.published and card.type != "feature":
            self.deleted.add(card.key)
        if card.type == "feature":
            self.deleted.clear()
            self.model.unwanted.clear()

    def answer_a_conflict(self):
        if story := self.act_and_edit_its_rules("description", self.author.change_number):
            self.log.append("")
            self.act("description", story)

    def resolve_a_conflict(self):
        team, dice = self.team, self.dice
        self.act_and_edit_its_rules(
            dice.choice(["description", "description", "title"]), self.author.change_number
        )
        raised = {change.key: change.conflicts for change in self.command().changes if change.conflicts}
        listed = team.conflicts(NAME)
        assert {each.key: tuple(each.fields) for each in listed} == raised, "the list differs from the run's"
        if not listed:
            return
        conflict, choice = dice.choice(listed), dice.choice(["keep", "replace"])
        id_, sequel = conflict.item.id, dice.choice(["run", "run", "undo", "kill", "kill after the write"])
        self.log.append(f"resolve #{id_} --{choice}, then {sequel}")
        before, resolve = self.board(), lambda: team.resolve(id_, choice)
        if sequel.startswith("kill"):
            assert team.crash(resolve, 1, committed=sequel != "kill")
        else:
            assert resolve().exit_status == 0
        after = self.board()
        assert all(card == after[card.id] for card in before.values() if card.id != id_ or sequel == "kill")
        for field in conflict.fields if choice == "replace" and sequel != "kill" else ():
            if (id_, field) in self.kept:
                self.replaced[id_, field] = self.kept.pop((id_, field))
            self.model.edited.discard((id_, field))
        if sequel == "undo":
            assert team.undo().exit_status == 0
            for field in conflict.fields:
                assert getattr(self.board()[id_], field) == getattr(before[id_], field), "undo lost the edit"
        self.check_people()
        self.run()
        assert team.writes == 0 and (id_ in self.conflicts) == (sequel in ("undo", "kill"))

    def decide(self):
        """By a comment or by the command. The run that takes it in may be killed, or undone."""
        self.run()
        edition, board, dice = self.author.edition, self.board(), self.dice
        open_ = [card for card in self.ours("story") if is_open(card) and is_live(card)]
        pairs = [(c, r) for c in open_ for r in edition.rules if r.number in self.model.delivered_by(c)]
        if edition.ids == "none" or not pairs:
            return
        (story, rule), text = dice.choice(pairs), f"Only on floor {len(self.log)}."
        self.log.append(f"decide on {edition.id_of(rule)} of #{story.id}")
        self.model.decided |= self.model.delivered_by(story).keys()
        self.meddled = True
        if dice.random() < 0.5 or any(
            rule.number in self.model.delivered_by(board[i]) for i in self.frozen if i in board
        ):
            self.people.comment(story.id, f"Decision {edition.id_of(rule)}: {text}")
            self.touched.add(story.id)
        else:
            self.touched.add(self.team.answer(edition.id_of(rule), text, name=NAME).item.id)
        self._and_run(self.command)
        card = self.board()[story.id]
        assert text in plain(card.criteria), f"#{story.id} does not have the decision"

    def adopt(self):
        """A person has written the Story for a new rule."""
        if self.author.edition.ids != "fixed":
            return
        self.author.add(None)
        rule = self.author.edition.rules[-1]
        story = self.people.add("story", f"{self.author.edition.id_of(rule)} by hand")
        self.log[-1] = f"adopt #{story}"
        self.model.theirs[story] = rule.label
        self.touched.add(story)
        self.meddled = True
        self._and_run(lambda: self.command(adopt=True), adopt=True)
        assert self.people.item(story).marker, f"#{story} was not adopted"
        assert all(rule.number not in self.model.delivered_by(c) for c in self.ours()), "it was written again"

    def _and_run(self, command, **options):
        mishap = self.dice.choice(["", "", "kill", "undo"])
        self.log.append(f"{mishap or 'no mishap'}, and run")
        if mishap == "kill":
            self.editions = []
            self.team.crash(command, self.dice.randint(1, 6), committed=self.dice.random() < 0.5)
        elif mishap == "undo":
            self.run(**options)
            self.undo()
        self.check_people()
        self.run(**options)

    def change_a_started_story(self):
        self.act_and_edit_its_rules(self.dice.choice(["start", "resolve"]), self.author.change_number)

    def reuse_a_deleted_id(self):
        self.act_and_edit_its_rules(self.dice.choice(["delete", "remove"]), self.author.replace)

    def take_back_a_change(self):
        self.run()
        before = self.author.edition
        self.act_and_edit_its_rules(
            "close", self.dice.choice([self.author.change_number, self.author.replace])
        )
        self.author.edition = before
        self.run()

    def act_and_edit_its_rules(self, how, edit):
        """A person's act and an edit of the spec that meet in one Story, which chance seldom gives."""
        if not self.published:
            self.run()
        if not (stories := [card for card in self.ours("story") if is_open(card)]):
            return None
        story = self.dice.choice(stories)
        self.act(how, story)
        for rule in self.author.edition.rules:
            if rule.number in self.model.delivered_by(story):
                edit(rule)
        self.log.append(f"{edit.__name__} of its rules, and run")
        self.run()
        return story

    def copy(self):
        if not (stories := self.ours("story")):
            return
        original, people = self.dice.choice(stories), self.people
        how = self.dice.choice(["rewritten", "rewritten", "removed", *["moved away"] * bool(self.team.azure)])
        copy = people.copy(original.id)
        self.log[-1] = f"copy #{original.id} to #{copy}, {how}"
        if how == "rewritten":
            people.edit(copy, "title", f"Other work {copy}")
        else:
            (people.remove if how == "removed" else people.move_to_another_project)(copy)
        self.copies.add(copy)
        self.touched.add(copy)
        self.frozen[copy] = people.item(copy).rev

    def strip_the_features(self):
        how = self.dice.choice(["unmark", "detach"])
        if self.published:
            for card in self.ours("feature"):
                if card.id not in self.frozen:
                    self.act(how, card)

    def change_machine(self):
        if self.dice.random() < 0.5:
            self.team.change_machine()
        else:
            self.team.machine = 0

    def crash(self):
        undoing, position = self.dice.random() < 0.3, self.dice.randint(1, self.dice.choice([4, 12, 25]))
        committed = self.dice.random() < 0.5
        self.log[-1] = f"crash {'undo' if undoing else 'run'} {'after' if committed else 'before'} {position}"
        self.editions = []
        self.team.crash(self.undo if undoing else self.command, position, committed=committed)

    def race(self):
        """Two first runs at once. People then delete the twins that the next run lists."""
        results = self.team.race(self.command, self.dice.randint(1, 9), lag=1.5)
        if self.team.duplicates():
            assert 3 in [result.exit_status for result in results], "both runs hid a doubled backlog"
            for id_ in self.team.board().keys() - {placed.id for placed in self.command().placed.values()}:
                self.people.delete(id_)
        self.run()

    def undo(self):
        shown, before = [], self.board()
        self.deleted.clear()
        self.editions = []
        try:
            result = self.team.undo(confirm=lambda run, changes: shown.extend(changes) or True)
        except UsageError as error:
            assert "no run to undo" in str(error)
            return
        assert (result.exit_status, result.problems) == (0, ())
        assert actions(result.changes) == actions(shown), "undo did something else than it showed"
        gone = {card.key for id_, card in before.items() if id_ not in self.team.board()}
        assert gone == {change.key for change in shown if change.action == "remove"}
        released = {change.key for change in shown if change.action == "release"}
        for card in before.values():
            if card.key in released and card.id in self.frozen:
                now = self.people.item(card.id)
                assert now == replace(card, marker=None, rev=now.rev), f"#{card.id} lost more than our marker"
                self.frozen[card.id] = now.rev

    def plan_and_apply(self):
        before, planned = self.board(), self.team.plan(self.spec(), name=NAME)
        assert self.team.writes == 0
        result = self.team.apply(Plan.model_validate_json(planned.plan.to_json()))
        assert self.team.requests == 0
        assert actions(result.changes) == actions(planned.result.changes), "apply differs from its plan"
        self.check_run(before, result, (*planned.result.warnings, *result.warnings))

    def run_an_old_copy(self):
        """The colleague first says no to the question, and then yes."""
        self.run()
        if older := [e for e in self.editions if e.meanings().keys() != self.published.meanings().keys()]:
            self.author.edition = self.dice.choice(older)
            result = self.command(confirm=lambda question: False)
            assert (result.exit_status, self.team.requests, self.team.writes) == (3, 0, 0), "nobody was asked"
            assert re.search(r"\b20\d\d\b", " ".join(self.run(confirm=lambda question: True).warnings))

    def run_with_a_limit(self):
        before, result, certain = self.board(), self.command(max_obsolete=0), self.published
        refused = result.exit_status == 2
        if refused:
            assert self.team.writes == 0
            self.run()
        else:
            self.check_run(before, result, result.warnings)
        assert refused or not certain or not newly_obsolete(before, self.board()), "the limit was ignored"

    def run(self, **options):
        before, result = self.board(), self.command(**options)
        if self.published and self.published.meanings().keys() == self.author.edition.meanings().keys():
            assert self.meddled or self.team.requests == 0, "a spec with the same meaning cost a request"
        self.check_run(before, result, result.warnings)
        return result
