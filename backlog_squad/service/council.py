"""`council`: a prompt goes through a flow of free-text steps, and the last one's answer is the result."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from backlog_squad.core.errors import Aborted, BadReply, Interrupted, SquadError, UsageError
from backlog_squad.core.events import Event, ModelCalled, Notice, StepFinished, StepStarted
from backlog_squad.core.text import digest, printable
from backlog_squad.drafting.crew import Crew
from backlog_squad.flows.checkpoints import Decision
from backlog_squad.flows.files import FoundFlow
from backlog_squad.flows.prompts import data_block, data_in, system_prompt
from backlog_squad.formats.flow import CouncilFlow, CouncilStep
from backlog_squad.formats.result import Status, Usage
from backlog_squad.runs.audit import audited
from backlog_squad.runs.frame import INTERRUPTED, open_store
from backlog_squad.runs.usage import Meter, total
from backlog_squad.store.runs import Runs
from backlog_squad.wiring import OUTLINE, Context

PROMPT_LIMIT = 400_000
"""Characters."""
_COMMAND = "council"
_RUNS_SEARCHED = 200
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
_FENCED = re.compile(r"(`{3,})(?:markdown|md)\n(.*)\n\1", re.DOTALL)

CouncilCheckpoint = Callable[[CouncilStep, str], Decision]


@dataclass(frozen=True)
class CouncilResult:
    run: str
    exit_status: int
    answer: str
    """Empty unless every step finished."""
    problem: str
    usage: Usage


def run_council(
    context: Context,
    prompt: str,
    found: FoundFlow[CouncilFlow],
    *,
    checkpoint: CouncilCheckpoint | None = None,
    max_requests: int | None = None,
) -> CouncilResult:
    """Once the run has started, its errors and interruptions are in the result, and are not raised."""
    prompt, flow = _checked(context.setup.scrub(prompt)), found.flow
    _check_models(context, flow)
    meter, recipe = Meter(context.setup), digest(flow.model_dump_json())
    with open_store(context) as store:
        kept = _unfinished(store.runs, prompt, recipe)
        # The name is never encrypted, so it is the flow's and holds nothing of the prompt.
        id_ = store.runs.start(_COMMAND, "", found.name)
        with audited(context, _COMMAND, id_) as audit:

            def listener(event: Event) -> None:
                audit(event)
                if isinstance(event, ModelCalled):
                    meter.add(event)
                    store.runs.add_request(id_, event)
                context.listener(event)

            for call in kept:
                store.runs.add_request(id_, replace(call, seconds=0, input_tokens=0, output_tokens=0))
            if kept:
                listener(Notice(f"Continuing the last run, after its step {kept[-1].step}."))
            answers = {call.step: _answer(call.output) for call in kept}
            council = _Council(replace(context, listener=listener), prompt, flow, answers, max_requests)
            exit_status, problem = council.attempt(checkpoint)
            status: Status = "complete" if not exit_status else "failed" if exit_status < 3 else "incomplete"
            usage, problem = total(meter.by_agent.values()), context.setup.scrub(problem)
            audit.ending |= {"status": status, "exit_status": exit_status, "usage": usage.model_dump()}
            summary = {"usage": usage.model_dump(), "problems": [problem] if problem else []}
            store.runs.finish(id_, status, {**summary, "recipe": recipe, "finished": [*council.answers]})
    answer = "" if exit_status else council.answers[flow.steps[-1].name]
    return CouncilResult(id_, exit_status, answer, problem, usage)


def earlier_prompts(context: Context) -> Iterator[str]:
    """The newest first, and one at a time, since each encrypted run takes a moment to open."""
    with open_store(context) as store:
        runs = [run.id for run in store.runs.recent(_RUNS_SEARCHED) if run.command == _COMMAND]
    given = {""}
    for run in runs:
        with open_store(context) as store:
            prompt = _prompt_of(_readable(store.runs, run))
        if prompt not in given:
            given.add(prompt)
            yield prompt


class _Council:
    def __init__(
        self, context: Context, prompt: str, flow: CouncilFlow, answers: dict[str, str], budget: int | None
    ) -> None:
        self.answers = answers
        """Of the steps that are finished."""
        self._context = context
        self._prompt = prompt
        self._flow = flow
        self._crew = Crew(context, flow.roles, max_requests=budget)

    def attempt(self, checkpoint: CouncilCheckpoint | None) -> tuple[int, str]:
        """The exit status, and the reason if it is not 0."""
        try:
            for step in self._flow.steps:
                self._take(step, checkpoint)
        except SquadError as error:
            return 3 if self.answers else error.exit_status, str(error)
        except (KeyboardInterrupt, Interrupted):
            self._context.clock.stop()
            return INTERRUPTED, "Interrupted. The same command continues from here."
        return 0, ""

    def _take(self, step: CouncilStep, checkpoint: CouncilCheckpoint | None) -> None:
        if answer := self.answers.get(step.name):
            self._context.listener(StepFinished(step.name, answer))
            return
        answer = self._ask(step)
        while checkpoint and (decision := checkpoint(step, answer)) != Decision():
            if decision.abort:
                raise Aborted(f"Stopped at a checkpoint. The same command continues, from {step.name}.")
            answer = self._ask(step, your_answer=answer, correction=decision.correction)
        self.answers[step.name] = answer

    def _ask(self, step: CouncilStep, **revision: str) -> str:
        self._context.listener(StepStarted(step.name, step.role))
        instructions = [*filter(None, [self._crew.role(step.role).instructions, step.instructions])]
        system = system_prompt("council", role=step.role, step=step.name, instructions=instructions)
        earlier = {
            name: text for name, text in self.answers.items() if step.sees is None or name in step.sees
        }
        data = data_block(_COMMAND, {"prompt": self._prompt, "earlier": earlier, **revision})
        reply = self._crew.llm(step.role, step.name).invoke([("system", system), ("human", data)])
        if not (answer := _answer(self._context.setup.scrub(reply.text))):
            raise BadReply(f"{step.role.title()}'s model answered with no text.")
        self._context.listener(StepFinished(step.name, answer))
        return answer


def _checked(prompt: str) -> str:
    if len(prompt) > PROMPT_LIMIT:
        raise UsageError(f"The prompt is longer than {PROMPT_LIMIT:,} characters.")
    if not (prompt := printable(prompt).strip()):
        raise UsageError("The prompt is empty. Say what the council should work on.")
    return prompt


def _check_models(context: Context, flow: CouncilFlow) -> None:
    crew = Crew(context, flow.roles, keyless=OUTLINE)
    if lacking := [role for role in flow.cast() if crew.is_outline(role)]:
        raise UsageError(
            f"A council needs a language model, and there is none for {', '.join(lacking)}. "
            "Set GEMINI_API_KEY, or LLM_MODEL and its provider's key."
        )
    crew.check(flow.cast())


def _answer(reply: str) -> str:
    """Without the wrapping that would make a piped spec read as one block of code."""
    text = _THINKING.sub("", printable(reply)).strip()
    fenced = _FENCED.fullmatch(text)
    return fenced[2].strip() if fenced else text


def _unfinished(runs: Runs, prompt: str, recipe: str) -> list[ModelCalled]:
    """The accepted answers of the last council, if it stopped short on this same prompt and flow."""
    last = next((run for run in runs.recent(_RUNS_SEARCHED) if run.command == _COMMAND), None)
    if not last or last.status != "incomplete" or last.summary.get("recipe") != recipe:
        return []
    calls = _readable(runs, last.id)
    if _prompt_of(calls) != prompt:
        return []
    final = {call.step: call for call in calls if not call.error}
    return [final[step] for step in last.summary["finished"] if step in final]


def _readable(runs: Runs, run: str) -> list[ModelCalled]:
    """Nothing, for a run that was encrypted with another passphrase."""
    try:
        return runs.requests(run)
    except UsageError:
        return []


def _prompt_of(calls: list[ModelCalled]) -> str:
    return str(data_in(calls[0].prompt)["prompt"]) if calls else ""
