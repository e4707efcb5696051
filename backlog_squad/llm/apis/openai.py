"""OpenAI, and any server that speaks its protocol."""

from collections.abc import Sequence
from typing import Any

import openai
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable
from langchain_openai import ChatOpenAI

from backlog_squad.llm.access import Access
from backlog_squad.llm.names import ModelName
from backlog_squad.llm.request import http_options


class _OpenAI(ChatOpenAI):
    def bind_tools(
        self, tools: Sequence[Any], *, tool_choice: Any = None, **kwargs: Any
    ) -> Runnable[LanguageModelInput, AIMessage]:
        # For one tool the two mean the same, and local servers understand "required" but not a name.
        if len(tools) == 1 and tool_choice not in (None, "auto", "none"):
            tool_choice = "required"
        return super().bind_tools(tools, tool_choice=tool_choice, **kwargs)


def client(name: ModelName, access: Access) -> ChatOpenAI:
    # No output cap is sent: it would count hidden reasoning, and servers refuse one that is too high.
    return _OpenAI(model=name.name, base_url=access.url(name), **connection(name, access))


def connection(name: ModelName, access: Access) -> dict[str, Any]:
    """The arguments of every client that is built on OpenAI's."""
    responses = access.uses_responses(name)
    return {
        "use_responses_api": responses,  # Left unset, the client guesses from the model's name.
        "store": False if responses else None,  # The Responses API keeps each exchange unless told not to.
        "api_key": access.key(name) or "none",  # Given no key, the client looks for one by itself.
        "max_retries": 0,
        "timeout": access.timeout,
        "http_client": openai.DefaultHttpxClient(**http_options()),
        "http_socket_options": (),  # Any other value logs a warning where a proxy is set.
    }


def json_options(schema: dict[str, Any]) -> dict[str, Any]:
    # As a plain argument this makes the client raise on a cut-off reply, and its token count is lost.
    response_format = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
    return {"extra_body": {"response_format": response_format}}
