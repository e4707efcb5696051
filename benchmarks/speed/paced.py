"""The sections that run on the virtual clock. A busy machine makes them slower, but no different."""

import json
import os
import random
import statistics
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any
from unittest import mock

from backlog_squad.backlog.item import Stage
from backlog_squad.drafting import schedule
from backlog_squad.drafting.brief import Brief
from backlog_squad.service.estimate import Estimate
from backlog_squad.service.run import run_spec
from backlog_squad.wiring import Context
from benchmarks.speed.baselines import baseline
from benchmarks.speed.clock import VirtualClock
from benchmarks.speed.floor import floor
from benchmarks.speed.rig import Case, Measured, Rig, rigged
from benchmarks.speed.sheet import Sheet
from benchmarks.speed.workload import CHARACTERS_PER_TOKEN, Model, SizedSquad
from tests.support.providers_base import Received
from tests.support.squad import rule_text, spec_text

SMALL, LARGE, HUGE = 30, 300, 3000
_TARGETS = {SMALL: (10, 36, 12), LARGE: (30, 180, 45)}
"""The most model requests, seconds and Azure writes."""
_AZURE_LATENCIES = (0, 0.15)
_SEEDS = range(5)


@cache
def ours(case: Case) -> tuple[Measured, Estimate]:
    with rigged(case) as rig:
        expected = rig.estimate()
        return rig.measure(rig.run), expected


def targets(sheet: Sheet) -> None:
    sheet.table("Items", "Azure", "Ours", "Floor", "Ours / floor", "Busiest minute", "Azure writes, reads")
    for size, (requests, seconds, writes) in _TARGETS.items():
        for latency in _AZURE_LATENCIES:
            run, _ = ours(Case(size, azure_latency=latency))
            least_requests, least = _floor(Case(size), run)
            sheet.row(
                run.items,
                _milliseconds(latency),
                run,
                f"{least_requests} requests, {least:.0f} s",
                f"{run.seconds / least:.2f}",
                run.busiest_minute,
                f"{run.azure.writes}, {run.azure.reads}",
            )
            sheet.at_most(f"Requests for {run.items} items", len(run.requests), requests)
            sheet.at_most(f"Requests in a minute for {run.items} items", run.busiest_minute, 10)
            sheet.at_most(f"Azure writes for {run.items} items", run.azure.writes, writes)
            sheet.at_most(f"Azure connections for {run.items} items", run.azure.connections, 1)
            if not latency:
                sheet.at_most(f"Seconds for {run.items} items", run.seconds, seconds)


def baselines(sheet: Sheet) -> None:
    sheet.table("Items", "Azure", "One call a reply", "One reply a stage", "Times faster than each")
    for size in _TARGETS:
        for latency in _AZURE_LATENCIES:
            case = Case(size, azure_latency=latency)
            run, _ = ours(case)
            plain = [baseline(case, one_call_a_reply=one) for one in (True, False)]
            ratios = ", ".join(f"{each.seconds / run.seconds:.1f}" for each in plain)
            sheet.row(run.items, _milliseconds(latency), *plain, ratios)
            for each in plain:
                sheet.at_most("Items by which a baseline differs", abs(each.items - run.items), 0)
                sheet.at_most("Our time over a baseline's", run.seconds / each.seconds, 1)


def shapes(sheet: Sheet) -> None:
    """Other sizes, limits and models, so that nothing is tuned to the two headline cases."""
    cases = [Case(size) for size in (14, 45, 80, 130, 500)]
    cases += [Case(size, rpm) for size, rpm in ((45, 3), (130, 5), (200, 15), (200, 60))]
    cases += [Case(130, model=model) for model in (Model(60), Model(600), Model(stories_per_feature=2))]
    sheet.table("Requirements", "LLM_RPM", "Tokens/s", "Items", "Ours", "Ours / floor", "Estimate")
    for case in cases:
        run, expected = ours(case)
        ratio = run.seconds / _floor(case, run)[1]
        guess = f"{expected.usage.requests} requests, {expected.seconds:.0f} s"
        sheet.row(
            case.requirements, case.rpm, case.model.tokens_per_second, run.items, run, f"{ratio:.2f}", guess
        )
        if case.model == Model():
            sheet.at_most(f"Ours over the floor in {case}", ratio, 1.35)
        sheet.at_most(f"Requests in a minute in {case}", run.busiest_minute, case.rpm)


def grouping(sheet: Sheet) -> None:
    sheet.table("Requirements", "LLM_RPM", "Mimi in one request", "Grouping first", "As the schedule chooses")
    for case in (Case(SMALL), Case(80), Case(LARGE), Case(LARGE, rpm=2), Case(LARGE, rpm=60)):
        forced = []
        for choice in (False, True):
            with mock.patch.object(schedule, "groups_first", return_value=choice), rigged(case) as rig:
                forced.append(rig.measure(rig.run))
        run, _ = ours(case)
        sheet.row(case.requirements, case.rpm, *forced, run)
        sheet.at_most(
            f"Time over the better way in {case}", run.seconds / min(f.seconds for f in forced), 1.1
        )


