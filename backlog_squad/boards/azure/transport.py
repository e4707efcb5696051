"""One HTTP session with Azure DevOps: versions, throttling, and what may safely be sent twice."""

import json
import logging
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

import requests
from pydantic import ValidationError
from urllib3.exceptions import ConnectTimeoutError, ProxyError

from backlog_squad import certificates
from backlog_squad.boards.azure.address import Address
from backlog_squad.boards.azure.credentials import Credentials
from backlog_squad.boards.azure.trace import Tracer
from backlog_squad.boards.azure.wire import Complaint, Wire, parse_complaint
from backlog_squad.core.clock import Clock
from backlog_squad.core.errors import BoardError
from backlog_squad.core.events import Listener, Waiting
from backlog_squad.core.messages import tr, translatable
from backlog_squad.core.text import printable, shorten
from backlog_squad.formats.board import Trace

ATTEMPTS = 8
THROTTLED = translatable("Azure DevOps asked us to slow down")
JSON_PATCH = "application/json-patch+json"
PRIVATE_FILE = "VS402330"
"""Another account uploaded the file and never attached it. It may come with any status."""
BYTES = "application/octet-stream"

# The cloud and Server 2022.1, then Server 2022, 2020 and 2019.
_VERSIONS = ("7.1", "7.0", "6.0", "5.0")
_TOO_NEW = ("VssVersionOutOfRangeException", "VssInvalidPreviewVersionException")
_ATTEMPTS_AT_A_NEW_HOST = 3
_LONGEST_BACKOFF = 30.0
_LONGEST_RETRY_AFTER = 600.0
_CONNECT_TIMEOUT = 15.0
_NO_PAUSE = (-math.inf, "")

_log = logging.getLogger(__name__)
Shape = TypeVar("Shape", bound=Wire)


class Refusal(BoardError):
    """The server understood the request and said no."""

    def __init__(self, address: Address, status: int, complaint: Complaint) -> None:
        super().__init__(
            tr(
                "Azure DevOps at {address} refused a request: {message}",
                address=address,
                message=complaint.message,
            )
        )
        self.status = status
        self.complaint = complaint


class Denied(BoardError):
    """The server did not accept the credentials for this request."""


class Unconfirmed(BoardError):
    """A write got no usable reply. It may have been saved."""


class _Unsent(Exception):
    """The server certainly did not act on the request."""


@dataclass(frozen=True)
class RestCall:
    method: str
    path: str
    """Relative to the organization, and already percent-encoded."""
    body: object = None
    query: Mapping[str, str | int] = field(default_factory=dict)
    content_type: str = "application/json"
    accept: str = "application/json"
    repeatable: bool = True
    """False if doing it twice could differ from doing it once."""
    preview_before_7: bool = False
    preview: int = 0
    """For a route that is a preview in every version: the revision to ask for."""


