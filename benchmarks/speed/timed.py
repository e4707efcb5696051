"""The sections that time the whole command in a process of its own. They need a quiet machine."""

import json
import signal
import subprocess
import sys
import threading
import time
from dataclasses import dataclass

from backlog_squad.backlog.item import Stage
from backlog_squad.drafting.brief import Brief
from benchmarks.speed import meter
from benchmarks.speed.paced import HUGE, LARGE, SMALL, ours
from benchmarks.speed.rig import Case, Rig, rigged
from benchmarks.speed.sheet import Sheet
from tests.support.program import ROOT


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    megabytes: float

    def cells(self) -> tuple[str, ...]:
        return f"{self.seconds:.1f}", f"{self.cpu:.1f}", f"{self.megabytes:.0f}"


def overhead(sheet: Sheet) -> None:
    """The model and the board answer at once, and what time they do take is counted against us."""
    sheet.table("Run", "Seconds", "CPU seconds", "Peak MB", "Azure writes, reads")
    with rigged(Case(SMALL, rpm=0), virtual=False) as rig:
        rig.gemini.latency = None
        _command(rig)  # Compiles the bytecode, as installing does.
    costs = {}
    for size in (LARGE, HUGE):
        with rigged(Case(size, rpm=0), virtual=False) as rig:
            rig.gemini.latency = None
            costs[size], counts = _command(rig), rig.azure.counts
            items = f"{len(rig.azure.items):,} items"
            sheet.row(items, *costs[size].cells(), f"{counts.writes}, {counts.reads}")
            rig.azure.reset_counts()
            rig.gemini.requests.clear()
            again, counts = _command(rig), rig.azure.counts
            sheet.row(f"{items}, unchanged", *again.cells(), f"{counts.writes}, {counts.reads}")
            sheet.at_most(
                f"Writes and model requests for {items}", counts.writes + len(rig.gemini.requests), 0
            )
            if size == LARGE:
                sheet.at_most(f"Reads to confirm {items}", counts.reads, 20)
                sheet.at_most(f"Seconds to confirm {items}", again.seconds, 3)
                sheet.at_most(f"Seconds of overhead for {items}", costs[size].seconds, 8)
                sheet.at_most(f"Megabytes for {items}", costs[size].megabytes, 300)
    sheet.at_most("Growth of the overhead", costs[HUGE].seconds / costs[LARGE].seconds, 12)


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
    command = [sys.executable, str(ROOT / "workflow.py"), program.write("spec.md", rig.spec)]
    done = subprocess.run(
        [sys.executable, "-P", meter.__file__, *command],
        cwd=program.folder,
        env=program.environment(PYTHONDONTWRITEBYTECODE=""),
        capture_output=True,
        text=True,
        check=True,
    )
    status, *figures = json.loads(done.stdout)
    if status:
        raise SystemExit(f"The command ended with status {status}:\n{done.stderr[-2000:]}")
    return Cost(*figures)
