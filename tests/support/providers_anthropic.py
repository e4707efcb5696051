"""A strict loopback stand-in for Anthropic's Messages API.

Faults: bad_key, not_found, no_credit, per_minute, overflow, 500, 503, drop, hang, html, redirect, empty,
safety and max_tokens.
"""

import json

from tests.support.providers_base import Response, StandIn, require, tokens

_ENDINGS = {"stop": "end_turn", "max_tokens": "max_tokens", "safety": "refusal"}


class AnthropicStandIn(StandIn):
    MODEL = "anthropic:claude-sonnet-5-6"
    REPLY_FAULTS = ("empty", "safety", "max_tokens")

    def env(self):
        return {"LLM_MODEL": self.MODEL, "ANTHROPIC_API_KEY": self.KEY, "ANTHROPIC_BASE_URL": self.url}

    def authorised(self, headers):
        return headers.get("authorization") == f"Bearer {self.KEY}" and "anthropic-version" in headers

    def describe(self, path):
        assert path.startswith("/v1/models/"), path
        model = path.removeprefix("/v1/models/")
        return model, {"type": "model", "id": model}

    def read(self, request):
        body = request.body
        require(request.path == "/v1/messages", f"Unknown path {request.path}")
        require(0 < body.get("max_tokens", 0) <= 64_000, "max_tokens: out of range")
        request.model = body["model"]
        forced = body.get("tool_choice", {}).get("type") in ("any", "tool")
        require(not (forced and "-5-6" in request.model), "tool_choice: not supported for this model")
        require(body["messages"][-1]["role"] == "user", "The last message must be the user's.")
        require(
            all(tool["input_schema"]["type"] == "object" for tool in body.get("tools", [])), "input_schema"
        )
        if wanted := body.get("output_config", {}).get("format"):
            _check_output_schema(wanted["schema"])
        request.tool_names = [tool["name"] for tool in body.get("tools", [])]
        request.system = _text(body.get("system", ""))
        request.user = "\n\n".join(_text(m["content"]) for m in body["messages"] if m["role"] == "user")
        request.input_tokens = tokens(request.prompt + json.dumps(body.get("tools", [])))

    def render(self, request, reply):
        content = [{"type": "text", "text": reply.text}] if reply.text else []
        content += [
            {"type": "tool_use", "id": f"toolu_{n}", "name": request.tool_names[0], "input": call}
            for n, call in enumerate(reply.calls)
        ]
        message = {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": request.model,
            "content": content,
            "stop_reason": "tool_use" if reply.calls and reply.ending == "stop" else _ENDINGS[reply.ending],
            "usage": {"input_tokens": request.input_tokens, "output_tokens": request.output_tokens},
        }
        return Response(200, message)

    def refuse(self, fault, message=""):
        status, kind, said = {
            "invalid": (400, "invalid_request_error", message),
            "bad_key": (401, "authentication_error", "invalid x-api-key"),
            "not_found": (404, "not_found_error", "model: unknown"),
            "no_credit": (400, "invalid_request_error", "Your credit balance is too low."),
            "per_minute": (429, "rate_limit_error", "This request would exceed your rate limit."),
            "overflow": (400, "invalid_request_error", "prompt is too long: 250000 tokens > 200000 maximum"),
            "500": (500, "api_error", "Internal server error"),
            "503": (529, "overloaded_error", "Overloaded"),
        }[fault]
        headers = {"Retry-After": self.retry_delay} if fault == "per_minute" else {}
        return Response(status, {"type": "error", "error": {"type": kind, "message": said}}, headers)


def _text(content):
    return content if isinstance(content, str) else "".join(block.get("text", "") for block in content)


def _check_output_schema(schema):
    require(not {"maxLength", "maxItems", "minimum", "maximum"} & set(schema), "Unsupported keyword.")
    require(schema.get("type") != "object" or schema.get("additionalProperties") is False, "Open object.")
    for inner in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        _check_output_schema(inner)
