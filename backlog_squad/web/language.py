"""The page's language: BACKLOG_SQUAD_LANG, else the browser's."""

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from backlog_squad.core.messages import catalogue_of, current_language, speaking, supported
from backlog_squad.table.jobs import Workshop


class Speaking:
    """Answers each request in its language."""

    def __init__(self, app: ASGIApp, workshop: Workshop) -> None:
        self._app = app
        self._workshop = workshop

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            self._workshop.language = self._workshop.context.setup.language or _of_browser(scope)
        with speaking(self._workshop.language):
            await self._app(scope, receive, send)


def words(_: Request) -> JSONResponse:
    """It needs no token, since the form that asks for the token is translated too."""
    return JSONResponse({"language": current_language(), "messages": catalogue_of(current_language())})


def _of_browser(scope: Scope) -> str:
    """Browsers list their languages in order of preference."""
    entries = Headers(scope=scope).get("accept-language", "").split(",")
    return next(filter(None, (supported(entry.partition(";")[0].strip()) for entry in entries)), "en")
