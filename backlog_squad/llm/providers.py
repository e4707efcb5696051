"""From a model's name to its real client. Each library is imported only when a run needs it."""

import os
import threading
from functools import lru_cache
from importlib import import_module

import langsmith
from langchain_core.language_models import BaseChatModel

from backlog_squad.llm.access import Access, check_access
from backlog_squad.llm.json_adapter import JsonAdapter
from backlog_squad.llm.names import ModelName
from backlog_squad.llm.programs.model import ProgramModel

# The libraries read these from the environment whatever arguments they are given. OpenAI's client also
# serves other providers, who would be sent what it finds.
_LIBRARY_SWITCHES = (
    "ANTHROPIC_CUSTOM_HEADERS",
    "ANTHROPIC_PROXY",
    "AZURE_OPENAI_AD_TOKEN",
    "GOOGLE_GENAI_CLIENT_MODE",
    "GOOGLE_GENAI_USE_ENTERPRISE",
    "GOOGLE_GENAI_USE_VERTEXAI",
    "LANGCHAIN_HANDLER",
    "LANGCHAIN_TRACING",
    "LANGSMITH_GATEWAY",
    "LC_OUTPUT_VERSION",
    "OLLAMA_API_KEY",
    "OPENAI_API_BASE",
    "OPENAI_CUSTOM_HEADERS",
    "OPENAI_ORGANIZATION",
    "OPENAI_ORG_ID",
    "OPENAI_PROJECT_ID",
    "OPENAI_PROXY",
)
_building = threading.Lock()


def ignore_library_switches() -> None:
    """Keep variables that were set for other programs from uploading or rerouting a prompt."""
    langsmith.configure(enabled=False)
    for switch in _LIBRARY_SWITCHES:
        os.environ.pop(switch, None)


def connect(name: ModelName, access: Access) -> BaseChatModel:
    """The unthrottled client, which makes one request for each call and is safe to share."""
    with _building:
        return _client(name, access)


@lru_cache(maxsize=16)
def _client(name: ModelName, access: Access) -> BaseChatModel:
    ignore_library_switches()
    check_access(name, access)
    if name.program:
        return JsonAdapter(
            inner=ProgramModel(model=name, access=access), options_for=lambda schema: {"schema": schema}
        )
    api = import_module(f"backlog_squad.llm.apis.{name.provider}")
    client: BaseChatModel = api.client(name, access)
    return JsonAdapter(inner=client, options_for=api.json_options) if name.via_json else client
