"""How a topic's published backlog fares on the board. Nothing here writes to it."""

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.core.messages import tr
from backlog_squad.core.spec import Value
from backlog_squad.core.text import digest
from backlog_squad.formats.marker import Field
from backlog_squad.runs.published import published
from backlog_squad.service.status import backlog_status
from backlog_squad.store.topics.drafts import TopicDraft
from backlog_squad.sync.discussion import hear
from backlog_squad.sync.resolving import OpenConflict, open_conflicts
from backlog_squad.table.draft_state import draft_of, is_local, is_on_board, plan_of
from backlog_squad.table.errors import TableError
from backlog_squad.table.jobs import RunningJob, Workshop
from backlog_squad.table.names import SQUAD_MAILBOX
from backlog_squad.table.own_words import Versions
from backlog_squad.wiring import Context


class ConflictView(Value):
    id: int
    title: str
    fields: tuple[Versions, ...]
    stamp: str
    """Comes back with the choice, so that only the texts that were read are decided on."""


class RequirementState(Value):
    id: str
    text: str
    state: str
    """uncovered, todo, doing or done."""
    stories: tuple[int, ...]
    """Work item ids."""


class FeatureProgress(Value):
    id: int | None
    title: str | None
    """None for the Stories that are under no Feature of this backlog."""
    stories: tuple[int, ...]
    points: float
    points_done: float


class QuestionState(Value):
    id: str
    text: str
    requirement_ids: tuple[str, ...]
    answer: str | None


class BoardView(Value):
    backlog: str
    requirements: tuple[RequirementState, ...]
    features: tuple[FeatureProgress, ...]
    questions: tuple[QuestionState, ...]
    conflicts: tuple[ConflictView, ...]


def view_board(workshop: Workshop, topic: str) -> BoardView:
    """It is a job, since the reading locks the backlog and would make another job fail midway."""
    with workshop.doing(workshop.begin(topic, "compare", SQUAD_MAILBOX)) as job:
        return _view(job.context, draft_of(job.table, job.topic))


def _view(context: Context, draft: TopicDraft) -> BoardView:
    if not is_on_board(draft):
        raise TableError(tr("This draft has not been published, so the board has nothing to tell of it."))
    name, local = plan_of(draft).backlog.name, is_local(draft)
    status = backlog_status(context, name=name, local=local)
    conflicts: list[OpenConflict] = []
    if status.conflicts:
        with published(context, name, local=local) as found:
            conflicts = open_conflicts(found.seen, found.board.layout())
    summary, texts = status.summary(), {each.id: each.text for each in status.backlog.requirements}
    return BoardView(
        backlog=name,
        requirements=tuple(
            RequirementState(**each, text=texts[each["id"]]) for each in summary["requirements"]
        ),
        features=summary["features"],
        questions=summary["questions"],
        conflicts=tuple(map(conflict_view, conflicts)),
    )


def conflict_view(conflict: OpenConflict) -> ConflictView:
    fields = [Versions(field=name, person=s.theirs, squad=s.ours) for name, s in conflict.fields.items()]
    return ConflictView(
        id=conflict.item.id,
        title=conflict.item.values.get(Field.TITLE, ""),
        fields=tuple(fields),
        stamp=digest(*(each.model_dump_json() for each in fields)),
    )


def with_answers_heard(job: RunningJob, draft: TopicDraft) -> Backlog:
    """The draft's backlog with the answers in the board's comments, so that a later one outranks them."""
    plan = plan_of(draft)
    if not plan.base:
        return plan.backlog
    with published(job.context, plan.backlog.name, local=is_local(draft)) as found:
        heard = hear(found.board, found.seen, plan.backlog)
    job.progress.warnings += heard.warnings
    return heard.backlog
