"""The tool through which the agents create work items, and the registry that decides what it accepts.

The tool writes to the run's draft. The draft reaches Azure DevOps through `backlog_squad.sync`, the
same way for a run, a resumed run and a plan.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Annotated, Any

from langchain_core.tools import BaseTool
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from backlog_squad.backlog import lifecycle, validation
from backlog_squad.backlog.assignment import Assignment, Order
from backlog_squad.backlog.draft import KEY, Draft
from backlog_squad.backlog.item import Activity, Item, ItemType
from backlog_squad.backlog.staged import Staged
from backlog_squad.checks.scenarios import read_criteria
from backlog_squad.core.messages import speaking
from backlog_squad.core.text import fold, listed, shorten
from backlog_squad.drafting.arguments import Call, as_ids, as_lines, as_prose, as_text, as_type, renamed
from backlog_squad.drafting.mismatches import judged_stories
from backlog_squad.drafting.passage_moves import reclaim, set_aside
from backlog_squad.drafting.refusals import Duplicate, Refused, refusal
from backlog_squad.drafting.story_fields import with_text_forms
from backlog_squad.drafting.task_files import with_real_files
from backlog_squad.drafting.tool_schema import TOOL_DESCRIPTION, TOOL_NAME, tool_schema, writable
from backlog_squad.formats.versioned import explain

Text = Annotated[str, BeforeValidator(as_text)]
Lines = Annotated[tuple[str, ...], BeforeValidator(as_lines)]
Ids = Annotated[tuple[str, ...], BeforeValidator(as_ids)]
Prose = Annotated[str, BeforeValidator(as_prose)]

_MAKE_IT_WHOLE = {"title", "requirement_ids", "description", "criteria", "estimate", "priority"}
_LINES = 40
"""The most refusals, and the most open assignments, that one answer lists."""


class WorkItemInput(BaseModel):
    """One item as a model sends it, under any of the names and shapes that models use."""

    model_config = ConfigDict(extra="ignore")

    key: Text = ""
    type: Annotated[ItemType | None, BeforeValidator(as_type)] = None
    parent_id: Text = ""
    theme: Text = ""
    title: Annotated[str, BeforeValidator(lambda value: " ".join(as_text(value).split()))] = ""
    requirement_ids: Ids = ()
    description: Prose = ""
    criteria: Prose = ""
    contract: Prose = ""
    estimate: float | None = Field(None, gt=0, le=1000)
    priority: int | None = Field(None, ge=1, le=4)
    depends_on: Lines = ()
    assumptions: Lines = ()
    questions: Lines = ()
    files: Lines = ()
    new_files: Lines = ()
    activity: Annotated[Activity | None, BeforeValidator(lambda value: fold(as_text(value)) or None)] = None

    _by_any_name = model_validator(mode="before")(renamed)


class WorkItemRegistry:
    """Holds one request's assignments. The work is done when it says so, never when the model does."""

    def __init__(self, draft: Draft, order: Order) -> None:
        self._draft = draft
        self._order = order
        self._work = {work.parent_key: work.with_room_for(order.areas) for work in order.work}
        self._second_chances: set[str | None] = set()

    def remaining(self) -> list[Assignment]:
        return [work for work in self._work.values() if work.owed]

    def submit(self, call: Call) -> str:
        """Save whatever is valid, and answer with what is not."""
        with self._draft.lock:
            reply = _Reply(self._draft, self._order, self._work)
            with speaking("en"):
                reply.take(call)
            saved = [item for item in reply.staged.save() if item.type is self._order.kind]
            self._order.on_saved(saved)
            for parent_key, work in self._work.items():
                left = work.after(reply.staged, self._draft.head.dismissed, faultless=not reply.problems)
                self._work[parent_key] = self._with_second_chance(
                    left.with_room_for(self._order.areas), reply
                )
        owed = (work.still_to_do() for work in self.remaining()[:_LINES])
        return "\n".join([f"Saved {len(saved)} items.", *reply.problems[:_LINES], *owed])

    def _with_second_chance(self, work: Assignment, reply: "_Reply") -> Assignment:
        """A refused item whose requirements its siblings cover would vanish, so it gets one more try."""
        if work.parent_key in self._second_chances:
            return replace(work, count=work.count and (0, work.count[1]))
        if work.owed or not reply.staged.changes_under(work.parent_key):
            return work
        lost = reply.refused_new_items(work.parent_key)
        room = work.count[1] if work.count else lost
        if not lost or not room:
            return work
        self._second_chances.add(work.parent_key)
        return replace(work, count=(1, room))


