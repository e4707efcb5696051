"""What it takes to reach each provider: its key, its address and its package."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from backlog_squad.core.errors import UsageError
from backlog_squad.core.extras import require_extra
from backlog_squad.core.messages import tr
from backlog_squad.llm.names import ModelName
from backlog_squad.llm.sign_in import secrets_in


@dataclass(frozen=True)
class Provider:
    key_setting: str
    url_setting: str
    default_url: str
    package: str
    extra: str
    own_path: str = ""
    """Matches a path that people paste with the address and that the client adds by itself."""


PROVIDERS = {
    "gemini": Provider(
        "GEMINI_API_KEY",
        "GOOGLE_GEMINI_BASE_URL",
        "https://generativelanguage.googleapis.com",
        "langchain_google_genai",
        extra="",
        own_path="/v1beta",
    ),
    "openai": Provider(
        "OPENAI_API_KEY",
        "OPENAI_BASE_URL",
        "https://api.openai.com/v1",
        "langchain_openai",
        extra="openai",
        own_path="/responses|/chat/completions",
    ),
    "azure_openai": Provider(
        "AZURE_OPENAI_API_KEY",
        "AZURE_OPENAI_ENDPOINT",
        "",
        "langchain_openai",
        extra="openai",
        own_path="/openai(/v1)?",
    ),
    "anthropic": Provider(
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_BASE_URL",
        "https://api.anthropic.com",
        "langchain_anthropic",
        extra="anthropic",
        own_path="/v1",
    ),
    "deepseek": Provider(
        "DEEPSEEK_API_KEY",
        "DEEPSEEK_API_BASE_URL",
        "https://api.deepseek.com/v1",
        "langchain_deepseek",
        extra="deepseek",
    ),
    "ollama": Provider(
        "", "OLLAMA_HOST", "http://127.0.0.1:11434", "langchain_ollama", extra="ollama", own_path="/v1|/api"
    ),
}
PROGRAM_PROVIDERS = {"claude": "anthropic", "gemini": "gemini", "codex": "openai", "ollama": "ollama"}

SECRET_NAMES = tuple(provider.key_setting for provider in PROVIDERS.values() if provider.key_setting)
SETTING_NAMES = (
    *SECRET_NAMES,
    *(provider.url_setting for provider in PROVIDERS.values()),
    "AZURE_OPENAI_API_VERSION",
    "OLLAMA_CONTEXT_LENGTH",
)
# Ollama's own default, 4,096 tokens on most machines, is too small for a prompt and its answer.
_DEFAULTS = {"AZURE_OPENAI_API_VERSION": "2024-10-21", "OLLAMA_CONTEXT_LENGTH": "16384"}
_OPENAI_HOSTS = re.compile(r"(?:^|\.)(?:api\.openai|(?:openai|cognitiveservices|services\.ai)\.azure)\.com$")

# Local servers are given words such as "none" for a key, and hiding those would mangle prose.
_SHORTEST_SECRET = 8


@dataclass(frozen=True)
class Access:
    values: Mapping[str, str] = field(repr=False)
    """Provider settings by their environment names."""
    base_url: str | None = field(default=None, repr=False)
    """LLM_BASE_URL, which wins over the provider's own address setting."""
    timeout: float = 300

    def __hash__(self) -> int:
        return hash((frozenset(self.values.items()), self.base_url, self.timeout))

    def for_model(self, name: ModelName, main: ModelName) -> "Access":
        """LLM_BASE_URL belongs to the provider of LLM_MODEL, and must not be sent another's key."""
        shared = not (name.is_built_in or main.is_built_in) and provider_of(name) is provider_of(main)
        return self if shared else replace(self, base_url=None)

    def get(self, setting: str) -> str:
        return (self.values.get(setting) or "").strip() or _DEFAULTS.get(setting, "")

    def key(self, name: ModelName) -> str:
        return self.get(provider_of(name).key_setting)

    def _typed_url(self, provider: Provider) -> str:
        return (self.base_url or self.get(provider.url_setting) or provider.default_url).strip().rstrip("/")

    def url(self, name: ModelName) -> str:
        provider = provider_of(name)
        url = self._typed_url(provider)
        if provider is PROVIDERS["ollama"] and "://" not in url:
            # Ollama's own convention for OLLAMA_HOST is HOST or HOST:PORT.
            url = f"http://{url}" if re.search(r":\d+$", url) else f"http://{url}:11434"
        return re.sub(f"(?<!/)(?:{provider.own_path})$", "", url)

    def url_setting(self, name: ModelName) -> str:
        """The setting that chose the address, or that would change it."""
        provider = provider_of(name)
        chosen = not self.base_url and (self.get(provider.url_setting) or not provider.default_url)
        return provider.url_setting if chosen else "LLM_BASE_URL"

    def redirects(self, name: ModelName) -> bool:
        """Whether requests go somewhere other than the provider's usual address."""
        return self.url(name) != provider_of(name).default_url

    def uses_responses(self, name: ModelName) -> bool:
        """OpenAI's current models take tools only on /responses, which most compatible servers lack."""
        if name.via_json or name.provider not in ("openai", "azure_openai"):
            return False
        url = self._typed_url(provider_of(name))
        own = name.provider == "azure_openai" or _OPENAI_HOSTS.search(urlsplit(url).hostname or "")
        return bool(own or url.endswith("/responses")) != name.other_api

    def scrub(self, text: str) -> str:
        for setting, secret in secrets_in(self.values):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, f"[{setting}]")
        return text


