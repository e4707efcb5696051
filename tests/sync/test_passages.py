"""Text without ids on the board: what people see of it, and what Mimi takes back from what code set aside."""

import re

import pytest

from backlog_squad.backlog.item import Stage
from tests.support.gemini import GeminiStandIn
from tests.support.people import plain
from tests.support.squad import Squad

SPEC = """# Corner shop

## 2. Till

The clerk must count the drawer at the end of each shift, with a witness.

Receipts must show the tax of each line.

## 3. Background

Regulars pay on a tab, settled at the end of the month.

The shop opened in 1962.
"""
REASON = "A tab is a way to pay that the till must offer."


def reclaiming(**mistake):
    """Mimi takes back the passage about tabs."""

    def change(brief, reply, attempt):
        offered = re.search(r"\[(P-\w+)\] Regulars", brief.background)
        if brief.stage is not Stage.FEATURES or not offered:
            return reply
        entry = {"id": offered[1], "reason": REASON} | mistake
        feature = {"title": "Run a tab", "requirement_ids": [offered[1]], "description": "Regulars owe."}
        return {"items": [*reply["items"], feature], "reclaim": [entry]}

    return Squad(change)


def test_people_see_the_section_and_the_opening_words_and_never_the_id(team):
    result = team.run(SPEC)
    assert all(re.fullmatch("P-[0-9a-f]{6}", found.id) for found in result.backlog.requirements)
    cards = team.people.items()
    assert not re.search("P-[0-9a-f]{6}", " ".join(c.title + c.description + c.criteria for c in cards))
    features, stories = (
        " ".join(plain(card.description) for card in team.people.items(kind)) for kind in ("feature", "story")
    )
    assert "Till: “The clerk must count the drawer" in features
    assert "[Till] Receipts must show the tax of each line." in stories
    team.change_machine()
    assert team.is_idle(SPEC)


def test_a_reclaimed_passage_is_built_and_the_next_run_is_idle(team):
    team.squad = reclaiming()
    result = team.run(SPEC)
    assert (result.exit_status, list(result.backlog.reclaimed.values())) == (0, [REASON])
    assert result.backlog.coverage().covered == 3
    assert "Regulars pay on a tab" in team.story("Background").description
    team.squad = Squad()
    team.change_machine()
    assert team.is_idle(SPEC)


def test_a_reclaimed_passage_is_followed_when_it_changes_and_when_it_goes(local):
    local.squad = reclaiming()
    local.run(SPEC)
    local.squad, story = Squad(), local.story("Background")
    local.run(SPEC.replace("end of the month", "end of the week"))
    assert "end of the week" in local.people.item(story.id).description
    result = local.run(re.sub("Regulars.*", "", SPEC))
    assert not result.backlog.reclaimed and "obsolete" in " ".join(local.people.item(story.id).tags)


@pytest.mark.parametrize(
    ("mistake", "told"), [({"reason": ""}, "without a reason"), ({"id": "P-000000"}, "no id in `background`")]
)
def test_mimi_must_give_a_reason_and_a_passage_that_was_set_aside(local, mistake, told):
    squad, asked = reclaiming(**mistake), []
    local.squad = lambda system, user, tools: asked.append(user) or squad(system, user, tools)
    assert not local.run(SPEC).backlog.reclaimed
    assert any(told in request for request in asked)


def test_a_run_that_stopped_after_she_reclaimed_a_passage_does_not_ask_her_again(local):
    local.run(SPEC)
    grown = SPEC.replace("## 3.", "Refunds must go back to the same card.\n\n## 3.")
    local.squad = reclaiming()
    assert local.plan(grown, max_requests=1).result.backlog.reclaimed
    local.squad = Squad()
    result = local.run(grown)
    assert (result.exit_status, result.backlog.coverage().covered) == (0, 4)
    assert not local.squad.asked(Stage.FEATURES)


def test_the_summary_names_what_was_reclaimed_and_the_report_gives_her_reason(program):
    with GeminiStandIn(reclaiming()) as gemini:
        outcome = program(program.write("spec.md", SPEC), **gemini.env())
    assert "Mimi took back Background: “Regulars pay on a tab" in " ".join(outcome.out.split())
    (report,) = program.home.rglob("*.html")
    assert REASON in report.read_text(encoding="utf-8")
