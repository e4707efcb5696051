"""What changed between two versions of a draft, for a person to read."""

import difflib
import json
from collections import Counter
from collections.abc import Iterator, Sequence

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import Item
from backlog_squad.core.messages import tr_plural
from backlog_squad.store.topics.records import Payload

_FIELDS = (
    *("title", "parent_key", "requirement_ids", "description", "criteria", "contract"),
    *("estimate", "priority", "depends_on", "assumptions", "questions", "files", "new_files"),
)
_DETAIL_BYTES = 150_000
"""Past this, an entry names its item and leaves out the lines."""
_ENTRIES = 700
"""With the longest titles, this many still fit in a message."""


def difference(before: Backlog, after: Backlog) -> Payload:
    """`entries` has a row for each item. A line of a field starts with "+", "-" or a space."""
    entries, size = list(_entries(before, after)), 0
    for entry in entries:
        size += len(json.dumps(entry))
        if size > _DETAIL_BYTES:
            entry["fields"] = {}
    return {"counts": dict(Counter(entry["action"] for entry in entries)), "entries": entries[:_ENTRIES]}


def in_words(diff: Payload) -> str:
    n: Counter[str] = Counter(diff["counts"])
    words = {
        "added": tr_plural("{n} added", "{n} added", n["added"]),
        "changed": tr_plural("{n} changed", "{n} changed", n["changed"]),
        "dropped": tr_plural("{n} dropped", "{n} dropped", n["dropped"]),
    }
    return ", ".join(words[action] for action in n)


def _entries(before: Backlog, after: Backlog) -> Iterator[Payload]:
    if note := _lines(before.note, after.note):
        title = "Architecture note"
        yield {"action": "changed", "key": None, "type": "note", "title": title, "fields": {"note": note}}
    old, new = ({i.key: i for i in backlog.items if i.status == "active"} for backlog in (before, after))
    for key, item in new.items():
        lines = {
            name: _lines(as_text(getattr(old.get(key), name, None)), as_text(getattr(item, name)))
            for name in _FIELDS
        }
        if fields := {name: found for name, found in lines.items() if found}:
            yield _entry("changed" if key in old else "added", item, fields)
    yield from (_entry("dropped", item, {}) for key, item in old.items() if key not in new)


def _entry(action: str, item: Item, fields: dict[str, list[str]]) -> Payload:
    return {"action": action, "key": item.key, "type": item.type.value, "title": item.title, "fields": fields}


def as_text(value: str | float | Sequence[str] | None) -> str:
    if isinstance(value, Sequence) and not isinstance(value, str):
        return "\n".join(value)
    return f"{value:g}" if isinstance(value, int | float) else value or ""


def _lines(before: str, after: str) -> list[str]:
    if before == after:
        return []
    hunks = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=1, lineterm=""))
    return [" …" if line.startswith("@@") else line for line in hunks[3:]]
