"""What every model stand-in shares: a loopback server, a scripted answer, a log and faults."""

import contextlib
import json
import random
import re
import socket
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# How a prompt asks a model with no tool calls for the arguments of one.
_JSON_REQUEST = re.compile(
    r"\s*To call (\w+), reply with its arguments as one JSON object.*\n(\{.*\})\Z", re.S
)


def tokens(text):
    return -(-len(text) // 4)


class Invalid(Exception):
    """The real service would answer this request with a 400."""


def require(condition, message):
    if not condition:
        raise Invalid(message)


@dataclass
class Received:
    """One request for a reply, as the server saw it."""

    path: str
    headers: dict
    body: dict
    at: float
    model: str = ""
    system: str = ""
    user: str = ""
    tool_names: list = field(default_factory=list)
    json_schema: dict | None = None
    """Set when the prompt asks for a call's arguments as JSON text."""
    input_tokens: int = 0
    output_tokens: int = 0
    fault: str | None = None
    status: int | None = None

    @property
    def prompt(self):
        return "\n\n".join(filter(None, [self.system, self.user]))


@dataclass
class Reply:
    """What the model says, before a provider's wire format is put around it."""

    text: str = ""
    calls: list = field(default_factory=list)
    ending: str = "stop"
    """stop, max_tokens, safety, malformed, or a fault that only one provider has."""


@dataclass
class Response:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


_DETOURS = {
    "html": Response(200, "<html>Sign in to the proxy</html>", {"Content-Type": "text/html"}),
    "redirect": Response(307, "", {"Location": "/elsewhere"}),
}


class StandIn:
    """`answer(system, user, tool_names)` gives prose, a call's arguments, or a list of those.

    An answer that needs more reads `stand_in.request`, the request that its thread is serving.
    `now` stamps arrivals, `latency(output_tokens)` is called before each reply and may block, and a
    reply longer than `output_cap` tokens is cut off.
    """

    KEY = "stand-in-key-7f3a9c41"
    REPLY_FAULTS = ("empty", "safety", "malformed", "max_tokens")

    def __init__(self, answer, *, now=time.monotonic, latency=None, output_cap=None):
        self.answer = answer
        self.now = now
        self.latency = latency
        self.output_cap = output_cap
        self.retry_delay = 37
        self.wrap_json = "{}"
        """What stands around the JSON of a call that was asked for as text."""
        self.requests = []
        self.probes = []
        self.connections = 0
        self._scheduled = deque()
        self._standing = {}
        self._chance = None
        self._crashes = []
        self._lock = threading.Lock()
        self._serving = threading.local()
        self._closing = threading.Event()

    def fail_next(self, *faults):
        """One fault for each coming request. None lets a request through."""
        self._scheduled.extend(faults)

    def fail_always(self, fault, model=None):
        """For one model or for all. A fault of None ends it."""
        self._standing[model] = fault

    def fail_randomly(self, rate, faults, seed=0):
        self._chance = (rate, list(faults), random.Random(seed))

    @property
    def request(self):
        return self._serving.request

    def busiest_minute(self, model=None):
        """The most requests that arrived within any 60 seconds."""
        times = [request.at for request in self.requests if model in (None, request.model)]
        return max((sum(start <= at <= start + 60 for at in times) for start in times), default=0)

    def __enter__(self):
        self._server = _Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self._server.open_connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        if self._crashes:
            raise self._crashes[0]

    def authorised(self, headers):
        raise NotImplementedError

    def read(self, request):
        """Fill in the model, texts and tool names. Raise Invalid for what the service refuses."""
        raise NotImplementedError

    def render(self, request, reply):
        raise NotImplementedError

    def refuse(self, fault, message=""):
        """The service's error for a fault, or for "invalid"."""
        raise NotImplementedError

    def describe(self, path):
        """The model that a GET on the models endpoint asks about, and the body that describes it."""
        raise NotImplementedError

    def get(self, path, headers):
        self.probes.append(path)
        model, body = self.describe(path)
        fault = self._standing.get(model) or self._standing.get(None)
        if not self.authorised(headers):
            fault = "bad_key"
        if fault in ("html", "redirect"):
            return _DETOURS[fault]
        return self.refuse(fault) if fault in ("bad_key", "not_found", "503") else Response(200, body)

    def post(self, path, headers, body):
        request = self._serving.request = Received(path, headers, body, self.now())
        with self._lock:
            self.requests.append(request)
        try:
            self.read(request)
            if asked := _JSON_REQUEST.search(request.system):
                request.system = request.system[: asked.start()]
                request.tool_names, request.json_schema = [asked[1]], json.loads(asked[2])
            response = self._respond(request)
        except Invalid as error:
            response = self.refuse("invalid", str(error))
        except Exception as error:
            self._crashes.append(error)
            response = self.refuse("invalid", f"The stand-in's answer failed: {error!r}")
        request.status = response and response.status
        return response

    def _respond(self, request):
        fault = request.fault = (
            self._next_fault(request.model) if self.authorised(request.headers) else "bad_key"
        )
        if fault == "hang":
            self._closing.wait()
        if fault in ("hang", "drop"):
            return None
        if fault in _DETOURS:
            return _DETOURS[fault]
        if fault and fault not in self.REPLY_FAULTS:
            return self.refuse(fault)
        reply = self._compose(request, fault)
        if self.latency:
            self.latency(request.output_tokens)
        return self.render(request, reply)

    def _next_fault(self, model):
        with self._lock:
            if fault := self._standing.get(model) or self._standing.get(None):
                return fault
            if self._scheduled:
                return self._scheduled.popleft()
            if self._chance:
                rate, faults, dice = self._chance
                return dice.choice(faults) if dice.random() < rate else None
            return None

    def _compose(self, request, fault):
        if fault and fault != "max_tokens":
            return Reply(ending="stop" if fault == "empty" else fault)
        answer = self.answer(request.system, request.user, request.tool_names)
        if request.json_schema and not isinstance(answer, str):
            answer = self.wrap_json.format(json.dumps(_merged(answer), ensure_ascii=False))
        if isinstance(answer, str):
            reply, size = Reply(text=answer), tokens(answer)
        else:
            reply = Reply(calls=answer if isinstance(answer, list) else [answer])
            size = sum(tokens(json.dumps(call, ensure_ascii=False)) for call in reply.calls)
        cap = size // 2 if fault else self.output_cap
        if cap is not None and size > cap:
            # The calls stay whole, as a client may be handed one that looks fit to run.
            reply, size = Reply(reply.text[: cap * 4], reply.calls, "max_tokens"), cap
        request.output_tokens = size
        return reply


def _merged(calls):
    """Text holds one call, so several are joined into it."""
    if isinstance(calls, dict):
        return calls
    names = dict.fromkeys(name for call in calls for name in call)
    return {name: [entry for call in calls for entry in call.get(name, [])] for name in names}


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, stand_in):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.stand_in = stand_in
        self.open_connections = set()

    def server_bind(self):
        # The base class looks up the host's name, which can take seconds.
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.stand_in.connections += 1
        self.server.open_connections.add(self.connection)
        with contextlib.suppress(ConnectionError):
            super().handle()
        self.server.open_connections.discard(self.connection)

    def do_GET(self):
        self._send(self.server.stand_in.get(self.path, self._headers()))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._send(self.server.stand_in.post(self.path, self._headers(), body))

    def _headers(self):
        return {name.lower(): value for name, value in self.headers.items()}

    def _send(self, response):
        if response is None:
            self.close_connection = True
            return
        payload = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
        self.send_response(response.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(payload), **response.headers}
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *args):
        pass
