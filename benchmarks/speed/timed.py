"""The sections that time the whole command in a process of its own. They need a quiet machine."""

import json
import signal
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, replace

from backlog_squad.backlog.item import Stage
from backlog_squad.drafting.brief import Brief
from benchmarks.speed import meter
from benchmarks.speed.paced import LARGE, SMALL, ours
from benchmarks.speed.rig import Case, Rig, rigged
from benchmarks.speed.sheet import Sheet
from tests.support.azure.server import Counts
from tests.support.program import ROOT
from tests.support.squad import rule_text, spec_text


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    megabytes: float
    azure: Counts

    def cells(self) -> tuple[str, ...]:
        return f"{self.seconds:.1f}", f"{self.cpu:.1f}", f"{self.megabytes:.0f}"


def overhead(sheet: Sheet) -> None:
    """The model and the board answer at once, and what time they do take is counted against us."""
    _start_up()
    costs = _life_of(LARGE, sheet)
    first, idle = costs["First run"], costs["Unchanged"]
    sheet.at_most("Seconds of a first run", first.seconds, 8)
    sheet.at_most("Megabytes of a first run", first.megabytes, 300)
    sheet.at_most("Seconds of an unchanged run", idle.seconds, 3)
    sheet.at_most("Reads of an unchanged run", idle.azure.reads, 20)


def scale(sheet: Sheet) -> None:
    """In CPU seconds, which leave out the stand-ins and depend less on what else the machine is doing."""
    _start_up()
    smaller, larger = _life_of(500, sheet), _life_of(5000, sheet)
    sheet.table("Run", "Growth of CPU seconds", "Growth of peak MB")
    for run, cost in larger.items():
        cpu, memory = cost.cpu / smaller[run].cpu, cost.megabytes / smaller[run].megabytes
        sheet.row(run, f"{cpu:.1f}", f"{memory:.1f}")
        sheet.at_most(f"{run}: growth of CPU seconds", cpu, 12)
        sheet.at_most(f"{run}: growth of peak memory", memory, 12)


def _start_up() -> None:
    """Compiles the bytecode, as installing does."""
    with rigged(Case(SMALL, rpm=0), virtual=False) as rig:
        rig.gemini.latency = None
        _command(rig)


def _life_of(size: int, sheet: Sheet) -> dict[str, Cost]:
    """A first run, the same spec again, and then a spec in which every tenth requirement has changed."""
    sheet.table(f"{size:,} requirements", "Seconds", "CPU seconds", "Peak MB", "Azure writes, reads")
    changes = {n: rule_text(n).replace("hours", "days") for n in range(5, size, 10)}
    specs = {"First run": {}, "Unchanged": {}, "A tenth changed": changes}
    costs = {}
    with rigged(Case(size, rpm=0), virtual=False) as rig:
        rig.gemini.latency = None
        for run, changed in specs.items():
            rig.gemini.requests.clear()
            cost = costs[run] = _command(replace(rig, spec=spec_text(size, changes=changed)))
            sheet.row(run, *cost.cells(), f"{cost.azure.writes}, {cost.azure.reads}")
            if run == "Unchanged":
                spent = cost.azure.writes + len(rig.gemini.requests)
                sheet.at_most(f"Writes and model requests for {size} unchanged requirements", spent, 0)
    return costs


def realtime(sheet: Sheet) -> None:
    """The virtual clock leaves out computing, so the real time must exceed it, and by no more than that."""
    case = Case(SMALL, rpm=3)  # So that the run also waits for the next minute.
    virtual, _ = ours(case)
    with rigged(case, virtual=False) as rig:
        real, requests = _command(rig), len(rig.gemini.requests)
    sheet.table("Clock", "Requests", "Seconds", "CPU seconds")
    sheet.row("Virtual", len(virtual.requests), f"{virtual.seconds:.1f}", "")
    sheet.row("Real, from start to exit", requests, *real.cells()[:2])
    sheet.at_most("Requests by which the clocks differ", abs(requests - len(virtual.requests)), 0)
    sheet.at_most("Virtual seconds", virtual.seconds, real.seconds)
    sheet.at_most("Real seconds without the CPU's", real.seconds - real.cpu, virtual.seconds + 1)


def interrupt(sheet: Sheet) -> None:
    """Ctrl-C arrives while the Task requests are out or waiting for a slot."""
    with rigged(Case(LARGE), virtual=False) as rig:
        out, released = threading.Event(), threading.Event()

        def hold_tasks(tokens: int) -> None:
            if Brief.from_text(rig.gemini.request.user).stage is Stage.TASKS:
                out.set()
                released.wait()

        rig.gemini.latency = hold_tasks
        spec = rig.program.write("spec.md", rig.spec)
        with rig.program.start(spec, LLM_RPM="20") as process:
            try:
                if not out.wait(120):
                    raise SystemExit("The run did not reach the Tasks.")
                time.sleep(1)
                process.send_signal(signal.SIGINT)
                started = time.monotonic()
                process.communicate(timeout=60)
                seconds = time.monotonic() - started
            finally:
                process.kill()
                released.set()
        in_flight = sum(Brief.from_text(request.user).stage is Stage.TASKS for request in rig.gemini.requests)
        rig.gemini.requests.clear()
        rig.program.settings["LLM_RPM"] = "0"
        _command(rig)
        redone = sum(Brief.from_text(r.user).stage is not Stage.TASKS for r in rig.gemini.requests)
        sheet.table("Requests in flight", "Seconds to exit", "Exit status", "Finished requests made again")
        sheet.row(in_flight, f"{seconds:.2f}", process.returncode, redone)
    sheet.at_most("Seconds to exit after Ctrl-C", seconds, 2)
    sheet.at_most("Distance of the exit status from 130", abs(process.returncode - 130), 0)
    sheet.at_most("Finished requests made again after Ctrl-C", redone, 0)


def _command(rig: Rig) -> Cost:
    program = rig.program
    rig.azure.reset_counts()
    command = [sys.executable, str(ROOT / "workflow.py"), program.write("spec.md", rig.spec)]
    done = subprocess.run(
        [sys.executable, "-P", meter.__file__, *command],
        cwd=program.folder,
        env=program.environment(PYTHONDONTWRITEBYTECODE=""),
        capture_output=True,
        text=True,
        check=True,
    )
    status, seconds, cpu, megabytes = json.loads(done.stdout)
    if status:
        raise SystemExit(f"The command ended with status {status}:\n{done.stderr[-2000:]}")
    return Cost(seconds, cpu, megabytes, replace(rig.azure.counts))
