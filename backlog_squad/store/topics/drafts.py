"""Each topic's spec and draft."""

from pydantic import Field

from backlog_squad.backlog.finding import Finding
from backlog_squad.core.spec import Spec, Value
from backlog_squad.formats.board import Placement
from backlog_squad.formats.plan import Plan
from backlog_squad.formats.result import Placed
from backlog_squad.store.topics.records import Attachment, Payload
from backlog_squad.store.topics.rows import Rows


class Choices(Value):
    """The options of `plan`."""

    name: str | None = Field(None, max_length=200)
    language: str | None = Field(None, max_length=40)
    stack: str | None = Field(None, max_length=500)
    placement: Placement = Placement()
    adopt: bool = False
    local: bool = False


class TopicDraft(Value):
    source: str
    """What to call the spec, such as the name of its file."""
    spec: Spec
    choices: Choices
    plan: Plan | None = None
    findings: tuple[Finding, ...] = ()
    placed: dict[str, Placed] = Field(default_factory=dict)
    report: str | None = None
    edited: bool = False
    """It holds edits or revisions that are not on the board, and that drafting afresh would lose."""
    behind: bool = False
    """The spec or the choices have changed, and the plan has not been drafted from them yet."""
    compared: bool = False
    """The plan's `changes` were worked out for the backlog as it stands."""
    publishing: bool = False
    """Writing began, and the plan has not been compared with the board since."""
    half_published: bool = False
    """Writing began and was cut short, and the board still lacks some of the plan."""
    published_report: Attachment | None = None
    """Of the last publication. `report` is of the last comparison."""
    by_hand: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """By key, the fields whose text is the person's."""
    offered: dict[str, Payload] = Field(default_factory=dict)
    """By key, what the squad has written for such fields, until the person chooses between the two."""


class TopicDrafts(Rows):
    def find(self, topic: str) -> TopicDraft | None:
        rows = self._run("SELECT content FROM drafts WHERE topic = ?", topic)
        return self._database.parse(TopicDraft.model_validate_json, rows[0][0]) if rows else None

    def version(self, topic: str) -> int | None:
        """New with each save, and never reused."""
        rows = self._run("SELECT version FROM drafts WHERE topic = ?", topic)
        return int(rows[0][0]) if rows else None

    def save(self, topic: str, draft: TopicDraft) -> None:
        self._run(
            "INSERT OR REPLACE INTO drafts SELECT ?, revision, ? FROM counters",
            *(topic, draft.model_dump_json(exclude_defaults=True)),
        )
