"""What the user chose to run, behind one shape for both kinds of flow."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import AGENT, Stage
from backlog_squad.flows.checkpoints import Decision
from backlog_squad.flows.files import find_flow
from backlog_squad.formats.flow import CouncilStep
from backlog_squad.formats.result import RunResult
from backlog_squad.intake.reader import read_spec
from backlog_squad.runs.options import Options
from backlog_squad.service.council import CouncilResult, run_council
from backlog_squad.service.plan import plan_spec
from backlog_squad.service.run import run_spec
from backlog_squad.wiring import Context, Setup

Result = RunResult | CouncilResult


@dataclass(frozen=True)
class Question:
    """A checkpoint."""

    step: str
    agent: str
    backlog: Backlog | None = None
    writes: bool = False
    """Continuing from here writes to the board."""


Ask = Callable[[Question], Decision]


@dataclass(frozen=True)
class Launch:
    setup: Setup
    steps: list[str]
    run: Callable[[Context, Ask], Result]


@dataclass(frozen=True)
class Given:
    """What the flags and the team file say."""

    options: Callable[[str], Options] = lambda spec: Options(read_spec(Path(spec)))
    """For the spec that was typed. Empty means the team file's."""
    team_backlog: str = ""
    """What an empty spec would run, for people. Empty with no team file."""


def backlog_launch(
    setup: Setup, choice: str | None, read: Callable[[], Options], *, local: bool, dry_run: bool
) -> Launch:
    flow = find_flow(setup, choice, "backlog").flow

    def run(context: Context, ask: Ask) -> Result:
        def checkpoint(stage: Stage, backlog: Backlog) -> Decision:
            return ask(Question(stage, AGENT[stage], backlog, writes=stage is Stage.TASKS and not dry_run))

        options = replace(read(), local=local, flow=flow, checkpoint=checkpoint)
        return plan_spec(context, options).result if dry_run else run_spec(context, options)

    steps = [name for stage in Stage for name in (stage, *(s.name for s in flow.steps if s.after is stage))]
    return Launch(setup, steps, run)


def council_launch(setup: Setup, choice: str | None, prompt: str) -> Launch:
    found = find_flow(setup, choice, "council")

    def run(context: Context, ask: Ask) -> Result:
        def checkpoint(step: CouncilStep, answer: str) -> Decision:
            return ask(Question(step.name, step.role))

        return run_council(context, prompt, found, checkpoint=checkpoint)

    return Launch(setup, [step.name for step in found.flow.steps], run)
