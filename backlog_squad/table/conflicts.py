"""Ends a conflict on the board. Only a front end that a person operates may import this module."""

from contextlib import suppress

from backlog_squad.core.errors import SquadError
from backlog_squad.core.messages import tr
from backlog_squad.service.resolve import resolve_conflict
from backlog_squad.sync.resolving import Choice, OpenConflict
from backlog_squad.table.draft_state import compared, draft_of, failure, is_local, plan_of
from backlog_squad.table.errors import TableError
from backlog_squad.table.jobs import Workshop
from backlog_squad.table.names import PERSON
from backlog_squad.table.on_board import conflict_view
from backlog_squad.table.person import Person


def resolve(workshop: Workshop, topic: str, item_id: int, stamp: str, choice: Choice) -> None:
    """`stamp` is that of the two texts that the person read."""

    def choose(conflict: OpenConflict) -> Choice:
        if conflict_view(conflict).stamp != stamp:
            raise TableError(
                tr("#{item_id} has changed since you read it, so it was left as it is.", item_id=item_id)
            )
        return choice

    with workshop.doing(workshop.begin(topic, "edit", PERSON)) as job:
        draft = draft_of(job.table, job.topic)
        name = plan_of(draft).backlog.name
        result = resolve_conflict(job.context, item_id, choose, name=name, local=is_local(draft))
        if result.status != "complete":
            raise failure(result)
        text = (
            tr("Kept the board's text of #{id}.", id=item_id)
            if choice == "keep"
            else tr("Replaced the board's text of #{id} with the squad's.", id=item_id)
        )
        Person(job.table).call_squad(job.topic, text)
        # The conflict has ended even if the draft is stale, which its next use will say.
        with suppress(SquadError):
            compared(job, draft)
