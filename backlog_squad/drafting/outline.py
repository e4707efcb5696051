"""The outline drafter: rules in the place of a language model, behind the same interface."""

from collections.abc import Sequence
from typing import Any

from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable

from backlog_squad.backlog.item import Stage
from backlog_squad.drafting.brief import Brief
from backlog_squad.drafting.outline_rules import Outline
from backlog_squad.drafting.tool_schema import TOOL_NAME


class OutlineModel(BaseChatModel):
    """Reads the same job that a model would, and answers with the same tool call."""

    @property
    def _llm_type(self) -> str:
        return "outline"

    def bind_tools(
        self, tools: Sequence[Any], *, tool_choice: str | None = None, **kwargs: Any
    ) -> Runnable[LanguageModelInput, AIMessage]:
        return self

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        brief = Brief.from_text(messages[-1].text)
        if brief.stage is Stage.ARCHITECTURE:
            reply = AIMessage(Outline(brief).note())
        else:
            call = {"name": TOOL_NAME, "args": Outline(brief).arguments(), "id": "outline"}
            reply = AIMessage("", tool_calls=[call])
        return ChatResult(generations=[ChatGeneration(message=reply)])
