"""The marker that every item of ours carries on the board, so that the board remembers."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from backlog_squad.core.errors import BoardError
from backlog_squad.core.messages import tr, translatable

MARKER_VERSION = 1
_PREFIX = "backlog-squad/"


class Field(StrEnum):
    """What we write on an item and keep in step with the spec."""

    TITLE = "title"
    DESCRIPTION = "description"
    CRITERIA = "criteria"
    ESTIMATE = "estimate"
    PRIORITY = "priority"
    PARENT = "parent"
    PREDECESSORS = "predecessors"


_LETTER = dict(zip(Field, "tdcepal", strict=True))
_FIELD = {letter: name for name, letter in _LETTER.items()}


@dataclass(frozen=True)
class Marker:
    backlog: str
    """See `backlog_id`."""
    key: str
    generation: int = 0
    record: str = ""
    """The id of the attachment that holds that generation of the backlog's record."""
    written: dict[Field, str] = field(default_factory=dict)
    """Fingerprints of what we last wrote, or what `resolve --keep` turned down. An empty field has none."""
    told: dict[Field, str] = field(default_factory=dict)
    """Fingerprints of the values that we have already left in a conflict comment."""
    obsolete: bool = False
    adopted: str = ""
    """On an item of people's: a fingerprint of the requirements that its authors were last told of."""

    @property
    def latest(self) -> dict[Field, str]:
        """Fingerprints of the last that we said for each field, in it or in a comment."""
        return self.written | self.told

    def encode(self) -> str:
        """At most 255 ASCII characters, which any link comment can hold."""
        parts = {
            "b": self.backlog,
            "k": self.key,
            "g": str(self.generation),
            "r": self.record,
            "w": ",".join(_LETTER[name] + value for name, value in sorted(self.written.items())),
            "t": ",".join(_LETTER[name] + value for name, value in sorted(self.told.items())),
            "o": "1" if self.obsolete else "",
            "a": self.adopted,
        }
        return " ".join([f"{_PREFIX}{MARKER_VERSION}", *(f"{k}={v}" for k, v in parts.items() if v)])


def decode_marker(text: str) -> Marker | None:
    """None for text that is not a marker, or one that someone has mangled. Other words are ignored."""
    try:
        version, *words = text.partition(_PREFIX)[2].split()
        if int(version) > MARKER_VERSION:
            raise BoardError(
                tr(
                    "This board has items from a newer backlog-squad (marker format {version}). "
                    "Upgrade backlog-squad before you run it here.",
                    version=version,
                )
            )
        parts = dict(word.split("=", 1) for word in words if "=" in word)
        return Marker(
            backlog=parts["b"],
            key=parts["k"],
            generation=int(parts["g"]),
            record=parts.get("r", ""),
            written=_fingerprints(parts.get("w", "")),
            told=_fingerprints(parts.get("t", "")),
            obsolete="o" in parts,
            adopted=parts.get("a", ""),
        )
    except (KeyError, ValueError):
        return None


def _fingerprints(text: str) -> dict[Field, str]:
    return {_FIELD[part[0]]: part[1:] for part in text.split(",") if part[:1] in _FIELD}


_FIELD_NAMES = {
    Field.TITLE: translatable("title"),
    Field.DESCRIPTION: translatable("description"),
    Field.CRITERIA: translatable("criteria"),
    Field.ESTIMATE: translatable("estimate"),
    Field.PRIORITY: translatable("priority"),
    Field.PARENT: translatable("parent"),
    Field.PREDECESSORS: translatable("predecessors"),
}


def field_names(fields: Iterable[Field]) -> str:
    return ", ".join(tr(_FIELD_NAMES[name]) for name in fields)
