"""What a run says about the errors that remain, and what --strict does about them."""

import json
import re
from pathlib import Path

import pytest

from backlog_squad.backlog.item import Stage
from tests.squad import test_judging as judging
from tests.support.gemini import GeminiStandIn
from tests.support.people import BOARDS
from tests.support.squad import Squad, spec_text
from tests.support.team import team_on

SPEC = spec_text(3)


def careless(brief, reply, attempt):
    """RF02 says 3 hours."""
    if brief.stage is not Stage.STORIES:
        return reply
    return json.loads(json.dumps(reply).replace("within 3 hours", "soon"))


def run(program, *arguments, change=None):
    squad = Squad(change)
    with GeminiStandIn(squad) as gemini:
        return program(*arguments, stdin=SPEC, **gemini.env()), squad


def error_codes(outcome):
    return [finding["code"] for finding in outcome.json["findings"] if finding["kind"] == "error"]


def test_the_summary_leads_with_what_is_tested(program):
    def unmarked(brief, reply, attempt):
        reply = careless(brief, reply, attempt)
        return json.loads(json.dumps(reply).replace("[RF03] ", "")) if brief.stage is Stage.STORIES else reply

    outcome, _ = run(program, change=unmarked)
    lines = outcome.out.split("\n\n")[-1].splitlines()
    assert outcome.status == 0
    assert lines[:3] == [
        "Tested    1 of 3 requirements have an acceptance test and no error",
        "Untested  RF03",
        "In doubt  RF02",
    ]
    assert lines[3].startswith('Errors    RF02 says "3 hours", which is missing')
    assert lines[-2].endswith("complete, with 2 errors")
    again = run(program, "--json")[0].json
    assert again["testing"] == {"tested": ["RF01"], "in_doubt": ["RF02"], "untested": ["RF03"]}
    assert again["coverage"] == {"total": 3, "covered": 3, "missing": []}
    assert "Tested, but with an error" in Path(again["report"]).read_text(encoding="utf-8")
    markdown = program("export", "--format", "markdown").out
    assert markdown.split("\n\n")[1].startswith("Tested, with no error: 1 / 3 · Not repaired: 2")


def test_a_run_that_tests_nothing_says_so_first(program):
    def unmarked(brief, reply, attempt):
        for story in reply["items"] if brief.stage is Stage.STORIES else ():
            story["criteria"] = "This document describes the lockers."
        return reply

    lines = run(program, change=unmarked)[0].out.split("\n\n")[-1].splitlines()
    assert lines[0].startswith("Tested    0 of 3 requirements")
    assert lines[1] == "Untested  RF01, RF02, RF03"
    assert re.search(r"complete, with \d+ errors$", lines[-2])


def test_strict_repairs_a_published_story_and_no_other(program):
    first, _ = run(program, "--strict", "--json", change=careless)
    assert (first.status, first.json["status"], error_codes(first)) == (3, "incomplete", ["lost_fact"])
    assert all(item["id"] for item in first.json["items"])
    assert "1 error" in first.err

    stubborn, _ = run(program, "--strict", "--json", change=careless)
    assert stubborn.status == 3 and stubborn.json["usage"]["requests"] > 0
    idle, _ = run(program, "--json")
    assert (idle.status, idle.json["usage"]["requests"], error_codes(idle)) == (0, 0, ["lost_fact"])

    mended, squad = run(program, "--strict", "--json")
    assert (mended.status, error_codes(mended), mended.json["changes"]["created"]) == (0, [], 0)
    (brief,) = squad.asked(Stage.STORIES)
    revised = [key for group in brief.groups for key in group.revise]
    assert revised == list(first.json["findings"][0]["keys"])
    assert mended.json["changes"]["updated"] > 0
    assert run(program, "--strict", "--json")[0].json["usage"]["requests"] == 0


