"""What a small local model is shown, and what its server lets it write."""

import json
from contextlib import closing

import pytest
from jsonschema import Draft202012Validator

from backlog_squad.backlog.item import Stage
from backlog_squad.boards.local import LocalBoard
from tests.support.people import LocalPeople
from tests.support.providers import APIS, STAND_INS
from tests.support.squad import NOTE, Squad, rule_text, spec_text, with_quotations

ONE_FEATURE = '{"version": 1, "kind": "backlog", "rules": {"features": [1, 1]}}'


@pytest.fixture
def run(program):
    """Gives each request for Stories or Tasks as its brief, its reply and its schema's test."""
    program.write("flow.json", ONE_FEATURE)

    def run_(text, change=lambda brief, reply, attempt: reply, provider="json-openai"):
        seen = []

        def record(brief, reply, attempt):
            if brief.stage in (Stage.STORIES, Stage.TASKS):
                reply = change(brief, with_quotations(brief, reply), attempt)
                seen.append((brief, reply, Draft202012Validator(model.request.json_schema).is_valid))
            return reply

        with STAND_INS[provider](Squad(record, in_fields=True)) as model:
            done = program(program.write("spec.md", text), "--json", **model.env())
        assert done.status == 0, done.err
        return seen

    return run_


def of(stage, exchanges):
    return [each for each in exchanges if each[0].stage is stage]


def test_each_request_shows_one_rule_and_nothing_else_to_copy(run):
    exchanges = run(spec_text(3))
    assert len(exchanges) == 6
    for brief, reply, allowed in exchanges:
        shown = brief.as_text()
        assert sum(rule_text(n) in shown for n in (1, 2, 3)) == 1
        assert json.dumps(NOTE)[1:-1] not in shown
        assert allowed(reply)


def test_a_coding_program_is_not_treated_as_a_small_model(run):
    [(brief, *_)] = of(Stage.STORIES, run(spec_text(3), provider="cli-claude"))
    assert (len(brief.requirements), brief.architecture_note) == (3, NOTE)


def test_a_large_feature_keeps_its_limit_of_stories_and_each_cites_its_whole_share(run):
    stories = of(Stage.STORIES, run(spec_text(7)))
    assert sorted(len(brief.requirements) for brief, *_ in stories) == [1, 1, 1, 2, 2]
    _, reply, allowed = stories[-1]
    [story] = reply["items"]
    assert allowed(reply)
    assert not allowed({"items": [story | {"requirement_ids": story["requirement_ids"][:1]}]})


def test_it_must_write_one_story_that_quotes_its_rule_and_a_task_for_each_theme(run):
    (_, stories, story_allowed), (_, tasks, tasks_allowed) = run(spec_text(1))
    [story] = stories["items"]
    for items in ([], [story, story], [story | {"rule": "Words that no requirement has."}]):
        assert not story_allowed({"items": items})
    assert not tasks_allowed({"items": tasks["items"][:1] * 4})


def test_a_story_that_lost_a_number_is_written_anew_from_the_finding(run):
    def lose_it(brief, reply, attempt):
        first = (brief.stage, attempt) == (Stage.STORIES, 1)
        return json.loads(json.dumps(reply).replace("2 hours", "good time")) if first else reply

    _, (brief, _, allowed) = of(Stage.STORIES, run(spec_text(1), lose_it))
    assert '"2 hours"' in str(brief.groups[0].revise)
    assert "good time" not in str(brief.groups[0].existing)
    assert not allowed({"items": [], "keep": list(brief.groups[0].revise)})


def test_a_requirement_added_later_gets_a_story_of_its_own(run):
    run(spec_text(1))
    [(brief, reply, allowed)] = of(Stage.STORIES, run(spec_text(2)))
    assert [each.id for each in brief.requirements] == ["RF02"]
    assert allowed(reply) and not allowed({"items": []})


@pytest.mark.parametrize("closed", [False, True])
def test_under_a_new_heading_it_sees_the_story_and_may_keep_it(program, run, closed):
    def keep(brief, reply, attempt):
        if brief.stage is not Stage.STORIES:
            return reply
        [group] = brief.groups
        [story] = group.frozen if closed else group.existing
        assert "2 hours" in story["criteria"]
        return {"items": [], "keep": [story["key"]]}

    run(spec_text(1))
    with closing(LocalBoard(program.home / "board.sqlite3")) as board:
        people = LocalPeople(board)
        if closed:
            people.close(people.items("story")[0].id)
        [(_, reply, allowed)] = of(Stage.STORIES, run(spec_text(1).replace("Area 1", "Deliveries"), keep))
        assert allowed(reply) and len(people.items("story")) == 1


def test_with_no_room_for_another_story_it_may_add_what_it_left_out(program, run):
    def forgetful(brief, reply, attempt):
        if (brief.stage, attempt) == (Stage.STORIES, 1):
            reply["items"][0]["requirement_ids"] = ["RF01", "RF01"]
            first.append(reply["items"][0])
        elif brief.stage is Stage.STORIES:
            mended = {"key": brief.groups[0].existing[0]["key"], "requirement_ids": ["RF01", "RF02"]}
            return {"items": [first[0] | mended]}
        return reply

    first = []
    program.write("flow.json", ONE_FEATURE.replace("}}", ', "stories": [1, 1]}}'))
    _, (_, reply, allowed) = of(Stage.STORIES, run(spec_text(2), forgetful))
    assert allowed(reply)


def test_after_a_change_over_what_remains_of_the_batch_is_asked_for_singly(program):
    program.write("flow.json", ONE_FEATURE)
    spec = program.write("spec.md", spec_text(3))
    with APIS["compatible"](Squad()) as model:
        assert program(spec, "--max-requests", "2", **model.env()).status == 3
    squad = Squad(lambda brief, reply, n: {"items": []} if len(brief.requirements) > 1 else reply)
    with APIS["compatible"](squad) as model:
        model.tools = "refused"
        assert program(spec, **model.env()).status == 0


@pytest.mark.parametrize("size", [3, 5, 15])
def test_the_estimate_counts_a_request_for_each_story(program, size):
    program.write("flow.json", ONE_FEATURE)
    with STAND_INS["json-openai"](Squad()) as model:
        spec = program.write("spec.md", spec_text(size))
        expected = program(spec, "--estimate", "--json", **model.env()).json["estimate"]["requests"]
        assert program(spec, "--json", **model.env()).json["usage"]["requests"] == expected
