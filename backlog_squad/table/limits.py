"""The table's limits, and the checks that text passes on its way in."""

import json

from backlog_squad.core.messages import tr, translatable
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


_TYPED_ON_THE_PAGE = (
    translatable("message"),
    translatable("name"),
    translatable("answer"),
    translatable("reason"),
    translatable("instruction"),
    translatable("description"),
    translatable("topic's title"),
    translatable("task's title"),
    translatable("file name"),
)


def _named(what: str) -> str:
    return tr(what) if what in _TYPED_ON_THE_PAGE else what


def checked_text(text: str, what: str, *, limit: int = MAX_TEXT, required: bool = True) -> str:
    if len(text) > limit:
        raise OverLimit(
            tr(
                "The {what} has {length:,} characters and the limit is {limit:,}. Shorten it.",
                what=_named(what),
                length=len(text),
                limit=limit,
            )
        )
    text = printable(text.replace("\r\n", "\n").replace("\r", "\n")).rstrip().lstrip("\n")
    if required and not text:
        raise TableError(tr("The {what} is empty.", what=_named(what)))
    return text


def checked_line(text: str, what: str, *, required: bool = True) -> str:
    return " ".join(checked_text(text, what, limit=MAX_LINE, required=required).split())


def checked_payload(payload: Payload | None) -> Payload | None:
    """The payload as it will read back from the store."""
    try:
        encoded = json.dumps(payload, ensure_ascii=False, allow_nan=False).encode()
    except (TypeError, ValueError) as error:
        raise TableError(tr("The payload is not JSON: {error}.", error=error)) from error
    if len(encoded) > MAX_PAYLOAD:
        raise OverLimit(
            tr(
                "The payload has {encoded:,} bytes and the limit is {max_payload:,}.",
                encoded=len(encoded),
                max_payload=MAX_PAYLOAD,
            )
        )
    stored: Payload | None = json.loads(encoded)
    return stored


def check_file_size(size: int) -> None:
    if size > MAX_FILE:
        raise OverLimit(tr("The file is larger than the limit of {limit} MB.", limit=MAX_FILE // 2**20))
