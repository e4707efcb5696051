"""table.sqlite3, which the page and any number of MCP servers have open at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from backlog_squad.store.database import Database
from backlog_squad.store.topics.authorizations import Authorizations
from backlog_squad.store.topics.drafts import TopicDrafts
from backlog_squad.store.topics.jobs import TopicJobs
from backlog_squad.store.topics.messages import Messages
from backlog_squad.store.topics.schema import MIGRATIONS
from backlog_squad.store.topics.tasks import Tasks
from backlog_squad.store.topics.topics import Agents, Topics


class TableStore:
    def __init__(self, home: Path) -> None:
        # With a write-ahead log, listeners never hold up a writer.
        self._database = Database(home / "table.sqlite3", MIGRATIONS, write_ahead=True)
        self.topics = Topics(self._database)
        self.agents = Agents(self._database)
        self.messages = Messages(self._database)
        self.authorizations = Authorizations(self._database)
        self.tasks = Tasks(self._database)
        self.drafts = TopicDrafts(self._database)
        self.jobs = TopicJobs(self._database)

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def change(self) -> Iterator[None]:
        """All or nothing, one writer at a time, and seen by whoever watches `revision`."""
        with self._database.transaction() as connection:
            yield
            connection.execute("UPDATE counters SET revision = revision + 1")

    def revision(self) -> int:
        return int(self._database.rows("SELECT revision FROM counters")[0][0])

    def chain(self) -> int:
        """How many times agents have called on each other since the person last acted."""
        return int(self._database.rows("SELECT chain FROM counters")[0][0])

    def set_chain(self, length: int) -> None:
        self._database.rows("UPDATE counters SET chain = ?", length)

    def forget_erased(self) -> None:
        """The log still holds the old pages of erased rows until it is emptied."""
        self._database.rows("PRAGMA wal_checkpoint(TRUNCATE)")
