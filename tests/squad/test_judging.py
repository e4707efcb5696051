"""Jaiminho holds each Story against its requirements, and code verifies what he quotes."""

import pytest

from backlog_squad.backlog.item import Stage
from tests.support.squad import spec_text

RULE = "A courier may not open a locker of another firm."
FLIPPED = "A courier may open a locker of another firm."
SPEC = spec_text(3, changes={2: RULE})


def flipping(stubborn=False, **quoted):
    """Givaldo drops the "not", and Jaiminho objects wherever he sees that."""

    def change(brief, reply, attempt):
        if brief.stage is Stage.STORIES and (stubborn or attempt == 1):
            for story in reply["items"]:
                story["criteria"] = story["criteria"].replace(RULE, FLIPPED)
        for group in brief.groups if brief.stage is Stage.TASKS else ():
            if group.judge and FLIPPED in group.parent["criteria"]:
                mismatch = {"story": group.parent["key"], "requirement_id": "RF02", "kind": "negation"}
                sides = {"requirement_says": "may not open", "story_says": "courier MAY open a locker."}
                reply["mismatches"] = [mismatch | sides | {"why": "It is forbidden."} | quoted]
        return reply

    return change


def mismatches(outcome):
    return [finding for finding in outcome.json["findings"] if finding["code"] == "mismatch"]


def test_an_objection_sends_its_story_back_and_the_tasks_are_told_what_changed(scripted, program):
    outcome, squad, _ = scripted(flipping(), spec=SPEC)
    assert (outcome.status, mismatches(outcome)) == (0, [])
    (repair,) = squad.asked(Stage.STORIES)[1].groups
    ((reason,),) = repair.revise.values()
    assert all(said in reason for said in ("may not open", "courier MAY open", "It is forbidden."))
    (again,) = squad.asked(Stage.TASKS)[1].groups
    assert again.judge
    assert all(f"It now says: Then {RULE}" in " ".join(why) for why in again.revise.values())
    assert (len(again.revise), len(squad.briefs)) == (4, 6)


def test_an_objection_that_outlives_its_repair_is_an_error_for_a_person(scripted):
    outcome, squad, _ = scripted(flipping(stubborn=True), spec=SPEC)
    (finding,) = mismatches(outcome)
    assert (finding["kind"], finding["requirement_ids"]) == ("error", ["RF02"])
    assert len(squad.asked(Stage.STORIES)) == 2
    assert scripted(flipping(stubborn=True), spec=SPEC)[1].briefs == []


@pytest.mark.parametrize(
    "quoted",
    [
        {"requirement_says": "must never open"},
        {"story_says": "may force"},
        {"requirement_id": "RF01"},
        {"story_says": ""},
    ],
)
def test_an_objection_that_misquotes_either_side_costs_nothing(scripted, quoted):
    outcome, squad, _ = scripted(flipping(**quoted), spec=SPEC)
    assert (outcome.status, mismatches(outcome), len(squad.briefs)) == (0, [], 4)


def test_stories_are_judged_even_where_no_tasks_are_written(scripted):
    _, squad, _ = scripted(flipping(), "--tasks", "none", spec=SPEC)
    assert [brief.stage for brief in squad.briefs[2:]] == [Stage.STORIES, Stage.TASKS] * 2
