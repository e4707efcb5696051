"""`council`: runs one, and keeps it in the history."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from backlog_squad.core.errors import Interrupted, SquadError
from backlog_squad.core.events import Event, ModelCalled, Notice
from backlog_squad.core.messages import tr
from backlog_squad.core.text import digest
from backlog_squad.flows.council import (
    COMMAND,
    RUNS_SEARCHED,
    Council,
    CouncilCheckpoint,
    answer_in,
    check_models,
    checked_prompt,
    prompt_of,
    unfinished,
)
from backlog_squad.flows.files import FoundFlow
from backlog_squad.formats.flow import CouncilFlow
from backlog_squad.formats.result import Status, Usage
from backlog_squad.runs.audit import audited
from backlog_squad.runs.frame import INTERRUPTED, open_store
from backlog_squad.runs.usage import Meter, total
from backlog_squad.wiring import Context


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
    prompt, flow = checked_prompt(context.setup.scrub(prompt)), found.flow
    check_models(context, flow)
    meter, recipe = Meter(context.setup), digest(flow.model_dump_json())
    with open_store(context) as store:
        kept = unfinished(store.runs, prompt, recipe)
        # The name is never encrypted, so it is the flow's and holds nothing of the prompt.
        id_ = store.runs.start(COMMAND, "", found.name)
        with audited(context, COMMAND, id_) as audit:

            def listener(event: Event) -> None:
                audit(event)
                if isinstance(event, ModelCalled):
                    meter.add(event)
                    store.runs.add_request(id_, event)
                context.listener(event)

            for call in kept:
                store.runs.add_request(id_, replace(call, seconds=0, input_tokens=0, output_tokens=0))
            if kept:
                listener(Notice(tr("Continuing the last run, after its step {step}.", step=kept[-1].step)))
            answers = {call.step: answer_in(call.output) for call in kept}
            council = Council(replace(context, listener=listener), prompt, flow, answers, max_requests)
            exit_status, problem = _attempt(council, checkpoint, context)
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
        runs = [run.id for run in store.runs.recent(RUNS_SEARCHED) if run.command == COMMAND]
    given = {""}
    for run in runs:
        with open_store(context) as store:
            prompt = prompt_of(store.runs, run)
        if prompt not in given:
            given.add(prompt)
            yield prompt


def _attempt(council: Council, checkpoint: CouncilCheckpoint | None, context: Context) -> tuple[int, str]:
    """The exit status, and the reason if it is not 0."""
    try:
        council.deliberate(checkpoint)
    except SquadError as error:
        return 3 if council.answers else error.exit_status, str(error)
    except (KeyboardInterrupt, Interrupted):
        context.clock.stop()
        return INTERRUPTED, tr("Interrupted. The same command continues from here.")
    return 0, ""
