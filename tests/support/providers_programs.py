"""Stand-ins for the claude, gemini, codex and ollama programs.

`env()` has a PATH with nothing on it but the stand-in, so a real program cannot be started by mistake. Apply
it to the environment, as well as to the settings. Each request's `body` says how the program was started.

Faults: bad_key, not_found, per_minute, per_day, overflow, 500, 503, crash, hang, stall (a hang after some
output, with a child), flood, tool, drop, empty and max_tokens.
`noisy = True` adds chatter to both streams, and `wrap_json` puts fences around a call.
"""

import json
import re
import signal
import sys
import threading
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.providers_base import Response, StandIn, require, tokens

_PROMPT = re.compile(r"<instructions>\n(.*?)\n</instructions>\n\n<request>\n(.*)\n</request>\n", re.S)
_ERRORS = {
    "per_minute": "API Error: 429 rate limit reached",
    "per_day": "You've hit your usage limit. Try again at 5 pm.",
    "not_found": "The model nope was not found.",
    "overflow": "Prompt is too long",
    "500": "API Error: 500 Internal server error",
    "503": "API Error: 503 Overloaded",
}


class ProgramStandIn(StandIn):
    """`FLAGS` maps each flag of the real program that matters here to whether it takes a value."""

    REPLY_FAULTS = ("empty", "max_tokens")
    KEY_SETTING = KEY_VARIABLE = None
    NOISE = 'Update available!\n[1, 2]\n{"type": "something_new"}\n{broken\n'
    noisy = leaves_child = False

    def __enter__(self):
        super().__enter__()
        self.children = []
        self.waiting, self.released = threading.Event(), threading.Event()
        self._folder = TemporaryDirectory()
        self.program = Path(self._folder.name, self.MODEL.split(":")[1])
        self.program.write_text(
            f"#!{sys.executable} -IS\n"
            f"import sys; sys.path.append({str(Path(__file__).parent)!r})\n"
            f"from providers_program_stub import main; main({self._server.server_port})\n"
        )
        self.program.chmod(0o700)
        return self

    def __exit__(self, *exception):
        self.released.set()
        self._folder.cleanup()
        super().__exit__(*exception)

    def env(self):
        key = {self.KEY_SETTING: self.KEY} if self.KEY_SETTING else {}
        return {"LLM_MODEL": self.MODEL, "PATH": self._folder.name, **key}

    def authorised(self, headers):
        return headers.get(self.KEY_VARIABLE, self.KEY) == self.KEY

    def post(self, path, headers, body):
        if "child" in body:
            self.children.append(body["child"])
            return _acts()
        if "wait" in body:
            self.waiting.set()
            self.released.wait()
            return _acts()
        if body["argv"][-1] == "--help":
            self.probes.append(body["argv"])
            return _acts(("out", "\n".join(f"  {flag}  Does a thing." for flag in self.FLAGS)))
        if body["argv"][0] == "show":
            return self.get(body["argv"], body["env"])
        return super().post(path, body["env"], body)

    def describe(self, path):
        return None, []

    def read(self, request):
        flags, words, arguments = {}, [], iter(request.body["argv"])
        for argument in arguments:
            if argument.startswith("--"):
                require(argument in self.FLAGS, f"error: unknown option '{argument}'")
                flags.setdefault(argument, []).append(next(arguments) if self.FLAGS[argument] else True)
            else:
                words.append(argument)
        request.model = flags.get("--model", [""])[0]
        parts = _PROMPT.fullmatch(self.prompt_of(request, flags, words))
        request.system, request.user = parts[1], parts[2]
        request.input_tokens = tokens(request.prompt)

    def render(self, request, reply):
        acts = [("leave_child", None)] if self.leaves_child else []
        output = self.answered(request, reply)
        if self.noisy:
            acts.append(("err", "\x1b[2K⠋ loading\r" * 8000))
            output = self.NOISE + output
        # Cut in the middle of a line, and of a character if one is there.
        raw = output.encode()
        cut = raw.find(b"\xc3") + 1 or len(raw) // 2
        return _acts(
            *acts, *[("out", part.decode(errors="surrogateescape")) for part in (raw[:cut], raw[cut:])]
        )

    def refuse(self, fault, message=""):
        match fault:
            case "invalid":
                return _acts(("err", message), ("exit", 2))
            case "crash":
                return _acts(
                    ("out", self.piece('{"items": [')), ("err", "panic: oh no\n"), ("kill", signal.SIGKILL)
                )
            case "stall":
                return _acts(("leave_child", None), ("out", self.piece("Pensando")), ("wait", None))
            case "flood":
                return _acts(("flood", None))
            case "tool":
                return _acts(("out", _lines(self.tool_event())), ("wait", None))
        return _acts(*self.failed(self.SIGNED_OUT if fault == "bad_key" else _ERRORS[fault]), ("exit", 1))


