"""The throttle, through the real Gemini client."""

import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_core.callbacks import UsageMetadataCallbackHandler
from langchain_core.messages import HumanMessage, ToolMessage

from backlog_squad.core.errors import BadReply, BudgetSpent, Interrupted, ModelUnavailable, TooLarge
from backlog_squad.core.events import ModelCalled, Notice, Waiting
from backlog_squad.llm.providers import connect
from tests.support.gemini import GeminiStandIn
from tests.support.providers_rig import ITEMS, MESSAGES, TOOL, Rig, access_to, answer

PRIMARY, FALLBACK = "gemini-3.5-flash-lite", "gemini-3.8-flash"


@pytest.fixture
def gemini():
    with GeminiStandIn(answer) as stand_in:
        yield stand_in


def together(count, work):
    """Each thread's result or exception."""
    with ThreadPoolExecutor(count) as pool:
        futures = [pool.submit(work) for _ in range(count)]
    return [future.exception() or future.result() for future in futures]


def models_asked(gemini):
    return [request.model for request in gemini.requests]


def test_a_forced_tool_call_costs_one_request_and_is_reported(gemini):
    rig = Rig(gemini)
    assert [call["args"] for call in rig.call().tool_calls] == [ITEMS]
    [request], [event] = gemini.requests, rig.events
    assert request.body["toolConfig"]["functionCallingConfig"]["mode"] == "ANY"
    assert request.body["generationConfig"]["maxOutputTokens"] == 64_000
    assert (event.step, event.agent, event.model, event.error) == ("stories", "Givaldo", PRIMARY, "")
    assert (event.prompt, json.loads(event.output)) == (request.prompt, ITEMS)
    assert (event.input_tokens, event.output_tokens) == (request.input_tokens, request.output_tokens)


def test_prose_in_place_of_a_tool_call_is_returned_as_it_is(gemini):
    gemini.answer = lambda *_: "I created them all."
    assert Rig(gemini).call().text == "I created them all."
    assert len(gemini.requests) == 1


def test_streaming_passes_through_the_throttle_and_counts_tokens_once(gemini):
    rig, usage = Rig(gemini), UsageMetadataCallbackHandler()
    list(rig.model.stream(MESSAGES, {"callbacks": [usage]}))
    assert len(rig.seen(ModelCalled)) == 1
    assert usage.usage_metadata[PRIMARY]["input_tokens"] == gemini.requests[0].input_tokens


def test_agents_share_one_connection(gemini):
    Rig(gemini).ask()
    Rig(gemini).call()
    assert gemini.connections == 1


def test_the_server_never_sees_more_than_the_limit_and_retries_count(gemini):
    gemini.fail_next(None, "empty", "empty")
    rig = Rig(gemini, rpm=3)
    for _ in range(7):
        rig.ask()
    assert [request.at for request in gemini.requests] == [0, 0, 0, 61, 61, 61, 122, 122, 122]
    assert rig.seen(Waiting) == [Waiting(f"the limit is 3 requests a minute for {PRIMARY}", 61)] * 2


def test_time_spent_before_a_request_leaves_does_not_shorten_its_minute(gemini, monkeypatch):
    rig = Rig(gemini, rpm=1)
    client = type(connect(rig.models[0], access_to(gemini)))
    prepare, delays = client._prepare_request, [0, 20]

    def prepare_slowly(*args, **kwargs):
        rig.clock.sleep(delays.pop())
        return prepare(*args, **kwargs)

    monkeypatch.setattr(client, "_prepare_request", prepare_slowly)
    rig.ask()
    rig.ask()
    assert [request.at for request in gemini.requests] == [20, 81]


def test_the_token_limit_uses_the_count_that_the_server_reported(gemini):
    rig = Rig(gemini, rpm=0, tpm=2400)
    for _ in range(3):
        rig.ask([HumanMessage("x" * 4000)])
    assert [request.at for request in gemini.requests] == [0, 0, 61]
    assert "2,400 tokens a minute" in rig.seen(Waiting)[0].reason


@pytest.mark.parametrize("fault", ["500", "503", "drop", "bare_429"])
def test_backoff_doubles_up_to_its_cap_with_no_hidden_retries(gemini, fault):
    gemini.fail_always(fault)
    rig = Rig(gemini, attempts=5, base_delay=10, max_delay=30)
    with pytest.raises(ModelUnavailable, match=r"Gave up after 5 attempts\. \w+"):
        rig.ask()
    assert len(gemini.requests) == len([event for event in rig.seen(ModelCalled) if event.error]) == 5
    assert [wait.seconds for wait in rig.seen(Waiting)] == rig.clock.slept
    for slept, ceiling in zip(rig.clock.slept, [10, 20, 30, 30], strict=True):
        assert 0.75 * ceiling <= slept < ceiling


