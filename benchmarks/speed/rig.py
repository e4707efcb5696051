"""The real pipeline and clients, against both stand-ins, in a folder of their own."""

import io
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from backlog_squad.core.clock import Clock
from backlog_squad.intake.reader import read_stream
from backlog_squad.runs.options import Options
from backlog_squad.service.estimate import Estimate, estimate_run
from backlog_squad.service.run import run_spec
from backlog_squad.wiring import Context
from benchmarks.speed.clock import VirtualClock
from benchmarks.speed.workload import OUTPUT_CAP, Model, SizedSquad
from tests.support.azure.server import AzureStandIn, Counts
from tests.support.gemini import GeminiStandIn
from tests.support.program import NO_WAITING, Program
from tests.support.providers_base import Received
from tests.support.squad import spec_text


@dataclass(frozen=True)
class Case:
    requirements: int
    rpm: int = 10
    tpm: int = 0
    azure_latency: float = 0
    model: Model = Model()  # noqa: RUF009 - it is frozen


@dataclass(frozen=True)
class Measured:
    seconds: float
    requests: list[Received]
    busiest_minute: int
    azure: Counts
    types: Counter[str]
    """What is on the board at the end."""

    @property
    def items(self) -> int:
        return self.types.total()

    @property
    def input_tokens(self) -> int:
        return sum(request.input_tokens for request in self.requests)

    @property
    def output_tokens(self) -> int:
        return sum(request.output_tokens for request in self.requests)

    def __str__(self) -> str:
        return f"{len(self.requests)} requests, {self.seconds:,.0f} s"


@dataclass(frozen=True)
class Rig:
    program: Program
    gemini: GeminiStandIn
    azure: AzureStandIn
    clock: Clock
    spec: str

    def options(self) -> Options:
        return Options(read_stream(io.BytesIO(self.spec.encode())))

    def estimate(self) -> Estimate:
        return estimate_run(Context(self.program.setup(), clock=self.clock), self.options())

    def run(self) -> None:
        result = run_spec(Context(self.program.setup(), clock=self.clock), self.options())
        if result.exit_status or result.backlog.coverage().missing:
            raise SystemExit(f"The run was {result.status}, so its time means nothing: {result.problems}")

    def measure(self, work: Callable[[], object]) -> Measured:
        self.azure.reset_counts()
        self.gemini.requests = []
        started = self.clock.now()
        work()
        seconds, gemini = self.clock.now() - started, self.gemini
        types = Counter(item.type for item in self.azure.items.values())
        return Measured(seconds, gemini.requests, gemini.busiest_minute(), replace(self.azure.counts), types)


@contextmanager
def rigged(case: Case, answer: Callable[..., Any] | None = None, *, virtual: bool = True) -> Iterator[Rig]:
    """Every setting but the case's limits is the product's default."""
    with ExitStack() as stack:
        clock = stack.enter_context(VirtualClock()) if virtual else Clock()
        gemini = GeminiStandIn(
            answer or SizedSquad(stories_per_feature=case.model.stories_per_feature),
            now=clock.now,
            latency=lambda tokens: clock.sleep(case.model.seconds(tokens)),
            output_cap=OUTPUT_CAP,
        )
        azure = AzureStandIn(latency=case.azure_latency)
        azure.sleep = clock.sleep
        program = Program(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        program.settings |= dict.fromkeys(NO_WAITING, "") | {
            "LLM_RPM": str(case.rpm),
            "LLM_TPM": str(case.tpm),
        }
        program.settings |= stack.enter_context(gemini).env() | stack.enter_context(azure).env()
        yield Rig(program, gemini, azure, clock, spec_text(case.requirements))
