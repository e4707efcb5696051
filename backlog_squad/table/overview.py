"""All that a person sees of the table at one moment, except the draft itself."""

from backlog_squad.core.spec import Value
from backlog_squad.store.topics.jobs import TopicJob
from backlog_squad.store.topics.records import Authorization, Task, Topic
from backlog_squad.table.errors import NotFound
from backlog_squad.table.jobs import Workshop
from backlog_squad.table.presence import AgentStatus
from backlog_squad.table.table import Page
from backlog_squad.wiring import OUTLINE


class ShownTopic(Value):
    id: int
    page: Page
    """The newest messages. `more` says that earlier ones are left out."""
    continues: bool
    """The page follows on from the message that the caller has."""
    tasks: list[Task]
    job: TopicJob | None
    draft_version: int | None


class Overview(Value):
    revision: int
    model: str | None
    """None when only the outline can draft."""
    topics: list[Topic]
    busy: list[str]
    agents: list[AgentStatus]
    holding: list[str]
    """The disconnected agents that left with a task or a request."""
    requests: list[Authorization]
    granted: list[Authorization]
    """Allowed and not yet used, so the person can still take them back."""
    open: ShownTopic | None


def overview(workshop: Workshop, topic: str, after: int | None) -> Overview:
    """With no `topic`, the first is opened."""
    table, model = workshop.table, workshop.context.setup.model
    busy, revision = workshop.busy_topics(), table.revision()
    topics, agents = table.topics(), table.agents()
    return Overview(
        revision=revision,
        model=str(model) if model and model != OUTLINE else None,
        topics=topics,
        busy=busy,
        agents=agents,
        holding=[
            each.id for each in agents if each.presence == "disconnected" and table.held_by(each.id).any
        ],
        requests=table.pending(),
        granted=table.granted(),
        open=_open(workshop, topic or topics[0].name, after) if topics else None,
    )


def _open(workshop: Workshop, topic: str, after: int | None) -> ShownTopic | None:
    table = workshop.table
    try:
        found = table.topic(topic)
        page = table.messages(topic, after=after)
        continues = after is not None and not page.more
        return ShownTopic(
            id=found.id,
            page=page if continues or after is None else table.messages(topic),
            continues=continues,
            tasks=table.tasks(topic),
            job=workshop.job(topic),
            draft_version=table.store.drafts.version(found.name),
        )
    except NotFound:
        return None