class _Reply:
    """Judges one reply against its assignments. What makes an item valid is in `backlog.validation`."""

    def __init__(self, draft: Draft, order: Order, work: dict[str | None, Assignment]) -> None:
        self.staged = Staged(draft)
        self.problems: list[str] = []
        self._draft = draft
        self._order = order
        self._kind = order.kind
        self._work = work
        self._new: dict[str | None, list[WorkItemInput]] = defaultdict(list)
        self._refused: list[dict[str, str]] = []

    def take(self, call: Call) -> None:
        self.problems += reclaim(call.reclaim, self._draft, self._work)
        self.problems += set_aside(call.set_aside, self._draft, self._work, self.staged.dismissed)
        sent = {_names(raw)["key"] for raw in call.items}
        self._each(call.remove, lambda key: self._remove(key, also_revised=key in sent))
        self._each(call.items, self._sort)
        for parent_key, inputs in self._new.items():
            self._work[parent_key] = self._work[parent_key].without(self.staged.dismissed)
            self._add(self._work[parent_key], inputs)
        self._each(call.keep, self._keep)
        to_write = any(replace(work, judge=False).owed for work in self._work.values())
        if call.empty and not self.staged.items and (to_write or not call.made):
            self.problems.append(
                f"Nothing was saved: only a call to {TOOL_NAME} with `items` saves anything."
            )
        if call.made:
            for story in judged_stories(call.mismatches, self._draft, self._work.values()):
                self.staged.put(story)

    def refused_new_items(self, parent_key: str | None) -> int:
        parents = ("", parent_key) if len(self._work) == 1 else (parent_key,)
        return sum(
            n["parent_id"] in parents and not self._draft.get(n["key"]) for n in self._refused if n["title"]
        )

    def _each(self, entries: Iterable[Any], take: Callable[[Any], None]) -> None:
        for entry in entries:
            try:
                take(entry)
            except (Refused, ValidationError) as error:
                cause = explain(error) if isinstance(error, ValidationError) else str(error)
                names = _names(entry)
                self.problems.append(f'Refused "{shorten(names["title"] or names["key"], 60)}": {cause}')
                self._refused += [] if isinstance(error, Duplicate) else [names]

    def _sort(self, raw: Any) -> None:
        """Revise at once. New items wait, because their count is judged as a group."""
        given = WorkItemInput.model_validate(with_text_forms(renamed(raw), self._draft.head.language))
        if given.type not in (None, self._kind):
            raise Refused(f"this job creates items of type {self._kind}, not {given.type}.")
        # A model may give its new items keys of its own. A mistyped key of ours must not make a copy.
        if self._draft.get(given.key) or (KEY.fullmatch(given.key) and any(self._revisable_keys())):
            return self._write(self._existing(given.key), given)
        work = self._assignment(given.parent_id)
        twin = self.staged.titled(work.parent_key, given.title)
        if twin and (twin.key in work.revise or twin.key in work.written):
            return self._write(twin, given)
        return self._new[work.parent_key].append(given)

    def _assignment(self, parent_id: str) -> Assignment:
        if self._kind is ItemType.FEATURE and fold(parent_id) in ("0", "none", "null"):
            parent_id = ""
        if work := self._work.get(parent_id or (next(iter(self._work)) if len(self._work) == 1 else "")):
            return work
        cause = validation.parent_mistake(self._kind, parent_id, self._draft.get(parent_id), "parent_id")
        raise refusal(cause or f"{parent_id} is not part of this job", filter(None, self._work))

    def _add(self, work: Assignment, inputs: list[WorkItemInput]) -> None:
        least, most = work.count or (0, len(inputs))
        if not least <= len(inputs) <= most:
            wanted = f"exactly {most}" if least == most else f"{least} to {most}"
            cause = f"there must be {wanted}" if most else "it is full, so revise an existing one by `key`"
            self.problems.append(f"Refused the {len(inputs)} new items{work.where}: {cause}.")
            return
        # Themes are taken in order only if no Task names one, so that a guess never displaces a name.
        if len(inputs) == len(work.themes) and not any(_theme(work, given) for given in inputs):
            inputs = [g.model_copy(update={"theme": t}) for g, t in zip(inputs, work.themes, strict=True)]
        self._each(inputs, lambda given: self._create(work, given))

    def _create(self, work: Assignment, given: WorkItemInput) -> None:
        if not (work.owed or work.count):
            raise Refused("that parent needs nothing more.")
        task = self._kind is ItemType.TASK
        item = Item(
            key=self._draft.new_key(self._kind, work.parent_key, given.title, self.staged.items),
            type=self._kind,
            title="",
            parent_key=work.parent_key,
            requirement_ids=work.parent.requirement_ids if task and work.parent else (),
            theme=_theme(work, given) or (given.theme if task else ""),
        )
        if work.themes and not work.request:
            taken = {sibling.theme for sibling in self.staged.children(work.parent_key)}
            if item.theme not in (free := [theme for theme in work.themes if theme not in taken]):
                raise Refused(f"theme must be one of those still missing: {listed(free) or 'none'}.")
        if task and item.theme not in self._draft.head.themes_owed:
            positions = (sibling.position for sibling in self.staged.children(work.parent_key))
            item = item.but(position=max(positions, default=0) + 1)
        self._write(item, given)

    def _write(self, item: Item, given: WorkItemInput) -> None:
        names, by_rule = writable(self._order) - {"key", "parent_id", "theme"}, self._order.outline
        # Models leave out what is empty, so in a whole item an absent field is a cleared one.
        if not given.model_fields_set >= names & _MAKE_IT_WHOLE:
            names &= given.model_fields_set
        if given.title != item.title and not by_rule and self._draft.is_an_id(given.title):
            raise Refused("the title is only an id. Say in a few words what the item is for.")
        item = item.but(**{name: getattr(given, name) for name in names})
        item = item.but(requirement_ids=tuple(dict.fromkeys(map(self._draft.spelled, item.requirement_ids))))
        self._validate(item)
        if "description" in names:
            item = item.but(outline=by_rule)
        elif item.outline and item.rework and not by_rule:
            raise Refused("it is only a placeholder, so send it with all its fields.")
        if "criteria" in names and not item.outline:
            item = item.but(criteria=read_criteria(item.criteria, self._draft.head.language).source)
        before = self.staged.get(item.key)
        if self._kind is ItemType.STORY:
            done = self._order.rules.definition_of_done if names else ()
            item = item.but(priority=self._priority(item, before), done=done or item.done)
        if self._order.repository and names & {"files", "new_files"}:
            item = with_real_files(item, self._order.repository)
        self.staged.put(lifecycle.written(item, before, to_be_judged=self._order.rules.judge))

    def _priority(self, story: Item, before: Item | None) -> int | None:
        """A person may overrule the spec's, until those requirements change. The model's opinion may not."""
        stated = list(filter(None, map(self._draft.priorities.get, story.requirement_ids)))
        if not stated or self._work[story.parent_key].request:
            return story.priority
        if not before or before.placeholder or before.changed or before.lost:
            return min(stated)
        return before.priority if before.priority and before.covers == story.covers else min(stated)

    def _validate(self, item: Item) -> None:
        work, known = self._work[item.parent_key], self._draft.requirements
        if mistake := validation.title_mistake(item.title):
            raise refusal(mistake)
        holder = self.staged.titled(item.parent_key, item.title)
        if mistake := validation.twin_mistake(item, holder.key if holder else None):
            raise Duplicate(f"{mistake}.")
        if mistake := validation.growth_mistake(
            item, self._draft.get(item.key), self._draft.children(item.key)
        ):
            raise refusal(mistake)
        if mistake := validation.area_mistake(item, self._draft.get(item.key), self._order.areas):
            raise refusal(mistake)
        # A person may leave these two empty, but an agent is asked for them.
        if not item.description and not self._order.grouping_only:
            raise Refused("description is missing.")
        if self._kind is ItemType.STORY and not item.criteria:
            raise Refused("it has no `scenarios`.")
        mistake = validation.citation_mistake(item, known) or validation.feature_mistake(
            item, work.parent, known
        )
        # A Task's ids are its Story's, so its agent could not mend them.
        if mistake and self._kind is not ItemType.TASK:
            raise refusal(mistake, work.parent.requirement_ids if work.parent else work.cover or known)

    def _keep(self, key: str) -> None:
        if (closed := self._draft.get(key)) and closed.missed and closed.parent_key in self._work:
            self.staged.put(lifecycle.confirmed(closed, self._draft.versions))
        if key in self.staged.items or not any(key in work.revise for work in self._work.values()):
            return
        item = self._existing(key)
        # A refused revision shows that the item is not right as it is.
        if not any(key == n["key"] or fold(item.title) == fold(n["title"]) for n in self._refused):
            self._write(item, WorkItemInput())

    def _remove(self, key: str, *, also_revised: bool) -> None:
        item = self._existing(key)
        if also_revised:
            return
        work = self._work[item.parent_key]
        if not work.request and (key not in work.revise or self._kind is ItemType.TASK):
            raise Refused("nobody asked for it to be removed.")
        self.staged.put(lifecycle.dropped(item))

    def _existing(self, key: str) -> Item:
        if (item := self._draft.get(key)) and self._revisable(item):
            return self.staged.items.get(key, item)
        valid = listed(list(self._revisable_keys())) or "none"
        raise Refused(
            f"{shorten(key, 30)} cannot be revised in this job. Valid: {valid}. A new item has no `key`."
        )

    def _revisable(self, item: Item) -> bool:
        work = self._work.get(item.parent_key)
        return bool(work and item.editable and work.may_revise(item.key))

    def _revisable_keys(self) -> Iterator[str]:
        return (i.key for parent in self._work for i in self._draft.children(parent) if self._revisable(i))


class AzureDevOpsTool(BaseTool):
    """Takes many items in one call. Whatever is wrong with them is the answer, never an exception."""

    name: str = TOOL_NAME
    description: str = TOOL_DESCRIPTION
    registry: WorkItemRegistry

    def _run(self, /, **arguments: Any) -> str:
        return self.registry.submit(Call.read(arguments))


def create_tool(draft: Draft, order: Order) -> tuple[AzureDevOpsTool, Callable[[], list[Assignment]]]:
    """The tool for one batch, and a way to ask what that batch still owes."""
    registry = WorkItemRegistry(draft, order)
    return AzureDevOpsTool(registry=registry, args_schema=tool_schema(order)), registry.remaining


def _theme(work: Assignment, given: WorkItemInput) -> str:
    return next((theme for theme in work.themes if fold(theme) == fold(given.theme)), "")


def _names(entry: Any) -> dict[str, str]:
    """What identifies an entry that may be anything at all."""
    fields = vars(entry) if isinstance(entry, WorkItemInput) else renamed(entry)
    fields = fields if isinstance(fields, dict) else {"key": entry}
    return {name: as_text(fields.get(name, "")) for name in ("key", "title", "parent_id")}
