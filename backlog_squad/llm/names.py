"""How a user names a model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.core.text import shorten

API_PROVIDERS = ("gemini", "openai", "azure_openai", "anthropic", "deepseek", "ollama")
BUILT_IN = "built_in"
"""The provider of a model that the caller supplies. It runs in this process, with no key and no limit."""
PROGRAMS = ("claude", "gemini", "codex", "ollama")

# A name ends up in a URL or an argument list, so it starts with no dash and holds no operator.
_NAME = re.compile(r"\w[\w.:/@+-]{0,199}", re.ASCII)


@dataclass(frozen=True)
class ModelName:
    provider: str
    """One of API_PROVIDERS, "cli" or BUILT_IN."""
    name: str
    """The provider's own name for the model. For "cli" it is PROGRAM or PROGRAM:MODEL."""
    via_json: bool = False
    """Ask for JSON text, because the model makes no tool calls of its own."""
    other_api: bool = False
    """OpenAI's protocol has two APIs, and the server has refused the one that its address suggests."""

    @property
    def is_built_in(self) -> bool:
        return self.provider == BUILT_IN

    @property
    def program(self) -> str:
        """The command-line program, or "" for any other kind of model."""
        return self.name.partition(":")[0] if self.provider == "cli" else ""

    def __str__(self) -> str:
        if self.via_json:
            return f"json:{self.provider}:{self.name}"
        if self.is_built_in or (self.provider == "gemini" and self.name.startswith("gemini-")):
            return self.name
        return f"{self.provider}:{self.name}"


def parse_model(text: str, built_in: Sequence[str] = ()) -> ModelName:
    """`built_in` names the models that the caller supplies."""
    text = text.strip()
    prefix, _, rest = text.partition(":")
    match prefix.lower():
        case name if name in built_in and not rest:
            return ModelName(BUILT_IN, name)
        case "cli":
            return _program(rest, text)
        case "json":
            return replace(_api_model(rest, text, built_in), via_json=True)
        case _:
            return _api_model(text, text, built_in)


def _api_model(text: str, typed: str, built_in: Sequence[str]) -> ModelName:
    if text.lower().startswith("gemini/"):
        provider, name = "gemini", text[len("gemini/") :]
    elif text.startswith(("gemini-", "models/gemini-")):
        provider, name = "gemini", text
    else:
        provider, _, name = text.partition(":")
        provider = provider.lower()
    if provider not in API_PROVIDERS:
        raise _refusal(
            typed,
            tr(
                "write a Gemini name such as gemini-3.5-flash-lite, PROVIDER:NAME ({api_providers}), "
                "json:PROVIDER:NAME, {names}",
                api_providers=", ".join(API_PROVIDERS),
                names=f" {tr('or')} ".join(["cli:PROGRAM", *built_in]),
            ),
        )
    return ModelName(provider, _name(name.removeprefix("models/") if provider == "gemini" else name, typed))


def _program(text: str, typed: str) -> ModelName:
    program, colon, model = text.partition(":")
    if program not in PROGRAMS:
        raise _refusal(
            typed,
            tr("after cli: comes one of {programs}, with no path or arguments", programs=", ".join(PROGRAMS)),
        )
    if program == "ollama" and not model:
        raise _refusal(typed, tr("ollama has no default model, so write cli:ollama:MODEL"))
    return ModelName("cli", f"{program}:{_name(model, typed)}" if colon else program)


def _name(name: str, typed: str) -> str:
    if not _NAME.fullmatch(name) or ".." in name:
        raise _refusal(
            typed, tr("the model's own name must follow, in letters, digits and . _ - : / @ + with no spaces")
        )
    return name


def _refusal(typed: str, remedy: str) -> UsageError:
    return UsageError(
        tr("{typed!r} does not name a model: {remedy}.", typed=shorten(typed, 80), remedy=remedy)
    )
