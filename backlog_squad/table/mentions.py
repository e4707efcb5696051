"""Turns `@givaldo split this story` into a revision. Mentions wait their turn, also across a restart."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress

from backlog_squad.core.errors import SquadError, StoreError
from backlog_squad.core.messages import speaking, tr
from backlog_squad.store.topics.records import Message
from backlog_squad.table.errors import NotFound, TableError
from backlog_squad.table.jobs import Busy, Workshop
from backlog_squad.table.names import SQUAD
from backlog_squad.table.squad import SquadMember, squad_inbox
from backlog_squad.table.squad_requests import start_revision

_RETRY_SECONDS = 0.3

log = logging.getLogger(__name__)


async def answer_mentions(workshop: Workshop) -> None:
    """Runs until it is cancelled."""
    inbox = squad_inbox(workshop.table)
    while True:
        try:
            delivery = await inbox.wait(None, 60)
            with speaking(workshop.language):
                dealt_with = await asyncio.to_thread(_take_up, workshop, delivery.messages)
            if not dealt_with:
                await asyncio.sleep(_RETRY_SECONDS)
        except StoreError as error:
            log.error("%s", error)
            await asyncio.sleep(30)


def _take_up(workshop: Workshop, messages: Sequence[Message]) -> bool:
    """Whether all were dealt with. One whose topic is busy stays in the inbox."""
    busy = set(workshop.busy_topics())
    waiting = False
    for message in messages:
        if _answer(workshop, message, busy):
            if not waiting:
                squad_inbox(workshop.table).acknowledge(message.seq)
        else:
            waiting = True
            busy.add(message.topic)
    return not waiting


def _answer(workshop: Workshop, message: Message, busy: set[str]) -> bool:
    members = [name for name in message.to if name in SQUAD]
    member, key = SquadMember(workshop.table, members[0]), f"re-{message.seq}"
    if workshop.table.store.messages.with_key(message.topic, member.name, key):
        return True
    if message.topic in busy:
        return False

    def announce() -> None:
        member.post(message.topic, tr("Revising the draft"), kind="working", key=key)

    keys = (message.payload or {}).get("keys", ())
    try:
        if any(a.id == message.author and a.presence == "disconnected" for a in workshop.table.agents()):
            raise TableError(
                tr(
                    "{author} was disconnected, so its request for a revision was dropped.",
                    author=message.author,
                )
            )
        start_revision(workshop, message.topic, message.author, members, message.text, keys, announce)
    except Busy:
        return False
    except SquadError as error:
        with suppress(NotFound):
            member.post(message.topic, str(error), to=[message.author], kind="problem", key=key)
    return True
