"""Strict loopback stand-ins for OpenAI's API and for the servers that are modelled on it.

Faults: bad_key, not_found, no_credit, per_minute, overflow, 500, 503, drop, hang, html, redirect, empty,
safety, malformed and max_tokens.
"""

import json
import re

from tests.support.providers_base import Reply, Response, StandIn, require, tokens

_ENDINGS = {"stop": "stop", "max_tokens": "length", "safety": "content_filter", "malformed": "tool_calls"}


_NO_TOOLS_HERE = (
    "Function tools with reasoning_effort are not supported for this model in /v1/chat/completions. "
    "Please use /v1/responses instead."
)


class OpenAIStandIn(StandIn):
    """Plays OpenAI itself. A loopback address cannot show that by its host, so it ends in /responses."""

    MODEL = "openai:gpt-5.6"
    tools_on_chat = False
    FORMATS = ("json_schema", "json_object")
    listed = ("gpt-5.6", "gpt-6")

    def env(self):
        return {
            "LLM_MODEL": self.MODEL,
            "OPENAI_API_KEY": self.KEY,
            "OPENAI_BASE_URL": f"{self.url}/v1/responses",
        }

    def authorised(self, headers):
        return headers.get("authorization") == f"Bearer {self.KEY}"

    def describe(self, path):
        assert path == "/v1/models", path
        return None, {"object": "list", "data": [{"id": model} for model in self.listed]}

    def read(self, request):
        body = request.body
        request.model = self.model_of(request)
        require(not body.get("stream"), "This stand-in does not stream.")
        if "/responses" in request.path:
            messages, functions = body["input"], body.get("tools", [])
            require(body.get("store") is False, "This organization allows no stored responses.")
            require("response_format" not in body, "Unsupported parameter: 'response_format'.")
            # Unless told otherwise, this API makes every optional field a required one.
            require(all(function.get("strict") is False for function in functions), "Invalid schema.")
        else:
            messages, functions = body["messages"], [tool["function"] for tool in body.get("tools", [])]
            require(self.tools_on_chat or not functions, _NO_TOOLS_HERE)
        require("temperature" not in body, "Unsupported value: 'temperature'.")
        require(messages, "Invalid 'messages': empty array.")
        for function in functions:
            require(re.fullmatch(r"[\w-]{1,64}", function["name"]), "Invalid function name.")
            require(function["parameters"].get("type") == "object", "The schema must be an object.")
        require(functions or "tool_choice" not in body, "A choice needs tools.")
        request.tool_names = [function["name"] for function in functions]
        request.system = "\n\n".join(m["content"] for m in messages if m.get("role") == "system")
        request.user = "\n\n".join(m["content"] for m in messages if m.get("role") == "user")
        if wanted := body.get("response_format"):
            require(wanted["type"] in self.FORMATS, "This response_format type is unavailable now.")
            require(wanted["type"] == "json_schema" or "JSON" in request.prompt, "The prompt must say JSON.")
        request.input_tokens = tokens(request.prompt + json.dumps(functions))

    def model_of(self, request):
        require(request.path in ("/v1/chat/completions", "/v1/responses"), f"Unknown path {request.path}")
        require(not isinstance(request.body.get("tool_choice"), dict), "Local servers take no named choice.")
        return request.body["model"]

    def render(self, request, reply):
        arguments = ['{"items": [oops'] if reply.ending == "malformed" else map(json.dumps, reply.calls)
        calls = [{"name": (request.tool_names or ["none"])[0], "arguments": each} for each in arguments]
        if "/responses" in request.path:
            return Response(200, _response(request, reply, calls))
        message = {"role": "assistant", "content": reply.text or None}
        if calls:
            message["tool_calls"] = [
                {"id": f"call_{n}", "type": "function", "function": call} for n, call in enumerate(calls)
            ]
        ending = "tool_calls" if calls and reply.ending == "stop" else _ENDINGS[reply.ending]
        usage = {
            "prompt_tokens": request.input_tokens,
            "completion_tokens": request.output_tokens,
            "total_tokens": request.input_tokens + request.output_tokens,
        }
        choice = {"index": 0, "message": message, "finish_reason": ending}
        return Response(200, {"id": "chat-1", "model": request.model, "choices": [choice], "usage": usage})

    def refuse(self, fault, message=""):
        status, code, said = {
            "invalid": (400, "invalid_value", message),
            "bad_key": (401, "invalid_api_key", f"Incorrect API key provided: {self.KEY[:12]}***."),
            "not_found": (404, "model_not_found", "The model does not exist."),
            "no_credit": (429, "insufficient_quota", "You exceeded your current quota."),
            "per_minute": (429, "rate_limit_exceeded", "Rate limit reached on requests per min."),
            "overflow": (400, "context_length_exceeded", "The maximum context length is 128000 tokens."),
            "500": (500, "server_error", "The server had an error."),
            "503": (503, "server_error", "The engine is overloaded."),
        }[fault]
        headers = {"Retry-After": self.retry_delay} if fault == "per_minute" else {}
        return Response(status, {"error": {"message": said, "code": code}}, headers)


