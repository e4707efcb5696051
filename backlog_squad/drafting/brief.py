"""What one request tells an agent about its job. It is JSON, so that a spec's text stays data."""

from typing import Any, Self

from pydantic import Field

from backlog_squad.backlog.item import Item, Stage
from backlog_squad.context.library import Passage
from backlog_squad.core.spec import Requirement, Value

_OPEN, _CLOSE = "<job>\n", "\n</job>"
_WRITTEN = {
    *("title", "requirement_ids", "description", "criteria", "contract", "estimate", "priority"),
    *("depends_on", "assumptions", "questions", "theme", "outline", "files", "new_files", "activity"),
}


def in_full(item: Item) -> dict[str, Any]:
    return {"key": item.key, **item.model_dump(mode="json", include=_WRITTEN, exclude_defaults=True)}


def in_short(item: Item) -> dict[str, Any]:
    return {"key": item.key, "title": item.title, "requirement_ids": list(item.requirement_ids)}


class Group(Value):
    """The work under one parent. The prompts explain each field to the model."""

    parent: dict[str, Any] | None = None
    existing: tuple[dict[str, Any], ...] = ()
    frozen: tuple[dict[str, Any], ...] = ()
    cover: tuple[str, ...] = ()
    themes: tuple[str, ...] = ()
    count: tuple[int, int] | None = None
    revise: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    request: str = ""
    judge: bool = False
    files: tuple[Passage, ...] = ()


class Brief(Value):
    """Fields that a stage's requests share come first, so that providers' prompt caches apply."""

    stage: Stage
    language: str
    title: str
    architecture_note: str = ""
    repository: str = ""
    background: str = ""
    spec: str = ""
    requirements: tuple[Requirement, ...] = ()
    areas: dict[str, str] = Field(default_factory=dict)
    decisions: tuple[dict[str, Any], ...] = ()
    other_requirements: dict[str, str] = Field(default_factory=dict)
    context: tuple[Passage, ...] = ()
    code: tuple[Passage, ...] = ()
    operations: tuple[str, ...] = ()
    asked: tuple[str, ...] = ()
    features: tuple[dict[str, Any], ...] = ()
    candidates: tuple[dict[str, Any], ...] = ()
    groups: tuple[Group, ...] = ()
    grouping_only: bool = False
    request: str = ""

    def as_text(self) -> str:
        # With its slash escaped, no text in a spec can close the block.
        return _OPEN + self.model_dump_json(exclude_defaults=True).replace("</", "<\\/") + _CLOSE

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls.model_validate_json(text.partition(_OPEN)[2].partition(_CLOSE)[0])
