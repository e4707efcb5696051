"""Ollama's own HTTP API."""

import json
from typing import Any

import httpx
from langchain_ollama import ChatOllama

from backlog_squad.llm.access import Access
from backlog_squad.llm.catalog import output_limit
from backlog_squad.llm.names import ModelName
from backlog_squad.llm.request import http_options


def client(name: ModelName, access: Access) -> ChatOllama:
    return ChatOllama(
        model=name.name,
        base_url=access.url(name),
        num_ctx=int(access.get("OLLAMA_CONTEXT_LENGTH")),
        num_predict=2 * output_limit(name),  # Thinking comes out of the same allowance.
        sync_client_kwargs={"timeout": access.timeout, "auth": _forbid_truncation, **http_options()},
    )


def json_options(schema: dict[str, Any]) -> dict[str, Any]:
    return {"format": schema}


def _forbid_truncation(request: httpx.Request) -> httpx.Request:
    """Ollama silently drops the part of a prompt that does not fit, unless it is told not to.

    The client has no argument for that, and `auth` is the one place where httpx lets a body be replaced.
    """
    body = json.loads(request.content) | {"truncate": False, "shift": False}
    del request.headers["Content-Length"]
    return httpx.Request(
        request.method, request.url, headers=request.headers, json=body, extensions=request.extensions
    )
