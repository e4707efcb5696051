"""An HTTP exchange as a bug report may show it: its shape, and none of what people wrote."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

from backlog_squad.boards.azure.address import MARKER_QUERY, Address, segment

_PROTOCOL = frozenset(
    {
        *("op", "path", "method", "uri", "rel", "query", "$expand", "errorPolicy", "Content-Type"),
        *("message", "Message", "typeKey", "referenceName", "fieldReferenceName", "category"),
        *("System.WorkItemType", "System.State"),
    }
)
"""The keys whose text is the protocol's own. Any other text is replaced by its length."""
_HEADERS = ("Content-Type", "Retry-After", "ActivityId", "X-RateLimit-Delay")
_NAMELESS_URL = re.compile(
    rf"/_apis/wit/(?:workitems|attachments)/[0-9a-f-]+|{re.escape(MARKER_QUERY)}", re.IGNORECASE
)
"""The part of a URL that says what it leads to. Other URLs, such as an area's, hold people's words."""
_ACCOUNT = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")


class Tracer:
    def __init__(self, address: Address, scrub: Callable[[str], str]) -> None:
        self._scrub = scrub
        names = {address.base: "{organization}", address.project: "{project}"}
        self._names = names | {segment(address.project): "{project}"}
        url = urlsplit(address.base)
        for name in (url.hostname, unquote(url.path.rpartition("/")[2])):
            self._names |= {name: "{organization}"} if name else {}

    def exchange(
        self, request: str, sent: bytes, status: int | str, headers: Mapping[str, str], received: bytes
    ) -> dict[str, Any]:
        """`status` names the failure when there was no reply."""
        return {
            "request": self._anonymous(request),
            "sent": self._body(sent),
            "status": status,
            "headers": {name: headers[name] for name in _HEADERS if name in headers},
            "received": self._body(received),
        }

    def _body(self, content: bytes | str) -> Any:
        try:
            return self._shape(json.loads(content))
        except ValueError:
            return f"({len(content)} bytes)"

    def _shape(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {self._anonymous(name): self._shape(inner, name) for name, inner in value.items()}
        if isinstance(value, list):
            return [self._shape(inner, key) for inner in value]
        if not isinstance(value, str):
            # A field's number may be a budget. Only those that the server keeps are shown.
            return "(a value)" if "." in key and not key.startswith("System.") else value
        if key == "body":  # An entry of a batch's reply is JSON inside a string.
            return self._body(value)
        if key == "url" and (kind := _NAMELESS_URL.search(value)):
            return "…" + kind[0]
        # An area or an iteration also has a `path`, which unlike a patch's starts with a backslash.
        if key in _PROTOCOL and (key != "path" or value.startswith("/")):
            return self._anonymous(value)
        return f"({len(value)} characters)"

    def _anonymous(self, text: str) -> str:
        text = _ACCOUNT.sub("{user}", self._scrub(text))
        for name, placeholder in self._names.items():
            text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", placeholder, text, flags=re.IGNORECASE)
        return text
