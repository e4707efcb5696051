"""The chat model that agents get: every attempt waits its turn, is judged, and is reported."""

import json
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import Field, SkipValidation
from tenacity import RetryCallState, Retrying, retry_if_exception_type

from backlog_squad.core.errors import BadReply, ModelUnavailable, PromptTooLong, SquadError, TooLarge
from backlog_squad.core.events import ModelCalled, Output, Waiting
from backlog_squad.core.messages import tr, tr_plural
from backlog_squad.core.text import printable
from backlog_squad.llm.access import Access
from backlog_squad.llm.failures import ANOTHER_MODEL, Failure, Kind, classify
from backlog_squad.llm.json_adapter import as_tool_call, has_fields_of
from backlog_squad.llm.names import ModelName
from backlog_squad.llm.providers import connect, ignore_library_switches
from backlog_squad.llm.replies import check_reply, transcript
from backlog_squad.llm.request import Request
from backlog_squad.llm.traffic import Rerouted, Traffic
from backlog_squad.llm.window import Slot

_RETRIES = {Kind.BAD_REPLY: 3, Kind.MALFORMED: 1, Kind.BLOCKED: 0}
"""For the failures in which the model did answer. Waiting helps with none of them."""
_ADVICE = {
    Kind.BAD_REPLY: "Your last reply was empty or could not be delivered. Answer again, in full.",
    Kind.MALFORMED: "Your last reply was malformed. Write any call's arguments as valid JSON, with quotes "
    "and line breaks escaped. Write no code, and no `default_api.` before the name.",
}
_LONGEST_SERVER_DELAY = 600
# Lower than the usual four, because Portuguese and JSON run denser and a limit must not be passed.
_CHARACTERS_PER_TOKEN = 3


@dataclass(frozen=True)
class _Route:
    models: tuple[ModelName, ...]
    access_for: Callable[[ModelName], Access]
    traffic: Traffic
    step: str
    agent: str
    built_in: Mapping[ModelName, BaseChatModel]


class ThrottledChatModel(BaseChatModel):
    """Raises ModelUnavailable, BudgetSpent, BadReply or TooLarge, and never a client's own error.

    It has no `_stream` on purpose: an executor that streams then comes through `_generate` too.
    """

    route: SkipValidation[_Route] = Field(exclude=True, repr=False)

    @property
    def _llm_type(self) -> str:
        return "throttled"

    def bind_tools(
        self, tools: Sequence[Any], *, tool_choice: str | None = None, **kwargs: Any
    ) -> Runnable[LanguageModelInput, AIMessage]:
        """Only remembers the tools. Each attempt binds them to the model that it is trying."""
        return self.bind(tools=list(tools), tool_choice=tool_choice, **kwargs)

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        call = _Call(self.route, messages, stop, kwargs.get("tools") or [], kwargs.get("tool_choice"))
        return ChatResult(generations=[ChatGeneration(message=call.run())])


def throttled(
    models: Sequence[ModelName],
    access_for: Callable[[ModelName], Access],
    traffic: Traffic,
    *,
    step: str,
    agent: str,
    built_in: Mapping[ModelName, BaseChatModel] | None = None,
) -> ThrottledChatModel:
    """`models` is the primary, then the optional fallback. No client is built until it is needed."""
    ignore_library_switches()
    return ThrottledChatModel(route=_Route(tuple(models), access_for, traffic, step, agent, built_in or {}))


