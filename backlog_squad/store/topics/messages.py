"""Messages, their attachments, and each reader's mailbox and cursor."""

from collections.abc import Iterable

from backlog_squad.store.topics.records import Attachment, Message
from backlog_squad.store.topics.rows import LAST, Rows, clamp, to_json

_MESSAGES = """SELECT m.seq, topic, author, kind, text, payload, recipients AS "to", unreached, away,
    refers_to AS "references", created,
    (SELECT json_object('id', id, 'name', name, 'size', size, 'sha256', sha256)
        FROM attachments WHERE id = attachment_id) AS attachment
    FROM messages m"""
_ATTACHMENTS = "SELECT id, name, size, sha256 FROM attachments"


class Messages(Rows):
    def add(self, message: Message, mailboxes: Iterable[str], key: str | None) -> Message:
        """Store the message under the next sequence number, and return it with that number."""
        if file := message.attachment:
            self._run(
                "INSERT INTO attachments VALUES (?, ?, ?, ?, ?)",
                *(file.id, message.topic, file.name, file.size, file.sha256),
            )
        seq = self._insert(
            "INSERT INTO messages (topic, author, kind, text, payload, recipients, unreached, refers_to, "
            "away, attachment_id, key, created) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(message.topic, message.author, message.kind, message.text),
            *map(to_json, (message.payload, message.to, message.unreached, message.references, message.away)),
            *(file.id if file else None, key, message.created.timestamp()),
        )
        for mailbox in mailboxes:
            self._run("INSERT INTO deliveries VALUES (?, ?)", mailbox, seq)
        return message.but(seq=seq)

    def with_key(self, topic: str, author: str, key: str) -> Message | None:
        return self._first(
            Message, f"{_MESSAGES} WHERE topic = ? AND author = ? AND key = ?", topic, author, key
        )

    def page(self, topic: str, after: int | None, before: int | None, limit: int) -> list[Message]:
        """The messages nearest to `after` where it is given, else to `before` or the end; nearest first."""
        order = "DESC" if after is None else "ASC"
        return self._read(
            Message,
            f"{_MESSAGES} WHERE topic = ? AND seq > ? AND seq < ? ORDER BY seq {order} LIMIT ?",
            *(topic, clamp(after or 0), LAST if before is None else clamp(before), limit),
        )

    def delivered(self, mailbox: str, after: int, limit: int) -> list[Message]:
        return self._read(
            Message,
            f"{_MESSAGES} JOIN deliveries d USING (seq) WHERE mailbox = ? AND d.seq > ? "
            "ORDER BY d.seq LIMIT ?",
            *(mailbox, after, limit),
        )

    def is_for_others(self, seq: int, mailbox: str) -> bool:
        query = (
            "SELECT seq FROM messages WHERE seq = ? "
            "EXCEPT SELECT seq FROM deliveries WHERE mailbox = ? AND seq = ?"
        )
        return bool(self._run(query, seq, mailbox, seq))

    def last_seq(self) -> int:
        """The highest number ever given out, whether or not its message was erased since."""
        rows = self._run("SELECT seq FROM sqlite_sequence WHERE name = 'messages'")
        return int(rows[0][0]) if rows else 0

    def cursor(self, mailbox: str) -> int:
        rows = self._run("SELECT seq FROM cursors WHERE mailbox = ?", mailbox)
        return int(rows[0][0]) if rows else 0

    def advance_cursor(self, mailbox: str, seq: int) -> None:
        self._run(
            "INSERT INTO cursors VALUES (?, ?) "
            "ON CONFLICT (mailbox) DO UPDATE SET seq = excluded.seq WHERE excluded.seq > seq",
            *(mailbox, seq),
        )

    def attachment(self, attachment_id: str) -> Attachment | None:
        return self._first(Attachment, f"{_ATTACHMENTS} WHERE id = ?", attachment_id)

    def attachments(self, topic: str) -> list[Attachment]:
        return self._read(Attachment, f"{_ATTACHMENTS} WHERE topic = ?", topic)
