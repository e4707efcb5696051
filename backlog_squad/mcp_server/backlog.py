"""Tools for a topic's backlog. None takes a path, and none writes to the board."""

from functools import partial
from typing import Annotated, Literal

from anyio.to_thread import run_sync
from pydantic import Field

from backlog_squad.backlog.coverage import Coverage
from backlog_squad.backlog.decision import Question
from backlog_squad.backlog.finding import Finding
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.core.spec import Requirement, SetAside, Value
from backlog_squad.mcp_server.toolbox import AgentId, Toolbox, TopicName
from backlog_squad.store.topics.jobs import JobKind, JobState
from backlog_squad.store.topics.records import Authorization
from backlog_squad.table import on_board, proposals, publish_preview, squad_requests
from backlog_squad.table.agent import Agent
from backlog_squad.table.draft_state import draft_of
from backlog_squad.table.draft_view import DecisionView, view_draft
from backlog_squad.table.errors import TableError
from backlog_squad.table.jobs import RunningJob, Workshop
from backlog_squad.table.names import as_spelled
from backlog_squad.table.table import poll

SpecText = Annotated[str | None, Field(description="A spec, as Markdown or plain text.")]
Wait = Annotated[float, Field(ge=0, le=600, description="How long to wait for the squad to finish.")]


class Requirements(Value):
    title: str
    requirements: tuple[Requirement, ...]
    set_aside: tuple[SetAside, ...]


class JobStatus(Value):
    kind: JobKind
    state: JobState
    problem: str


class TreeRow(Value):
    key: str
    type: ItemType
    title: str
    parent_key: str | None
    requirement_ids: tuple[str, ...]
    id: int | None
    """On the board."""
    adopted: int | None
    """The id of a work item that people wrote, which the squad never changes."""


class Questions(Value):
    open: tuple[Question, ...]
    decisions: tuple[DecisionView, ...]


class TopicBacklog(Value):
    job: JobStatus | None
    """The latest work on the draft."""
    name: str | None = None
    board: str | None = None
    published: bool = False
    coverage: Coverage | None = None
    gaps: tuple[str, ...] = ()
    tree: tuple[TreeRow, ...] = ()
    items: tuple[Item, ...] = ()
    findings: tuple[Finding, ...] = ()
    note: str = ""


