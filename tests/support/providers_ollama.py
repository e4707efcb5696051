"""A strict loopback stand-in for Ollama's API.

Faults: bad_key (a proxy's), not_found, no_tools, overflow, 500, 503, drop, hang, html, redirect, empty and
max_tokens.
"""

import json

from tests.support.providers_base import Response, StandIn, require, tokens


class OllamaStandIn(StandIn):
    MODEL = "ollama:qwen3:8b"
    REPLY_FAULTS = ("empty", "max_tokens")
    capabilities = ("completion", "tools")

    def env(self):
        return {"LLM_MODEL": self.MODEL, "OLLAMA_HOST": self.url.removeprefix("http://")}

    def authorised(self, headers):
        return "authorization" not in headers

    def describe(self, path):
        return None, {"capabilities": self.capabilities}

    def post(self, path, headers, body):
        return self.get(path, headers) if path == "/api/show" else super().post(path, headers, body)

    def read(self, request):
        body = request.body
        require(request.path == "/api/chat", f"Unknown path {request.path}")
        request.model = body["model"]
        request.tool_names = [tool["function"]["name"] for tool in body.get("tools", [])]
        request.system = "\n\n".join(m["content"] for m in body["messages"] if m["role"] == "system")
        request.user = "\n\n".join(m["content"] for m in body["messages"] if m["role"] == "user")
        request.input_tokens = tokens(request.prompt + json.dumps(body.get("tools", [])))
        context = body["options"].get("num_ctx", 4096)
        if request.input_tokens > context:
            require(body.get("truncate", True), "the input length exceeds the context length")
            request.system, request.user = "", request.user[-2 * context :]

    def render(self, request, reply):
        calls = [{"function": {"name": request.tool_names[0], "arguments": call}} for call in reply.calls]
        middle = len(reply.text) // 2
        lines = [
            {"message": {"role": "assistant", "content": reply.text[:middle]}, "done": False},
            {
                "message": {"role": "assistant", "content": reply.text[middle:], "tool_calls": calls},
                "done": False,
            },
            {
                "message": {"role": "assistant", "content": ""},
                "done": True,
                "done_reason": "length" if reply.ending == "max_tokens" else "stop",
                "prompt_eval_count": request.input_tokens,
                "eval_count": request.output_tokens,
            },
        ]
        body = "".join(json.dumps({"model": request.model, **line}) + "\n" for line in lines)
        return Response(200, body, {"Content-Type": "application/x-ndjson"})

    def refuse(self, fault, message=""):
        status, said = {
            "invalid": (400, message),
            "bad_key": (401, "unauthorized"),
            "not_found": (404, "model 'qwen3:8b' not found"),
            "no_tools": (400, "this model does not support tools"),
            "overflow": (400, "the input length exceeds the context length"),
            "500": (500, "the model runner has unexpectedly stopped"),
            "503": (503, "server busy, please try again"),
        }[fault]
        return Response(status, {"error": said})
