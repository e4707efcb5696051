"""Checks a model's key and name, and whether a local server makes tool calls. It loads no LangChain."""

import re
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

import requests

from backlog_squad.core.errors import ModelUnavailable
from backlog_squad.core.messages import tr
from backlog_squad.llm.access import Access, check_access
from backlog_squad.llm.failures import (
    ANOTHER_MODEL,
    ErrorReply,
    Failure,
    Kind,
    classify,
    classify_error_reply,
    quote,
)
from backlog_squad.llm.names import ModelName
from backlog_squad.llm.programs.dialects import DIALECTS
from backlog_squad.llm.programs.launch import diagnose, launch

_PATIENCE = 30
_TRIAL_CALL = {
    "messages": [{"role": "user", "content": "Call ready."}],
    "tools": [
        {
            "type": "function",
            "function": {"name": "ready", "parameters": {"type": "object", "properties": {}}},
        }
    ],
    "tool_choice": "required",
    "max_tokens": 48,
}


def probe_model(name: ModelName, access: Access) -> str:
    """A sentence on what was confirmed. Raises UsageError or ModelUnavailable, with the remedy."""
    check_access(name, access)
    access = replace(access, timeout=min(access.timeout, _PATIENCE))
    try:
        return _PROBES[name.provider](name, access)
    except (Failure, OSError) as error:
        failure = classify(error, name, access)
        remedy = "" if failure.kind is Kind.DEAD else failure.remedy
        raise ModelUnavailable(f"{failure} {remedy}".strip()) from None


def _gemini(name: ModelName, access: Access) -> str:
    _body(
        _send(name, access, f"/v1beta/models/{name.name}", {"x-goog-api-key": access.key(name)}), name, access
    )
    return _confirmed(name)


def _anthropic(name: ModelName, access: Access) -> str:
    headers = {"Authorization": f"Bearer {access.key(name)}", "anthropic-version": "2023-06-01"}
    _body(_send(name, access, f"/v1/models/{name.name}", headers), name, access)
    return _confirmed(name)


def _listing(name: ModelName, access: Access) -> str:
    """Compatible servers all list their models, and few can look one up."""
    response = _send(name, access, "/models", {"Authorization": f"Bearer {access.key(name) or 'none'}"})
    if response.status_code == 403 and "api.model.read" in response.text:
        return tr("The key was accepted. It may not list models, so {name} was not confirmed.", name=name)
    entries = _body(response, name, access).get("data") or []
    listed = [str(entry.get("id")) for entry in entries if isinstance(entry, dict)]
    # Ollama lists NAME as NAME:latest, and gateways take NAME:VARIANT for a NAME that they list.
    if {name.name, f"{name.name}:latest", name.name.rpartition(":")[0]} & set(listed):
        return _confirmed(name)
    offered = quote(", ".join(get_close_matches(name.name, listed, cutoff=0)), access) or "nothing"
    if len(listed) < 2:
        # llama-server answers to any name with the one model that it has loaded.
        return tr(
            "The server answered. It lists {offered}, so {name} was not confirmed.",
            offered=offered,
            name=name,
        )
    raise Failure(
        Kind.DEAD,
        tr(
            "The server does not list {name}. Check the name in LLM_MODEL; it has {offered}.",
            name=name,
            offered=offered,
        ),
    )


def _openai(name: ModelName, access: Access) -> str:
    found = _listing(name, access)
    if name.via_json or access.uses_responses(name):
        return found
    try:
        return found if _makes_tool_calls(name, access) else f"{found} {_without_tools(name)}"
    except (Failure, OSError, LookupError, TypeError, AttributeError):
        return tr("{found} Whether it makes tool calls could not be told.", found=found)


