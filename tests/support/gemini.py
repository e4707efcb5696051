"""A strict loopback stand-in for the Gemini API, for the real client to talk to.

Faults: bad_key, not_found, per_minute, per_day, limit_zero, bare_429, overflow, 500, 503, drop, hang,
html, redirect, empty, no_candidates, blocked_prompt, safety, malformed, max_tokens and continuation.
"""

import base64
import json
import re

from tests.support.providers_base import Response, StandIn, require, tokens

_PATH = re.compile(r"/v1beta/models/([^:]+):(generateContent|streamGenerateContent\?alt=sse)")
_PLACEHOLDER = b"skip_thought_signature_validator"
_ENDINGS = {
    "stop": "STOP",
    "max_tokens": "MAX_TOKENS",
    "safety": "SAFETY",
    "malformed": "MALFORMED_FUNCTION_CALL",
    "continuation": "CONTINUATION",
}
_PER_MINUTE = "GenerateRequestsPerMinutePerProjectPerModel-FreeTier"
_PER_DAY = "GenerateRequestsPerDayPerProjectPerModel-FreeTier"


class GeminiStandIn(StandIn):
    MODEL = "gemini-3.5-flash-lite"
    REPLY_FAULTS = (*StandIn.REPLY_FAULTS, "no_candidates", "blocked_prompt", "continuation")

    def env(self):
        return {"GEMINI_API_KEY": self.KEY, "LLM_BASE_URL": self.url}

    def authorised(self, headers):
        return headers.get("x-goog-api-key") == self.KEY

    def describe(self, path):
        model = path.removeprefix("/v1beta/models/")
        return model, {"name": f"models/{model}"}

    def read(self, request):
        route, body = _PATH.fullmatch(request.path), request.body
        require(route, f"Unknown path {request.path}")
        request.model = route[1]
        require(int(request.headers.get("x-server-timeout", 10)) >= 10, "The deadline is too short.")
        require("temperature" not in body.get("generationConfig", {}), "Sampling values are not taken.")
        contents = body.get("contents")
        require(contents and all(turn.get("parts") for turn in contents), "contents is not specified")
        require(contents[-1]["role"] == "user", "The last turn must be the user's.")
        functions = [each for tool in body.get("tools", []) for each in tool["functionDeclarations"]]
        for function in functions:
            _check_schema(function.get("parameters") or {})
        request.tool_names = [function["name"] for function in functions]
        allowed = body.get("toolConfig", {}).get("functionCallingConfig", {}).get("allowedFunctionNames", [])
        require(set(allowed) <= set(request.tool_names), "An allowed function is not declared.")
        _check_history(contents, request.model)
        request.system = _text([body.get("systemInstruction", {"parts": []})])
        request.user = _text(turn for turn in contents if turn["role"] == "user")
        history = [
            part.get("functionCall") or part.get("functionResponse") or part.get("text")
            for turn in contents
            for part in turn["parts"]
            if turn["role"] == "model" or "text" not in part
        ]
        extras = "".join(json.dumps(each, ensure_ascii=False) for each in [*functions, *history])
        request.input_tokens = tokens(request.system + request.user + extras)

    def render(self, request, reply):
        if reply.ending == "no_candidates":
            return Response(200, {"modelVersion": request.model})
        if reply.ending == "blocked_prompt":
            return Response(200, {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}})
        parts = [{"text": reply.text}] if reply.text else []
        parts += [{"functionCall": {"name": request.tool_names[0], "args": call}} for call in reply.calls]
        candidate = {"content": {"role": "model"}, "finishReason": _ENDINGS[reply.ending], "index": 0}
        if reply.ending == "continuation":
            parts, candidate["continuationToken"] = [{"text": "The first half"}], "bW9yZQ=="
        if parts:
            parts[0]["thoughtSignature"] = base64.b64encode(_signature(request.model)).decode()
            candidate["content"]["parts"] = parts
        usage = {
            "promptTokenCount": request.input_tokens,
            "candidatesTokenCount": request.output_tokens,
            "totalTokenCount": request.input_tokens + request.output_tokens,
        }
        body = {"candidates": [candidate], "usageMetadata": usage, "modelVersion": request.model}
        if request.path.endswith("sse"):
            return Response(200, f"data: {json.dumps(body)}\n\n", {"Content-Type": "text/event-stream"})
        return Response(200, body)

    def refuse(self, fault, message=""):
        match str(fault):
            case "invalid":
                return _error(400, "INVALID_ARGUMENT", message)
            case "bad_key":
                reason = _detail("ErrorInfo", reason="API_KEY_INVALID")
                return _error(400, "INVALID_ARGUMENT", "API key not valid.", reason)
            case "overflow":
                said = "The input token count (1200000) exceeds the maximum number of tokens allowed."
                return _error(400, "INVALID_ARGUMENT", said)
            case "not_found":
                return _error(404, "NOT_FOUND", "This model is not found for API version v1beta.")
            case "per_minute":
                return self._quota(15, _PER_MINUTE)
            case "per_day":
                return self._quota(500, _PER_MINUTE, _PER_DAY)
            case "limit_zero":
                return self._quota(0, _PER_DAY, _PER_MINUTE)
            case "bare_429":
                return _error(429, "RESOURCE_EXHAUSTED", "Resource exhausted: token limit reached.")
            case "500":
                return _error(500, "INTERNAL", "An internal error has occurred.")
            case "503":
                return _error(503, "UNAVAILABLE", "The model is overloaded.")
        raise ValueError(f"Unknown fault {fault!r}")

    def _quota(self, limit, *quota_ids):
        return _error(
            429,
            "RESOURCE_EXHAUSTED",
            f"Quota exceeded for metric: generate_content_free_tier_requests, limit: {limit}",
            _detail("QuotaFailure", violations=[{"quotaId": quota_id} for quota_id in quota_ids]),
            _detail("RetryInfo", retryDelay=f"{self.retry_delay}s"),
        )


