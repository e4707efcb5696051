"""A council: a prompt goes through a flow of free-text steps, and the last one's answer is the result."""

import re
from collections.abc import Callable

from backlog_squad.core.errors import Aborted, BadReply, UsageError
from backlog_squad.core.events import ModelCalled, StepFinished, StepStarted
from backlog_squad.core.messages import tr
from backlog_squad.core.text import printable
from backlog_squad.drafting.crew import Crew
from backlog_squad.flows.checkpoints import Decision
from backlog_squad.flows.prompts import data_block, data_in, system_prompt
from backlog_squad.formats.flow import CouncilFlow, CouncilStep
from backlog_squad.store.runs import Runs
from backlog_squad.wiring import OUTLINE, Context

PROMPT_LIMIT = 400_000
"""Characters."""
COMMAND = "council"
RUNS_SEARCHED = 200
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
_FENCED = re.compile(r"(`{3,})(?:markdown|md)\n(.*)\n\1", re.DOTALL)

CouncilCheckpoint = Callable[[CouncilStep, str], Decision]


class Council:
    def __init__(
        self, context: Context, prompt: str, flow: CouncilFlow, answers: dict[str, str], budget: int | None
    ) -> None:
        self.answers = answers
        """By name, the answers of the steps that are finished."""
        self._context = context
        self._prompt = prompt
        self._flow = flow
        self._crew = Crew(context, flow.roles, max_requests=budget)

    def deliberate(self, checkpoint: CouncilCheckpoint | None) -> None:
        for step in self._flow.steps:
            self._take(step, checkpoint)

    def _take(self, step: CouncilStep, checkpoint: CouncilCheckpoint | None) -> None:
        if answer := self.answers.get(step.name):
            self._context.listener(StepFinished(step.name, answer))
            return
        answer = self._ask(step)
        while checkpoint and (decision := checkpoint(step, answer)) != Decision():
            if decision.abort:
                raise Aborted(
                    tr("Stopped at a checkpoint. The same command continues, from {name}.", name=step.name)
                )
            answer = self._ask(step, your_answer=answer, correction=decision.correction)
        self.answers[step.name] = answer

    def _ask(self, step: CouncilStep, **revision: str) -> str:
        self._context.listener(StepStarted(step.name, step.role))
        instructions = [*filter(None, [self._crew.role(step.role).instructions, step.instructions])]
        system = system_prompt("council", role=step.role, step=step.name, instructions=instructions)
        earlier = {
            name: text for name, text in self.answers.items() if step.sees is None or name in step.sees
        }
        data = data_block(COMMAND, {"prompt": self._prompt, "earlier": earlier, **revision})
        reply = self._crew.llm(step.role, step.name).invoke([("system", system), ("human", data)])
        if not (answer := answer_in(self._context.setup.scrub(reply.text))):
            raise BadReply(tr("{role}'s model answered with no text.", role=step.role.title()))
        self._context.listener(StepFinished(step.name, answer))
        return answer


def checked_prompt(prompt: str) -> str:
    if len(prompt) > PROMPT_LIMIT:
        raise UsageError(
            tr("The prompt is longer than {prompt_limit:,} characters.", prompt_limit=PROMPT_LIMIT)
        )
    if not (prompt := printable(prompt).strip()):
        raise UsageError(tr("The prompt is empty. Say what the council should work on."))
    return prompt


def check_models(context: Context, flow: CouncilFlow) -> None:
    crew = Crew(context, flow.roles, keyless=OUTLINE)
    if lacking := [role for role in flow.cast() if crew.is_outline(role)]:
        raise UsageError(
            tr(
                "A council needs a language model, and there is none for {lacking}. Set "
                "GEMINI_API_KEY, or LLM_MODEL and its provider's key.",
                lacking=", ".join(lacking),
            )
        )
    crew.check(flow.cast())


def answer_in(reply: str) -> str:
    """Without its thinking, or an outer fence that would make a piped spec read as one block of code."""
    text = _THINKING.sub("", printable(reply)).strip()
    fenced = _FENCED.fullmatch(text)
    return fenced[2].strip() if fenced else text


def unfinished(runs: Runs, prompt: str, recipe: str) -> list[ModelCalled]:
    """The accepted answers of the last council, if it stopped short on this same prompt and flow."""
    last = next((run for run in runs.recent(RUNS_SEARCHED) if run.command == COMMAND), None)
    if not last or last.status != "incomplete" or last.summary.get("recipe") != recipe:
        return []
    calls = _readable(runs, last.id)
    if _prompt_in(calls) != prompt:
        return []
    final = {call.step: call for call in calls if not call.error}
    return [final[step] for step in last.summary["finished"] if step in final]


def prompt_of(runs: Runs, run: str) -> str:
    return _prompt_in(_readable(runs, run))


def _readable(runs: Runs, run: str) -> list[ModelCalled]:
    """Nothing, for a run that was encrypted with another passphrase."""
    try:
        return runs.requests(run)
    except UsageError:
        return []


def _prompt_in(calls: list[ModelCalled]) -> str:
    return str(data_in(calls[0].prompt)["prompt"]) if calls else ""
