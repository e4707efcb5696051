"""The page's one standing request: what there is to show, as soon as any of it changes."""

from collections.abc import Callable

from starlette.concurrency import run_in_threadpool

from backlog_squad.table.jobs import Workshop
from backlog_squad.table.overview import Overview, overview
from backlog_squad.table.table import poll
from backlog_squad.web.api import Api

_WAIT_SECONDS = 5
"""Presence lapses, and a job's process dies, with no change to wait for."""


def add_state_route(api: Api, workshop: Workshop, closing: Callable[[], bool]) -> None:
    @api.route("GET", "/state")
    async def state(topic: str = "", since: int | None = None, after: int | None = None) -> Overview:
        await poll(lambda: workshop.table.revision() != since or closing() or None, _WAIT_SECONDS)
        return await run_in_threadpool(overview, workshop, topic, after)
