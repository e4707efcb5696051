"""Whole runs with models that garble calls, write them as text, or cannot make them."""

import json

import pytest

from backlog_squad.backlog.item import Stage
from tests.support.gemini import GeminiStandIn
from tests.support.providers import APIS
from tests.support.providers_base import Reply
from tests.support.squad import Squad, spec_text


class Garbling(GeminiStandIn):
    """Calls for which `garbles(request)` holds end in MALFORMED_FUNCTION_CALL."""

    def __init__(self, answer, garbles):
        super().__init__(answer)
        self.garbles = garbles

    def render(self, request, reply):
        garbled = reply.calls and self.garbles(request)
        return super().render(request, Reply(ending="malformed") if garbled else reply)


def repeats(model):
    return len(model.requests) - len({json.dumps([r.path, r.body]) for r in model.requests})


def fence(value):
    return f"```json\n{json.dumps(value, indent=2)}\n```"


def test_a_garbled_batch_is_retried_once_and_halved_as_often_as_it_takes(program):
    squad = Squad()
    with Garbling(squad, lambda request: request.user.count('"themes"') > 1) as model:
        done = program("--json", stdin=spec_text(10), LLM_PARALLEL="1", **model.env())
    assert (done.status, done.json["changes"]["created"], repeats(model)) == (0, 53, 0)
    assert [len(brief.groups) for brief in squad.asked(Stage.TASKS)][:7] == [10, 10, 5, 5, 2, 2, 1]


def test_a_model_that_garbles_every_size_is_not_asked_for_each_item(program):
    squad = Squad()
    with Garbling(squad, lambda request: '"themes"' in request.user) as model:
        done = program("--json", stdin=spec_text(60), LLM_PARALLEL="1", **model.env())
    stories = sum(item["type"] == "story" for item in done.json["items"])
    assert (done.status, repeats(model)) == (3, 0)
    assert len(squad.asked(Stage.TASKS)) < 2 * stories and "malformed" in done.err


def test_the_fallback_gets_what_is_garbled_however_small(program):
    with Garbling(Squad(), lambda request: request.model == GeminiStandIn.MODEL) as model:
        done = program("--json", stdin=spec_text(2), LLM_FALLBACK_MODEL="gemini-3.8-flash", **model.env())
    assert (done.status, done.json["changes"]["created"]) == (0, 12)


def test_no_gemini_call_is_planned_at_ten_thousand_tokens(program):
    squad = Squad()
    with GeminiStandIn(squad) as model:
        assert program(stdin=spec_text(60), LLM_PARALLEL="1", **model.env()).status == 0
    assert max(len(brief.groups) for brief in squad.asked(Stage.TASKS)) * 4 * 150 < 10_000


@pytest.mark.parametrize(
    ("provider", "write"),
    [
        *((provider, lambda reply: f"Here they are:\n{fence(reply)}") for provider in APIS),
        ("gemini", lambda reply: fence(reply["items"])),
        ("gemini", lambda reply: "\nAnd:\n".join(map(fence, reply["items"]))),
    ],
)
def test_items_in_a_code_fence_cost_nothing(program, provider, write):
    def fenced(brief, reply, attempt):
        if isinstance(reply, str):
            return reply
        return write(reply)

    with APIS[provider](Squad(fenced, in_fields=True)) as model:
        done = program("--json", stdin=spec_text(3), LLM_PARALLEL="1", **model.env())
    assert (done.status, done.json["changes"]["created"], len(model.requests)) == (0, 18, 4)
    assert "Changing over" not in done.err


@pytest.mark.parametrize("tools", ["ignored", "refused"])
def test_a_local_server_without_tool_calls_costs_one_request(program, tools):
    with APIS["compatible"](Squad()) as model:
        model.tools = tools
        done = program("--json", stdin=spec_text(3), **model.env())
    # After the one that is lost: Bic, Mimi, and then a request for each Story and for each Story's Tasks.
    assert (done.status, done.json["changes"]["created"], len(model.requests)) == (0, 18, 1 + 2 + 3 + 3)
    assert done.err.count("json:openai:local-codex for the rest of the run") == 1
    assert ["tools" in request.body for request in model.requests] == [False, True] + [False] * 7
    assert '"enum"' in json.dumps(model.requests[-1].json_schema)


@pytest.mark.parametrize(
    "prose",
    [
        'The list returns [{"id": 1}].',
        'The list returns {"items": [], "total": 0}.',
        fence([{"title": "Lockers", "description": "A form of its own, since it never saw the tool."}]),
    ],
)
def test_json_in_the_prose_of_such_a_server_does_not_pass_for_a_call(program, prose):
    squad = Squad(lambda brief, reply, attempt: prose if "tools" in model.request.body else reply)
    with APIS["compatible"](squad) as model:
        done = program("--json", stdin=spec_text(3), **model.env())
    assert (done.status, done.json["changes"]["created"], len(model.requests)) == (0, 18, 1 + 2 + 3 + 3)


def test_an_ollama_model_without_tools_changes_over_too(program):
    with APIS["ollama"](Squad()) as model:
        model.fail_next(None, "no_tools")
        done = program(stdin=spec_text(1), **model.env())
    assert done.status == 0 and "json:ollama:qwen3:8b" in done.err


def test_one_slip_of_a_model_that_has_made_calls_changes_nothing(program):
    squad = Squad(lambda brief, reply, n: "Done!" if (brief.stage, n) == (Stage.TASKS, 1) else reply)
    with APIS["compatible"](squad) as model:
        assert program(stdin=spec_text(1), **model.env()).status == 0
    assert not any(request.json_schema for request in model.requests)


def test_a_server_that_enforces_the_schema_cuts_no_text_short(program):
    def wordy(brief, reply, attempt):
        if brief.stage is not Stage.TASKS:
            return reply
        padding = " and more" * 30 * (attempt == 1)
        long = "- Check the locker.\n" * 80 + "- Done when it opens."
        first, *rest = [item | {"description": long} for item in reply["items"]]
        return {"items": [first | {"title": first["title"] + padding}, *rest]}

    with APIS["compatible"](Squad(wordy)) as model:
        done = program(stdin=spec_text(1), **model.env() | {"LLM_MODEL": f"json:{model.MODEL}"})
    published = program("export").out
    assert done.status == 0
    assert (published.count("Done when it opens."), "and more" in published) == (4, False)


@pytest.mark.parametrize(("changes", "repairs"), [(False, 1), (True, 2)])
def test_only_a_story_that_has_changed_gets_a_second_repair(program, changes, repairs):
    def stubborn(brief, reply, attempt):
        if brief.stage is not Stage.STORIES:
            return reply
        return {
            "items": [item | {"criteria": f"It works, take {attempt * changes}."} for item in reply["items"]]
        }

    squad = Squad(stubborn)
    with GeminiStandIn(squad) as model:
        program(stdin=spec_text(1), **model.env())
    assert (len(squad.asked(Stage.STORIES)), repeats(model)) == (1 + repairs, 0)
