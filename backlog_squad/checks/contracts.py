"""Reads a Story's contract: REST operations and CloudEvents examples.

POST /refunds/{id}
Request: {"amount": 10}
201 Created: {"id": "r1"}
204:

Event:
{"specversion": "1.0", "id": "1", "source": "/refunds", "type": "refund.approved", "data": {}}
"""

import json
import math
import re
from dataclasses import dataclass, field
from typing import Any

from backlog_squad.core.text import shorten

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
PARAMETER = re.compile(r"\{([^{}/]+)\}")
_EVENT_ATTRIBUTES = ("specversion", "id", "source", "type")
_MAX_DEPTH = 32

_FENCE = re.compile(r"```[a-zA-Z]*")
_OPERATION = re.compile(rf"({'|'.join(METHODS)})\s+(\S+)|([A-Z]{{3,10}})\s+/")
_PATH = re.compile(r"/(?:[^{}\s#]|\{[\w.-]+\})*")
_COLON_PARAMETER = re.compile(r"(?<=/):(\w+)")
_REQUEST = re.compile(r"(?:request(?: body)?|body|requisi[cç][aã]o|solicitud|petici[oó]n)\s*:", re.IGNORECASE)
_RESPONSE = re.compile(r"(?:(?:response|resposta|respuesta):? )?(\d{3})(?![\w.,])", re.IGNORECASE)
_BODY_START = re.compile(r"\{(?![\w.-]+\})|\[")
_DECORATION = re.compile(r"[\s`*#>-]*")


@dataclass(frozen=True)
class Response:
    status: int
    reason: str
    body: Any
    """None when there is none."""


@dataclass
class Operation:
    method: str
    path: str
    query: tuple[str, ...]
    request: Any = None
    responses: list[Response] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.method} {self.path}"

    @property
    def route(self) -> str:
        """The path, whatever its parameters are called."""
        return PARAMETER.sub("{}", self.path)


@dataclass
class Contract:
    operations: list[Operation] = field(default_factory=list)
    events: list[dict[str, Any]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


class _Malformed(Exception):
    """Reading stops here, because what follows a broken line cannot be told apart."""


def read_contract(text: str) -> Contract:
    """Lines that are neither an operation, a body nor a response, such as headers, are passed over."""
    reader = _Reader(text)
    contract = reader.contract
    try:
        reader.read()
    except _Malformed as error:
        contract.problems.append(str(error))
        return contract
    contract.problems += [
        f"{operation.name} has no response line such as `200: {{...}}`"
        for operation in contract.operations
        if not operation.responses
    ]
    if not (contract.operations or contract.events or contract.problems) and text.strip():
        contract.problems.append(
            "it holds neither an operation such as `POST /orders` nor a CloudEvents JSON object "
            "(leave it empty if the Story has no interface)"
        )
    return contract


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = (
            "\n".join(line for line in text.splitlines() if not _FENCE.fullmatch(line.strip())) + "\n"
        )
        self._at = 0
        self.contract = Contract()

    def read(self) -> None:
        while (start := self._next_content(self._at)) < len(self._text):
            self._at = self._text.index("\n", start)
            line = self._text[start : self._at]
            if match := _OPERATION.match(line):
                self._operation(match)
            elif _REQUEST.match(line):
                operation = self._current(line)
                operation.request = self._body(start, f"the request of {operation.name}")[1]
            elif match := _RESPONSE.match(line):
                self._response(self._current(line), int(match[1]), start + match.end())
            elif line.startswith("{") or (line.lower().startswith("event") and _BODY_START.search(line)):
                self._event(self._body(start, "the event")[1])

    def _next_content(self, position: int) -> int:
        decoration = _DECORATION.match(self._text, position)
        return decoration.end() if decoration else position

    def _operation(self, match: re.Match[str]) -> None:
        if match[3]:
            raise _Malformed(f"{match[3]} is not an HTTP method (use {', '.join(METHODS[:5])})")
        path, _, query = _COLON_PARAMETER.sub(r"{\1}", match[2].strip("`*")).partition("?")
        names = PARAMETER.findall(path)
        if not _PATH.fullmatch(path) or len(set(names)) < len(names):
            raise _Malformed(
                f'"{shorten(match[0], 80)}" needs a path that starts with / and names each parameter '
                "once, as in /orders/{id}"
            )
        fields = dict.fromkeys(filter(None, (pair.partition("=")[0] for pair in query.split("&"))))
        self.contract.operations.append(Operation(match[1], path.rstrip("/") or "/", tuple(fields)))

    def _current(self, line: str) -> Operation:
        if not self.contract.operations:
            raise _Malformed(f'"{shorten(line, 60)}" comes before any operation line such as `POST /orders`')
        return self.contract.operations[-1]

    def _response(self, operation: Operation, status: int, start: int) -> None:
        if not 100 <= status <= 599:
            raise _Malformed(f"{status} in {operation.name} is not an HTTP status")
        reason, body = self._body(start, f"the {status} response of {operation.name}")
        if _is_event(body) and status in (202, 204):
            self._event(body)
            body = None
        operation.responses.append(Response(status, reason.strip(" :-–—()`*"), body))

    def _event(self, body: Any) -> None:
        if self.contract.operations and not _is_event(body):
            operation = self.contract.operations[-1]
            if not operation.responses and operation.request is None:
                operation.request = body
                return
        attributes = body if isinstance(body, dict) else {}
        missing = [
            name
            for name in _EVENT_ATTRIBUTES
            if not (isinstance(attributes.get(name), str) and attributes[name])
        ]
        if missing:
            self.contract.problems.append(
                f"the event needs a text value for {', '.join(missing)} (CloudEvents)"
            )
        elif attributes["specversion"] != "1.0":
            self.contract.problems.append('the specversion of the event must be "1.0"')
        else:
            self.contract.events.append(attributes)

    def _body(self, start: int, what: str) -> tuple[str, Any]:
        """The words up to the JSON that starts on this line or the next, and that JSON."""
        opening = _BODY_START.search(self._text, start, self._at)
        words = self._text[start : opening.start() if opening else self._at]
        opening = opening or _BODY_START.match(self._text, self._next_content(self._at))
        if not opening:
            return words, None
        try:
            decoder = json.JSONDecoder(parse_constant=_finite, parse_float=_finite)
            body, end = decoder.raw_decode(self._text, opening.start())
            _check_depth(body, _MAX_DEPTH)
        except json.JSONDecodeError as error:
            near = shorten(self._text[max(opening.start(), error.pos - 20) : error.pos + 20], 60)
            raise _Malformed(f"{what} is not valid JSON near `{near}` ({error.msg})") from None
        except (ValueError, RecursionError):
            raise _Malformed(f"{what} is nested too deeply or holds a number that JSON cannot") from None
        self._at = self._text.index("\n", end)
        return words, body


def _is_event(body: Any) -> bool:
    return isinstance(body, dict) and "specversion" in body


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _check_depth(value: Any, allowed: int) -> None:
    if isinstance(value, dict | list):
        if not allowed:
            raise RecursionError
        for child in value.values() if isinstance(value, dict) else value:
            _check_depth(child, allowed - 1)


def json_type(value: Any) -> str:
    """As JSON Schema names it."""
    names = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}
    return names.get(type(value), "null")
