"""The check that doctor makes of a model."""

import pytest

from backlog_squad.core.errors import ModelUnavailable, UsageError
from backlog_squad.llm.names import parse_model
from backlog_squad.llm.probe import probe_model
from tests.support.providers import APIS, STAND_INS
from tests.support.providers_rig import access_to, answer


def probe(stand_in, model=None, **settings):
    return probe_model(parse_model(model or stand_in.MODEL), access_to(stand_in, **settings))


@pytest.mark.parametrize("provider", STAND_INS)
def test_a_sound_model_is_checked_with_nothing_generated(start, provider):
    stand_in = start(provider)
    assert "not confirmed" not in probe(stand_in)
    assert (len(stand_in.probes), stand_in.requests) == (2 if provider == "cli-ollama" else 1, [])


@pytest.mark.parametrize("provider", APIS)
@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        ("bad_key", "was refused. Put a valid one in"),
        ("not_found", "LLM_MODEL"),
        ("503", "Try again later"),
        ("html", "Check any proxy"),
        ("redirect", "final address"),
    ],
)
def test_each_fault_comes_with_its_remedy(start, provider, fault, remedy):
    stand_in = start(provider)
    stand_in.fail_always(fault)
    with pytest.raises(ModelUnavailable, match=remedy):
        probe(stand_in)
    assert len(stand_in.probes) == 1


def test_a_name_that_the_server_does_not_list_is_answered_with_the_nearest(start):
    with pytest.raises(ModelUnavailable, match="it has deepseek-flash, deepseek-v4-pro"):
        probe(start("deepseek"), "deepseek:deepseek-flsh")


def test_a_server_with_one_model_may_answer_to_any_name(start):
    stand_in = start("openai")
    stand_in.listed = ["smol.gguf"]
    assert "lists smol.gguf, so json:openai:local was not confirmed" in probe(stand_in, "json:openai:local")


def test_an_ollama_model_without_tools_is_sent_to_the_adapter(start):
    stand_in = start("ollama")
    stand_in.capabilities = ["completion"]
    assert "no tool calls" in probe(stand_in) and "json:ollama:qwen3:8b" in probe(stand_in)
    assert probe(stand_in, "json:ollama:qwen3:8b") == "Ollama has qwen3:8b."


@pytest.mark.parametrize("has_props", [True, False])
@pytest.mark.parametrize("tools", ["called", "ignored", "refused"])
def test_a_local_server_without_tool_calls_is_noticed(start, tools, has_props):
    stand_in = start("compatible")
    stand_in.tools, stand_in.has_props = tools, has_props
    said = probe(stand_in)
    assert ("no tool calls" in said, "json:openai:local-codex" in said) == (tools != "called",) * 2
    assert [request.body["max_tokens"] < 100 for request in stand_in.requests] == [True] * (not has_props)


@pytest.mark.parametrize("reply", ["", "<think>The user wants"])
def test_a_model_that_is_still_thinking_is_not_judged(start, reply):
    stand_in = start("compatible")
    stand_in.has_props, stand_in.answer = False, lambda *_: reply
    assert "could not be told" in probe(stand_in)


def test_a_password_in_netrc_does_not_replace_the_key(start, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login ana password someone-elses")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert "access was granted" in probe(start("openai"))


def test_a_server_that_is_down_is_named():
    with APIS["ollama"](answer) as gone:
        pass
    with pytest.raises(ModelUnavailable, match=r"connection to 127\.0\.0\.1:\d+ .*OLLAMA_HOST"):
        probe(gone)


def test_a_program_that_lacks_a_flag_or_a_model_is_caught(start):
    stand_in = start("cli-ollama")
    stand_in.fail_always("not_found")
    with pytest.raises(ModelUnavailable, match="does not have that model"):
        probe(stand_in)
    stand_in.FLAGS = {"--format": True, "--nowordwrap": False}
    with pytest.raises(ModelUnavailable, match=r"lacks --hidethinking\. Update it"):
        probe(stand_in)


def test_settings_are_checked_before_any_request(start):
    stand_in = start("anthropic")
    with pytest.raises(UsageError, match="Set ANTHROPIC_API_KEY"):
        probe(stand_in, ANTHROPIC_API_KEY="")
    assert stand_in.probes == []