class ClaudeStandIn(ProgramStandIn):
    MODEL = "cli:claude"
    KEY_SETTING = KEY_VARIABLE = "ANTHROPIC_API_KEY"
    SIGNED_OUT = "Not logged in · Please run /login"
    FLAGS = dict.fromkeys(
        ("--input-format", "--output-format", "--tools", "--system-prompt", "--json-schema", "--model"), True
    ) | dict.fromkeys(
        (
            *("--print", "--verbose", "--include-partial-messages", "--safe-mode", "--strict-mcp-config"),
            *("--disable-slash-commands", "--no-session-persistence"),
        ),
        False,
    )

    def tool_event(self):
        return {"type": "stream_event", "event": {"content_block": {"type": "tool_use", "name": "Bash"}}}

    def prompt_of(self, request, flags, words):
        require(
            not words and {"--print", "--verbose"} <= set(flags), "stream-json needs --print and --verbose"
        )
        require(
            flags["--output-format"] == flags["--input-format"] == ["stream-json"], "Not the event format."
        )
        require(flags.get("--tools") == [""] and "--strict-mcp-config" in flags, "Tools are on.")
        require("--safe-mode" in flags, "The user's hooks are on.")
        event = json.loads(request.body["stdin"])
        require(event.get("client_composed"), "An @path would be attached.")
        return event["message"]["content"]

    def piece(self, text):
        return _lines({"type": "stream_event", "event": {"delta": {"type": "text_delta", "text": text}}})

    def answered(self, request, reply):
        usage = {"input_tokens": 3, "cache_read_input_tokens": request.input_tokens - 3}
        result = {
            "type": "result",
            "is_error": False,
            "result": reply.text,
            "stop_reason": "max_tokens" if reply.ending == "max_tokens" else "end_turn",
            "usage": usage | {"output_tokens": request.output_tokens},
        }
        if "--json-schema" in request.body["argv"] and re.fullmatch(r"\{.*\]\}", reply.text):
            result |= {"result": "Done.", "structured_output": json.loads(reply.text)}
        return "".join(map(self.piece, _halves(reply.text))) + _lines(result)

    def failed(self, said):
        return [("out", _lines({"type": "result", "subtype": "success", "is_error": True, "result": said}))]


class GeminiProgramStandIn(ProgramStandIn):
    MODEL = "cli:gemini:gemini-3.8-flash"
    KEY_SETTING = KEY_VARIABLE = "GEMINI_API_KEY"
    SIGNED_OUT = "Please set an Auth method in your settings.json"
    FLAGS = {"--skip-trust": False} | dict.fromkeys(
        (
            "--output-format",
            "--approval-mode",
            "--policy",
            "--extensions",
            "--allowed-mcp-server-names",
            "--model",
        ),
        True,
    )

    def tool_event(self):
        return {"type": "tool_use", "tool_name": "read_file"}

    def prompt_of(self, request, flags, words):
        require(not words and flags["--output-format"] == ["stream-json"], "Not the event format.")
        require("--skip-trust" in flags, "FatalUntrustedWorkspaceError")
        [rule] = tomllib.loads(Path(flags["--policy"][0]).read_text())["rule"]
        require((rule["toolName"], rule["decision"]) == ("*", "deny"), "Tools are on.")
        require(not re.search(r"(?<!\\)@", request.body["stdin"]), "An @path would be attached.")
        return request.body["stdin"]

    def piece(self, text):
        return _lines({"type": "message", "role": "assistant", "content": text, "delta": True})

    def answered(self, request, reply):
        echo = {"type": "message", "role": "user", "content": request.body["stdin"]}
        stats = {"input_tokens": request.input_tokens, "output_tokens": request.output_tokens}
        result = {"type": "result", "status": "success", "stats": stats}
        return _lines(echo) + "".join(map(self.piece, _halves(reply.text))) + _lines(result)

    def failed(self, said):
        if said == self.SIGNED_OUT:
            return [("err", said)]
        return [("out", _lines({"type": "result", "status": "error", "error": {"message": said}}))]


class CodexStandIn(ProgramStandIn):
    MODEL = "cli:codex"
    KEY_SETTING, KEY_VARIABLE = "OPENAI_API_KEY", "CODEX_API_KEY"
    SIGNED_OUT = "unexpected status 401 Unauthorized"
    FLAGS = dict.fromkeys(("--sandbox", "--disable", "--config", "--model"), True) | dict.fromkeys(
        ("--json", "--ephemeral", "--skip-git-repo-check", "--ignore-user-config"), False
    )

    def tool_event(self):
        return {"type": "item.started", "item": {"type": "command_execution", "command": "ls"}}

    def prompt_of(self, request, flags, words):
        require(words == ["exec", "-"] and "--json" in flags, "Not the event format.")
        require("--skip-git-repo-check" in flags, "Not inside a trusted directory.")
        require("shell_tool" in flags["--disable"] and flags["--sandbox"] == ["read-only"], "Tools are on.")
        require("--ignore-user-config" in flags, "The user's MCP servers are on.")
        return request.body["stdin"]

    def piece(self, text):
        return _lines({"type": "item.completed", "item": {"type": "agent_message", "text": text}})

    def answered(self, request, reply):
        usage = {"input_tokens": request.input_tokens, "output_tokens": request.output_tokens}
        retried = _lines({"type": "error", "message": "Reconnecting... 1/5"})
        return retried + self.piece(reply.text) + _lines({"type": "turn.completed", "usage": usage})

    def failed(self, said):
        return [("out", _lines({"type": "turn.failed", "error": {"message": said}}))]


class OllamaProgramStandIn(ProgramStandIn):
    MODEL = "cli:ollama:qwen3:8b"
    SIGNED_OUT = "401 Unauthorized"
    FLAGS = {"--format": True} | dict.fromkeys(("--nowordwrap", "--hidethinking"), False)
    NOISE = ""

    def prompt_of(self, request, flags, words):
        require(len(words) == 2 and words[0] == "run", "Error: requires a model")
        require("--nowordwrap" in flags, "Lines would be broken inside JSON strings.")
        request.model = words[1]
        return request.body["stdin"]

    def piece(self, text):
        return text

    def answered(self, request, reply):
        return f"{reply.text}\n\n"

    def failed(self, said):
        return [("err", f"\x1b[?25l\x1b[2K\x1b[?25hError: {said}\n")]


def _acts(*acts):
    return Response(200, list(acts))


def _lines(event):
    return json.dumps(event, ensure_ascii=False) + "\n"


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]
