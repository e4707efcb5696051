"""Tool calls from a model that makes none: ask for the arguments as JSON, and make the call from them."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.messages.tool import invalid_tool_call, tool_call
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import Field

from backlog_squad.llm.replies import system_and_user

# A server that enforces a schema does not show it to the model, so the prompt has to.
_INSTRUCTION = """\
To call {name}, reply with its arguments as one JSON object and nothing else. {description}
The object must follow this JSON Schema:
{schema}"""

_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
_OPENING = re.compile(r'\{\s*"|\[\s*\{\s*"')
# What can stand between a parser's complaint and the end of a text that was only cut short.
_STUB = re.compile(r'(?:"(?:[^"\\]|\\.)*+\\?|[\w.+\\-]*)\s*\Z', re.DOTALL)
# Each failed parse costs a pass over the text.
_MOST_BROKEN = 20


class JsonAdapter(BaseChatModel):
    """Takes one tool and always asks for a call to it. With no tool it is the inner model."""

    inner: BaseChatModel = Field(repr=False)
    options_for: Callable[[dict[str, Any]], dict[str, Any]]
    """From a JSON Schema to the call options that hold the inner model to it."""

    @property
    def _llm_type(self) -> str:
        return "json-adapter"

    def bind_tools(
        self, tools: Sequence[Any], *, tool_choice: str | None = None, **kwargs: Any
    ) -> Runnable[LanguageModelInput, AIMessage]:
        [tool] = tools
        return self.bind(function=convert_to_openai_tool(tool)["function"])

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        if function := kwargs.get("function"):
            schema = function["parameters"]
            reply = self.inner.invoke(_asking_for(function, messages), stop=stop, **self.options_for(schema))
            reply = as_tool_call(reply, function["name"], schema)
        else:
            reply = self.inner.invoke(messages, stop=stop)
        return ChatResult(generations=[ChatGeneration(message=reply)])


def as_tool_call(reply: AIMessage, name: str, schema: dict[str, Any]) -> AIMessage:
    """Prose stays prose, as it would from any model. Broken JSON becomes an invalid call."""
    text, properties = _THINKING.sub("", reply.text), schema.get("properties", {})
    found = _scan(text)
    fitting = [
        value for value in found.values if isinstance(value, dict) and value.keys() & properties.keys()
    ]
    # After a break, what parses is only a piece of the answer, unless it has the shape of the whole.
    if found.cut_off or (found.broken and not fitting):
        ending = {"finish_reason": "length"} if found.cut_off else {}
        changes: dict[str, Any] = {
            "invalid_tool_calls": [invalid_tool_call(name=name, args=text, id=_call_id())],
            "response_metadata": reply.response_metadata | ending,
        }
    elif found.values:
        list_name = next((key for key, field in properties.items() if field.get("type") == "array"), "items")
        # An answer may be spread over several fences, as it may over several calls.
        distinct = {json.dumps(value): value for value in fitting or found.values}.values()
        calls = [{list_name: value} if isinstance(value, list) else value for value in distinct]
        changes = {"tool_calls": [tool_call(name=name, args=call, id=_call_id()) for call in calls]}
    else:
        return reply
    return reply.model_copy(update={"content": "", **changes})


def has_fields_of(schema: dict[str, Any], value: Any) -> bool:
    """Whether each object has every field that the schema requires, and none that it does not name."""
    if isinstance(value, list):
        return all(has_fields_of(schema.get("items", {}), each) for each in value)
    if not isinstance(value, dict):
        return "properties" not in schema
    fields = schema.get("properties", {})
    return set(schema.get("required", ())) <= value.keys() <= fields.keys() and all(
        has_fields_of(fields[name], each) for name, each in value.items()
    )


def _call_id() -> str:
    return f"call_{uuid4().hex}"


def _asking_for(function: dict[str, Any], messages: list[BaseMessage]) -> list[BaseMessage]:
    system, user = system_and_user(messages)
    instruction = _INSTRUCTION.format(
        name=function["name"],
        description=function.get("description", ""),
        schema=json.dumps(function["parameters"], ensure_ascii=False, separators=(",", ":")),
    )
    return [SystemMessage(f"{system}\n\n{instruction}".lstrip()), HumanMessage(user)]


def _unwrapped(value: Any) -> Any:
    """Models that were trained on tool calls tend to write the whole call."""
    match value:
        case (
            {"name": str(), "arguments": dict(arguments)}
            | {"name": str(), "args": dict(arguments)}
            | {"name": str(), "parameters": dict(arguments)}
        ):
            return arguments
        case [{"name": str()} as call] if (inner := _unwrapped(call)) is not call:
            return inner
    return value


@dataclass
class _Found:
    values: list[Any]
    broken: int = 0
    cut_off: bool = False


def _scan(text: str) -> _Found:
    """The outermost objects, and lists of objects, whatever fences and chatter stand around them."""
    decoder = json.JSONDecoder(strict=False)  # Models put real line breaks in strings.
    found, position = _Found([]), 0
    while found.broken < _MOST_BROKEN and (opening := _OPENING.search(text, position)):
        try:
            value, position = decoder.raw_decode(text, opening.start())
            found.values.append(_unwrapped(value))
        except json.JSONDecodeError as error:
            found.broken += 1
            found.cut_off = bool(_STUB.match(text, error.pos))
            position = len(text) if found.cut_off else max(error.pos, opening.end())
        except (RecursionError, ValueError):
            return _Found([], broken=1)
    return found
