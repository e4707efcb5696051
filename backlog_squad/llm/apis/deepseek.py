"""DeepSeek."""

from typing import Any

from langchain_deepseek import ChatDeepSeek

from backlog_squad.llm.access import Access
from backlog_squad.llm.apis.openai import connection
from backlog_squad.llm.catalog import output_limit
from backlog_squad.llm.names import ModelName

# Thinking is on by default, and a forced tool call is refused while it is.
_NO_THINKING = {"thinking": {"type": "disabled"}}


def client(name: ModelName, access: Access) -> ChatDeepSeek:
    return ChatDeepSeek(
        model=name.name,
        base_url=access.url(name),
        max_tokens=output_limit(name),
        extra_body=_NO_THINKING,
        **connection(name, access),
    )


def json_options(schema: dict[str, Any]) -> dict[str, Any]:
    """DeepSeek takes no schema. It promises only that the reply is JSON."""
    return {"extra_body": {**_NO_THINKING, "response_format": {"type": "json_object"}}}
