"""The table's limits, and the checks that text passes on its way in."""

import json

from backlog_squad.core.text import printable
from backlog_squad.store.topics.records import Payload
from backlog_squad.table.errors import OverLimit, TableError

MAX_TEXT = 20_000
MAX_LINE = 200
MAX_PAYLOAD = 1_000_000
MAX_FILE = 25 * 2**20
MAX_PAGE = 500
MAX_PENDING = 20
MAX_INSTRUCTIONS = 100
MAX_SELECTED = 200
MAX_CHAIN = 50
"""Counted over the whole table, so that a new topic or a new agent id does not start it again."""


def checked_text(text: str, what: str, *, limit: int = MAX_TEXT, required: bool = True) -> str:
    if len(text) > limit:
        raise OverLimit(f"The {what} has {len(text):,} characters and the limit is {limit:,}. Shorten it.")
    text = printable(text.replace("\r\n", "\n").replace("\r", "\n")).rstrip().lstrip("\n")
    if required and not text:
        raise TableError(f"The {what} is empty.")
    return text


def checked_line(text: str, what: str, *, required: bool = True) -> str:
    return " ".join(checked_text(text, what, limit=MAX_LINE, required=required).split())


def checked_payload(payload: Payload | None) -> Payload | None:
    """The payload as it will read back from the store."""
    try:
        encoded = json.dumps(payload, ensure_ascii=False, allow_nan=False).encode()
    except (TypeError, ValueError) as error:
        raise TableError(f"The payload is not JSON: {error}.") from error
    if len(encoded) > MAX_PAYLOAD:
        raise OverLimit(f"The payload has {len(encoded):,} bytes and the limit is {MAX_PAYLOAD:,}.")
    stored: Payload | None = json.loads(encoded)
    return stored


def check_file_size(size: int) -> None:
    if size > MAX_FILE:
        raise OverLimit(f"The file is larger than the limit of {MAX_FILE // 2**20} MB.")
