"""Naming a model, and the checks that need no request."""

import sys

import pytest

from backlog_squad.core.errors import UsageError
from backlog_squad.llm.access import Access, check_access
from backlog_squad.llm.catalog import output_limit, price
from backlog_squad.llm.names import ModelName
from backlog_squad.wiring import model_named


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (" gemini/gemini-3.8-flash ", ModelName("gemini", "gemini-3.8-flash")),
        ("models/gemini-3.8-flash", ModelName("gemini", "gemini-3.8-flash")),
        ("OpenAI:meta-llama/Llama-4", ModelName("openai", "meta-llama/Llama-4")),
        ("json:ollama:qwen3:8b", ModelName("ollama", "qwen3:8b", via_json=True)),
        ("cli:claude", ModelName("cli", "claude")),
        ("cli:ollama:qwen3:8b", ModelName("cli", "ollama:qwen3:8b")),
        ("outline", ModelName("built_in", "outline")),
    ],
)
def test_a_name_is_read_and_can_be_written_back(text, name):
    assert model_named(text) == name == model_named(str(name))


@pytest.mark.parametrize(
    "text",
    [
        *("", "gpt-5.5", "openai:", "json:outline", "json:cli:claude", "gemini:../files", "cli:ollama"),
        *("cli:bash", "cli:/usr/bin/claude", "cli:./claude", "cli:claude --yolo", "cli:claude;id"),
        *("cli:claude:--help", "cli:claude:a\nb", "cli:claude:a|b", "cli:claude:$(id)", "cli:codex:a&b"),
    ],
)
def test_anything_else_is_refused_on_one_line(text):
    with pytest.raises(UsageError, match="does not name a model") as caught:
        model_named(text)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("model", "settings", "remedy"),
    [
        ("gemini-3.8-flash", {"OPENAI_API_KEY": "k"}, "Set GEMINI_API_KEY"),
        ("openai:gpt-5.5", {}, "Set OPENAI_API_KEY"),
        ("deepseek:deepseek-flash", {"DEEPSEEK_API_KEY": "two words"}, "Copy the key again"),
        ("azure_openai:prod", {"AZURE_OPENAI_API_KEY": "k"}, "Set AZURE_OPENAI_ENDPOINT"),
        ("openai:local", {"OPENAI_BASE_URL": "localhost:8080"}, "OPENAI_BASE_URL is not a plain address"),
        ("cli:codex", {"OPENAI_BASE_URL": "http://ana:hunter2@localhost"}, "is not a plain address"),
        ("ollama:qwen3", {"OLLAMA_CONTEXT_LENGTH": "16k"}, "number of tokens"),
    ],
)
def test_a_setting_that_cannot_work_is_named(model, settings, remedy):
    with pytest.raises(UsageError, match=remedy) as caught:
        check_access(model_named(model), Access(settings))
    assert "hunter2" not in str(caught.value)


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "langchain_openai", None)
    with pytest.raises(UsageError, match=r'pip install "\.\[openai\]"'):
        check_access(model_named("openai:gpt-5.5"), Access({"OPENAI_API_KEY": "k"}))


@pytest.mark.parametrize(
    ("model", "typed", "used"),
    [
        ("gemini-3.8-flash", "http://localhost:1/v1beta/", "http://localhost:1"),
        ("anthropic:claude-sonnet-5", "http://localhost:1/v1", "http://localhost:1"),
        ("azure_openai:prod", "http://localhost:1/openai/v1/", "http://localhost:1"),
        ("openai:local", "http://localhost:1/v1/", "http://localhost:1/v1"),
        ("ollama:qwen3", "localhost", "http://localhost:11434"),
        ("ollama:qwen3", "http://localhost:1/v1", "http://localhost:1"),
        ("ollama:qwen3", "http://api", "http://api"),
    ],
)
def test_an_address_is_taken_as_people_paste_it(model, typed, used):
    assert Access({}, typed).url(model_named(model)) == used


def test_an_unknown_model_has_no_price_and_a_cautious_limit():
    known, unknown = model_named("gemini-3.5-flash-lite"), model_named("openai:gemini-3.5-flash-lite")
    assert (price(known), price(unknown)) == ((0.30, 2.50), None)
    assert (output_limit(known), output_limit(unknown)) == (64_000, 4_000)


@pytest.mark.parametrize(
    ("main", "other", "shared"),
    [
        ("openai:local", "json:openai:other", True),
        ("openai:local", "anthropic:claude-sonnet-5", False),
        ("openai:local", "cli:claude", False),
        ("outline", "gemini-3.8-flash", False),
    ],
)
def test_the_base_url_serves_only_the_main_models_provider(main, other, shared):
    name = model_named(other)
    assert Access({}, "http://localhost:1").for_model(name, model_named(main)).redirects(name) is shared
