"""`backlog-squad table`: one server for each data folder, on loopback."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route

from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.store.locks import try_lock
from backlog_squad.table.jobs import Workshop
from backlog_squad.table.mentions import answer_mentions
from backlog_squad.table.page_words import in_page_words
from backlog_squad.web.api import Api
from backlog_squad.web.backlog import add_backlog_routes
from backlog_squad.web.conversation import add_conversation_routes
from backlog_squad.web.guard import Guard, load_token
from backlog_squad.web.language import Speaking, words
from backlog_squad.web.state import add_state_route
from backlog_squad.wiring import Context, Setup

_STATIC = Path(__file__).with_name("static")
# Not guessed from the system, where a .js file may be registered as plain text.
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def serve(
    context: Context,
    ready: Callable[[str, str, Path], None],
    read_settings: Callable[[], Setup] | None = None,
) -> None:
    """Until a signal ends it. `ready` is given the address, the token and the token's file."""
    home = context.setup.home
    with (
        closing(Workshop(context, read_settings)) as workshop,
        _alone(home),
        listen(context.setup.port) as listener,
    ):
        token = load_token(home / "table.token")
        server = create_server(workshop, token)
        ready(f"http://127.0.0.1:{listener.getsockname()[1]}/", token, home / "table.token")
        server.run([listener])


def create_server(workshop: Workshop, token: str) -> uvicorn.Server:
    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        answering = asyncio.create_task(answer_mentions(workshop))
        yield
        answering.cancel()
        workshop.interrupt()

    api = Api(lambda text: in_page_words(workshop.context.setup.scrub(text)))
    add_state_route(api, workshop, lambda: server.should_exit)
    add_conversation_routes(api, workshop.table)
    add_backlog_routes(api, workshop)
    files = [_static(path) for path in _STATIC.iterdir() if path.suffix in _MEDIA_TYPES]
    routes = [Mount("/api", routes=api.routes), Route("/words.json", words), *files]
    config = uvicorn.Config(
        Guard(Speaking(Starlette(routes=routes, lifespan=lifespan), workshop), token),
        ws="none",
        access_log=False,
        log_level="error",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    return server


def _static(path: Path) -> Route:
    content = path.read_bytes()

    async def endpoint(_: Request) -> Response:
        return Response(content, media_type=_MEDIA_TYPES[path.suffix])

    return Route("/" + path.name.removesuffix("index.html"), endpoint)


@contextmanager
def _alone(home: Path) -> Iterator[None]:
    if not (lock := try_lock(home / "table.page.lock")):
        raise UsageError(
            tr("The table of {home} is already being served. Use that page, or stop it first.", home=home)
        )
    try:
        yield
    finally:
        lock.release()


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise UsageError(
            tr(
                "Cannot listen on port {port}: {cause}. Set BACKLOG_SQUAD_PORT to another.",
                port=port,
                cause=cause,
            )
        ) from error
    # asyncio leaves this off for a socket that it did not make, and each reply then waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
