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
    def __init__(self, table: Table, name: str = SQUAD_MAILBOX) -> None:
        """Under the name `squad`, it speaks for all four."""
        if name not in (*SQUAD, SQUAD_MAILBOX):
            raise NotFound(f'"{name}" is not in the squad: {", ".join(SQUAD)}.')
        super().__init__(table, name)

    def void_publishing(self, topic: str, subject: str | None, reason: str) -> None:
        """Refuse the topic's requests to publish anything but `subject`."""
        with self._acting():
            for request in self._table.pending(topic):
                if request.kind == "publish" and request.subject != subject:
                    self._decide(request, "refused", reason)

    def _called_by(self, text: str) -> Sequence[str]:
        """The squad quotes specs and models, so its text calls nobody. It names its readers in `to`."""
        return ()