class Transport:
    def __init__(
        self, address: Address, credentials: Credentials, clock: Clock, listener: Listener, timeout: float
    ) -> None:
        self.address = address
        self.trace: Trace | None = None
        self._tracer = Tracer(address, credentials.scrub)
        self._credentials = credentials
        self._clock = clock
        self._listener = listener
        self._timeout = (min(timeout, _CONNECT_TIMEOUT), timeout)
        self._versions = list(_VERSIONS)
        self._agreed = False
        self._pause = _NO_PAUSE
        self._session = requests.Session()
        self._session.auth = credentials
        # Loopback may be plain HTTP, where a proxy from the environment would see the token.
        self._session.trust_env = not address.loopback
        self._session.headers.update(
            {
                "User-Agent": "backlog-squad",
                "X-TFS-FedAuthRedirect": "Suppress",
                "X-VSS-ForceMsaPassThrough": "true",
            }
        )

    @property
    def version(self) -> str:
        """Settled by the first call that succeeds."""
        return self._versions[0]

    def close(self) -> None:
        self._session.close()

    def fetch(self, shape: type[Shape], call: RestCall) -> Shape:
        content = self.send(call)
        try:
            return shape.model_validate_json(content)
        except ValidationError:
            raise BoardError(
                tr(
                    "{address} did not answer as Azure DevOps does. Check AZURE_ORG and any proxy.",
                    address=self.address,
                )
            ) from None

    def send(self, call: RestCall) -> bytes:
        """The body of a successful reply. Raises Refusal, Unconfirmed or another BoardError."""
        cause = ""
        for attempt in range(ATTEMPTS):
            try:
                return self._negotiate(call, attempt)
            except (Unconfirmed, _Unsent) as failure:
                cause = str(failure)
                self.back_off(attempt, tr("Azure DevOps did not answer ({cause})", cause=cause))
                if isinstance(failure, Unconfirmed) and not call.repeatable:
                    raise
        raise self._unreachable(cause)

    def back_off(self, attempt: int, reason: str) -> None:
        """Delay the next request, unless the server has already said for how long."""
        if self._pause[0] <= self._clock.now():
            self._pause = (self._clock.now() + min(0.5 * 2**attempt, _LONGEST_BACKOFF), reason)

    def complaint(self, status: int, body: str) -> Complaint:
        """With a message that is safe to show."""
        found = parse_complaint(body)
        return replace(found, message=self._shown(found.message) or f"HTTP {status}")

    def _negotiate(self, call: RestCall, attempt: int) -> bytes:
        while True:
            try:
                content = self._judge(self._request(call, attempt))
            except Refusal as refusal:
                if self._agreed or refusal.complaint.kind not in _TOO_NEW:
                    raise
                if len(self._versions) == 1:
                    raise BoardError(
                        tr(
                            "The server at {address} is too old: backlog-squad needs Azure DevOps "
                            "Server 2019 or later.",
                            address=self.address,
                        )
                    ) from None
                del self._versions[0]
            else:
                self._agreed = True
                return content

    def _request(self, call: RestCall, attempt: int) -> requests.Response:
        self._wait()
        preview = "-preview" if call.preview_before_7 and float(self.version) < 7 else ""
        preview = f"-preview.{call.preview}" if call.preview else preview
        body = call.body if isinstance(call.body, bytes | None) else json.dumps(call.body).encode()
        query = {**call.query, "api-version": self.version + preview}
        line = f"{call.method} {call.path} {query}"
        self._debug(line, body, call.content_type)
        try:
            response = self._session.request(
                call.method,
                self.address.base + call.path,
                params=query,
                data=body,
                headers={"Accept": call.accept} | ({"Content-Type": call.content_type} if body else {}),
                timeout=self._timeout,
                allow_redirects=False,
            )
        except requests.RequestException as error:
            if self.trace:
                self.trace(self._tracer.exchange(line, body or b"", type(error).__name__, {}, b""))
            raise self._failure(error, attempt) from None
        except OSError as error:  # This is how requests reports a missing certificate bundle.
            raise BoardError(tr("{shown}. Check SSL_CERT_FILE.", shown=self._shown(str(error)))) from None
        self._debug(f"HTTP {response.status_code}", response.content, call.accept)
        if self.trace:
            reply = response.status_code, response.headers, response.content
            self.trace(self._tracer.exchange(line, body or b"", *reply))
        return response

    def _failure(self, error: requests.RequestException, attempt: int) -> Exception:
        self._debug(f"{type(error).__name__}: {error}", None, "")
        if why := certificates.why_refused(error):
            return BoardError(
                tr(
                    "The certificate of {base} is not trusted ({shown}). {remedy}",
                    base=self.address.base,
                    shown=self._shown(why),
                    remedy=tr(certificates.REMEDY),
                )
            )
        # urllib3 counts a refused connection and an unknown host as kinds of ConnectTimeoutError.
        reason = getattr(next(iter(error.args), None), "reason", None)
        if not isinstance(reason, ConnectTimeoutError | ProxyError):
            return Unconfirmed(
                tr("timed out") if isinstance(error, requests.Timeout) else tr("connection lost")
            )
        if not self._agreed and attempt + 1 >= _ATTEMPTS_AT_A_NEW_HOST:
            return self._unreachable(tr("no connection"))
        # A proxy can also fail after it has passed the request on.
        return (Unconfirmed if isinstance(reason, ProxyError) else _Unsent)(tr("no connection"))

    def _judge(self, response: requests.Response) -> bytes:
        status = response.status_code
        self._obey(response.headers.get("Retry-After", ""))
        page = "text/html" in response.headers.get("Content-Type", "")
        error = response.content.decode("utf-8-sig", errors="replace") if status >= 400 else ""
        if PRIVATE_FILE in error:
            raise Refusal(
                self.address,
                status,
                Complaint(
                    tr("{private_file}: this account may not read the file.", private_file=PRIVATE_FILE)
                ),
            )
        if status in (203, 401) or 300 <= status < 400 or (status < 300 and page):
            sign = tr("a sign-in page") if status < 300 else tr("a redirect") if status < 400 else "HTTP 401"
            raise Denied(
                tr(
                    "Azure DevOps at {address} did not accept {setting} (it answered with {sign}). {remedy}",
                    address=self.address,
                    setting=self._credentials.setting,
                    sign=sign,
                    remedy=self._credentials.remedy,
                )
            )
        if status < 300:
            return response.content
        complaint = self.complaint(status, error)
        if status == 429:
            raise _Unsent(complaint.message)
        if status >= 500 or status == 408:
            raise Unconfirmed(complaint.message)
        raise Refusal(self.address, status, complaint)

    def _obey(self, retry_after: str) -> None:
        """The header also comes with a success, and then it is the next request that must wait."""
        if retry_after.strip().replace(".", "", 1).isdecimal():
            self._pause = (self._clock.now() + float(retry_after), tr(THROTTLED))

    def _wait(self) -> None:
        self._clock.check()
        until, reason = self._pause
        seconds = until - self._clock.now()
        if seconds > _LONGEST_RETRY_AFTER:
            raise BoardError(
                tr(
                    "{throttled} for {seconds:.0f} minutes. Run the same command after that.",
                    throttled=tr(THROTTLED),
                    seconds=seconds / 60,
                )
            )
        if seconds > 0:
            self._listener(Waiting(reason, seconds))
            self._clock.sleep(seconds)
        self._pause = _NO_PAUSE

    def _unreachable(self, cause: str) -> BoardError:
        return BoardError(
            tr(
                "Cannot reach Azure DevOps at {address} ({cause}). Check AZURE_ORG and the network, "
                "then run the same command again.",
                address=self.address,
                cause=cause,
            )
        )

    def _shown(self, text: str) -> str:
        return shorten(self._credentials.scrub(printable(text)), 500)

    def _debug(self, line: str, body: bytes | None, content_type: str) -> None:
        if _log.isEnabledFor(logging.DEBUG):
            body = body or b""
            text = f"({len(body)} bytes)" if content_type == BYTES else body.decode(errors="replace")
            _log.debug("%s", self._credentials.scrub(printable(f"{line} {text}")))
