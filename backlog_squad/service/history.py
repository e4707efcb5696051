"""Past runs: listing them, reading one, and erasing their text."""

from backlog_squad.core.errors import UsageError
from backlog_squad.core.events import ModelCalled
from backlog_squad.core.messages import tr
from backlog_squad.core.text import shorten
from backlog_squad.runs.audit import Audit
from backlog_squad.runs.frame import open_store, reports_folder
from backlog_squad.store.database import remove_file
from backlog_squad.store.runs import PastRun
from backlog_squad.wiring import Context


def recent_runs(context: Context, limit: int) -> list[PastRun]:
    with open_store(context) as store:
        return store.runs.recent(limit)


def read_run(context: Context, run_id: str | None) -> tuple[PastRun, list[ModelCalled]]:
    """By default, the last one."""
    with open_store(context) as store:
        run = store.runs.get(run_id) if run_id else next(iter(store.runs.recent(1)), None)
        if not run:
            if not run_id:
                raise UsageError(tr("There is no run yet. `history` lists them."))
            raise UsageError(tr("There is no run {id}. `history` lists them.", id=shorten(run_id, 40)))
        return run, store.runs.requests(run.id)


def clear_history(context: Context) -> int:
    """Erase runs, prompts, outputs, drafts and reports. What sync needs stays."""
    with open_store(context) as store:
        store.drafts.clear()
        count = store.runs.clear()
    for report in reports_folder(context.setup.home).glob("*.html"):
        remove_file(report)
    Audit(context, "history").record("WARNING", "history_cleared", runs=count)
    return count
