"""Anthropic."""

import re
from collections.abc import Sequence
from typing import Any

import anthropic
from langchain_anthropic import ChatAnthropic
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable

from backlog_squad.llm.access import Access
from backlog_squad.llm.catalog import output_limit
from backlog_squad.llm.names import ModelName
from backlog_squad.llm.request import http_options


class _Anthropic(ChatAnthropic):
    def bind_tools(
        self, tools: Sequence[Any], *, tool_choice: Any = None, **kwargs: Any
    ) -> Runnable[LanguageModelInput, AIMessage]:
        # From generation 5 on, some models refuse a forced call. Those are only offered the tool.
        can_force = re.match(r"claude-[a-z]+-4\b", self.model)
        return super().bind_tools(tools, tool_choice=tool_choice if can_force else None, **kwargs)


def client(name: ModelName, access: Access) -> ChatAnthropic:
    return _Anthropic(
        model=name.name,
        api_key=access.key(name),
        base_url=access.url(name),
        max_tokens=2 * output_limit(name),  # Thinking comes out of the same allowance.
        max_retries=0,
        timeout=access.timeout,
        http_client=anthropic.DefaultHttpxClient(**http_options()),
    )


def json_options(schema: dict[str, Any]) -> dict[str, Any]:
    return {
        "output_config": {"format": {"type": "json_schema", "schema": anthropic.transform_schema(schema)}}
    }
