"""A topic's draft, arranged for the page and for agents."""

from collections.abc import Sequence

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.coverage import Coverage, covering
from backlog_squad.backlog.decision import Question, in_force
from backlog_squad.backlog.finding import Finding
from backlog_squad.backlog.item import Item
from backlog_squad.core.messages import tr, tr_list
from backlog_squad.core.spec import Requirement, SetAside, Value
from backlog_squad.formats.result import Action, Placed
from backlog_squad.store.topics.drafts import Choices
from backlog_squad.store.topics.records import Attachment
from backlog_squad.table.draft_state import draft_of, gaps_of, is_on_board, stamp_of
from backlog_squad.table.errors import NotFound
from backlog_squad.table.own_words import Rewrite, rewrites_of
from backlog_squad.table.table import Table


class ItemView(Item):
    stamp: str
    can_edit: bool
    on_board: Placed | None
    change: Action | None
    """What publishing would do to it, when the draft has been compared with the board."""


class RequirementView(Requirement):
    stories: tuple[str, ...]
    """The keys of those that cover it."""
    dismissed: str | None
    """Why an agent set it aside."""


class DecisionView(Value):
    id: str
    """Of the question that it answers, else of its requirement."""
    question: str
    text: str
    author: str
    date: str
    requirement_ids: tuple[str, ...]
    in_doubt: bool
    """The spec has changed since it was made."""


class BacklogView(Value):
    name: str
    language: str
    board: str
    note: str
    items: tuple[ItemView, ...]
    requirements: tuple[RequirementView, ...]
    set_aside: tuple[SetAside, ...]
    coverage: Coverage
    gaps: tuple[str, ...]
    findings: tuple[Finding, ...]
    questions: tuple[Question, ...]
    """The open ones."""
    decisions: tuple[DecisionView, ...]
    rewrites: tuple[Rewrite, ...]
    published: bool
    """The board matched the draft when they were last compared."""

    def live_items(self, required: Sequence[str]) -> dict[str, ItemView]:
        """By key. Each of `required` must be among them."""
        live = {item.key: item for item in self.items if item.live}
        if unknown := [key for key in required if key not in live]:
            raise NotFound(tr("The draft has no item {names}.", names=tr_list(unknown)))
        return live


class DraftView(Value):
    source: str
    choices: Choices
    edited: bool
    on_board: bool
    half_published: bool
    published_report: Attachment | None
    backlog: BacklogView | None


def view_draft(table: Table, topic: str) -> DraftView:
    draft = draft_of(table, topic)
    view = DraftView(
        source=draft.source,
        choices=draft.choices,
        edited=draft.edited,
        on_board=is_on_board(draft),
        half_published=draft.half_published,
        published_report=draft.published_report,
        backlog=None,
    )
    if not (plan := draft.plan):
        return view
    backlog = plan.backlog.in_spec_order()
    changes = {change.key: change.action for change in plan.changes if draft.compared}
    citing = covering(backlog.items)
    items = tuple(
        ItemView(
            **dict(item),
            stamp=stamp_of(item),
            can_edit=item.editable,
            on_board=draft.placed.get(item.key),
            change=changes.get(item.key),
        )
        for item in backlog.items
        if item.status == "active" or (item.key in draft.placed and not item.adopted)
    )
    requirements = tuple(
        RequirementView(
            **dict(requirement),
            stories=tuple(story.key for story in citing[requirement.id]),
            dismissed=backlog.dismissed.get(requirement.id),
        )
        for requirement in backlog.requirements
    )
    return view.but(
        backlog=BacklogView(
            name=backlog.name,
            language=backlog.language,
            board=plan.board,
            note=backlog.note,
            items=items,
            requirements=requirements,
            set_aside=backlog.set_aside,
            coverage=backlog.coverage(),
            gaps=gaps_of(draft),
            findings=draft.findings,
            questions=tuple(backlog.open_questions()),
            decisions=_decisions(backlog),
            rewrites=rewrites_of(draft),
            published=draft.compared and not plan.changes,
        )
    )


def _decisions(backlog: Backlog) -> tuple[DecisionView, ...]:
    asked = {question.id: question.text for question in backlog.questions}
    return tuple(
        DecisionView(
            **each.model_dump(include={"text", "author", "date", "requirement_ids"}),
            id=each.subject,
            question=asked.get(each.question, ""),
            in_doubt=each.in_doubt,
        )
        for each in in_force(backlog.decisions)
    )
