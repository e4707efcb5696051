"""A run arranged for reading. The report and the exports share it, so that they agree."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from backlog_squad.backlog.coverage import covering
from backlog_squad.backlog.dependencies import resolve_dependencies
from backlog_squad.backlog.finding import Finding
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.backlog.mentions import Mentions
from backlog_squad.backlog.passage_names import with_names
from backlog_squad.checks.proof import proofs
from backlog_squad.checks.scenarios import Criteria, Scenario, read_criteria
from backlog_squad.core.spec import Requirement
from backlog_squad.formats.result import RunResult, Testing
from backlog_squad.reports.board_edits import as_on_board, edited_fields
from backlog_squad.reports.markup import is_web_address
from backlog_squad.reports.wording import labels_in, number_in
from backlog_squad.sync.render import Renderer

_FINDING_ORDER = ("error", "question", "assumption", "warning", "not_assessed")


@dataclass(frozen=True)
class Trace:
    """One row of the matrix."""

    requirement: Requirement
    stories: list[tuple[Item, list[Scenario]]]

    @property
    def proved(self) -> bool:
        return any(scenarios for _, scenarios in self.stories)

    @property
    def assessed(self) -> bool:
        return all(story.checkable for story, _ in self.stories)


class View:
    def __init__(self, result: RunResult) -> None:
        self.result = result
        self.backlog = backlog = as_on_board(result)
        self.edited = edited_fields(result)
        self.renderer = Renderer(backlog, {})
        self.items = backlog.by_key()
        self.requirements = {requirement.id: requirement for requirement in backlog.requirements}
        self.children = backlog.children()
        self.coverage = backlog.coverage()
        self.deleted = set(self.coverage.deleted)
        self.changes = {change.key: change for change in result.changes}
        self.actions = Counter(change.action for change in result.changes)
        self.all_new = self.actions == {"create": len(backlog.items)}
        self.predecessors = resolve_dependencies(backlog).predecessors
        self.features, self.stories, self.tasks = map(backlog.live, ItemType)
        self.roots = [item for item in backlog.items if item.parent_key not in self.items]
        self.labels = labels_in(backlog.language)

    @cached_property
    def criteria(self) -> dict[str, Criteria]:
        """Of the live Stories that a model wrote, or whose criteria a person wrote on the board."""
        return {
            story.key: read_criteria(story.criteria, self.backlog.language)
            for story in self.stories
            if story.checkable or "criteria" in self.edited.get(story.key, ())
        }

    @cached_property
    def matrix(self) -> list[Trace]:
        citing = covering(self.backlog.items)
        proved = proofs(
            (self.items[key] for key in self.criteria), self.criteria, Mentions(self.requirements)
        )
        rows = []
        for requirement in self.backlog.wanted():
            scenarios: dict[str, list[Scenario]] = {story.key: [] for story in citing[requirement.id]}
            for story, scenario in proved[requirement.id]:
                scenarios.get(story.key, []).append(scenario)
            rows.append(Trace(requirement, [(self.items[key], found) for key, found in scenarios.items()]))
        return rows

    @cached_property
    def testing(self) -> Testing:
        faulted = {id_ for error in self.result.errors() for id_ in error.requirement_ids}
        groups: dict[str, list[str]] = {"tested": [], "in_doubt": [], "untested": []}
        # People's own Stories are not ours to judge.
        for trace in (t for t in self.matrix if not any(story.adopted for story, _ in t.stories)):
            id_ = trace.requirement.id
            sound = any(tests and not self.criteria[story.key].problems for story, tests in trace.stories)
            group = (
                "untested" if not trace.proved else "tested" if sound and id_ not in faulted else "in_doubt"
            )
            groups[group].append(id_)
        return Testing.model_validate(groups)

    @cached_property
    def findings(self) -> dict[str, list[Finding]]:
        """By kind, errors and then those that wait for a person's answer. No kind is empty."""
        groups = {kind: [f for f in self.result.findings if f.kind == kind] for kind in _FINDING_ORDER}
        return {kind: findings for kind, findings in groups.items() if findings}

    @cached_property
    def notices(self) -> list[str]:
        """The labels of what a reader must know before trusting the rest."""
        by_rule = [item.outline for item in self.backlog.items if item.live and not item.adopted]
        notices = ["preview"] if self.result.preview else []
        if all(by_rule) if by_rule else self.result.models == ("outline",):
            return [*notices, "outline"]
        return [*notices, "part_outline"] if any(by_rule) else notices

    def title(self, item: Item) -> str:
        """As it stands on the board, or as it would after a previewed change."""
        change = self.changes.get(item.key)
        if self.result.preview and change and "title" in change.fields:
            return item.title
        return (self.result.placed.get(item.key) or item).title

    def name(self, id_: str) -> str:
        return with_names(id_, self.requirements)

    def board_url(self, key: str) -> str | None:
        placed = self.result.placed.get(key)
        return placed.url if placed and is_web_address(placed.url) else None

    def live_children(self, item: Item) -> list[Item]:
        return [child for child in self.children[item.key] if child.live]

    def live_trees(self, *, adopted: bool = True) -> list[list[tuple[int, Item]]]:
        """Each top item followed by its descendants, with their depths. One whose parent is gone is a top."""

        def walk(item: Item, depth: int) -> list[tuple[int, Item]]:
            below = (child for child in self.live_children(item) if child.key in live)
            return [(depth, item), *(row for child in below for row in walk(child, depth + 1))]

        live = {key: item for key, item in self.items.items() if item.live and (adopted or not item.adopted)}
        return [walk(item, 0) for item in live.values() if item.parent_key not in live]

    def number(self, value: float, places: int | None = None) -> str:
        return number_in(self.backlog.language, value, places)
