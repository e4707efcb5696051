"""What differs between the programs: their flags, their variables and the shape of their output."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from backlog_squad.core.messages import tr, translatable
from backlog_squad.llm.access import Access, provider_of
from backlog_squad.llm.failures import Failure, Kind
from backlog_squad.llm.names import ModelName
from backlog_squad.llm.sign_in import claude_variables

Schema = dict[str, Any] | None


class Dialect:
    """One run of a program. Unless `read` is replaced, its output is one JSON event a line."""

    HELP: ClassVar[tuple[str, ...]] = ("--help",)
    """The arguments that list the flags used here."""
    INHERITED: ClassVar[tuple[str, ...]] = ()
    """Variables that tell it where the user's sign-in is."""
    SIGN_IN: ClassVar[str]
    """What to do when it has no sign-in that works."""

    def __init__(self, name: ModelName, access: Access, show: Callable[[str], None]) -> None:
        self.name = name
        self.access = access
        self.model = name.name.partition(":")[2]
        self.show = show
        self.text = ""
        self.finished = False
        self.ending = "stop"
        self.error = ""
        self.input_tokens = self.output_tokens = 0
        self._line: list[str] = []

    def arguments(self, schema: Schema) -> list[str]:
        raise NotImplementedError

    def variables(self) -> dict[str, str]:
        """Its own provider's key and address, where the user set them. Empty values are dropped."""
        provider = provider_of(self.name)
        return {provider.key_setting: self.access.key(self.name), provider.url_setting: self._address()}

    def stdin(self, prompt: str) -> str:
        return prompt

    def read(self, output: str) -> None:
        *ends, rest = output.split("\n")
        for end in ends:
            line, self._line = "".join([*self._line, end]), []
            try:
                event = json.loads(line)
            except ValueError:
                continue  # Update notices and warnings share the stream.
            if isinstance(event, dict):
                self._on_event(event)
        self._line.append(rest)

    def close(self) -> None:
        self.read("\n")

    def _on_event(self, event: dict[str, Any]) -> None:
        raise NotImplementedError

    def _address(self) -> str:
        return self.access.url(self.name) if self.access.redirects(self.name) else ""

    def _model_flag(self) -> list[str]:
        return ["--model", self.model] if self.model else []

    def _count(self, usage: dict[str, Any] | None) -> None:
        self.input_tokens = (usage or {}).get("input_tokens") or 0
        self.output_tokens = (usage or {}).get("output_tokens") or 0

    def _tool_used(self) -> Failure:
        """The flags should make this impossible, but programs gain tools between releases."""
        return Failure(
            Kind.BAD_REPLY, tr("{name} reached for a tool of its own and was stopped.", name=self.name)
        )


class Claude(Dialect):
    INHERITED = ("CLAUDE_CONFIG_DIR",)
    SIGN_IN = translatable(
        "Run `claude` and sign in, or set a valid CLAUDE_CODE_OAUTH_TOKEN or ANTHROPIC_API_KEY. "
        "The key, if set, is used before the other two."
    )

    def arguments(self, schema: Schema) -> list[str]:
        return [
            *("--print", "--verbose", "--include-partial-messages"),
            *("--input-format", "stream-json", "--output-format", "stream-json"),
            *("--tools", "", "--safe-mode", "--strict-mcp-config", "--disable-slash-commands"),
            *("--system-prompt", "Follow the instructions in the message.", "--no-session-persistence"),
            *(["--json-schema", _inert_json(schema)] if schema else []),
            *self._model_flag(),
        ]

    def variables(self) -> dict[str, str]:
        return {
            **claude_variables(self.access.values),
            **super().variables(),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }

    def stdin(self, prompt: str) -> str:
        # Without client_composed, an @path in a prompt would attach that file to the request.
        message = {"role": "user", "content": prompt}
        event = {"type": "user", "message": message, "parent_tool_use_id": None, "client_composed": True}
        return json.dumps(event) + "\n"

    def _on_event(self, event: dict[str, Any]) -> None:
        match event:
            case {"event": {"content_block": {"type": "tool_use", "name": tool}}} if (
                tool != "StructuredOutput"
            ):
                raise self._tool_used()
            case {"event": {"delta": {"text": str(text)} | {"partial_json": str(text)}}}:
                self.show(text)
            case {"type": "result"}:
                self._on_result(event)

    def _on_result(self, result: dict[str, Any]) -> None:
        usage = result.get("usage") or {}
        self._count(usage)
        self.input_tokens += sum(
            usage.get(f"cache_{kind}_input_tokens") or 0 for kind in ("read", "creation")
        )
        self.ending = result.get("stop_reason") or "stop"
        if result.get("subtype") == "error_max_structured_output_retries":
            self.finished, self.ending = True, "error"
        elif result.get("is_error"):
            self.error = (
                result.get("result") or " ".join(result.get("errors") or []) or tr("an unnamed error")
            )
        else:
            structured = result.get("structured_output")
            self.text = (
                json.dumps(structured, ensure_ascii=False) if structured else result.get("result") or ""
            )
            self.finished = True


