"""What the project's process calls things. Nothing here depends on the process's name."""

import uuid
from dataclasses import dataclass
from functools import cached_property

from backlog_squad.backlog.item import ItemType
from backlog_squad.boards.azure import wire
from backlog_squad.boards.azure.address import segment
from backlog_squad.boards.azure.transport import Refusal, RestCall, Transport
from backlog_squad.core.errors import BoardError, UsageError
from backlog_squad.core.messages import tr
from backlog_squad.formats.board import Layout, Phase, TypeLayout
from backlog_squad.formats.marker import Field

AREA = "System.AreaPath"
ITERATION = "System.IterationPath"

_CATEGORIES = {
    # Basic has no Features: the level above its Issues is the Epic.
    ItemType.FEATURE: ("Microsoft.FeatureCategory", "Microsoft.EpicCategory"),
    ItemType.STORY: ("Microsoft.RequirementCategory",),
    ItemType.TASK: ("Microsoft.TaskCategory",),
}
_ON_EVERY_TYPE = {Field.TITLE: "System.Title", Field.DESCRIPTION: "System.Description"}
_ON_SOME_TYPES = {
    Field.CRITERIA: "Microsoft.VSTS.Common.AcceptanceCriteria",
    Field.PRIORITY: "Microsoft.VSTS.Common.Priority",
}
_SIZES = tuple(f"Microsoft.VSTS.Scheduling.{name}" for name in ("StoryPoints", "Effort", "Size"))
_HOURS = tuple(f"Microsoft.VSTS.Scheduling.{name}" for name in ("OriginalEstimate", "RemainingWork"))
_PHASES: dict[str, Phase] = {
    "InProgress": "started",
    "Resolved": "started",
    "Completed": "done",
    "Removed": "removed",
}
_TREES = {AREA: "areas", ITERATION: "iterations"}
_DEEPEST_TREE = 14


@dataclass(frozen=True)
class WorkItemType:
    name: str
    references: dict[Field, str]
    """Which of the type's fields holds each of ours."""
    fields: dict[str, wire.TypeField]
    """By reference name, in lower case."""
    phases: dict[str, Phase]
    """By the state's name."""