def test_the_servers_delay_is_obeyed_even_past_the_cap(gemini):
    gemini.fail_next("per_minute")
    Rig(gemini, max_delay=5).ask()
    assert 38 <= gemini.requests[1].at <= 39


def test_a_429_pauses_the_model_for_other_callers_too(gemini):
    gemini.fail_next("per_minute")
    rig = Rig(gemini, attempts=1)
    with pytest.raises(ModelUnavailable, match="LLM_RPM"):
        rig.ask()
    assert min(rig.traffic.free_slots(rig.models[0])) >= 38
    rig.ask()
    assert gemini.requests[1].at >= 38


def test_an_absurd_delay_ends_the_run_at_once(gemini):
    gemini.retry_delay = 7200
    gemini.fail_next("per_minute")
    rig = Rig(gemini)
    with pytest.raises(ModelUnavailable, match="wait of 120 minutes"):
        rig.ask()
    assert rig.clock.slept == []


def test_a_hung_request_times_out(gemini):
    gemini.fail_always("hang")
    with pytest.raises(ModelUnavailable, match=r"did not answer within 0\.1 s"):
        Rig(gemini, access=access_to(gemini, timeout=0.1), attempts=1).ask()


def test_a_server_that_is_down_is_named():
    with GeminiStandIn(answer) as gone:
        rig = Rig(gone, attempts=2)
    with pytest.raises(ModelUnavailable, match=r"connection to 127\.0\.0\.1:\d+ .*LLM_BASE_URL"):
        rig.ask()


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("bad_key", "refused.*GEMINI_API_KEY"),
        ("not_found", "retired.*LLM_MODEL"),
        ("per_day", "daily quota.*midnight Pacific"),
        ("limit_zero", "does not include.*LLM_MODEL"),
    ],
)
def test_a_lasting_refusal_costs_one_request_for_each_model_among_ten_threads(gemini, fault, words):
    gemini.fail_always(fault)
    rig = Rig(gemini, PRIMARY, FALLBACK)
    for error in together(10, rig.ask):
        with pytest.raises(ModelUnavailable, match=words):
            raise error
    assert models_asked(gemini) == [PRIMARY, FALLBACK]
    assert rig.clock.slept == []


def test_requests_run_side_by_side_once_the_model_has_answered(gemini):
    rest = threading.Barrier(5, timeout=20)
    gemini.latency = lambda tokens: gemini.request is gemini.requests[0] or rest.wait()
    replies = together(6, Rig(gemini).ask)
    assert [reply.text for reply in replies] == ["Uma nota de arquitetura."] * 6


def test_a_slow_first_reply_does_not_hold_the_others_back(gemini):
    rig, everyone = Rig(gemini), threading.Barrier(4, timeout=20)
    gemini.latency = lambda tokens: everyone.wait()
    # Time moves with each look at the clock. One jump could land before the departure is stamped.
    rig.clock.now = itertools.count().__next__
    assert [reply.text for reply in together(4, rig.ask)] == ["Uma nota de arquitetura."] * 4


def test_the_fallback_takes_over_without_a_wait_and_stays(gemini):
    gemini.fail_next("503", "503", "503")
    rig = Rig(gemini, PRIMARY, FALLBACK)
    rig.call()
    rig.call()
    assert models_asked(gemini) == [PRIMARY] * 3 + [FALLBACK] * 2
    assert len(rig.clock.slept) == 2
    [notice] = rig.seen(Notice)
    assert f"Switching to {FALLBACK}" in notice.text


def test_a_dead_primary_hands_over_at_once_with_one_notice(gemini):
    gemini.fail_always("per_day", PRIMARY)
    rig = Rig(gemini, PRIMARY, FALLBACK, attempts=1)
    together(5, rig.ask)
    assert models_asked(gemini) == [PRIMARY] + [FALLBACK] * 5
    [notice] = rig.seen(Notice)
    assert "daily quota" in notice.text


def test_the_fallback_gets_a_turn_however_few_attempts_are_allowed(gemini):
    gemini.fail_always("503", PRIMARY)
    Rig(gemini, PRIMARY, FALLBACK, attempts=2).ask()
    assert models_asked(gemini) == [PRIMARY, FALLBACK]