class GatewayStandIn(OpenAIStandIn):
    """OpenAI behind an address that does not say so."""

    def env(self):
        return super().env() | {"OPENAI_BASE_URL": f"{self.url}/v1"}


class CompatibleStandIn(GatewayStandIn):
    """llama-server and its like. LangChain would take this model's name for one that needs /responses."""

    MODEL = "openai:local-codex"
    listed = ("local-codex",)
    tools_on_chat = True
    tools = "called"
    """Or "ignored", when a forced call gets prose, or "refused"."""
    has_props = True

    def get(self, path, headers):
        if path != "/props":
            return super().get(path, headers)
        caps = {"chat_template_caps": {"supports_tool_calls": self.tools == "called"}}
        return Response(200, caps) if self.has_props else self.refuse("not_found")

    def model_of(self, request):
        require(request.path == "/v1/chat/completions", f"Unknown path {request.path}")
        require(self.tools != "refused" or "tools" not in request.body, "tools param requires --jinja flag")
        return super().model_of(request)

    def render(self, request, reply):
        if self.tools == "ignored" and "tools" in request.body:
            reply = Reply('Here is the backlog. Its endpoint returns {"status": "ok"}.')
        elif request.json_schema and reply.text.startswith("{") and reply.ending == "stop":
            reply = Reply(json.dumps(_held_to(request.json_schema, json.loads(reply.text))))
        return super().render(request, reply)


class AzureOpenAIStandIn(OpenAIStandIn):
    MODEL = "azure_openai:backlog-prod"
    has_responses = True

    def env(self):
        return {"LLM_MODEL": self.MODEL, "AZURE_OPENAI_API_KEY": self.KEY, "AZURE_OPENAI_ENDPOINT": self.url}

    def authorised(self, headers):
        return headers.get("api-key") == self.KEY

    def model_of(self, request):
        if version := re.fullmatch(r"/openai/responses\?api-version=(\d{4}-[\w-]+)", request.path):
            require(version[1] >= "2025-03-01", "Enabled only for api-version 2025-03-01-preview and later")
            return request.body["model"]
        route = re.fullmatch(
            r"/openai/deployments/([^/]+)/chat/completions\?api-version=[\w-]+", request.path
        )
        require(route, f"Unknown path {request.path}")
        return route[1]

    def describe(self, path):
        return path.split("/")[3], None

    def post(self, path, headers, body):
        if body.get("messages") != []:
            response = super().post(path, headers, body)
            missing = Response(404, {"error": {"code": "404", "message": "Resource not found"}})
            return missing if "/responses" in path and not self.has_responses else response
        found = self.get(path, headers)
        return found if found.body is not None else self.refuse("invalid", "Invalid 'messages': empty array.")


class DeepSeekStandIn(OpenAIStandIn):
    MODEL = "deepseek:deepseek-flash"
    FORMATS = ("json_object",)
    tools_on_chat = True
    listed = ("deepseek-flash", "deepseek-v4-pro")

    def env(self):
        return {
            "LLM_MODEL": self.MODEL,
            "DEEPSEEK_API_KEY": self.KEY,
            "DEEPSEEK_API_BASE_URL": f"{self.url}/v1",
        }

    def model_of(self, request):
        body = request.body
        require(request.path == "/v1/chat/completions", f"Unknown path {request.path}")
        require("max_completion_tokens" not in body, "The cap is called max_tokens here.")
        thinking, forced = (
            body.get("thinking") != {"type": "disabled"},
            body.get("tool_choice", "auto") != "auto",
        )
        require(not (thinking and forced), "Thinking mode does not support this tool_choice")
        return body["model"]

    def refuse(self, fault, message=""):
        if fault == "no_credit":
            return Response(402, {"error": {"message": "Insufficient Balance"}})
        return super().refuse(fault, message)


def _held_to(schema, value):
    """A grammar meets maxLength by closing the string wherever it has got to."""
    if isinstance(value, dict):
        return {name: _held_to(schema["properties"].get(name, {}), each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_held_to, schema.get("prefixItems") or [schema.get("items", {})] * len(value), value))
    return value[: schema.get("maxLength")] if isinstance(value, str) else value


def _response(request, reply, calls):
    output = [{"type": "reasoning", "id": "rs_1", "summary": []}]
    output += [{"type": "function_call", "id": "fc_1", "call_id": "call_1", **call} for call in calls]
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        output.append({"type": "message", "id": "msg_1", "role": "assistant", "content": content})
    reason = {"max_tokens": "max_output_tokens", "safety": "content_filter"}.get(reply.ending)
    return {
        "id": "resp_1",
        "object": "response",
        "model": request.model,
        "status": "incomplete" if reason else "completed",
        "incomplete_details": reason and {"reason": reason},
        "output": output,
        "usage": {"input_tokens": request.input_tokens, "output_tokens": request.output_tokens},
    }
