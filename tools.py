"""The tool through which the agents create work items, and the registry that decides what it accepts.

The tool writes to the run's draft. The draft reaches Azure DevOps through `backlog_squad.sync`, the
same way for a run, a resumed run and a plan.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Annotated, Any

from langchain_core.tools import BaseTool
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from backlog_squad.backlog import lifecycle
from backlog_squad.backlog.assignment import Assignment, Order
from backlog_squad.backlog.coverage import accounted_for
from backlog_squad.backlog.draft import KEY, Draft
from backlog_squad.backlog.item import PARENT_TYPE, TITLE_LIMIT, Item, ItemType, title_length
from backlog_squad.checks.scenarios import read_criteria
from backlog_squad.core.text import fold, listed, shorten
from backlog_squad.drafting.arguments import Call, as_ids, as_lines, as_prose, as_text, as_type, renamed
from backlog_squad.drafting.tool_schema import TOOL_DESCRIPTION, TOOL_NAME, tool_schema, writable
from backlog_squad.formats.versioned import explain

Text = Annotated[str, BeforeValidator(as_text)]
Lines = Annotated[tuple[str, ...], BeforeValidator(as_lines)]
Ids = Annotated[tuple[str, ...], BeforeValidator(as_ids)]
Prose = Annotated[str, BeforeValidator(as_prose)]

_MAKE_IT_WHOLE = {"title", "requirement_ids", "description", "criteria", "estimate", "priority"}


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

    _by_any_name = model_validator(mode="before")(renamed)


class Refused(Exception):
    """Says what is wrong with one item, and what would be valid."""


class Duplicate(Refused):
    """The one refusal that leaves nothing to send again."""


class WorkItemRegistry:
    """Holds one request's assignments. The work is done when it says so, never when the model does."""

    def __init__(self, draft: Draft, order: Order) -> None:
        self._draft = draft
        self._order = order
        self._kind = order.kind
        self._work = {work.parent_key: work for work in order.work}
        self._problems: list[str] = []
        self._accepted: dict[str, Item] = {}
        self._refused: list[dict[str, str]] = []
        self._second_chances: set[str | None] = set()

    def remaining(self) -> list[Assignment]:
        return [work for work in self._work.values() if work.owed]

    def submit(self, call: Call) -> str:
        """Save whatever is valid, and answer with what is not."""
        with self._draft.lock:
            self._problems, self._accepted, self._refused = [], {}, []
            dismissed = self._set_aside(call.set_aside)
            sent = {_names(raw)["key"] for raw in call.items}
            self._each(call.remove, lambda key: self._remove(key, also_revised=key in sent))
            offered: dict[str | None, list[WorkItemInput]] = defaultdict(list)
            self._each(call.items, lambda raw: self._sort(raw, offered))
            for parent_key, inputs in offered.items():
                self._add(self._work[parent_key], inputs, dismissed)
            self._each(call.keep, self._keep)
            if call.empty:
                self._problems.append(
                    f"Nothing was saved: only a call to {TOOL_NAME} with `items` saves anything."
                )
            self._save(dismissed)
        return self._answer()

    def _each(self, entries: Iterable[Any], take: Callable[[Any], None]) -> None:
        for entry in entries:
            try:
                take(entry)
            except (Refused, ValidationError) as error:
                cause = explain(error) if isinstance(error, ValidationError) else str(error)
                names = _names(entry)
                self._problems.append(f'Refused "{shorten(names["title"] or names["key"], 60)}": {cause}')
                self._refused += [] if isinstance(error, Duplicate) else [names]

    def _sort(self, raw: Any, offered: dict[str | None, list[WorkItemInput]]) -> None:
        """Revise at once. New items wait, because their count is judged as a group."""
        given = WorkItemInput.model_validate(raw)
        if given.type not in (None, self._kind):
            raise Refused(f"this job creates items of type {self._kind}, not {given.type}.")
        # A model may give its new items keys of its own. A mistyped key of ours must not make a copy.
        if self._draft.get(given.key) or (
            KEY.fullmatch(given.key) and any(map(self._revisable, self._work.values()))
        ):
            return self._revise(self._existing(given.key), given)
        work = self._assignment(given.parent_id)
        twin = self._sibling(work.parent_key, given.title)
        if twin and (twin.key in work.revise or twin.key in work.written):
            return self._revise(twin, given)
        return offered[work.parent_key].append(given)

    def _assignment(self, parent_id: str) -> Assignment:
        if self._kind is ItemType.FEATURE:
            if fold(parent_id) not in ("", "0", "none", "null"):
                raise Refused("a feature has no parent_id.")
            return self._work[None]
        if work := self._work.get(parent_id or (next(iter(self._work)) if len(self._work) == 1 else "")):
            return work
        other = self._draft.get(parent_id)
        if not other:
            cause = (
                f"parent_id {shorten(parent_id, 30)} does not exist" if parent_id else "parent_id is missing"
            )
        elif other.type is not PARENT_TYPE[self._kind]:
            cause = (
                f"{parent_id} is a {other.type}, and a {self._kind} goes under a {PARENT_TYPE[self._kind]}"
            )
        else:
            cause = f"{parent_id} is not part of this job"
        raise Refused(f"{cause}. Valid: {listed([str(key) for key in self._work])}.")

    def _add(self, work: Assignment, inputs: list[WorkItemInput], dismissed: dict[str, str]) -> None:
        if work.count:
            least, most = work.count
            if dismissed and work.cover:
                least = min(least, max(1, least * len(set(work.cover) - dismissed.keys()) // len(work.cover)))
                work = self._work[work.parent_key] = replace(work, count=(least, most))
            if not least <= len(inputs) <= most:
                wanted = f"exactly {most}" if least == most else f"{least} to {most}"
                where = f" under {work.parent_key}" if work.parent else ""
                cause = (
                    f"there must be {wanted}" if most else "it is full, so revise an existing one by `key`"
                )
                self._problems.append(f"Refused the {len(inputs)} new items{where}: {cause}.")
                return
        # Themes are taken in order only if no Task names one, so that a guess never displaces a name.
        if len(inputs) == len(work.themes) and not any(self._theme(work, given) for given in inputs):
            inputs = [g.model_copy(update={"theme": t}) for g, t in zip(inputs, work.themes, strict=True)]
        self._each(inputs, lambda given: self._create(work, given))

    def _create(self, work: Assignment, given: WorkItemInput) -> None:
        if not (work.cover or work.themes or work.count or work.request or work.revise):
            raise Refused("that parent needs nothing more.")
        task = self._kind is ItemType.TASK
        item = Item(
            key=self._draft.new_key(self._kind, work.parent_key, given.title, self._accepted),
            type=self._kind,
            title="",
            parent_key=work.parent_key,
            requirement_ids=work.parent.requirement_ids if task and work.parent else (),
            theme=self._theme(work, given) or (given.theme if task else ""),
        )
        if work.themes and not work.request:
            free = [t for t in work.themes if all(s.theme != t for s in self._siblings(work.parent_key))]
            if item.theme not in free:
                raise Refused(f"theme must be one of those still missing: {listed(free) or 'none'}.")
        self._revise(item, given)

    def _theme(self, work: Assignment, given: WorkItemInput) -> str:
        return next((theme for theme in work.themes if fold(theme) == fold(given.theme)), "")

    def _revise(self, item: Item, given: WorkItemInput) -> None:
        names = writable(self._kind) - {"key", "parent_id", "theme"}
        # Models leave out what is empty, so in a whole item an absent field is a cleared one.
        if not given.model_fields_set >= names & _MAKE_IT_WHOLE:
            names &= given.model_fields_set
        if given.title != item.title and self._is_an_id(given.title) and not self._order.outline:
            raise Refused("the title is only an id. Say in a few words what the item is for.")
        item = item.but(**{name: getattr(given, name) for name in names})
        if not item.title:
            raise Refused("title is missing.")
        if (length := title_length(item.title)) > TITLE_LIMIT:
            raise Refused(f"the title has {length} characters, and the limit is {TITLE_LIMIT}.")
        if (twin := self._sibling(item.parent_key, item.title)) and twin.key != item.key:
            raise Duplicate(f"it duplicates {twin.key}, which has the same title and parent.")
        if not item.description and not self._order.grouping_only:
            raise Refused("description is missing.")
        if self._kind is ItemType.STORY and not item.criteria:
            raise Refused("criteria is missing.")
        if self._kind is not ItemType.TASK:
            item = item.but(requirement_ids=self._requirement_ids(item))
        if "description" in names:
            item = item.but(outline=self._order.outline)
        elif item.outline and item.rework and not self._order.outline:
            raise Refused("it is only a placeholder, so send it with all its fields.")
        if "criteria" in names and not item.outline:
            item = item.but(criteria=read_criteria(item.criteria, self._draft.head.language).source)
        self._accepted[item.key] = lifecycle.written(
            item, self._accepted.get(item.key) or self._draft.get(item.key)
        )

    def _is_an_id(self, text: str) -> bool:
        return bool(KEY.fullmatch(text)) or self._draft.spelled(text) in self._draft.requirements

    def _requirement_ids(self, item: Item) -> tuple[str, ...]:
        work = self._work[item.parent_key]
        ids = tuple(dict.fromkeys(map(self._draft.spelled, item.requirement_ids)))
        valid = work.parent.requirement_ids if work.parent else self._draft.requirements
        wrong = [shorten(id_, 30) for id_ in ids if id_ not in valid]
        if ids and not wrong:
            return ids
        whose = "its feature" if work.parent else "the spec"
        cause = f"{listed(wrong)} is not a requirement of {whose}" if wrong else "requirement_ids is missing"
        raise Refused(f"{cause}. Valid: {listed(list(valid if work.parent else work.cover or valid), 60)}.")

    def _keep(self, key: str) -> None:
        if (closed := self._draft.get(key)) and closed.missed and closed.parent_key in self._work:
            self._accepted[key] = lifecycle.confirmed(closed, self._draft.versions)
        if key in self._accepted or not any(key in work.revise for work in self._work.values()):
            return
        item = self._existing(key)
        # A refused revision shows that the item is not right as it is.
        if not any(
            key == names["key"] or fold(item.title) == fold(names["title"]) for names in self._refused
        ):
            self._revise(item, WorkItemInput())

    def _remove(self, key: str, *, also_revised: bool) -> None:
        item = self._existing(key)
        if also_revised:
            return
        work = self._work[item.parent_key]
        if not work.request and (key not in work.revise or self._kind is ItemType.TASK):
            raise Refused("nobody asked for it to be removed.")
        self._accepted[key] = lifecycle.dropped(item)

    def _existing(self, key: str) -> Item:
        item = self._accepted.get(key) or self._draft.get(key)
        if item and item.parent_key in self._work and key in self._revisable(self._work[item.parent_key]):
            return item
        valid = [key for work in self._work.values() for key in self._revisable(work)]
        raise Refused(
            f"{shorten(key, 30)} cannot be revised in this job. Valid: {listed(valid) or 'none'}. "
            "A new item has no `key`."
        )

    def _revisable(self, work: Assignment) -> list[str]:
        children = self._draft.children(work.parent_key)
        return [i.key for i in children if i.editable and work.may_revise(i.key)]

    def _siblings(self, parent_key: str | None) -> list[Item]:
        items = {item.key: item for item in self._draft.children(parent_key)}
        items |= {key: item for key, item in self._accepted.items() if item.parent_key == parent_key}
        return [item for item in items.values() if item.status == "active"]

    def _sibling(self, parent_key: str | None, title: str) -> Item | None:
        """A closed or deleted item does not hold its title: its successor may well share it."""
        title = fold(title)
        return next((i for i in self._siblings(parent_key) if i.editable and fold(i.title) == title), None)

    def _set_aside(self, passages: list[tuple[str, str]]) -> dict[str, str]:
        dismissed: dict[str, str] = {}
        cover = set(self._work[None].cover) if None in self._work else set()
        for name, reason in passages:
            requirement = self._draft.requirements.get(self._draft.spelled(name))
            if not requirement or requirement.labelled or requirement.id not in cover:
                self._problems.append(
                    f"{shorten(name, 30)} cannot be set aside: it is no unlabelled passage in `cover`."
                )
            elif not reason:
                self._problems.append(f"{requirement.id} cannot be set aside without a reason.")
            else:
                dismissed[requirement.id] = reason
        if dismissed and len(dismissed) + len(self._draft.head.dismissed) == len(self._draft.requirements):
            self._problems.append("The whole spec cannot be set aside.")
            return {}
        return dismissed

    def _save(self, dismissed: dict[str, str]) -> None:
        self._resolve_dependencies()
        before = {key: self._draft.get(key) for key in self._accepted}
        items = list(self._accepted.values())
        # A passage that a Feature cites is wanted after all.
        used = accounted_for(items)
        aside = {id_: why for id_, why in (self._draft.head.dismissed | dismissed).items() if id_ not in used}
        head = {"dismissed": aside} if aside != self._draft.head.dismissed else {}
        stale = [
            task
            for item in items
            if item.type is ItemType.STORY and (old := before[item.key]) and old.says != item.says
            for task in lifecycle.left_stale(self._draft.children(item.key), old)
        ]
        self._draft.put([*items, *stale], **head)
        self._order.on_saved(items)

        for parent_key, work in self._work.items():
            touched = [item for item in items if item.parent_key == parent_key]
            earlier = [old for item in touched if (old := before[item.key])]
            siblings = self._siblings(parent_key)
            held = accounted_for(siblings) | aside.keys()
            dropped = [] if self._kind is ItemType.TASK else [i for o in earlier for i in o.requirement_ids]
            created = len(touched) - len(earlier)
            self._work[parent_key] = replace(
                work,
                cover=tuple(id_ for id_ in dict.fromkeys([*work.cover, *dropped]) if id_ not in held),
                themes=tuple(theme for theme in work.themes if all(s.theme != theme for s in siblings)),
                revise={key: why for key, why in work.revise.items() if key not in self._accepted},
                count=work.count and (max(0, work.count[0] - created), work.count[1] - created),
                request=work.request if self._problems else "",
                written=(*work.written, *(item.key for item in touched)),
            )
            if touched or parent_key in self._second_chances:
                self._work[parent_key] = self._with_second_chance(self._work[parent_key])

    def _with_second_chance(self, work: Assignment) -> Assignment:
        """A refused item whose requirements its siblings cover would vanish, so it gets one more try."""
        if work.parent_key in self._second_chances:
            return replace(work, count=work.count and (0, work.count[1]))
        parents = ("", work.parent_key) if len(self._work) == 1 else (work.parent_key,)
        lost = sum(
            n["parent_id"] in parents and not self._draft.get(n["key"]) for n in self._refused if n["title"]
        )
        room = work.count[1] if work.count else lost
        if work.owed or not lost or not room:
            return work
        self._second_chances.add(work.parent_key)
        return replace(work, count=(1, room))

    def _resolve_dependencies(self) -> None:
        """A Story may name another of the same call by title. What names nothing is a finding later."""
        by_title = {fold(item.title): key for key, item in self._accepted.items()}
        for key, item in self._accepted.items():
            if item.depends_on:
                names = (by_title.get(fold(name)) or self._draft.spelled(name) for name in item.depends_on)
                self._accepted[key] = item.but(depends_on=tuple(n for n in dict.fromkeys(names) if n != key))

    def _answer(self) -> str:
        lines = [f"Saved {len(self._accepted)} items.", *self._problems[:40]]
        for work in self.remaining()[:40]:
            owed = [
                f"cover {listed(work.cover)}" if work.cover else "",
                f"write the Tasks for {listed(work.themes)}" if work.themes else "",
                f"revise or keep {listed(list(work.revise))}" if work.revise else "",
            ]
            where = f" under {work.parent_key}" if work.parent else ""
            lines.append(f"Still to do{where}: {'; '.join(filter(None, owed)) or 'send what was refused'}.")
        return "\n".join(lines)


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
    return AzureDevOpsTool(registry=registry, args_schema=tool_schema(order.kind)), registry.remaining


def _names(entry: Any) -> dict[str, str]:
    """What identifies an entry that may be anything at all."""
    fields = vars(entry) if isinstance(entry, WorkItemInput) else renamed(entry)
    fields = fields if isinstance(fields, dict) else {"key": entry}
    return {name: as_text(fields.get(name, "")) for name in ("key", "title", "parent_id")}
