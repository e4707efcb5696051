"""A program as a chat model: one process for each call, text in and text out."""

from typing import Any

from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field, SkipValidation

from backlog_squad.llm.access import Access
from backlog_squad.llm.names import ModelName
from backlog_squad.llm.programs.dialects import DIALECTS
from backlog_squad.llm.programs.launch import diagnose, launch
from backlog_squad.llm.replies import system_and_user
from backlog_squad.llm.request import current_request

# The tags also keep the prompt from starting with a slash, which a program would take for a command.
_PROMPT = "<instructions>\n{system}\n</instructions>\n\n<request>\n{user}\n</request>\n"


class ProgramModel(BaseChatModel):
    """Takes one call option, `schema`, which a program that can enforce one is given."""

    model: SkipValidation[ModelName]
    access: SkipValidation[Access] = Field(exclude=True, repr=False)

    @property
    def _llm_type(self) -> str:
        return "program"

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        system, user = system_and_user(messages)
        dialect = DIALECTS[self.model.program](self.model, self.access, current_request().on_output)
        prompt = dialect.stdin(_PROMPT.format(system=system, user=user))
        ended = launch(dialect, dialect.arguments(kwargs.get("schema")), prompt, dialect.read)
        dialect.close()
        # A reply that the program itself calls bad is left for the throttle to judge, whatever the status.
        if not dialect.finished or (ended.status and dialect.ending != "error"):
            raise diagnose(dialect, ended)
        reply = AIMessage(
            dialect.text.strip(),
            response_metadata={"finish_reason": dialect.ending, "model_name": str(self.model)},
            usage_metadata={
                "input_tokens": dialect.input_tokens,
                "output_tokens": dialect.output_tokens,
                "total_tokens": dialect.input_tokens + dialect.output_tokens,
            },
        )
        return ChatResult(generations=[ChatGeneration(message=reply)])