class _Call:
    """One prompt, through as many attempts as it takes."""

    def __init__(
        self,
        route: _Route,
        messages: list[BaseMessage],
        stop: list[str] | None,
        tools: Sequence[Any],
        tool_choice: str | None,
    ) -> None:
        self._route = route
        self._traffic = route.traffic
        self._limits = route.traffic.limits
        self._messages = messages
        self._stop = stop
        self._tools = tools
        self._tool_choice = tool_choice
        self._failures: list[tuple[ModelName, Failure]] = []
        self._backoff = 0.0

    @property
    def _prompt(self) -> str:
        return transcript(self._messages)

    def run(self) -> AIMessage:
        retrying = Retrying(
            retry=retry_if_exception_type((Failure, Rerouted)), wait=self._wait, sleep=self._sleep
        )
        return retrying(self._attempt)

    def _attempt(self) -> AIMessage:
        models, traffic = self._route.models, self._traffic
        traffic.clock.check()
        model = traffic.current(models)
        if refusal := traffic.refusal(models[0]):
            traffic.switch(models, refusal)
        access = self._route.access_for(model)
        # Importing and building a client takes seconds, which must not come out of a slot's minute.
        way = traffic.way_to_ask(model) if len(self._tools) < 2 else model
        client = self._route.built_in.get(model) or connect(way, access)
        bound = client.bind_tools(self._tools, tool_choice=self._tool_choice) if self._tools else client
        with traffic.slot(model, models, self._estimate_tokens()) as slot:
            try:
                reply = self._send(bound, model, way, access, slot)
            except Failure as failure:
                self._learn(model, failure)
                raise
            traffic.mark_answered(model)
            return reply

    def _estimate_tokens(self) -> int:
        if not self._limits.tpm:
            return 0
        schemas = json.dumps([convert_to_openai_tool(tool) for tool in self._tools])
        return (len(self._prompt) + len(schemas)) // _CHARACTERS_PER_TOKEN

    def _send(
        self,
        client: Runnable[LanguageModelInput, AIMessage],
        model: ModelName,
        way: ModelName,
        access: Access,
        slot: Slot,
    ) -> AIMessage:
        route, clock, listener = self._route, self._traffic.clock, self._traffic.listener

        def on_sent() -> None:
            slot.sent_at = clock.now()

        def on_output(text: str) -> None:
            if text:
                listener(Output(route.step, access.scrub(printable(text))))

        request = Request(clock, on_sent, on_output)
        started, reply, problem = clock.now(), AIMessage(""), "Interrupted."
        try:
            reply = request.run(lambda: client.invoke(self._messages, stop=self._stop))
            if len(self._tools) == 1 and self._tool_choice not in (None, "auto", "none"):
                reply = self._as_call(reply, model, way, access)
            check_reply(reply, model)
            problem = ""
            return reply
        except Exception as error:
            # A built-in model has no provider to blame: what it raises is our own error.
            if isinstance(error, SquadError) or (model.is_built_in and not isinstance(error, Failure)):
                problem = str(error)
                raise
            failure = classify(error, way, access)
            problem = str(failure)
            raise failure from None
        finally:
            usage = reply.usage_metadata
            input_tokens, output_tokens = (usage["input_tokens"], usage["output_tokens"]) if usage else (0, 0)
            slot.tokens = input_tokens or slot.tokens
            listener(
                ModelCalled(
                    route.step,
                    route.agent,
                    str(model),
                    prompt=access.scrub(self._prompt),
                    output=access.scrub(transcript([reply])),
                    seconds=clock.now() - started,
                    input_tokens=input_tokens,
                    output_tokens=output_tokens,
                    error=problem,
                )
            )

    def _as_call(self, reply: AIMessage, model: ModelName, way: ModelName, access: Access) -> AIMessage:
        """Arguments that came as text are taken as the call. Prose may mean a server with no tool calls."""
        called = bool(reply.tool_calls or reply.invalid_tool_calls)
        able = self._traffic.calls_tools(model, called)
        if called or not reply.text.strip():
            return reply
        function = convert_to_openai_tool(self._tools[0])["function"]
        reply = as_tool_call(reply, function["name"], function["parameters"])
        # Prose may hold JSON of its own, such as a sample response, which shows nothing about the server.
        saw_tool = any(has_fields_of(function["parameters"], call["args"]) for call in reply.tool_calls)
        local = way.provider in ("openai", "ollama") and not access.uses_responses(way)
        if local and not able and not saw_tool:
            reason = tr("{model} answered in prose where a tool call was required.", model=model)
            self._traffic.change_over(model, replace(way, via_json=True), reason)
        return reply

    def _learn(self, model: ModelName, failure: Failure) -> None:
        """Tell the other threads what this failure means, and end the call if no retry is due."""
        traffic, limits, models = self._traffic, self._limits, self._route.models
        if failure.instead and len(self._tools) < 2:
            traffic.change_over(model, failure.instead, str(failure))
            return
        if failure.kind is Kind.DEAD:
            traffic.mark_dead(model, str(failure))
            return
        if failure.delay and failure.delay > max(_LONGEST_SERVER_DELAY, limits.max_delay):
            wait = tr("It asks for a wait of {delay:,.0f} minutes", delay=failure.delay / 60)
            traffic.mark_dead(
                model,
                tr(
                    "{failure} {wait}: run the same command then, or {another}.",
                    failure=failure,
                    wait=wait,
                    another=tr(ANOTHER_MODEL),
                ),
            )
            return
        if failure.kind in (*_RETRIES, Kind.CUT_OFF, Kind.TOO_LARGE):
            traffic.mark_answered(model)
        if failure.kind is Kind.TOO_LARGE:
            raise PromptTooLong(str(failure)) from None
        if failure.kind is Kind.CUT_OFF:
            raise TooLarge(str(failure)) from None

        self._failures.append((model, failure))
        on_this_model = sum(failed == model for failed, _ in self._failures)
        self._backoff = self._delay_after(failure, on_this_model)
        if failure.kind is Kind.RATE_LIMITED:
            traffic.pause(model, self._backoff)
        # However few attempts are allowed, the fallback gets the last of them.
        due = on_this_model >= min(limits.fallback_after, limits.attempts - 1)
        # A blocked request for items can be made smaller. One for text can only go to another model.
        if model == models[0] and (due or (failure.kind is Kind.BLOCKED and not self._tools)):
            traffic.switch(models, str(failure))
        self._give_up_if_due(model, failure)
        if advice := _ADVICE.get(failure.kind):
            # The very same request would most likely get the very same reply.
            self._messages = _with_advice(self._messages, advice)

    def _delay_after(self, failure: Failure, count: int) -> float:
        limits = self._limits
        if failure.kind in _RETRIES:
            return 0
        if failure.delay is not None:
            return failure.delay + random.uniform(0, min(1, limits.base_delay))
        ceiling = min(limits.base_delay * 2.0 ** min(count - 1, 30), limits.max_delay)
        return ceiling * random.uniform(0.75, 1)

    def _give_up_if_due(self, model: ModelName, failure: Failure) -> None:
        tried = len(self._failures)
        alike = sum(earlier.kind is failure.kind for _, earlier in self._failures)
        handed_over = self._traffic.current(self._route.models) != model
        if tried < self._limits.attempts and (handed_over or alike <= _RETRIES.get(failure.kind, alike)):
            return
        summary = f"{failure} " + tr_plural(
            "Gave up after {n} attempt.", "Gave up after {n} attempts.", tried
        )
        if failure.kind is Kind.MALFORMED and self._tools:
            raise TooLarge(summary) from None
        if failure.kind in _RETRIES:
            raise BadReply(summary) from None
        raise ModelUnavailable(f"{summary} {failure.remedy}".strip()) from None

    def _wait(self, state: RetryCallState) -> float:
        seconds, self._backoff = self._backoff, 0
        if not seconds:
            return 0
        model, failure = self._failures[-1]
        if self._traffic.current(self._route.models) != model:
            return 0
        self._traffic.check_budget()
        attempt = tr(
            "attempt {count} of {attempts}", count=len(self._failures) + 1, attempts=self._limits.attempts
        )
        self._traffic.listener(
            Waiting(
                tr("{failure}; {attempt} is next", failure=str(failure).rstrip("."), attempt=attempt), seconds
            )
        )
        return seconds

    def _sleep(self, seconds: float) -> None:
        if seconds:
            self._traffic.clock.sleep(seconds)


def _with_advice(messages: list[BaseMessage], advice: str) -> list[BaseMessage]:
    """Some chat templates refuse two user messages in a row, so the advice joins the last one."""
    *earlier, last = messages
    if isinstance(last, HumanMessage) and isinstance(last.content, str):
        return [*earlier, HumanMessage(f"{last.content}\n\n{advice}")]
    return [*messages, HumanMessage(advice)]