def tokens(sheet: Sheet) -> None:
    sheet.table("Items", "Ours", "Input tokens", "Growth", "Repeating an earlier request's start")
    smaller = 0
    for size in (SMALL, LARGE, HUGE):
        run, _ = ours(Case(size))
        growth = f"{run.input_tokens / smaller:.1f}" if smaller else ""
        shared = _shared_tokens(run.requests) / run.input_tokens
        sheet.row(f"{run.items:,}", run, f"{run.input_tokens:,}", growth, f"{shared:.0%}")
        if smaller:
            sheet.at_most(f"Growth of input tokens to {run.items} items", run.input_tokens / smaller, 12)
        smaller = run.input_tokens

    sheet.table("Items", "LLM_TPM", "Ours", "Most input tokens in a minute")
    for case in (Case(SMALL, tpm=12_000), Case(100, tpm=20_000), Case(LARGE, tpm=40_000)):
        run, _ = ours(case)
        most = max(
            sum(r.input_tokens for r in run.requests if first.at <= r.at <= first.at + 60)
            for first in run.requests
        )
        sheet.row(run.items, f"{case.tpm:,}", run, f"{most:,}")
        sheet.at_most(f"Input tokens in a minute for {run.items} items", most, case.tpm)


def faults(sheet: Sheet) -> None:
    sheet.table("Requirements", "Spoilt replies", "Requests: median, most", "Seconds: median, most")
    for size in _TARGETS:
        runs, spoilt = zip(*(_unlucky(size, seed) for seed in _SEEDS), strict=True)
        requests, seconds = [len(run.requests) for run in runs], [run.seconds for run in runs]
        sheet.row(
            size,
            f"{sum(spoilt)} of {sum(requests)}",
            f"{statistics.median(requests)}, {max(requests)}",
            f"{statistics.median(seconds):.0f}, {max(seconds):.0f}",
        )
        sheet.at_most("Requests in a minute, with retries", max(run.busiest_minute for run in runs), 10)


def estimate(sheet: Sheet) -> None:
    sheet.table("Run", "Requests", "Input tokens", "Output tokens", "Seconds")
    pairs = {f"{size} requirements": ours(Case(size)) for size in (SMALL, LARGE)}
    pairs[f"{LARGE}, LLM_TPM=40000"] = ours(Case(LARGE, tpm=40_000))
    pairs[f"{LARGE}, continued after 7 requests"] = _second_run(_stopped)
    pairs[f"{LARGE}, with 10 changed since"] = _second_run(_edited)
    for name, (run, expected) in pairs.items():
        usage = expected.usage
        figures = (
            (usage.requests, len(run.requests)),
            (usage.input_tokens, run.input_tokens),
            (usage.output_tokens, run.output_tokens),
            (expected.seconds, run.seconds),
        )
        sheet.row(name, *(f"{guess:,.0f} / {real:,.0f}" for guess, real in figures))
        error = max(abs(guess / real - 1) for guess, real in figures)
        sheet.at_most(f"The estimate's largest error for {name}", error, 0.2)


def _stopped(rig: Rig) -> Rig:
    run_spec(Context(rig.program.setup(), clock=rig.clock), replace(rig.options(), max_requests=7))
    return rig


def _edited(rig: Rig) -> Rig:
    rig.run()
    changes = {n: rule_text(n).replace("hours", "days") for n in range(5, LARGE, LARGE // 10)}
    return replace(rig, spec=spec_text(LARGE, changes=changes))


def _second_run(first: Callable[[Rig], Rig]) -> tuple[Measured, Estimate]:
    with rigged(Case(LARGE)) as rig:
        later = first(rig)
        expected = later.estimate()
        # Here a stage of many requests comes first, and the rest poll until one of them has been accepted.
        assert isinstance(rig.clock, VirtualClock)
        rig.clock.crawl(15)
        return later.measure(later.run), expected


def _unlucky(size: int, seed: int) -> tuple[Measured, int]:
    """Every fifth reply is spoilt, from a start and in ways that the seed picks."""
    random.seed(seed)  # The backoff has jitter.
    dice = random.Random(seed)
    ways = ("503", "malformed", "item left out", "invented parent")
    script = [dice.choice(ways) if n % 5 == seed % 5 else None for n in range(500)]
    mistaken: list[Received] = []

    def change(brief: Brief, reply: Any, attempt: int) -> Any:
        request = rig.gemini.request
        way = script[next(n for n, each in enumerate(rig.gemini.requests) if each is request)]
        if not way:
            return reply
        mistaken.append(request)
        if brief.stage is Stage.ARCHITECTURE:
            return ""
        *good, last = reply["items"]
        return {"items": good if way == "item left out" else [*good, last | {"parent_id": "F-none"}]}

    with rigged(Case(size), SizedSquad(change)) as rig:
        rig.gemini.fail_next(*(way if way in ways[:2] else None for way in script))
        run = rig.measure(rig.run)
    return run, len(mistaken) + sum(bool(request.fault) for request in run.requests)


def _floor(case: Case, run: Measured) -> tuple[int, float]:
    counts = run.types
    return floor(counts["Feature"], counts["User Story"], counts["Task"], case.rpm, case.model)


def _shared_tokens(requests: list[Received]) -> int:
    """For each request, the longest start that it has in common with an earlier one."""
    texts = [json.dumps(_functions(r), ensure_ascii=False) + r.system + r.user for r in requests]
    shared = (
        max((len(os.path.commonprefix([text, earlier])) for earlier in texts[:n]), default=0)  # noqa: RUF071
        for n, text in enumerate(texts)
    )
    return sum(shared) // CHARACTERS_PER_TOKEN


def _functions(request: Received) -> list[object]:
    return [each for tool in request.body.get("tools", []) for each in tool["functionDeclarations"]]


def _milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms"
