"""Bic, Mimi, Givaldo and Jaiminho, who can be mentioned in any topic without joining it."""

from collections.abc import Sequence

from backlog_squad.table.errors import NotFound
from backlog_squad.table.inbox import Inbox
from backlog_squad.table.names import SQUAD, SQUAD_MAILBOX
from backlog_squad.table.requester import Requester
from backlog_squad.table.table import Table


def squad_inbox(table: Table) -> Inbox:
    """Every message for any of the four, once. `Message.to` says for whom."""
    return Inbox(table, SQUAD_MAILBOX)


class SquadMember(Requester):
    def __init__(self, table: Table, name: str) -> None:
        if name not in SQUAD:
            raise NotFound(f'"{name}" is not in the squad: {", ".join(SQUAD)}.')
        super().__init__(table, name)

    def _called_by(self, text: str) -> Sequence[str]:
        """The squad quotes specs and models, so its text calls nobody. It names its readers in `to`."""
        return ()