class Gemini(Dialect):
    INHERITED = ("GEMINI_CLI_HOME", "GOOGLE_CLOUD_PROJECT")
    SIGN_IN = translatable(
        "It no longer takes a personal Google account. Put a valid key in GEMINI_API_KEY; with a "
        "key and no LLM_MODEL, Gemini is called directly and the program is not needed."
    )

    def arguments(self, schema: Schema) -> list[str]:
        return [
            *("--output-format", "stream-json", "--skip-trust", "--approval-mode", "default"),
            *("--policy", str(Path(__file__).with_name("no_tools.toml"))),
            *("--extensions", "none", "--allowed-mcp-server-names", "none"),
            *self._model_flag(),
        ]

    def stdin(self, prompt: str) -> str:
        # A bare @word is taken for a file to attach, whatever the policy says.
        # A line of JSON gets JSON's own escape, since a backslash before @ would make it invalid.
        lines = prompt.split("\n")
        return "\n".join(line.replace("@", "\\u0040" if line.startswith('{"') else "\\@") for line in lines)

    def close(self) -> None:
        super().close()
        self.text = re.sub(r"\\{1,2}(?:@|u0040)", "@", self.text)

    def _on_event(self, event: dict[str, Any]) -> None:
        match event:
            case {"type": "message", "role": "assistant", "content": str(text)}:
                self.text += text
                self.show(text)
            case {"type": "tool_use"}:
                raise self._tool_used()
            case {"type": "result", "status": "success"}:
                self._count(event.get("stats"))
                self.finished = True
            case {"type": "error", "message": str(text)} | {
                "type": "result",
                "error": {"message": str(text)},
            }:
                self.error = text


class Codex(Dialect):
    HELP = ("exec", "--help")
    INHERITED = ("CODEX_HOME",)
    SIGN_IN = translatable("Run `codex` and sign in, or put a valid key in OPENAI_API_KEY.")
    _FEATURES = ("apps", "hooks", "image_generation", "multi_agent", "plugins", "unified_exec", "view_image")

    def arguments(self, schema: Schema) -> list[str]:
        # --disable refuses a name that its release lacks. That is right for the shell, and for no other.
        settings = ["web_search=disabled", *(f"features.{feature}=false" for feature in self._FEATURES)]
        if address := self._address():
            settings.append(f"openai_base_url={_inert_json(address)}")
        # --output-schema is left out: it refuses a schema with an optional field.
        return [
            *("exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-user-config"),
            *("--sandbox", "read-only", "--disable", "shell_tool"),
            *(part for setting in settings for part in ("--config", setting)),
            *self._model_flag(),
            "-",
        ]

    def variables(self) -> dict[str, str]:
        return {"CODEX_API_KEY": self.access.key(self.name)}

    def _on_event(self, event: dict[str, Any]) -> None:
        match event:
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
                self.text = text  # An earlier message is a preamble.
                self.show(f"{text}\n")
            case {"item": {"type": "command_execution" | "file_change" | "mcp_tool_call" | "web_search"}}:
                raise self._tool_used()
            case {"type": "turn.completed"}:
                self._count(event.get("usage"))
                self.finished = True
            case {"type": "error", "message": str(text)} | {"error": {"message": str(text)}}:
                self.error = text


class Ollama(Dialect):
    HELP = ("run", "--help")
    SIGN_IN = translatable("Run `ollama` and sign in.")

    def arguments(self, schema: Schema) -> list[str]:
        return [
            "run",
            "--nowordwrap",
            "--hidethinking",
            *(["--format", "json"] if schema else []),
            self.model,
        ]

    def read(self, output: str) -> None:
        self.text += output
        self.show(output)

    def close(self) -> None:
        self.finished = True


DIALECTS: dict[str, type[Dialect]] = {"claude": Claude, "gemini": Gemini, "codex": Codex, "ollama": Ollama}


def _inert_json(value: object) -> str:
    """On Windows, npm installs a program as a batch file, whose arguments cmd.exe reads."""
    return re.sub(r"[&|<>^%!()]", lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value))
