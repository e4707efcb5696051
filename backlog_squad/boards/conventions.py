"""How either board tells what we put on an item from what people did."""

import html
import json
import re
from collections.abc import Iterable

from backlog_squad.core.errors import UsageError
from backlog_squad.core.text import digest, printable, shorten
from backlog_squad.formats.board import OBSOLETE_TAG, Update

SHARED_TAG = "backlog-squad"
FILE_PREFIX = "backlog-squad-"
COMMENT_PREFIX = "backlog-squad:"

_TAG_LIMIT = 400
_HTML_TAG = re.compile(r"<[^<>]*>")


def is_our_comment(comment: str) -> bool:
    return html.unescape(_HTML_TAG.sub("", comment)).lstrip().startswith(COMMENT_PREFIX)


def without_obsolete(tags: Iterable[str]) -> list[str]:
    return [tag for tag in tags if tag.casefold() != OBSOLETE_TAG]


def distinct_tags(tags: Iterable[str]) -> list[str]:
    """Azure matches tags without case, and keeps the first spelling."""
    spellings: dict[str, str] = {}
    for tag in filter(None, map(str.strip, tags)):
        spellings.setdefault(tag.casefold(), tag)
    return list(spellings.values())


def tags_after(update: Update, tags: list[str]) -> list[str]:
    """Only a change in the marker touches the obsolete tag, so a person may add or remove it."""
    if update.marker.obsolete == bool(update.item.marker and update.item.marker.obsolete):
        return tags
    return distinct_tags([*tags, OBSOLETE_TAG]) if update.marker.obsolete else without_obsolete(tags)


def rest_fingerprint(*parts: object) -> str:
    return digest(json.dumps(parts, sort_keys=True))


def check_tags(tags: Iterable[str]) -> None:
    for tag in tags:
        if len(tag) > _TAG_LIMIT or not tag.isprintable() or {",", ";"} & set(tag):
            raise UsageError(
                f"--tag {shorten(printable(tag), 60)!r}: a tag is one line of at most {_TAG_LIMIT} "
                "characters, with no comma or semicolon. Repeat --tag for each one."
            )
