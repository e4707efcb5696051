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
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from backlog_squad.core.messages import tr
from backlog_squad.core.text import shorten

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
PARAMETER = re.compile(r"\{([^{}/]+)\}")
_EVENT_ATTRIBUTES = ("specversion", "id", "source", "type")
_MAX_DEPTH = 32
_LOOKED_AT = 2000
"""How much of a line tells what kind of line it is."""

_FENCE = re.compile(r"```[a-zA-Z]*")
_OPERATION = re.compile(
    r"(?:(?i:endpoint|operation|opera[cç]\w+|route|r[ou]ta|rest|http|api|request)"
    r"[\w ]{0,10}:[\s`*]+|\d+[.)] )?"
    rf"(?:({'|'.join(METHODS)})[`*]*\s+(\S+)|([A-Z]{{3,10}})\s+/)"
)
_PATH = re.compile(r"/(?:[^{}\s#]|\{[\w.-]+\})*")
_COLON_PARAMETER = re.compile(r"(?<=/):(\w+)")
_REQUEST = re.compile(
    r"(?:request(?: body)?|requisi[cç][aã]o|solicitud|petici[oó]n)"
    r"(?: \([^()]{0,40}\))?[\s*]*(?::|(?=\{))",
    re.IGNORECASE,
)
_BODY = re.compile(r"(?:(?:response )?body|payload|corpo|cuerpo)[\s*]*:", re.IGNORECASE)
_RESPONSE = re.compile(
    r"(?:(?:responses?|respostas?|respuestas?|status|http(?:/1\.1)?|errors?|erros?|success|sucesso)[:*( ]+)?"
    r"(\d{3}(?: ?[/,] ?\d{3})*)(?![\w.,])",
    re.IGNORECASE,
)
# After an operation or a body on the same line, "100 rows a page" is a remark and not a response.
_COUNTED = re.compile(r" [a-z]")
_EVENT = re.compile(
    r"[{[]\s*(?:[\"{]|$)|[\w ()*.-]{0,60}?(?:event|publi|emit)[^{]{0,120}\{\s*(?:\"|$)", re.IGNORECASE
)
_NOTHING = re.compile(
    r"\W*(?:n/?a|none|null|nenhum|ninguno|not applicable|n[aã]o se aplica|no aplica)?\W*", re.IGNORECASE
)
_BODY_START = re.compile(r"\{(?![\w.-]+\})|\[(?![A-Za-z][\w /.-]*\])")
_DECORATION = re.compile(r"[\s`*#>|;,→—–-]*")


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


def read_contracts(texts: Iterable[str]) -> list[Contract]:
    """Those of one backlog. One may extend another's operation, and then needs no response of its own."""
    contracts = [read_contract(text) for text in texts]
    statuses = statuses_by_operation(contracts)
    for contract in contracts:
        contract.problems = contract.problems or [
            tr("{name} has no response, such as `200: {{...}}`, in any Story", name=operation.name)
            for operation in contract.operations
            if not statuses[operation.method, operation.route]
        ]
    return contracts


def statuses_by_operation(contracts: Iterable[Contract]) -> dict[tuple[str, str], set[int]]:
    """By method and route, from all the contracts together."""
    statuses: dict[tuple[str, str], set[int]] = defaultdict(set)
    for contract in contracts:
        for operation in contract.operations:
            statuses[operation.method, operation.route] |= {each.status for each in operation.responses}
    return statuses


