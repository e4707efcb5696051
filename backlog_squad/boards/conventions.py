"""How either board tells what we put on an item from what people did."""

import html
import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime

from backlog_squad.core.board_text import board_text
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.core.text import digest, printable, shorten
from backlog_squad.formats.board import OBSOLETE_TAG, Update

SHARED_TAG = "backlog-squad"
FILE_PREFIX = "backlog-squad-"
COMMENT_PREFIX = "backlog-squad:"

_TAG_LIMIT = 400
_HTML_TAG = re.compile(r"<[^<>]*>")
_WORD_JOINER = "\u2060"


def is_our_comment(comment: str) -> bool:
    return html.unescape(_HTML_TAG.sub("", comment)).lstrip().startswith(COMMENT_PREFIX)


def comment_html(text: str) -> str:
    """For a comment in a person's name. An invisible character keeps it from mentioning anyone, which
    would send mail, and from passing for one of ours."""
    lines = (html.escape(printable(line), quote=False) for line in text.strip().splitlines())
    markup = "<br>".join(lines).replace("@&lt;", f"@{_WORD_JOINER}&lt;")
    return f"<div>{_WORD_JOINER if is_our_comment(markup) else ''}{markup}</div>"


def comment_text(markup: str) -> str:
    return board_text(markup).replace(_WORD_JOINER, "")


def timestamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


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
    before = update.item.marker
    if update.release or not before or update.marker.obsolete == before.obsolete:
        return tags
    return distinct_tags([*tags, OBSOLETE_TAG]) if update.marker.obsolete else without_obsolete(tags)


def rest_fingerprint(*parts: object) -> str:
    return digest(json.dumps(parts, sort_keys=True))


def check_tags(tags: Iterable[str]) -> None:
    for tag in tags:
        if len(tag) > _TAG_LIMIT or not tag.isprintable() or {",", ";"} & set(tag):
            raise UsageError(
                tr(
                    "--tag {tag!r}: a tag is one line of at most {tag_limit} characters, with no "
                    "comma or semicolon. Repeat --tag for each one.",
                    tag=shorten(printable(tag), 60),
                    tag_limit=_TAG_LIMIT,
                )
            )
