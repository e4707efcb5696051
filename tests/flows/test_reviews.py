import json

import pytest

from backlog_squad.backlog.item import Stage
from tests.support.providers import STAND_INS
from tests.support.reviewers import CRITIQUE, first
from tests.support.squad import spec_text

REVIEWED = ("--flow", "reviewed", "--json")


def one_of_each(work):
    return [
        {"key": first(work, kind), "problem": f"Mend this {kind}."} for kind in ("feature", "story", "task")
    ]


def requests_to(team, stage):
    groups = [group for brief in team.squad.asked(stage) for group in brief.groups]
    return [group.request.partition(": ")[2] for group in groups if group.request]


def flow_with(program, *steps):
    return program.write("mine.json", json.dumps({"version": 1, "kind": "backlog", "steps": steps}))


def test_bic_gets_the_critique_and_each_finding_goes_to_its_owner(program, spec, model, team):
    team.findings = one_of_each
    outcome = program("plan", spec, "-o", "plan.json", *REVIEWED, LLM_SECOND_MODEL="gemini-second")
    assert outcome.status == 0
    assert [request.model for request in model.requests].count("gemini-second") == 2
    assert "LLM_SECOND_MODEL" not in outcome.err
    assert CRITIQUE in team.squad.asked(Stage.FEATURES)[0].architecture_note
    assert requests_to(team, Stage.FEATURES) == ["Mend this feature."]
    assert requests_to(team, Stage.STORIES) == ["Mend this story."]
    assert requests_to(team, Stage.TASKS) == ["Mend this task."]
    backlog = json.loads((program.folder / "plan.json").read_text())["backlog"]
    assert "Mend this story." in json.dumps(backlog)
    assert not {"awaiting", "reviews"} & backlog.keys()


def test_an_unchanged_rerun_asks_nothing_and_a_sync_reviews_only_what_changed(program, spec, model, team):
    created = program(spec, *REVIEWED)
    assert f"{model.MODEL} also plays critic and reviewer" in created.err
    assert len(team.reviewed[0]["items"]) == created.json["changes"]["created"]
    assert program(spec, *REVIEWED).json["usage"]["requests"] == 0

    program.write(spec, spec_text(4, changes={2: "The locker shall text the courier within 9 hours."}))
    assert program(spec, *REVIEWED).status == 0
    assert (len(team.critiqued), len(team.reviewed)) == (1, 2)
    items = team.reviewed[1]["items"]
    assert "story" in {item["type"] for item in items}
    assert all("RF02" in item["requirement_ids"] for item in items)


def test_a_run_stopped_after_every_request_skips_nothing_and_repeats_nothing(program, spec, model, team):
    team.findings = one_of_each
    whole = program(spec, *REVIEWED, "--dry-run", BACKLOG_SQUAD_HOME=str(program.home / "other")).json
    needed = len(model.requests)
    for _ in range(needed - 1):
        stopped = program(spec, *REVIEWED, "--max-requests", 1)
        assert stopped.status == 3
        assert all(item["id"] is None for item in stopped.json["items"])
    finished = program(spec, *REVIEWED, "--max-requests", 1)
    assert (finished.status, len(model.requests)) == (0, 2 * needed)
    assert [item["key"] for item in finished.json["items"]] == [item["key"] for item in whole["items"]]
    assert [CRITIQUE in brief.request for brief in team.squad.asked(Stage.ARCHITECTURE)] == [False, True] * 2
    assert requests_to(team, Stage.TASKS) == ["Mend this task."] * 2


@pytest.mark.parametrize(
    "reply", ["Looks good!", {"verdict": "fine"}, [{"key": "S-000000", "problem": "Vague."}]]
)
def test_a_review_that_cannot_be_understood_holds_the_draft_back(program, spec, model, team, reply):
    team.findings = lambda work: reply
    held = program(spec, *REVIEWED)
    assert (held.status, held.json["changes"]["created"], len(team.reviewed)) == (3, 0, 2)
    assert "no usable review" in held.err and "was refused" in model.requests[-1].user
    team.findings = lambda work: []
    passed = program(spec, *REVIEWED)
    assert (passed.status, passed.json["usage"]["requests"]) == (0, 1)


def test_a_finding_that_its_agent_fails_to_answer_is_not_dropped(program, spec, model, team):
    team.findings = lambda work: [{"key": first(work, "story"), "problem": "Mend this story."}]
    reply = team.squad.reply
    team.squad.reply = lambda brief: "No." if any(g.request for g in brief.groups) else reply(brief)
    held = program(spec, *REVIEWED)
    assert (held.status, held.json["changes"]["created"]) == (3, 0)
    team.squad.reply, asked = reply, len(requests_to(team, Stage.STORIES))
    assert program(spec, *REVIEWED).status == 0
    assert (len(team.reviewed), len(requests_to(team, Stage.STORIES))) == (1, asked + 1)


