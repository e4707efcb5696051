"""A stateful, strict Azure DevOps on loopback, for the real client to talk to.

with AzureStandIn("Scrum") as azure:
    azure.faults.schedule("lost reply", after=1)
    run(env=azure.env())
    assert len(azure.items) == 63 and azure.counts.writes <= 12
"""

import base64
import json
import socket
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from backlog_squad.boards.azure.board import AzureBoard
from backlog_squad.core.events import ignore
from tests.support.azure.api import Api, Request
from tests.support.azure.faults import Faults
from tests.support.azure.project import Project
from tests.support.azure.readings import Readings
from tests.support.azure.rejection import Rejected
from tests.support.clock import FakeClock

PAT = "stand-in-pat-7f3a9c51e2d84b60"
TOKEN = "stand-in.bearer.4be1d07a"
_ACCEPTED = (f"Basic {base64.b64encode(f':{PAT}'.encode()).decode()}", f"Bearer {TOKEN}")
_SIGN_IN_PAGE = "<!DOCTYPE html><html><title>Azure DevOps Services | Sign In</title></html>"


class HangUp(Exception):
    """Raise it from a hook to drop the connection. The rest of the request is not carried out."""


@dataclass
class Counts:
    """Requests by kind, except for the last two."""

    reads: int = 0
    writes: int = 0
    probes: int = 0
    uploads: int = 0
    connections: int = 0
    positions: int = 0
    """Each upload, delete and entry of a batch is one write position."""

    @property
    def requests(self):
        return self.reads + self.writes + self.probes + self.uploads


