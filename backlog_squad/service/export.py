"""A past run's backlog as files for other tools."""

from backlog_squad.backlog.item import ItemType
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.core.text import shorten
from backlog_squad.formats.board import Layout, TypeLayout
from backlog_squad.formats.marker import Field
from backlog_squad.reports.board_edits import as_on_board
from backlog_squad.reports.export import decisions_file, export
from backlog_squad.runs.frame import open_store
from backlog_squad.runs.published import published
from backlog_squad.sync.discussion import hear
from backlog_squad.sync.render import Renderer
from backlog_squad.wiring import Context

# Each process's name for a Feature and a Story, and whether that Story has Acceptance Criteria.
_PROCESSES = {
    "agile": ("Feature", "User Story", True),
    "scrum": ("Feature", "Product Backlog Item", True),
    "cmmi": ("Feature", "Requirement", False),
    "basic": ("Epic", "Issue", False),
}


def export_run(
    context: Context,
    format: str,
    *,
    run: str | None = None,
    name: str | None = None,
    process: str = "agile",
    local: bool = False,
) -> dict[str, bytes]:
    """File name to content. By default, of the last run or plan; decisions, as the board has them now."""
    if format == "decisions" and not run:
        with published(context, name, local=local) as found:
            return decisions_file(hear(found.board, found.seen, found.backlog).backlog)
    layout = _layout(process)
    with open_store(context) as store:
        result = store.runs.result(run, name)
    if not result:
        if which := shorten(run or name or "", 60):
            missing = tr("There is no backlog for {name} in this machine's history.", name=which)
        else:
            missing = tr("There is no backlog in this machine's history.")
        raise UsageError(f"{missing} {tr('Run a spec first, or see `history`.')}")
    backlog = as_on_board(result)
    renderer = Renderer(backlog, layout)
    fields = {item.key: renderer.values(item, attached=False) for item in backlog.items}
    return export(result, format, layout=layout, fields_html=fields)


def _layout(process: str) -> Layout:
    if process.lower() not in _PROCESSES:
        raise UsageError(tr("--process must be one of {processes}.", processes=", ".join(_PROCESSES)))
    feature, story, has_criteria = _PROCESSES[process.lower()]
    plain = frozenset({Field.TITLE, Field.DESCRIPTION, Field.PRIORITY})
    return {
        ItemType.FEATURE: TypeLayout(feature, plain),
        ItemType.STORY: TypeLayout(
            story, plain | {Field.ESTIMATE} | ({Field.CRITERIA} if has_criteria else set())
        ),
        ItemType.TASK: TypeLayout("Task", plain),
    }