def test_work_added_while_findings_were_unanswered_is_reviewed_too(program, spec, model, team):
    def one_finding_and_then_no_quota(work):
        model.fail_next("per_day")
        return [{"key": first(work, "story"), "problem": "Mend this story."}]

    team.findings = one_finding_and_then_no_quota
    assert program(spec, *REVIEWED).status == 3
    assert (len(team.reviewed), requests_to(team, Stage.STORIES)) == (1, [])
    team.findings = lambda work: []
    program.write(spec, spec_text(5))
    finished = program(spec, *REVIEWED)
    read = [item["key"] for work in team.reviewed for item in work["items"]]
    assert (finished.status, set(read)) == (0, {item["key"] for item in finished.json["items"]})
    assert len(team.reviewed[1]["items"]) < len(team.reviewed[0]["items"])
    assert requests_to(team, Stage.STORIES) == ["Mend this story."]


def test_the_outline_is_refused_as_the_reviewer_of_a_models_work(program, spec, model):
    refused = program(spec, *REVIEWED, LLM_SECOND_MODEL="outline")
    assert (refused.status, model.requests, "cannot play critic" in refused.err) == (2, [], True)


def test_a_missing_story_goes_to_givaldo(program, spec, model, team):
    team.findings = lambda work: [
        {"key": first(work, "feature"), "problem": "No undo.", "missing_story": True}
    ]
    assert program(spec, *REVIEWED).status == 0
    assert (requests_to(team, Stage.FEATURES), requests_to(team, Stage.STORIES)) == ([], ["No undo."])


@pytest.mark.parametrize("stage", list(map(str, Stage)))
def test_every_type_of_step_works_after_every_stage(program, spec, model, team, stage):
    team.findings = lambda work: [
        {"key": work.get("items", [{"key": "note"}])[0]["key"], "problem": "Vague."}
    ]
    flow = flow_with(
        program,
        {"name": "one", "type": "critique", "after": stage, "role": "critic", "instructions": "{{ LGPD }}"},
        {"name": "two", "type": "critique", "after": stage, "role": "rival"},
        {"name": "merge", "type": "consolidate", "after": stage},
        {"name": "look", "type": "review", "after": stage, "role": "reviewer"},
    )
    assert program(spec, "--flow", flow).status == 0
    assert (len(team.critiqued), len(team.reviewed)) == (2, 1)
    assert sum("{{ LGPD }}" in request.system for request in model.requests) == 1
    assert any(CRITIQUE in brief.as_text() for brief in team.squad.asked(Stage(stage)))
    assert any("Vague." in brief.as_text() for brief in team.squad.briefs)


def test_a_big_backlog_is_read_once_in_pieces_and_a_cut_off_reply_is_halved(program, model, team):
    big = program.write("big.md", spec_text(90))
    assert program(big, *REVIEWED, "--max-requests", 3).status == 3
    team.findings = lambda work: model.fail_next(*["max_tokens"][len(team.reviewed) - 1 :]) or []
    outcome = program(big, *REVIEWED, LLM_PARALLEL="1")
    assert (outcome.status, "half as much" in outcome.err) == (0, True)
    accepted = [team.reviewed[0], *team.reviewed[2:]]
    read = [item["key"] for work in accepted for item in work["items"]]
    assert sorted(read) == sorted(item["key"] for item in outcome.json["items"])
    assert max(len(work["items"]) for work in accepted) < len(read) / 2


@pytest.mark.parametrize("provider", ["anthropic", "json-openai", "cli-claude"])
def test_other_providers_can_review(program, spec, team, provider):
    team.findings = lambda work: [{"key": first(work, "task"), "problem": "Mend this task."}]
    with STAND_INS[provider](team) as stand_in:
        assert program(spec, *REVIEWED, **stand_in.env()).status == 0
    assert requests_to(team, Stage.TASKS) == ["Mend this task."]


def test_the_outline_says_that_it_skipped_the_reviews(program, spec):
    outcome = program(spec, *REVIEWED)
    assert outcome.status == 0
    assert outcome.err.count("Skipped critique, consolidation, review") == 1


def test_a_persons_correction_goes_to_the_same_agent_after_the_reviews(program, spec, model, team):
    outcome = program(spec, *REVIEWED, "--review", stdin="\n\nName the persona\n\n\n")
    assert outcome.status == 0
    assert outcome.err.index(CRITIQUE) < outcome.err.index("Enter continues")
    corrections = {group.request for brief in team.squad.asked(Stage.STORIES) for group in brief.groups}
    assert corrections == {"", "Name the persona"}
    assert outcome.err.count("Enter writes to the board") == 1
    assert "Name the persona" in json.dumps(team.reviewed[0])


@pytest.mark.parametrize("typed", ["\n\n\nabort\n", "\n\n\n"], ids=["abort", "end of input"])
def test_an_abort_writes_nothing_and_loses_nothing(program, spec, model, typed):
    stopped = program(spec, *REVIEWED, "--review", stdin=typed)
    assert (stopped.status, stopped.json["changes"]["created"]) == (3, 0)
    resumed = program(spec, *REVIEWED, "--review", stdin="\n" * 4)
    assert (resumed.status, resumed.json["usage"]["requests"]) == (0, 0)
    assert resumed.json["changes"]["created"] == len(stopped.json["items"])
