"""Judges a reply that arrived without an error. No client raises on an empty or cut-off one."""

import json
from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage, SystemMessage

from backlog_squad.core.messages import tr
from backlog_squad.llm.failures import Failure, Kind
from backlog_squad.llm.names import ModelName

_CUT_OFF = {"length", "max_tokens", "continuation", "model_context_window_exceeded"}
_BLOCKED = {"refusal", "content_filter"}


def is_cut_off(reply: AIMessage) -> bool:
    return bool(_endings(reply) & _CUT_OFF)


def check_reply(reply: AIMessage, name: ModelName) -> None:
    """Raise Failure unless the reply is whole and holds text or well-formed tool calls."""
    if is_cut_off(reply):
        raise Failure(Kind.CUT_OFF, tr("The reply from {name} was cut off at its output limit.", name=name))
    feedback = reply.response_metadata.get("prompt_feedback") or {}
    if feedback.get("block_reason"):
        raise Failure(
            Kind.BLOCKED, tr("The provider's content filter blocked the prompt for {name}.", name=name)
        )
    if _endings(reply) & _BLOCKED:
        raise Failure(
            Kind.BAD_REPLY, tr("The provider's content filter blocked the reply from {name}.", name=name)
        )
    if reply.invalid_tool_calls or "error" in _endings(reply):
        raise Failure(Kind.MALFORMED, tr("{name} sent a malformed reply.", name=name))
    if not reply.tool_calls and not reply.text.strip():
        raise Failure(Kind.BAD_REPLY, tr("{name} sent an empty reply.", name=name))


def transcript(messages: Sequence[BaseMessage]) -> str:
    """The messages as plain text, with the arguments of tool calls as JSON."""
    parts: list[str] = []
    for message in messages:
        parts.append(message.text)
        if isinstance(message, AIMessage):
            parts += [json.dumps(call["args"], ensure_ascii=False) for call in message.tool_calls]
            parts += [call["args"] or "" for call in message.invalid_tool_calls]
    return "\n\n".join(filter(None, parts))


def system_and_user(messages: Sequence[BaseMessage]) -> tuple[str, str]:
    """For a model that takes no history: the instructions, and everything else."""
    system = [message for message in messages if isinstance(message, SystemMessage)]
    others = [message for message in messages if not isinstance(message, SystemMessage)]
    return transcript(system), transcript(others)


def _endings(reply: AIMessage) -> set[str]:
    keys = ("normalized_finish_reason", "finish_reason", "stop_reason", "done_reason")
    return {str(reply.response_metadata.get(key)).lower() for key in keys}