def provider_of(name: ModelName) -> Provider:
    """A program belongs to its maker's provider. A built-in model has none."""
    return PROVIDERS[PROGRAM_PROVIDERS.get(name.program, name.provider)]


def check_access(name: ModelName, access: Access) -> None:
    """Raise UsageError, with the remedy, if the model cannot even be tried. Makes no request."""
    if name.is_built_in:
        return
    provider = provider_of(name)
    key = access.key(name)
    if not re.fullmatch(r"[!-~]*", key):
        raise UsageError(
            tr(
                "{key_setting} holds a space, a line break or a character that no key has. Copy the "
                "key again, with nothing around it.",
                key_setting=provider.key_setting,
            )
        )
    _check_url(name, access)
    if name.program:
        if shutil.which(name.program) is None:
            raise UsageError(
                tr(
                    "{name} needs the {program} program, which is not on PATH. Install it and sign "
                    "in, or choose another model.",
                    name=name,
                    program=name.program,
                )
            )
        return
    if provider.extra:
        require_extra(provider.extra, provider.package)
    if name.provider == "ollama" and not re.fullmatch(
        r"[1-9][0-9]{2,7}", access.get("OLLAMA_CONTEXT_LENGTH")
    ):
        raise UsageError(tr("OLLAMA_CONTEXT_LENGTH must be a number of tokens, such as 16384."))
    keyless = not provider.key_setting or (name.provider == "openai" and access.redirects(name))
    if not key and not keyless:
        raise UsageError(
            tr(
                "{name} needs a key. Set {key_setting} in the environment or in .env.",
                name=name,
                key_setting=provider.key_setting,
            )
        )


def _check_url(name: ModelName, access: Access) -> None:
    url, setting = access.url(name), access.url_setting(name)
    if not url:
        raise UsageError(
            tr(
                "{name} needs an address. Set {setting} to https://RESOURCE.openai.azure.com.",
                name=name,
                setting=setting,
            )
        )
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    # The value is not shown, because a password or a key may be part of it.
    if not sound or re.search(r"[^!-~]|[?#]", url) or "@" in parts.netloc:
        raise UsageError(
            tr(
                "{setting} is not a plain address. Write it as https://HOST or "
                "http://HOST:PORT/PATH, with no password or query.",
                setting=setting,
            )
        )