def read_contract(text: str) -> Contract:
    """Lines that are neither an operation, a body nor a response, such as headers, are passed over."""
    reader = _Reader(text)
    contract = reader.contract
    try:
        reader.read()
    except _Malformed as error:
        contract.problems.append(str(error))
        return contract
    if not (contract.operations or contract.events or contract.problems) and not _NOTHING.fullmatch(
        text[:200]
    ):
        contract.problems.append(
            tr(
                "it holds neither an operation such as `POST /orders` nor a CloudEvents JSON object "
                "(a Story with no interface has an empty contract)"
            )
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
            mid_line = self._at > 0 and "\n" not in self._text[self._at : start]
            self._at = self._text.index("\n", start)
            line = self._text[start : min(self._at, start + _LOOKED_AT)]
            if match := _OPERATION.match(line):
                self._operation(match)
                self._at = start + match.end()
            elif _REQUEST.match(line):
                operation = self._current(line)
                operation.request = self._body(start, tr("the request of {name}", name=operation.name))[1]
            elif _BODY.match(line):
                self._loose(self._body(start, tr("the body"))[1])
            elif (match := _RESPONSE.match(line)) and not (mid_line and _COUNTED.match(line, match.end())):
                self._responses(self._current(line), match[1], start + match.end())
            elif _EVENT.match(line):
                body = self._body(start, tr("the event"))[1]
                (self._loose if line[0] in "{[" else self._events)(body)

    def _next_content(self, position: int) -> int:
        decoration = _DECORATION.match(self._text, position)
        return decoration.end() if decoration else position

    def _operation(self, match: re.Match[str]) -> None:
        if match[3]:
            raise _Malformed(
                tr(
                    "{match} is not an HTTP method (such as {methods})",
                    match=match[3],
                    methods=", ".join(METHODS[:5]),
                )
            )
        path, _, query = _COLON_PARAMETER.sub(r"{\1}", match[2].strip("`*,;:.")).partition("?")
        names = PARAMETER.findall(path)
        if not _PATH.fullmatch(path) or len(set(names)) < len(names):
            raise _Malformed(
                tr(
                    '"{match}" needs a path that starts with / and names each parameter once, as in '
                    "/orders/{{id}}",
                    match=shorten(match[0], 80),
                )
            )
        fields = dict.fromkeys(filter(None, (pair.partition("=")[0] for pair in query.split("&"))))
        self.contract.operations.append(Operation(match[1], path.rstrip("/") or "/", tuple(fields)))

    def _current(self, line: str) -> Operation:
        if not self.contract.operations:
            raise _Malformed(
                tr('"{line}" comes before any operation line such as `POST /orders`', line=shorten(line, 60))
            )
        return self.contract.operations[-1]

    def _responses(self, operation: Operation, codes: str, start: int) -> None:
        reason, body = self._body(
            start, tr("the {codes} response of {name}", codes=codes, name=operation.name)
        )
        if _is_event(body) and codes in ("202", "204"):
            self._events(body)
            body = None
        for status in map(int, re.findall(r"\d+", codes)):
            if not 100 <= status <= 599:
                raise _Malformed(
                    tr("{status} in {name} is not an HTTP status", status=status, name=operation.name)
                )
            operation.responses.append(Response(status, reason.strip(" :-–—()`*"), body))

    def _loose(self, body: Any) -> None:
        """JSON that says no more about itself belongs to whatever above it still has none."""
        if body is None:
            return
        operation = self.contract.operations[-1] if self.contract.operations else None
        if not operation or _is_event(body):
            self._events(body)
        elif not operation.responses:
            operation.request = body
        elif operation.responses[-1].body is None:
            operation.responses[-1] = replace(operation.responses[-1], body=body)

    def _events(self, body: Any) -> None:
        for event in body if isinstance(body, list) else [body]:
            self._event(event)

    def _event(self, body: Any) -> None:
        attributes = body if isinstance(body, dict) else {}
        missing = [
            name
            for name in _EVENT_ATTRIBUTES
            if not (isinstance(attributes.get(name), str) and attributes[name])
        ]
        if missing:
            self.contract.problems.append(
                tr("the event needs a text value for {missing} (CloudEvents 1.0)", missing=", ".join(missing))
            )
        elif attributes["specversion"] != "1.0":
            self.contract.problems.append(tr('the specversion of the event must be "1.0"'))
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
            raise _Malformed(
                tr("{what} is not valid JSON near `{near}` ({msg})", what=what, near=near, msg=error.msg)
            ) from None
        except (ValueError, RecursionError):
            raise _Malformed(
                tr("{what} is nested too deeply or holds a number that JSON cannot", what=what)
            ) from None
        self._at = end
        return words, body


def _is_event(body: Any) -> bool:
    first = body[0] if isinstance(body, list) and body else body
    return isinstance(first, dict) and ("specversion" in first or {"type", "source", "data"} <= first.keys())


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