class Process:
    """Asks each question once, when it first matters."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._address = transport.address
        self._described: dict[str, WorkItemType] = {}
        self._paths: dict[str, list[str]] = {}

    @cached_property
    def types(self) -> dict[ItemType, WorkItemType]:
        members = self._category_members
        call = RestCall("GET", f"{self._address.wit}/workitemtypes")
        summaries = self._transport.fetch(wire.Listing[wire.TypeSummary], call).value
        enabled = {summary.name for summary in summaries if not summary.is_disabled}
        bugs = members.get("Microsoft.BugCategory", ())
        types = {}
        for kind, categories in _CATEGORIES.items():
            names = []
            for listed in (members.get(category, []) for category in categories):
                # A level's default serves even if it also tracks defects, as Basic's Issue may. Among its
                # other types, a Bug is the last resort.
                ranked = [*listed[:1], *sorted(listed[1:], key=bugs.__contains__)]
                names += [name for name in ranked if name in enabled]
            if not names:
                raise BoardError(
                    tr(
                        "The process of {address} has no enabled work item type at the {kind} level. "
                        "Ask an administrator to enable one under Organization settings > Process.",
                        address=self._address,
                        kind=kind,
                    )
                )
            types[kind] = self._describe(names[0])
        self._described |= {described.name: described for described in types.values()}
        return types

    @cached_property
    def layout(self) -> Layout:
        return {
            kind: TypeLayout(type_.name, frozenset({*type_.references, Field.PARENT, Field.PREDECESSORS}))
            for kind, type_ in self.types.items()
        }

    @cached_property
    def kinds(self) -> dict[str, ItemType]:
        """By name, every type of each level. A disabled one counts, since its old items stay on the board."""
        members = self._category_members
        kinds: dict[str, ItemType] = {}
        bugs = members.get("Microsoft.BugCategory", ())
        for kind, categories in _CATEGORIES.items():
            names = (name for name in members.get(categories[0], ()) if name not in bugs)
            kinds |= dict.fromkeys([*names, self.types[kind].name], kind)
        return kinds

    @property
    def epic_types(self) -> list[str]:
        """None in Basic, whose Epics take the place of Features."""
        return [
            name
            for name in self._category_members.get("Microsoft.EpicCategory", ())
            if name not in self.kinds
        ]

    def type_of(self, item: wire.WorkItem) -> WorkItemType:
        return self.type_named(item.text("System.WorkItemType"))

    def type_named(self, name: str) -> WorkItemType:
        """A person can change an item's type, or move it to a project whose types we do not know."""
        if name not in self._described:
            try:
                self._described[name] = self._describe(name)
            except Refusal:
                self._described[name] = WorkItemType(name, _ON_EVERY_TYPE | _ON_SOME_TYPES, {}, {})
        return self._described[name]

    def holds(self, item: wire.WorkItem) -> bool:
        return item.text("System.TeamProject").lower() == self._project_name.lower()

    def paths(self, reference: str) -> list[str]:
        """Every value that AREA or ITERATION can take, the project's own first."""
        if reference not in self._paths:
            path = f"{self._address.wit}/classificationnodes/{_TREES[reference]}"
            root = self._transport.fetch(
                wire.ClassificationNode, RestCall("GET", path, query={"$depth": _DEEPEST_TREE})
            )
            self._paths[reference] = _paths(root)
        return self._paths[reference]

    @cached_property
    def _project_name(self) -> str:
        try:
            uuid.UUID(self._address.project)
        except ValueError:
            return self._address.project
        return self.paths(AREA)[0]

    @cached_property
    def _category_members(self) -> dict[str, list[str]]:
        """The names of each category's types, its default first."""
        try:
            call = RestCall("GET", f"{self._address.wit}/workitemtypecategories")
            categories = self._transport.fetch(wire.Listing[wire.Category], call).value
        except Refusal as refusal:
            if refusal.status == 404:
                raise UsageError(
                    tr(
                        "There is no project at {address} that this token can see ({message}). Check "
                        "AZURE_ORG and AZURE_PROJECT.",
                        address=self._address,
                        message=refusal.complaint.message,
                    )
                ) from None
            raise BoardError(
                tr("{refusal} Check that the token's owner can open the project's Boards.", refusal=refusal)
            ) from None
        return {
            category.reference_name: [
                member.name
                for member in (category.default_work_item_type, *category.work_item_types)
                if member
            ]
            for category in categories
        }

    def _describe(self, name: str) -> WorkItemType:
        path = f"{self._address.wit}/workitemtypes/{segment(name)}"
        call = RestCall("GET", f"{path}/fields", query={"$expand": "allowedValues"})
        listed = self._transport.fetch(wire.Listing[wire.TypeField], call).value
        call = RestCall("GET", f"{path}/states", preview_before_7=True)
        states = self._transport.fetch(wire.Listing[wire.State], call).value

        present = {field.reference_name for field in listed}
        references = _ON_EVERY_TYPE | {ours: ref for ours, ref in _ON_SOME_TYPES.items() if ref in present}
        sizes = [reference for reference in _SIZES if reference in present]
        if len(sizes) > 1 and self._backlog_size in present:
            sizes = [self._backlog_size]
        if estimates := sizes or [reference for reference in _HOURS if reference in present]:
            references[Field.ESTIMATE] = estimates[0]
        return WorkItemType(
            name,
            references,
            {field.reference_name.lower(): field for field in listed},
            {state.name: _PHASES.get(state.category, "new") for state in states},
        )

    @cached_property
    def _backlog_size(self) -> str:
        """The field that the team's backlog adds up, for a type that has several."""
        call = RestCall("GET", f"/{segment(self._address.project)}/_apis/work/backlogconfiguration")
        try:
            configuration = self._transport.fetch(wire.BacklogConfiguration, call)
        except Refusal:
            return ""
        return configuration.backlog_fields.type_fields.get("Effort", "")


def _paths(node: wire.ClassificationNode) -> list[str]:
    return [node.name, *(f"{node.name}\\{path}" for child in node.children for path in _paths(child))]
