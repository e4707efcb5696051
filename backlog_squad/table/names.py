"""Names of agents and topics, and how a message mentions them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from backlog_squad.core.text import fold, words
from backlog_squad.table.errors import TableError
from backlog_squad.table.limits import checked_line

PERSON = "you"
EVERYONE = "all"
SQUAD = ("bic", "mimi", "givaldo", "jaiminho")
SQUAD_MAILBOX = "squad"
_RESERVED = {PERSON, EVERYONE, *SQUAD, SQUAD_MAILBOX, "table", "system", "person", "user", "voce"}

_AGENT_ID = re.compile(r"[a-z0-9](?:[a-z0-9_-]{0,38}[a-z0-9])?")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
# The look-behind leaves alone an e-mail address, a URL's path or fragment, and an HTML entity.
_MARKED = re.compile(r"(?<![\w/&@#])([@#])(\w+(?:-+\w+)*)")


def agent_name(typed: str) -> str:
    return fold(checked_line(typed, "agent id")).removeprefix("@")


def new_agent_name(typed: str) -> str:
    name = agent_name(typed)
    if name in _RESERVED:
        raise TableError(f'The name "{name}" is reserved. Choose another agent id.')
    if not _AGENT_ID.fullmatch(name):
        raise TableError(
            "An agent id is up to 40 letters (a-z) and digits, with - or _ between them, such as api-dev."
        )
    return name


def topic_name(typed: str) -> str:
    """`Revisão de Preços` and `#revisao-de-precos` name the same topic."""
    return "-".join(words(unicodedata.normalize("NFC", typed)))


def as_spelled(typed: Iterable[str], known: Iterable[str]) -> tuple[str, ...]:
    """Keys and requirement ids as the draft spells them, whatever their case. Unknown ones stay as typed."""
    exact = set(known)
    spellings = {fold(name): name for name in sorted(exact)}
    return tuple(dict.fromkeys(name if name in exact else spellings.get(fold(name), name) for name in typed))


@dataclass(frozen=True)
class Marks:
    mentions: tuple[str, ...]
    topics: tuple[str, ...]


def find_marks(text: str) -> Marks:
    """Each `@name` and `#topic` outside code, once, in order."""
    found = _MARKED.findall(_CODE.sub(" ", unicodedata.normalize("NFC", text)))
    return Marks(
        mentions=tuple(dict.fromkeys(fold(name) for sign, name in found if sign == "@")),
        topics=tuple(dict.fromkeys(topic_name(name) for sign, name in found if sign == "#")),
    )


def address(names: Sequence[str], members: Sequence[str], author: str) -> tuple[list[str], list[str]]:
    """Who gets a message that calls these names, and the names that nobody in the topic answers to."""
    present = {PERSON, *SQUAD, *members}
    called = dict.fromkeys(each for name in names for each in (members if name == EVERYONE else [name]))
    called.pop(author, None)
    return [name for name in called if name in present], [name for name in called if name not in present]