def _error(code, status, message, *details):
    error = {"code": code, "status": status, "message": message}
    return Response(code, {"error": error | ({"details": list(details)} if details else {})})


def _detail(kind, **fields):
    return {"@type": f"type.googleapis.com/google.rpc.{kind}", **fields}


def _text(turns):
    return "\n\n".join(part["text"] for turn in turns for part in turn["parts"] if "text" in part)


def _signature(model):
    return f"signed by {model}".encode()


def _check_schema(schema):
    require(not {"$ref", "$defs", "additionalProperties"} & set(schema), "Unknown name in a schema.")
    require(str(schema.get("type")).upper() != "ARRAY" or schema.get("items"), "items: missing field.")
    require("" not in schema.get("enum", []), "enum: cannot be empty.")
    properties = schema.get("properties", {})
    require(set(schema.get("required", [])) <= set(properties), "required: property is not defined.")
    for inner in [*properties.values(), *schema.get("anyOf", []), *filter(None, [schema.get("items")])]:
        _check_schema(inner)


def _check_history(contents, model):
    """Every call is answered, and each step since the user last wrote carries its signature."""
    last_words = max(
        (n for n, turn in enumerate(contents) if turn["role"] == "user" and _text([turn])), default=0
    )
    for position, turn in enumerate(contents):
        calls = [part for part in turn["parts"] if "functionCall" in part]
        if not calls:
            continue
        results = [part for part in contents[position + 1]["parts"] if "functionResponse" in part]
        require(len(results) == len(calls), "Each function call needs one function response.")
        if position > last_words:
            signature = base64.urlsafe_b64decode(calls[0].get("thoughtSignature", ""))
            require(signature, "Function call is missing a thought_signature.")
            require(signature in (_signature(model), _PLACEHOLDER), "Corrupted thought signature.")
