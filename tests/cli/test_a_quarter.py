"""A quarter of a team's life on the Azure stand-in, through the commands and the real clients.

A product owner and a tech lead each have a data folder. The pipeline has its own account, and keeps nothing.
"""

from itertools import count

import pytest

from tests.support.azure.server import TOKEN, AzureStandIn
from tests.support.gemini import GeminiStandIn
from tests.support.people import people_at, plain
from tests.support.squad import Squad, rule_text, spec_text, thing_of
from tests.support.team import asking

QUESTIONS = {"RF03": "How long is an unclaimed parcel kept?", "RF04": "Who pays for a damaged locker?"}


class Office:
    def __init__(self, program, azure, gemini):
        self.people, self.azure, self.changes = people_at(azure), azure, {}
        self._program, self._gemini, self._builds = program, gemini, count()
        self.edit({})

    def run(self, who, *arguments, status=0, model=True):
        settings = self.azure.env() | (self._gemini.env() if model else {})
        if who == "pipeline":
            who = f"build-{next(self._builds)}"
            settings |= {"AZURE_PAT": "", "AZURE_TOKEN": TOKEN, "TF_BUILD": "True"}
        outcome = self._program(*arguments, BACKLOG_SQUAD_HOME=str(self._program.home / who), **settings)
        assert outcome.status == status, outcome.err
        return outcome

    def edit(self, changes):
        self.changes |= changes
        self._program.write("lockers.md", spec_text(5, changes=self.changes))

    def propose(self, changes):
        """A pull request: what `--check` tells its reviewer."""
        self.edit(changes)
        self.azure.reset_counts()
        told = self.run("pipeline", "--check", status=4, model=False).out
        assert self.azure.counts.requests == self.azure.counts.reads
        return told

    def merge(self):
        result = self.run("pipeline", "--json").json
        self.run("pipeline", "--check", model=False)
        return result

    def status(self, who):
        found = self.run(who, "status", "--json", model=False).json
        states = " ".join(each["state"] for each in found["requirements"])
        answers = {each["id"]: each["answer"] for each in found["questions"]}
        return states, answers, found["conflicts"]

    def story(self, id_):
        return [card for card in self.people.items("story") if f"[{id_}]" in card.description][-1]


@pytest.fixture
def office(program):
    with AzureStandIn("Scrum") as azure, GeminiStandIn(Squad(asking(QUESTIONS))) as gemini:
        yield Office(program, azure, gemini)


def test_a_quarter(office):
    people = office.people
    epic = people.add("epic", "Lockers")
    feature = people.add("feature", "Drop-off", epic)
    finished = people.add("story", "RF01: hand over", feature, "As we built it last year.")
    theirs = people.add("story", f"Deliver the {thing_of(2)}", feature, "In our own words.")
    people.close(finished)

    # The first week: the team file, and the Stories that were already there.
    office.run("lead", "init", "lockers.md", "--parent", epic, "--adopt", "--tasks", "none", "--yes")
    assert office.run("lead", "--json").json["changes"]["adopted"] == 3
    assert len(people.items("story")) == 5
    unanswered = {"Q1": None, "Q2": None}
    assert office.status("owner") == ("done todo todo todo todo", unanswered, [])

    # One answer on the board, and one by command.
    people.comment(office.story("RF03").id, "<div>Resposta Q1: 30 dias</div>", author="Product owner")
    office.run("owner", "answer", "Q2", "The courier's firm", model=False)
    answers = {"Q1": "30 dias", "Q2": "The courier's firm"}
    assert office.status("pipeline") == ("done todo todo todo todo", answers, [])
    office.merge()
    assert "30 dias (Product owner" in plain(office.story("RF03").description)
    assert "Open questions" not in office.story("RF04").description

    # Work starts, and the first edit changes a rule under a Story of their own and one of ours.
    people.start(theirs)
    people.start(office.story("RF03").id)
    people.close(office.story("RF05").id)
    assert office.status("lead") == ("done doing doing todo done", answers, [])
    told = office.propose({n: rule_text(n).replace("hours", "days") for n in (2, 3)})
    assert all(words in told for words in ("3 hours", "3 days", f"/{theirs})", "started"))
    findings = office.merge()["findings"]
    assert [f["requirement_ids"] for f in findings if f["code"] == "old_decision"] == [["RF03"]]
    assert "3 days" in people.comments(theirs)[0]
    assert people.item(theirs).description == "In our own words."
    assert "4 days" in office.story("RF03").criteria
    assert office.status("owner") == ("done doing doing todo done", answers, [])

    # The second edit meets a person's edit.
    edited = office.story("RF04")
    people.edit(edited.id, "description", "<p>[RF04] Agreed with the couriers.</p>")
    assert "edited" in office.propose({4: rule_text(4).replace("5 hours", "9 hours")})
    assert office.merge()["changes"]["conflicts"] == 1
    assert office.status("lead")[2] == [{"id": edited.id, "fields": ["description"]}]
    office.run("owner", "resolve", edited.id, "--keep", model=False)
    assert office.status("pipeline") == ("done doing doing todo done", answers, [])
    assert "Agreed with the couriers" in people.item(edited.id).description

    # The third changes a rule that was done, and drops another.
    people.close(theirs)
    office.propose({5: rule_text(5).replace("6 hours", "2 hours"), 4: None})
    assert office.run("owner", "--json").json["changes"]["created"] == 1
    assert {card.id for card in people.items() if "obsolete" in card.tags} == {edited.id, edited.parent}
    assert office.status("lead")[0] == "done done doing todo"

    office.azure.reset_counts()
    for who in ("lead", "owner", "pipeline"):
        assert office.run(who, "--json").json["usage"]["requests"] == 0
    assert office.azure.counts.writes == 0
    decisions = office.run("pipeline", "export", "--format", "decisions", model=False).out
    assert "30 dias (Product owner" in decisions
