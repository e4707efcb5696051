"""The areas and the Epics that a project has, for a person to choose from."""

from backlog_squad.boards.azure import queries
from backlog_squad.boards.azure.process import AREA, Process
from backlog_squad.boards.azure.transport import Transport
from backlog_squad.formats.board import EPICS_OFFERED, Places


def places_in(transport: Transport, process: Process) -> Places:
    ids: set[int] = set()
    for name in process.epic_types:
        phases = process.type_named(name).phases
        closed = [state for state, phase in phases.items() if phase in ("done", "removed")]
        ids |= queries.of_type(transport, name, closed, None)
    newest = queries.read_items(transport, sorted(ids)[-EPICS_OFFERED:], newest_first=True)
    return Places(process.paths(AREA), {epic.id: epic.text("System.Title") for epic in newest})
