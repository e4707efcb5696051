"""From a model's name to its real client. Each library is imported only when a run needs it."""

import os
import threading
from functools import lru_cache

import langsmith
from langchain_core.language_models import BaseChatModel

from backlog_squad.llm.access import Access, check_access
from backlog_squad.llm.names import ModelName

# The libraries read these from the environment whatever arguments they are given.
_LIBRARY_SWITCHES = (
    "GOOGLE_GENAI_CLIENT_MODE",
    "GOOGLE_GENAI_USE_ENTERPRISE",
    "GOOGLE_GENAI_USE_VERTEXAI",
    "LANGCHAIN_HANDLER",
    "LANGCHAIN_TRACING",
    "LANGSMITH_GATEWAY",
)
_building = threading.Lock()


def ignore_library_switches() -> None:
    """Keep variables that were set for other programs from uploading or rerouting a spec."""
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
    if name.is_outline:
        from backlog_squad.llm.outline import OutlineModel

        return OutlineModel()
    from backlog_squad.llm.gemini import gemini_client

    return gemini_client(name, access)
