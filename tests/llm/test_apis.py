"""Each API's real client, inside the throttle, against its stand-in."""

import json

import pytest
from langchain_core.messages import HumanMessage

from backlog_squad.core.errors import BadReply, ModelUnavailable, TooLarge
from backlog_squad.core.events import ModelCalled
from backlog_squad.llm.access import SECRET_NAMES
from tests.support.providers import APIS, JSON_APIS, STAND_INS, serving
from tests.support.providers_rig import ITEMS, MESSAGES, SCHEMA, TOOL, Rig, access_to

METERED = [name for name in APIS if name not in ("gemini", "ollama")]


@pytest.mark.parametrize("provider", STAND_INS)
def test_text_and_a_tool_call_each_cost_one_request(start, provider):
    stand_in = start(provider)
    rig = Rig(stand_in)
    assert rig.ask().text == "Uma nota de arquitetura."
    assert [(call["name"], call["args"]) for call in rig.call().tool_calls] == [(TOOL.name, ITEMS)]
    assert [(request.system, request.user) for request in stand_in.requests] == [
        tuple(message.text for message in MESSAGES)
    ] * 2
    counted = [(event.input_tokens, event.output_tokens) for event in rig.seen(ModelCalled)]
    billed = [(request.input_tokens, request.output_tokens) for request in stand_in.requests]
    assert counted == ([(0, 0)] * 2 if provider == "cli-ollama" else billed)


@pytest.mark.parametrize("provider", STAND_INS)
def test_a_cut_off_call_is_too_large_and_is_not_retried(start, provider):
    stand_in = start(provider)
    stand_in.fail_next("max_tokens")
    with pytest.raises(TooLarge, match="cut off"):
        Rig(stand_in).call()
    assert len(stand_in.requests) == 1


@pytest.mark.parametrize("provider", APIS)
def test_every_retry_is_the_throttles_own(start, provider):
    stand_in = start(provider)
    stand_in.fail_next("500", "503", "drop")
    rig = Rig(stand_in)
    rig.call()
    assert (len(stand_in.requests), len(rig.seen(ModelCalled)), len(rig.clock.slept)) == (4, 4, 3)


@pytest.mark.parametrize("provider", APIS)
def test_a_hung_request_times_out(start, provider):
    stand_in = start(provider)
    stand_in.fail_always("hang")
    with pytest.raises(ModelUnavailable, match=r"did not answer within 0\.1 s"):
        Rig(stand_in, access=access_to(stand_in, timeout=0.1), attempts=1).call()


@pytest.mark.parametrize("provider", APIS)
def test_a_lasting_refusal_costs_one_request_and_names_a_remedy(start, provider):
    stand_in = start(provider)
    remedies = {"bad_key": "was refused. Put", "not_found": "LLM_MODEL", "redirect": "final address"}
    if provider in METERED:
        remedies["no_credit"] = "no credit"
    for fault, remedy in remedies.items():
        stand_in.fail_always(fault)
        with pytest.raises(ModelUnavailable, match=remedy) as caught:
            Rig(stand_in).call()
        assert stand_in.KEY[:9] not in str(caught.value)
    assert [request.fault for request in stand_in.requests] == list(remedies)


@pytest.mark.parametrize("provider", METERED)
def test_retry_after_is_obeyed(start, provider):
    stand_in = start(provider)
    stand_in.fail_next("per_minute")
    Rig(stand_in, max_delay=5).call()
    assert 37 <= stand_in.requests[1].at <= 38


@pytest.mark.parametrize("provider", APIS)
def test_useless_replies_are_failures(start, provider):
    stand_in = start(provider)
    for fault in {"empty", "safety", "malformed"} & set(stand_in.REPLY_FAULTS) | {"html"}:
        stand_in.fail_always(fault)
        with pytest.raises(BadReply, match="Gave up after 1 attempt"):
            Rig(stand_in, attempts=1).call()
    stand_in.fail_always("overflow")
    with pytest.raises(TooLarge):
        Rig(stand_in).call()


@pytest.mark.parametrize("provider", APIS)
def test_a_server_gets_its_own_key_and_no_other_secret(start, provider, monkeypatch):
    stand_in = start(provider)
    strays = (
        "AZURE_OPENAI_AD_TOKEN",
        "ANTHROPIC_AUTH_TOKEN",
        "OLLAMA_API_KEY",
        "OPENAI_ORG_ID",
        "GOOGLE_API_KEY",
    )
    for variable in (*SECRET_NAMES, *strays):
        monkeypatch.setenv(variable, "someone-elses")
    for variable in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(variable, "X-Token: someone-elses")
    others = {name: "someone-elses" for name in SECRET_NAMES if name not in stand_in.env()}
    Rig(stand_in, access=access_to(stand_in, **others)).call()
    assert "someone-elses" not in repr(stand_in.requests)


def test_a_fallback_on_another_provider_gets_its_own_key_and_address(start):
    openai, anthropic = start("openai"), start("anthropic")
    anthropic.KEY = "another-key-0b1c2d3e"
    openai.fail_always("no_credit")
    rig = Rig(openai, openai.MODEL, anthropic.MODEL, access=access_to(openai, **anthropic.env()))
    assert rig.call().tool_calls
    assert openai.KEY not in repr(anthropic.requests)
    assert anthropic.KEY not in repr(openai.requests)


def test_a_local_server_needs_no_key_and_is_not_sent_one_from_the_environment(start, monkeypatch):
    stand_in = start("openai")
    stand_in.KEY = "none"
    monkeypatch.setenv("OPENAI_API_KEY", "someone-elses")
    assert Rig(stand_in, access=access_to(stand_in, OPENAI_API_KEY="")).call().tool_calls


def test_an_alias_is_sent_no_sampling_values(start):
    assert Rig(start("gemini"), "gemini-flash-latest").call().tool_calls


def test_a_claude_model_that_takes_a_forced_call_gets_one(start):
    stand_in = start(serving(APIS["anthropic"], "anthropic:claude-haiku-4-5"))
    Rig(stand_in).call()
    assert stand_in.requests[0].body["tool_choice"] == {"type": "tool", "name": TOOL.name}


def test_ollama_may_not_drop_the_start_of_a_long_prompt(start):
    stand_in, prompt = start("ollama"), [HumanMessage("RN-01 " * 4000)]
    Rig(stand_in).ask(prompt)
    assert stand_in.requests[0].user == prompt[0].text
    with pytest.raises(TooLarge):
        Rig(stand_in, access=access_to(stand_in, OLLAMA_CONTEXT_LENGTH="4096")).ask(prompt)


def test_a_model_that_ollama_lacks_says_what_to_type(start):
    stand_in = start("ollama")
    stand_in.fail_always("not_found")
    with pytest.raises(ModelUnavailable, match="ollama pull qwen3:8b"):
        Rig(stand_in).call()


@pytest.mark.parametrize("provider", JSON_APIS)
def test_json_mode_sends_no_tools_and_the_tightest_format_that_the_api_has(start, provider):
    stand_in = start(provider)
    Rig(stand_in).call()
    [request] = stand_in.requests
    assert not request.body.get("tools")
    assert request.json_schema == SCHEMA
    options = {key: value for key, value in request.body.items() if key not in ("messages", "contents")}
    options = json.dumps(options | {"system": None, "systemInstruction": None})
    assert ("json_object" if provider == "json-deepseek" else '"RN-02"') in options