def _makes_tool_calls(name: ModelName, access: Access) -> bool:
    """llama-server says so at /props. Any other server is asked for one call of a few tokens."""
    headers = {"Authorization": f"Bearer {access.key(name) or 'none'}"}
    root = replace(access, base_url=access.url(name).removesuffix("/v1"))
    if stated := re.search(
        r'"supports_tool_calls":\s*(true|false)', _send(name, root, "/props", headers).text
    ):
        return stated[1] == "true"
    response = _send(name, access, "/chat/completions", headers, {"model": name.name, **_TRIAL_CALL})
    try:
        message = _body(response, name, access)["choices"][0]["message"]
    except Failure as failure:
        if failure.instead:
            return not failure.instead.via_json
        raise
    if message.get("tool_calls"):
        return True
    if not message["content"] or "<think>" in message["content"]:
        raise Failure(Kind.CUT_OFF, tr("{name} spent its few tokens on thinking.", name=name))
    return False


def _without_tools(name: ModelName) -> str:
    return tr(
        "It makes no tool calls, so a run will change over to JSON. To start there, name it json:{name}.",
        name=name,
    )


def _azure_openai(name: ModelName, access: Access) -> str:
    """A key cannot list deployments. A request with no messages is refused only after both are found."""
    version = access.get("AZURE_OPENAI_API_VERSION")
    path = f"/openai/deployments/{name.name}/chat/completions?api-version={version}"
    response = _send(name, access, path, {"api-key": access.key(name)}, {"messages": []})
    if response.status_code == 400 and "OperationNotSupported" in response.text:
        return tr(
            "{name} was found. It has no chat completions, and the Responses API was not tried.", name=name
        )
    if not (response.status_code == 400 and "messages" in response.text):
        _body(response, name, access)
    return _confirmed(name)


def _ollama(name: ModelName, access: Access) -> str:
    shown = _body(_send(name, access, "/api/show", {}, {"model": name.name}), name, access)
    if not name.via_json and "tools" not in shown.get("capabilities", ["tools"]):
        return tr("Ollama has {name}. {without_tools}", name=name.name, without_tools=_without_tools(name))
    return tr("Ollama has {name}.", name=name.name)


def _program(name: ModelName, access: Access) -> str:
    dialect = DIALECTS[name.program](name, access, lambda text: None)
    printed: list[str] = []
    ended = launch(dialect, dialect.HELP, "", printed.append)
    if ended.status:
        raise diagnose(dialect, ended)
    known = set(re.findall(r"--[\w-]+", "".join(printed) + ended.errors))
    used = {argument for argument in dialect.arguments({"type": "object"}) if argument.startswith("--")}
    if missing := ", ".join(sorted(used - known)):
        raise Failure(
            Kind.DEAD,
            tr(
                "This {program} lacks {missing}. Update it, or {another}.",
                program=name.program,
                missing=missing,
                another=tr(ANOTHER_MODEL),
            ),
        )
    if name.program != "ollama":
        return tr(
            "{program} starts and has the flags that we use. Its sign-in and model were not checked.",
            program=name.program,
        )
    ended = launch(dialect, ["show", dialect.model], "", printed.append)
    if ended.status:
        raise diagnose(dialect, ended)
    return tr("Ollama has {model}.", model=dialect.model)


_PROBES = {
    "gemini": _gemini,
    "openai": _openai,
    "azure_openai": _azure_openai,
    "anthropic": _anthropic,
    "deepseek": _listing,
    "ollama": _ollama,
    "cli": _program,
}


def _confirmed(name: ModelName) -> str:
    return tr("{name} was found, and access was granted.", name=name)


def _send(
    name: ModelName, access: Access, path: str, headers: dict[str, str], body: dict[str, Any] | None = None
) -> requests.Response:
    return requests.request(
        "POST" if body else "GET",
        access.url(name) + path,
        headers=headers,
        json=body,
        auth=lambda request: request,  # With no `auth`, a password from ~/.netrc would replace the key.
        timeout=access.timeout,
        allow_redirects=False,
    )


def _body(response: requests.Response, name: ModelName, access: Access) -> dict[str, Any]:
    try:
        body = response.json()
    except ValueError:
        body = response.text
    if response.status_code >= 300:
        raise classify_error_reply(ErrorReply(response.status_code, body, response.headers), name, access)
    if not isinstance(body, dict):
        raise Failure(
            Kind.DEAD,
            tr(
                "The server for {name} did not answer as its API does. Check any proxy, and {url_setting}.",
                name=name,
                url_setting=access.url_setting(name),
            ),
        )
    return body