def add_backlog_tools(toolbox: Toolbox, workshop: Workshop) -> None:
    table = workshop.table

    async def outcome(running: RunningJob, seconds: float) -> TopicBacklog:
        await poll(lambda: running.ended.is_set() or None, seconds)
        backlog = await run_sync(_read, workshop, running.topic, [])
        if backlog.job and backlog.job.state not in ("running", "done"):
            raise TableError(backlog.job.problem)
        return backlog

    @toolbox.tool(read_only=True)
    def list_requirements(spec_text: SpecText = None, topic: str | None = None) -> Requirements:
        """List the requirements that code finds in a spec's text, or in a topic's spec. No model is used."""
        if spec_text is not None and topic is None:
            spec = squad_requests.read_spec(*_as_file(spec_text))
        elif spec_text is None and topic is not None:
            spec = draft_of(table, topic).spec
        else:
            raise TableError("Give either spec_text or topic.")
        return Requirements(title=spec.title, requirements=spec.requirements, set_aside=spec.set_aside)

    @toolbox.tool()
    async def plan_backlog(
        agent_id: AgentId, topic: TopicName, spec_text: SpecText = None, wait_seconds: Wait = 45
    ) -> TopicBacklog:
        """Have the squad draft a backlog in a topic, from spec_text or else from the topic's own spec.

        The spec is sent to the user's language model and spends their quota, so give only text that you
        were asked to turn into a backlog. It becomes the topic's spec. Nothing is written to the board.
        If `job.state` is still running, the end arrives through wait_for_messages: do not call this again.
        """
        file = None if spec_text is None else _as_file(spec_text)
        running = await run_sync(squad_requests.start_draft, workshop, Agent(table, agent_id), topic, file)
        return await outcome(running, wait_seconds)

    @toolbox.tool(read_only=True)
    def get_backlog(
        topic: TopicName,
        keys: Annotated[list[str] | None, Field(description="Items to read in full.", max_length=50)] = None,
    ) -> TopicBacklog:
        """Read a topic's draft: its Features and Stories, coverage, findings and architecture note.

        With `keys`, read those items in full instead, with their findings and the list of their children.
        """
        return _read(workshop, topic, keys or [])

    @toolbox.tool()
    async def revise_backlog(
        agent_id: AgentId,
        topic: TopicName,
        member: Literal["bic", "mimi", "givaldo", "jaiminho"],
        request: Annotated[str, Field(description='What to change, such as "split this story".')],
        keys: Annotated[list[str] | None, Field(description="The items concerned. By default, all.")] = None,
        wait_seconds: Wait = 45,
    ) -> TopicBacklog:
        """Have a member revise the draft: bic the note, mimi Features, givaldo Stories or jaiminho Tasks.

        It spends the user's quota. The checks run again, and the diff arrives through wait_for_messages.
        """
        ask = partial(squad_requests.ask_for_revision, workshop, Agent(table, agent_id), topic)
        return await outcome(await run_sync(ask, member, request, keys or []), wait_seconds)

    @toolbox.tool(read_only=True)
    def list_questions(topic: TopicName) -> Questions:
        """List what the squad could not tell from a topic's spec, and what people have decided so far."""
        backlog = view_draft(table, topic).backlog
        return Questions(
            open=backlog.questions if backlog else (), decisions=backlog.decisions if backlog else ()
        )

    @toolbox.tool()
    def propose_answer(
        agent_id: AgentId,
        topic: TopicName,
        id: Annotated[str, Field(description="A question's id, such as Q3, or a requirement's.")],
        answer: Annotated[str, Field(description="The decision, as it should read on the board.")],
        text: Annotated[str, Field(description="Why, and where you found it. The person reads this.")],
    ) -> Authorization:
        """Propose an answer to a question, or a decision on a requirement. Only the person can decide.

        Returns at once, pending. Their yes puts it in the draft under your name and theirs, and has the
        squad revise the items concerned. The outcome arrives through wait_for_messages.
        """
        return proposals.propose_answer(
            Agent(table, agent_id), draft_of(table, topic), topic, id, answer, text
        )

    @toolbox.tool(read_only=True)
    def get_status(topic: TopicName) -> on_board.BoardView:
        """Read from the board how a published topic fares: each requirement's state, and open conflicts."""
        return on_board.view_board(workshop, topic)

    @toolbox.tool()
    def request_publish(
        agent_id: AgentId,
        topic: TopicName,
        text: Annotated[str, Field(description="Why it is ready. The person reads this.")],
    ) -> Authorization:
        """Ask the person to publish the topic's draft, exactly as it stands, to the board.

        Returns at once, pending. Tell your user to approve it on the table's page, or by running
        `backlog-squad approve ID` themselves; never run that for them. Their yes does the publishing, and
        the outcome arrives through wait_for_messages. Any change to the draft voids the request.
        """
        return publish_preview.ask_to_publish(workshop, Agent(table, agent_id), topic, text)


def _as_file(text: str) -> tuple[str, bytes]:
    return "spec_text", text.encode(errors="replace")


def _read(workshop: Workshop, topic: str, keys: list[str]) -> TopicBacklog:
    job = workshop.job(topic)
    status = JobStatus(kind=job.kind, state=job.state, problem=job.problem) if job else None
    if not (backlog := view_draft(workshop.table, topic).backlog):
        return TopicBacklog(job=status)
    keys = list(as_spelled(keys, (item.key for item in backlog.items)))
    live = backlog.live_items(required=keys)
    return TopicBacklog(
        job=status,
        name=backlog.name,
        board=backlog.board,
        published=backlog.published,
        coverage=backlog.coverage,
        gaps=backlog.gaps,
        tree=tuple(
            TreeRow(
                **item.model_dump(include=set(TreeRow.model_fields)),
                id=item.on_board.id if item.on_board else None,
            )
            for item in live.values()
            if (item.parent_key in keys if keys else item.type is not ItemType.TASK)
        ),
        items=tuple(Item(**live[key].model_dump(include=set(Item.model_fields))) for key in keys),
        findings=tuple(f for f in backlog.findings if not keys or not set(keys).isdisjoint(f.keys)),
        note="" if keys else backlog.note,
    )