def test_plan_and_apply_are_strict_too(program):
    planned, _ = run(program, "plan", "-o", "plan.json", "--strict", change=careless)
    assert planned.status == 3
    (program.folder / "plan.json").rename(program.folder / "faulty.json")
    assert run(program, "plan", "-o", "plan.json", "--strict")[0].status == 0
    applied = program("apply", "faulty.json", "--strict", "--json")
    assert (applied.status, error_codes(applied)) == (3, ["lost_fact"])
    assert applied.json["changes"]["created"] > 0 and "run the spec with --strict" in applied.err


@pytest.fixture(params=BOARDS)
def team(request, tmp_path):
    with team_on(request.param, tmp_path) as team:
        yield team


def test_strict_repairs_from_the_board_alone(team):
    team.squad = Squad(careless)
    assert team.run(SPEC).exit_status == 0
    team.squad = Squad()
    team.change_machine()
    assert team.run(SPEC, strict=True).exit_status == 0
    assert "within 3 hours" in team.story("RF02").criteria


def test_strict_leaves_a_persons_text_alone_and_ends_when_they_mend_it(team):
    team.squad = Squad(careless)
    team.run(SPEC)
    team.squad, story = Squad(), team.story("RF02")
    team.people.edit(story.id, "criteria", "<ul><li>[RF02] It is handed over quickly</li></ul>")
    result = team.rerun(SPEC, strict=True)
    assert (result.exit_status, team.requests, team.writes) == (3, 0, 0)
    assert "Mend it by hand" in result.problems[-1]
    team.people.edit(story.id, "criteria", "<ul><li>[RF02] It is handed over within 3 hours</li></ul>")
    result = team.rerun(SPEC, strict=True)
    assert (result.exit_status, team.requests, result.testing.tested) == (0, 0, ("RF01", "RF02", "RF03"))


@pytest.mark.parametrize("new_machine", [False, True])
def test_strict_repairs_a_mismatch_again(team, new_machine):
    team.squad = Squad(judging.flipping(stubborn=True))
    for _ in range(2):
        result = team.run(judging.SPEC, strict=True)
        assert (result.exit_status, [error.code for error in result.errors()]) == (3, ["mismatch"])
        assert result.testing.in_doubt == ("RF02",)
    assert len(team.squad.asked(Stage.STORIES)) == 3
    team.squad = Squad()
    if new_machine:
        team.change_machine()
    assert team.run(judging.SPEC, strict=True).exit_status == 0
    assert judging.RULE in team.story("RF02").criteria
    (repair,) = team.squad.asked(Stage.STORIES)
    assert "may not open" in str(repair.groups[0].revise)


def test_an_objection_that_is_not_raised_again_ends(team):
    team.squad = Squad(judging.flipping(stubborn=True))
    team.run(judging.SPEC)
    team.squad = Squad(
        lambda brief, reply, attempt: (
            judging.flipping(stubborn=True)(brief, reply, attempt) if brief.stage is Stage.STORIES else reply
        )
    )
    result = team.rerun(judging.SPEC, strict=True)
    assert (result.exit_status, result.findings, team.requests) == (0, (), 2)
    assert judging.FLIPPED in team.story("RF02").criteria


def test_a_checklist_is_a_list_on_the_board_and_costs_no_repair(team):
    def as_checklist(brief, reply, attempt):
        for item in reply["items"] if brief.stage is Stage.STORIES else ():
            item["criteria"] = f"- [{item['requirement_ids'][0]}] It is on time\n- A late one is refused"
        return reply

    team.squad = Squad(as_checklist)
    result = team.run(SPEC, strict=True)
    assert (result.exit_status, result.findings, len(team.squad.asked(Stage.STORIES))) == (0, (), 1)
    assert len(result.testing.tested) == 3
    assert re.findall(r"<li>(.*?) ?</li>", team.story("RF02").criteria) == [
        "[RF02] It is on time",
        "A late one is refused",
    ]
    assert "<li>A late one is refused</li>" in Path(result.report).read_text(encoding="utf-8")
