"""Topics, the agents at the table, and who is in which topic."""

from backlog_squad.store.topics.records import AgentRecord, Topic
from backlog_squad.store.topics.rows import Rows

NO_TOPIC = ""
"""The name of a row that is never listed. It holds the messages that must outlast their topic."""

_TOPICS = """SELECT t.*,
    (SELECT json_group_array(agent) FROM members WHERE topic = t.name) AS members,
    (SELECT count(*) FROM messages WHERE topic = t.name) AS message_count,
    coalesce((SELECT max(seq) FROM messages WHERE topic = t.name), 0) AS last_seq
    FROM (SELECT * FROM topics WHERE name != '') t"""

_AGENTS = """SELECT a.*,
    (SELECT json_group_array(topic) FROM members WHERE agent = a.id) AS topics,
    (SELECT created FROM deliveries d JOIN messages USING (seq) WHERE mailbox = a.id
        AND d.seq > coalesce((SELECT seq FROM cursors WHERE mailbox = a.id), 0)
        ORDER BY d.seq LIMIT 1) AS unread_since,
    EXISTS (SELECT 1 FROM tasks WHERE owner = a.id AND status = 'working') AS has_work
    FROM agents a"""


class Topics(Rows):
    def add(self, name: str, title: str, created_by: str) -> None:
        self._run("INSERT INTO topics (name, title, created_by) VALUES (?, ?, ?)", name, title, created_by)

    def allow_messages_without_topic(self) -> None:
        self._run("INSERT OR IGNORE INTO topics (name, title, created_by) VALUES (?, '', '')", NO_TOPIC)

    def exists(self, name: str) -> bool:
        return name != NO_TOPIC and bool(self._run("SELECT 1 FROM topics WHERE name = ?", name))

    def find(self, name: str) -> Topic | None:
        return self._first(Topic, f"{_TOPICS} WHERE name = ?", name)

    def all(self) -> list[Topic]:
        return self._read(Topic, f"{_TOPICS} ORDER BY name")

    def remove(self, name: str) -> None:
        self._run("DELETE FROM topics WHERE name = ?", name)

    def members(self, name: str) -> list[str]:
        return [row[0] for row in self._run("SELECT agent FROM members WHERE topic = ? ORDER BY agent", name)]

    def join(self, name: str, agent: str) -> None:
        self._run("INSERT OR IGNORE INTO members VALUES (?, ?)", name, agent)

    def leave(self, name: str, agent: str) -> None:
        self._run("DELETE FROM members WHERE topic = ? AND agent = ?", name, agent)
        self._run("UPDATE agents SET current_topic = NULL WHERE id = ? AND current_topic = ?", agent, name)


class Agents(Rows):
    def connect(self, agent: str, description: str, now: float) -> None:
        self._run(
            "INSERT INTO agents (id, description, connected, seen) VALUES (?, ?, 1, ?) "
            "ON CONFLICT (id) DO UPDATE SET connected = 1, seen = excluded.seen, "
            "description = coalesce(nullif(excluded.description, ''), description)",
            *(agent, description, now),
        )

    def disconnect(self, agent: str) -> None:
        self._run("UPDATE agents SET connected = 0, listening_until = 0 WHERE id = ?", agent)

    def is_connected(self, agent: str) -> bool:
        return bool(self._run("SELECT 1 FROM agents WHERE id = ? AND connected", agent))

    def find(self, agent: str) -> AgentRecord | None:
        return self._first(AgentRecord, f"{_AGENTS} WHERE id = ?", agent)

    def all(self) -> list[AgentRecord]:
        return self._read(AgentRecord, f"{_AGENTS} ORDER BY id")

    def set_current_topic(self, agent: str, topic: str) -> None:
        self._run("UPDATE agents SET current_topic = ? WHERE id = ?", topic, agent)

    def set_presence(self, agent: str, seen: float, listening_until: float | None = None) -> None:
        self._run(
            "UPDATE agents SET seen = ?, listening_until = coalesce(?, listening_until) WHERE id = ?",
            *(seen, listening_until, agent),
        )
