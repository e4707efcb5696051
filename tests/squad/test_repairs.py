"""Each fault that a model makes is repaired if the model can, and reported if it cannot."""

from pathlib import Path

import pytest

from backlog_squad.backlog.item import Stage
from tests.support.squad import spec_text

SPEC = spec_text(6, changes={1: "The clerk shall export the list as CSV, XLSX and PDF within 5 s."})


def rewording(old, new, *fields):
    return lambda story: story | {name: story[name].replace(old, new) for name in fields}


def waiting_for_each_other(story):
    partner = {"RF01": "RF02", "RF02": "RF01"}.get(story["requirement_ids"][0])
    return story | {"depends_on": [partner] if partner else []}


FAULTS = {
    "cites without a scenario": (rewording("[RF01]", "", "criteria"), "RF01"),
    "loses a list member": (rewording(" and PDF", "", "description", "criteria"), "PDF"),
    "loses a limit": (rewording(" within 5 s", "", "description", "criteria"), "5 s"),
    "breaks the Gherkin": (rewording("  When the", "  Whenever the", "criteria"), "does not parse"),
    "breaks a contract": (lambda story: story | {"contract": "POST /x\n201: {not json"}, "JSON"),
    "makes a cycle": (waiting_for_each_other, "circle"),
}


def making(fault, always):
    def change(brief, reply, attempt):
        if brief.stage is not Stage.STORIES:
            return reply
        if always or attempt == 1:
            return {"items": list(map(fault, reply["items"]))}
        return {"items": [story | {"depends_on": [], "contract": ""} for story in reply["items"]]}

    return change


def errors(outcome):
    return [finding["message"] for finding in outcome.json["findings"] if finding["kind"] == "error"]


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_goes_back_to_givaldo_before_the_tasks_are_written(scripted, name):
    fault, named = FAULTS[name]
    outcome, squad, _ = scripted(making(fault, always=False), spec=SPEC)
    assert (outcome.status, errors(outcome)) == (0, [])
    assert [brief.stage for brief in squad.briefs[2:]] == [Stage.STORIES, Stage.STORIES, Stage.TASKS]
    assert named in str([group.revise for group in squad.briefs[3].groups])


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_that_outlives_its_repairs_is_reported_and_not_paid_for_again(scripted, name):
    fault, named = FAULTS[name]
    outcome, squad, _ = scripted(making(fault, always=True), spec=SPEC)
    assert len(squad.asked(Stage.STORIES)) == 2, "the same Story came back, so one repair is all"
    assert any(named in message for message in errors(outcome))
    again, squad, _ = scripted(spec=SPEC)
    assert (squad.briefs, errors(again)) == ([], errors(outcome))


def test_a_missing_failure_case_is_a_warning_and_costs_no_repair(scripted):
    def without_failure(story):
        return story | {"criteria": story["criteria"].split("@failure")[0]}

    outcome, squad, _ = scripted(making(without_failure, always=True), spec=SPEC)
    found = {(finding["kind"], finding["code"]) for finding in outcome.json["findings"]}
    assert (found, len(squad.asked(Stage.STORIES))) == ({("warning", "no_failure_scenario")}, 1)


@pytest.mark.parametrize("stage", [Stage.FEATURES, Stage.STORIES])
@pytest.mark.parametrize(("always", "status", "missing"), [(False, 0, []), (True, 3, ["RF06"])])
def test_a_dropped_rule_is_asked_for_again_or_makes_the_run_incomplete(
    scripted, stage, always, status, missing
):
    def dropping(brief, reply, attempt):
        if brief.stage is not stage:
            return reply
        if attempt > 1 and not always and stage is Stage.FEATURES:
            held = brief.groups[0].existing[0]
            return {"items": [held | {"requirement_ids": [*held["requirement_ids"], "RF06"]}]}
        if attempt > 1 and not always:
            return reply
        kept = [
            i | {"requirement_ids": [r for r in i["requirement_ids"] if r != "RF06"]} for i in reply["items"]
        ]
        return {"items": [item for item in kept if item["requirement_ids"]]}

    outcome, _, _ = scripted(dropping, spec=SPEC)
    assert (outcome.status, outcome.json["coverage"]["missing"]) == (status, missing)
    assert ("No Story covers RF06." in outcome.err) is always


def test_a_passage_that_mimi_sets_aside_shows_in_the_report_with_her_reason(scripted):
    def setting_aside(brief, reply, attempt):
        if brief.stage is not Stage.FEATURES:
            return reply
        (passage,) = (r.id for r in brief.requirements if not r.labelled)
        items = [
            i | {"requirement_ids": [r for r in i["requirement_ids"] if r != passage]} for i in reply["items"]
        ]
        return {"items": items, "set_aside": [{"id": passage, "reason": "It only thanks the team."}]}

    outcome, _, _ = scripted(
        setting_aside, spec=SPEC + "\nThe night shift must be thanked for its patience.\n"
    )
    assert (outcome.status, outcome.json["coverage"]) == (0, {"total": 6, "covered": 6, "missing": []})

    assert [aside["reason"] for aside in outcome.json["set_aside_by_agent"]] == ["It only thanks the team."]
    assert "It only thanks the team." in Path(outcome.json["report"]).read_text(encoding="utf-8")