def test_a_dead_fallback_gives_the_work_back_to_a_primary_that_was_only_busy(gemini):
    gemini.fail_next("503")
    gemini.fail_always("not_found", FALLBACK)
    Rig(gemini, PRIMARY, FALLBACK, fallback_after=1).ask()
    assert models_asked(gemini) == [PRIMARY, FALLBACK, PRIMARY]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("empty", "empty"),
        ("no_candidates", "empty"),
        ("safety", "blocked"),
        ("html", "could not be read"),
    ],
)
def test_a_useless_reply_is_retried_three_times_without_backoff(gemini, fault, words):
    gemini.fail_next(*[fault] * 4)
    rig = Rig(gemini)
    with pytest.raises(BadReply, match=words):
        rig.call()
    assert (len({request.prompt for request in gemini.requests}), rig.clock.slept) == (4, [])
    assert rig.call().tool_calls


def test_a_malformed_call_is_retried_once_with_advice_and_is_then_too_large(gemini):
    gemini.fail_always("malformed")
    with pytest.raises(TooLarge, match="malformed"):
        Rig(gemini).call()
    first, second = gemini.requests
    assert "default_api." in second.user.removeprefix(first.user)
    assert second.body["toolConfig"]["functionCallingConfig"]["mode"] == "ANY"


def test_a_blocked_request_for_text_goes_to_the_fallback(gemini):
    gemini.fail_always("blocked_prompt", PRIMARY)
    Rig(gemini, PRIMARY, FALLBACK).ask()
    assert models_asked(gemini) == [PRIMARY, FALLBACK]


def test_a_blocked_prompt_is_not_sent_again(gemini):
    gemini.fail_always("blocked_prompt")
    with pytest.raises(BadReply, match="blocked the prompt"):
        Rig(gemini).call()
    assert len(gemini.requests) == 1


@pytest.mark.parametrize("fault", ["max_tokens", "overflow", "continuation"])
def test_too_much_at_once_is_not_retried(gemini, fault):
    gemini.fail_next(fault)
    with pytest.raises(TooLarge):
        Rig(gemini, PRIMARY, FALLBACK).call()
    assert len(gemini.requests) == 1


def test_the_tokens_of_a_cut_off_reply_are_still_counted(gemini):
    gemini.output_cap = 5
    rig = Rig(gemini)
    with pytest.raises(TooLarge):
        rig.call()
    assert rig.seen(ModelCalled)[0].output_tokens == 5


def test_the_budget_holds_among_threads(gemini):
    outcomes = together(8, Rig(gemini, max_requests=3).ask)
    assert len(gemini.requests) == 3
    assert sum(isinstance(outcome, BudgetSpent) for outcome in outcomes) == 5


def test_a_spent_budget_is_reported_before_any_wait(gemini):
    gemini.fail_next("503")
    rig = Rig(gemini, max_requests=1)
    with pytest.raises(BudgetSpent, match="--max-requests"):
        rig.ask()
    assert rig.clock.slept == []


def test_stopping_the_clock_abandons_a_request_in_flight_and_sends_no_more(gemini):
    rig, released = Rig(gemini), threading.Event()
    gemini.latency = lambda tokens: (rig.clock.stop(), released.wait())
    outcomes = together(3, rig.ask)
    released.set()
    assert [type(outcome) for outcome in outcomes] == [Interrupted] * 3
    assert len(gemini.requests) == 1


def test_a_key_that_the_server_echoes_reaches_no_event_or_error(gemini):
    gemini.refuse = lambda *_: GeminiStandIn.refuse(gemini, "invalid", f"\x1b[2J{'x ' * 92}{gemini.KEY}")
    gemini.fail_next("503")
    rig = Rig(gemini)
    with pytest.raises(ModelUnavailable) as caught:
        rig.ask([HumanMessage(f"The key is {gemini.KEY}")])
    assert gemini.KEY[:9] not in f"{caught.value} {rig.events} {rig.model!r}"
    assert "\x1b" not in str(caught.value)


def test_variables_meant_for_other_programs_change_nothing(gemini, monkeypatch):
    for switch in ("GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_ENTERPRISE", "LANGCHAIN_TRACING"):
        monkeypatch.setenv(switch, "true")
    monkeypatch.setenv("LANGCHAIN_GOOGLE_USE_INTERACTIONS_API", "1")
    monkeypatch.setenv("GOOGLE_GENAI_API_VERSION", "v1alpha")
    monkeypatch.setenv("GOOGLE_API_KEY", "someone-elses-key")
    Rig(gemini).ask()
    assert [request.status for request in gemini.requests] == [200]


def test_the_stand_in_accepts_a_signed_tool_history_and_refuses_another_models(gemini):
    rig = Rig(gemini)
    first = rig.call()
    history = [*MESSAGES, first, ToolMessage("1 created", tool_call_id=first.tool_calls[0]["id"])]
    assert rig.model.bind_tools([TOOL]).invoke(history).tool_calls
    with pytest.raises(ModelUnavailable, match="thought signature"):
        Rig(gemini, FALLBACK).model.bind_tools([TOOL]).invoke(history)
