"""Measures the drafts that the configured model makes of specs, for `benchmarks.extraction --model`."""

import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from backlog_squad.backlog.item import ItemType
from backlog_squad.checks.facts import fact_retention
from backlog_squad.core.clock import Clock
from backlog_squad.core.events import Event, Repairing
from backlog_squad.core.text import printable
from backlog_squad.flows.files import find_flow
from backlog_squad.formats.flow import BacklogFlow
from backlog_squad.formats.result import RunResult
from backlog_squad.intake.reader import read_spec
from backlog_squad.llm.window import SPAN
from backlog_squad.runs.frame import INTERRUPTED
from backlog_squad.runs.options import Options
from backlog_squad.service.plan import plan_spec
from backlog_squad.wiring import Context
from config import Settings
from workflow import wire

COLUMNS = {
    "Covered": "{covered}/{requirements}",
    "Set aside": "{dismissed}",
    "Facts kept": "{facts_kept}/{facts}",
    "Errors": "{error}",
    "Warnings": "{warning}",
    "Repairs": "{repairs}",
    "Requests": "{requests}",
    "Tokens in": "{input_tokens}",
    "Tokens out": "{output_tokens}",
    "Features, Stories, Tasks": "{feature}, {story}, {task}",
    "Words": "{words}",
}


def draft(path: Path, settings: Settings, flow: BacklogFlow, clock: Clock) -> tuple[RunResult, int]:
    """With how often work was sent back. An empty data folder keeps earlier drafts out of the result."""
    repairs: list[Event] = []

    def listener(event: Event) -> None:
        if isinstance(event, Repairing):
            repairs.append(event)

    with tempfile.TemporaryDirectory() as home:
        setup = wire(settings.model_copy(update={"backlog_squad_home": Path(home)}))
        planned = plan_spec(Context(setup, listener, clock), Options(read_spec(path), local=True, flow=flow))
    if planned.result.exit_status == INTERRUPTED:
        raise KeyboardInterrupt
    return planned.result, len(repairs)


def measure(result: RunResult, repairs: int) -> Counter[str]:
    backlog, coverage = result.backlog, result.backlog.coverage()
    facts_kept, facts = fact_retention(backlog)
    items = [item for kind in ItemType for item in backlog.live(kind)]
    texts = [backlog.note, *(f"{i.title} {i.description} {i.criteria} {i.contract}" for i in items)]
    kinds = Counter([*(finding.kind for finding in result.findings), *(item.type.value for item in items)])
    return kinds + Counter(
        covered=coverage.covered,
        requirements=coverage.total,
        dismissed=len(backlog.dismissed),
        facts_kept=facts_kept,
        facts=facts,
        repairs=repairs,
        words=sum(len(text.split()) for text in texts),
        **result.usage.model_dump(exclude={"cost"}),
    )


def report_drafts(paths: Iterable[Path], flow_choice: str | None, clock: Clock) -> list[str]:
    """Prints a row for each spec, and returns why any draft is not complete."""
    settings = Settings.load()
    flow = find_flow(wire(settings), flow_choice, "backlog")
    print(f"\n| File | Status | {' | '.join(COLUMNS)} |\n|{' --- |' * (len(COLUMNS) + 2)}")
    total: Counter[str] = Counter()
    models: set[str] = set()
    problems: list[str] = []
    for path in paths:
        if total["requests"] and (settings.llm_rpm or settings.llm_tpm):
            clock.sleep(SPAN)  # Each run counts only its own requests against the limit.
        result, repairs = draft(path, settings, flow.flow, clock)
        figures = measure(result, repairs)
        print(_row(path.name, result.status, figures), flush=True)
        total.update(figures)
        models.update(result.models)
        problems += [printable(f"{path.name}: {problem}") for problem in result.problems]
    print(f"{_row('All', '', total)}\n\nDrafted by {', '.join(sorted(models))}, with {flow.source}.")
    if "outline" in models:
        print(
            "The outline copies requirements by rule. Its Stories are not checked, so they have no findings."
        )
    return problems


def _row(name: str, status: str, figures: Counter[str]) -> str:
    return f"| {name} | {status} | {' | '.join(cell.format_map(figures) for cell in COLUMNS.values())} |"