class AzureStandIn:
    """`server` makes it an Azure DevOps Server whose newest api-version is that, such as "6.0".

    `project` holds the data, `api` the switches for what the server allows, and `readings` those for what
    nobody is sure of. PAT and TOKEN are two accounts. `before_write` and `after_write` are called with
    each write position, counted from 1 since `reset_counts`.
    """

    def __init__(
        self, process="Agile", *, name="Shop", latency=0.0, server=None, may_create_tags=True, readings=None
    ):
        self.readings = replace(readings or Readings())
        self.latency = latency
        self.sleep = time.sleep
        self.sign_in_status = 203
        self.read_only = False
        """As for a token with only the vso.work scope."""
        self.faults = Faults()
        self.counts = Counts()
        self.log = []
        self.lock = threading.RLock()
        self.before_write = self.after_write = lambda position: None
        self._late = []
        self._boards = []
        self._connections = set()
        self._errors = []
        self._running = True
        self._listener = _Listener(("127.0.0.1", 0), _Handler)
        self._listener.stand_in = self
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._root = "/tfs/DefaultCollection" if server else "/contoso"
        self.url = f"http://127.0.0.1:{self._listener.server_address[1]}{self._root}"
        self.project = Project(name, process, self.url, self.readings)
        self.project.may_create_tags = may_create_tags
        self.api = Api(self.project, server or "7.1", cloud=not server)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *exception):
        for board in self._boards:
            board.close()
        self._running = False
        with suppress(OSError):
            socket.create_connection(self._listener.server_address).close()
        self._thread.join()
        self._listener.server_close()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        if self._errors:
            raise self._errors[0]

    @property
    def items(self):
        """By id, without those in the recycle bin."""
        return self.project.items

    def env(self):
        return {"AZURE_ORG": self.url, "AZURE_PROJECT": self.project.name, "AZURE_PAT": PAT}

    def board(self, **options):
        """A new client, on a FakeClock unless given another. It is closed with the stand-in."""
        defaults = {"org": self.url, "project": self.project.name, "pat": PAT, "listener": ignore}
        self._boards.append(AzureBoard(**{**defaults, "clock": FakeClock(), **options}))
        return self._boards[-1]

    def reset_counts(self):
        self.counts, self.log = Counts(), []

    def settle(self):
        """Time passes: late commits land, and queries catch up."""
        with self.lock:
            self._land(everything=True)
            self.api.hidden.clear()

    @contextmanager
    def queries_lagging(self, seconds, now):
        """An item created in this block stays out of queries for that long, by the clock that `now` reads."""
        self.api.lag_seconds, self.api.now = seconds, now
        try:
            yield
        finally:
            self.api.lag_seconds = 0
            self.api.indexed_at.clear()

    def _serve(self):
        while self._running:
            self._listener.handle_request()

    def _respond(self, method, uri, headers, body):
        """Status, body and extra headers."""
        if not uri.lower().startswith(f"{self._root.lower()}/"):
            return 404, "<html>Page not found</html>", {}
        request = Request.of(method, uri[len(self._root) :], headers.get("Content-Type", ""), body)
        request.account = headers.get("Authorization")
        self.log.append(f"{method} {request.path}")
        vars(self.counts)[f"{request.kind}s"] += 1
        if headers.get("Authorization") not in _ACCEPTED:
            status = 401 if method in ("PATCH", "DELETE") else self.sign_in_status
            return status, _SIGN_IN_PAGE, {"Location": f"{self.url}/_signin"} if status == 302 else {}

        if self.read_only and request.kind != "read":
            return 401, "", {}

        self._land()
        fault = self.faults.next(request.kind)
        pause = {"Retry-After": self.faults.retry_after} if fault in ("429", "retry-after") else {}
        if fault == "429":
            return 429, Rejected(429, "TF400733: The request has been blocked.").body, pause
        if fault == "503":
            return 503, "<html>Service Unavailable</html>", {}
        if fault == "late commit":
            self._late.append((self.faults.late_by, request))
        if fault in ("reset", "late commit"):
            raise HangUp
        newest = self.project.last_id
        status, reply = self._carry_out(request, fault)
        if fault == "lagging queries":
            self.api.hidden |= dict.fromkeys(range(newest + 1, self.project.last_id + 1), self.faults.lag)
        if fault == "lost reply":
            raise HangUp
        if fault == "commit then 500":
            return 500, Rejected(500, "TF400898: An Internal Error Occurred.").body, {}
        return status, reply, pause

    def _land(self, everything=False):
        due = [request for left, request in self._late if everything or not left]
        self._late = [(left - 1, request) for left, request in self._late if left and not everything]
        for request in due:
            self._carry_out(request, None)

    def _carry_out(self, request, fault):
        if (request.method, request.path) != ("POST", "/_apis/wit/$batch"):
            return self._write(request) if request.kind in ("write", "upload") else self.api.answer(request)
        if (status := self.readings.batch_status) != 200:
            return status, Rejected(status, "TF400813: The user is not authorized to access this.").body
        try:
            answers = self._batch(self.api.batch_entries(request), fault)
        except Rejected as rejection:
            return rejection.status, rejection.body
        spelled = json.dumps if self.readings.batch_bodies is str else dict
        replies = [{"code": code, "headers": {}, "body": spelled(body)} for code, body in answers]
        return 200, {"count": len(replies), "value": replies}

    def _batch(self, entries, fault):
        broken = 500, {"count": 1, "value": {"Message": "TF400898: An Internal Error Occurred."}}
        if fault == "short reply":
            for entry in entries[: len(entries) // 2]:
                self._write(entry)
            return [broken] if len(entries) > 1 else []
        return self._failed_whole(entries) or [
            broken if fault == "partial batch" and position % 2 == 0 else self._write(entry)
            for position, entry in enumerate(entries)
        ]

    def _failed_whole(self, entries):
        """The answers of a batch that one bad entry takes down, else nothing."""
        reading = self.readings.bad_entry
        if reading == "fails alone":
            return []
        trials = [self.api.answer(replace(entry, trial=True)) for entry in entries]
        bad = [position for position, (status, _) in enumerate(trials) if status != 200]
        if not bad:
            return []
        whole = "TF401321: Whole Bulk failed."
        if reading == "fails all, HTTP 400":
            raise Rejected(400, whole)
        if reading == "fails all, one error":
            return [(500, {"count": 1, "value": {"Message": whole}})]
        named = {"fails all, each named": bad, "fails all, first named": bad[:1]}.get(reading, [])
        return [trial if n in named else (500, Rejected(500, whole).body) for n, trial in enumerate(trials)]

    def _write(self, request):
        self.counts.positions += 1
        position = self.counts.positions
        self.before_write(position)
        answer = self.api.answer(request)
        self.after_write(position)
        return answer


class _Listener(ThreadingTCPServer):
    daemon_threads = True


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        stand_in = self.server.stand_in
        with stand_in.lock:
            stand_in.counts.connections += 1
        stand_in._connections.add(self.connection)
        try:
            super().handle()
        except (HangUp, ConnectionError):
            pass
        except Exception as error:
            # To the client this is only a lost connection, so the test is failed on the way out.
            stand_in._errors.append(error)
        finally:
            stand_in._connections.discard(self.connection)

    def do_GET(self):
        stand_in = self.server.stand_in
        length = int(self.headers.get("Content-Length", 0))
        sent = self.rfile.read(length)
        if len(sent) < length:
            raise HangUp
        if stand_in.latency:
            stand_in.sleep(stand_in.latency)
        with stand_in.lock:
            status, body, headers = stand_in._respond(self.command, self.path, self.headers, sent)
            if isinstance(body, bytes):
                content_type = "application/octet-stream"
            elif isinstance(body, str):
                content_type, body = "text/html; charset=utf-8", body.encode()
            else:
                content_type, body = "application/json; charset=utf-8", json.dumps(body).encode()
        headers = {**headers, "Content-Type": content_type, "Content-Length": len(body)}
        lines = [f"HTTP/1.1 {status} {HTTPStatus(status).phrase}", *(f"{k}: {v}" for k, v in headers.items())]
        self.wfile.write("\r\n".join([*lines, "", ""]).encode() + body)

    do_POST = do_PATCH = do_DELETE = do_GET
