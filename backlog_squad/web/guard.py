"""Who may talk to the server: this machine's own page, holding the token."""

import os
import re
import secrets
from pathlib import Path

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from backlog_squad.store.database import unusable, write_private

# Any port, because an SSH forward may arrive from another one.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_TOKEN = re.compile(rb"[A-Za-z0-9_-]{43}")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def load_token(path: Path) -> str:
    """It outlives the server, so that an open page reconnects. One that others could read is replaced."""
    try:
        saved = path.read_bytes().strip() if path.exists() else b""
        if not _TOKEN.fullmatch(saved) or _exposed(path):
            path.unlink(missing_ok=True)
            write_private(path, saved := secrets.token_urlsafe(32).encode())
    except OSError as error:
        raise unusable(path, error) from error
    return saved.decode()


def _exposed(path: Path) -> bool:
    return os.name == "posix" and bool(path.stat().st_mode & 0o077)


class Guard:
    """The token travels in a header. A cookie would also be sent to every other port of this machine."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._authorization = f"Bearer {token}".encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not _LOOPBACK.fullmatch(host):
            return JSONResponse({"error": "The table answers only at 127.0.0.1 or localhost."}, 403)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return JSONResponse({"error": "The table answers only its own page."}, 403)
        given = headers.get("authorization", "").encode("latin-1")
        if scope["path"].startswith("/api/") and not secrets.compare_digest(given, self._authorization):
            return JSONResponse({"error": "The token is missing or wrong."}, 401)
        return None
