"""backlog-squad: a functional spec goes in, and a Feature > Story > Task backlog comes out.

Imports are inside the functions because LangChain takes seconds to load, and neither `--help` nor a
run with nothing to draft needs it.
"""

import atexit
import gc
from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from backlog_squad.drafting.job import Job
    from backlog_squad.wiring import Setup
    from config import Settings


def run(job: "Job") -> None:
    """The four agents in sequence. Each does only what the job's draft still lacks."""
    from agents._matching import match_peoples_items
    from agents.bic import Bic
    from agents.givaldo import Givaldo
    from agents.jaiminho import Jaiminho
    from agents.mimi import Mimi
    from backlog_squad.backlog.item import Stage
    from tools import create_tool

    llm = job.crew.llm
    job.step(Stage.ARCHITECTURE, Bic(job, llm("bic", Stage.ARCHITECTURE)).work)
    if job.candidates:
        match_peoples_items(job, llm("givaldo", Stage.STORIES), llm("mimi", Stage.FEATURES))
    job.step(Stage.FEATURES, Mimi(job, llm("mimi", Stage.FEATURES), create_tool).work)
    job.step(Stage.STORIES, Givaldo(job, llm("givaldo", Stage.STORIES), create_tool).work)
    job.step(Stage.TASKS, Jaiminho(job, llm("jaiminho", Stage.TASKS), create_tool).work)


def wire(settings: "Settings | None" = None) -> "Setup":
    """The package never imports these top-level files, so they are handed to it here."""
    from backlog_squad.wiring import AuditOptions, Setup
    from config import Settings, create_board, create_llm

    settings = settings or Settings.load()
    return Setup(
        home=settings.home,
        pipeline=run,
        create_llm=partial(create_llm, settings),
        create_board=partial(create_board, settings),
        access_for=settings.access_for,
        model=settings.model,
        fallback=settings.fallback,
        second_model=settings.second_model,
        limits=settings.limits,
        parallel=settings.llm_parallel,
        price=settings.price,
        flow=settings.backlog_squad_flow,
        port=settings.backlog_squad_port,
        log_level=settings.log_level,
        audit=AuditOptions(
            settings.backlog_squad_audit_level,
            settings.backlog_squad_audit_max_bytes,
            settings.backlog_squad_audit_backups,
        ),
        passphrase=settings.passphrase,
        scrub=settings.scrub,
        language=settings.backlog_squad_lang,
    )


def main() -> None:
    from backlog_squad.cli.app import start

    # Imports and drafts make many objects and little garbage, so the default collections are wasted time.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    start(wire)


if __name__ == "__main__":
    main()
