"""The parts of Azure's replies that we read."""

import json
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from pydantic import AliasChoices, AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

Entry = TypeVar("Entry")
Patch = list[dict[str, Any]]

HYPERLINK = "Hyperlink"
ATTACHMENT = "AttachedFile"
ARTIFACT = "ArtifactLink"
PARENT = "System.LinkTypes.Hierarchy-Reverse"
CHILD = "System.LinkTypes.Hierarchy-Forward"
PREDECESSOR = "System.LinkTypes.Dependency-Reverse"
SUCCESSOR = "System.LinkTypes.Dependency-Forward"


class Wire(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, defer_build=True)


class Listing(Wire, Generic[Entry]):
    value: list[Entry]


class Relation(Wire):
    rel: str
    url: str
    attributes: dict[str, Any] = Field(default_factory=dict)

    @property
    def target(self) -> str:
        """The id of the item or file. What comes before it is spelled in several ways."""
        return self.url.partition("?")[0].rpartition("/")[2]

    @property
    def identity(self) -> tuple[str, str]:
        by_id = self.rel != HYPERLINK and "/_apis/wit/" in self.url
        return self.rel, self.target if by_id else self.url

    def text(self, attribute: str) -> str:
        return str(self.attributes.get(attribute, ""))


class WorkItem(Wire):
    id: int
    rev: int
    fields: dict[str, Any]
    relations: list[Relation] | None = None
    multiline_fields_format: dict[str, str] | None = None

    @property
    def links(self) -> list[Relation]:
        return self.relations or []

    def is_markdown(self, reference: str) -> bool:
        return (self.multiline_fields_format or {}).get(reference, "").lower() == "markdown"

    def text(self, reference: str) -> str:
        value = self.fields.get(reference, "")
        return f"{value:g}" if isinstance(value, float) else str(value)


class RelationChanges(Wire):
    added: list[Relation] | None = None
    removed: list[Relation] | None = None
    updated: list[Relation] | None = None


class WorkItemUpdate(Wire):
    rev: int
    fields: dict[str, Any] | None = None
    relations: RelationChanges | None = None


class Reference(Wire):
    id: int


class QueryResult(Wire):
    work_items: list[Reference]


class TreeRow(Wire):
    target: Reference | None = None


class TreeQueryResult(Wire):
    work_item_relations: list[TreeRow]


class Person(Wire):
    display_name: str = ""


class Comment(Wire):
    """Microsoft's schema and examples name its parts differently, and Server 2019 has its own names."""

    id: int = Field(validation_alias=AliasChoices("id", "commentId", "revision"))
    version: int = 1
    text: str = ""
    format: str | int | None = None
    author: Person = Field(validation_alias=AliasChoices("createdBy", "revisedBy"))
    date: AwareDatetime = Field(validation_alias=AliasChoices("modifiedDate", "createdDate", "revisedDate"))
    is_deleted: bool = False


class CommentPage(Wire):
    comments: list[Comment] = Field(validation_alias=AliasChoices("comments", "value"))
    continuation_token: str | None = None


class LinkQueryResult(Wire):
    artifact_uris_query_result: dict[str, list[Reference]]


class UploadedFile(Wire):
    id: str = Field(pattern=r"^[A-Za-z0-9-]{1,36}$")


class BatchEntry(Wire):
    code: int
    body: Annotated[
        str, BeforeValidator(lambda body: body if isinstance(body, str) else json.dumps(body))
    ] = ""
    """JSON inside a string, though one of Microsoft's examples shows an object."""


class TypeSummary(Wire):
    name: str
    is_disabled: bool = False


class Category(Wire):
    reference_name: str
    default_work_item_type: TypeSummary | None = None
    work_item_types: list[TypeSummary] = Field(default_factory=list)


class TypeField(Wire):
    reference_name: str
    name: str
    always_required: bool = False
    default_value: Any = None
    allowed_values: list[Any] | None = None


class State(Wire):
    name: str
    category: str = ""


class BacklogFields(Wire):
    type_fields: dict[str, str]


class BacklogConfiguration(Wire):
    backlog_fields: BacklogFields


class WikiPage(Wire):
    path: str
    order: int = 0
    content: str = ""
    sub_pages: list["WikiPage"] = Field(default_factory=list)


class ClassificationNode(Wire):
    name: str
    children: list["ClassificationNode"] = Field(default_factory=list)


@dataclass(frozen=True)
class Complaint:
    """An error reply. Its wording is localized, so only `kind` and the codes in `message` decide."""

    message: str
    kind: str = ""
    fields: tuple[str, ...] = ()
    """Reference names of the fields that broke a rule, where the server lists them."""


def parse_complaint(body: str) -> Complaint:
    try:
        error = json.loads(body)
    except ValueError:
        return Complaint("" if body.lstrip().startswith("<") else body)
    if not isinstance(error, dict):
        return Complaint(str(error))
    if isinstance(error.get("value"), dict):
        error = error["value"]
    details = error.get("customProperties")
    broken = [details, *(details.get("RuleValidationErrors") or ())] if isinstance(details, dict) else []
    names = (
        str(name)
        for rule in broken
        if isinstance(rule, dict)
        for key, name in rule.items()
        if name and key.lower() in ("fieldreferencename", "referencename")
    )
    message = error.get("message") or error.get("Message") or ""
    return Complaint(str(message), str(error.get("typeKey", "")), tuple(dict.fromkeys(names)))
