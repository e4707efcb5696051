"""The Gemini client, held to one request for each call."""

import logging
import math
from typing import Any

from langchain_core.outputs import ChatResult
from langchain_google_genai import ChatGoogleGenerativeAI

from backlog_squad.llm.access import Access
from backlog_squad.llm.catalog import output_limit
from backlog_squad.llm.names import ModelName
from backlog_squad.llm.request import http_options

_SHORTEST_SERVER_TIMEOUT = 10


class _Gemini(ChatGoogleGenerativeAI):
    def _generate(self, *args: Any, **kwargs: Any) -> ChatResult:
        # Left on, the SDK follows a long reply with further requests that no limit would see.
        return super()._generate(*args, **kwargs, automatic_continuation=False)


def client(name: ModelName, access: Access) -> ChatGoogleGenerativeAI:
    # The client logs a warning for an empty reply, which the throttle reports in its own words.
    logging.getLogger("langchain_google_genai").setLevel(logging.ERROR)
    return _Gemini(
        model=name.name,
        api_key=access.key(name),
        base_url=access.url(name),
        api_version="v1beta",
        vertexai=False,
        use_interactions_api=False,
        max_tokens=output_limit(name),
        temperature=None,  # Left out, a `-latest` alias is sent 0.7.
        max_retries=1,  # This client counts attempts, not retries.
        timeout=access.timeout,
        additional_headers={
            "X-Server-Timeout": str(max(math.ceil(access.timeout), _SHORTEST_SERVER_TIMEOUT))
        },
        client_args=http_options(),
    )


def json_options(schema: dict[str, Any]) -> dict[str, Any]:
    return {"response_mime_type": "application/json", "response_json_schema": schema}
