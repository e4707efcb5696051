"""What agents have asked the person for, and the answers."""

from backlog_squad.store.topics.records import (
    Authorization,
    AuthorizationKind,
    AuthorizationState,
    Payload,
)
from backlog_squad.store.topics.rows import Rows, clamp, to_json


class Authorizations(Rows):
    def add(
        self,
        topic: str,
        requester: str,
        kind: AuthorizationKind,
        subject: str,
        text: str,
        payload: Payload | None,
        now: float,
    ) -> int:
        return self._insert(
            "INSERT INTO authorizations (topic, requester, kind, subject, text, payload, created) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(topic, requester, kind, subject, text, to_json(payload), now),
        )

    def find(self, authorization_id: int) -> Authorization | None:
        query = "SELECT * FROM authorizations WHERE id = ?"
        return self._first(Authorization, query, clamp(authorization_id))

    def in_state(self, state: AuthorizationState, topic: str | None = None) -> list[Authorization]:
        query = "SELECT * FROM authorizations WHERE state = ? AND topic = coalesce(?, topic) ORDER BY id"
        return self._read(Authorization, query, state, topic)

    def save(self, authorization: Authorization) -> Authorization:
        self._run(
            "UPDATE authorizations SET state = ?, decided_by = ?, answer = ? WHERE id = ?",
            *(authorization.state, authorization.decided_by, authorization.answer, authorization.id),
        )
        return authorization

    def erase(self, topic: str, by: str, answer: str) -> None:
        """Refuse what is still open and drop the content. The rows stay, to tell a requester the outcome."""
        self._run(
            "UPDATE authorizations SET subject = '', text = '', payload = NULL, answer = '' WHERE topic = ?",
            topic,
        )
        self._run(
            "UPDATE authorizations SET state = 'refused', decided_by = ?, answer = ? "
            "WHERE topic = ? AND state IN ('pending', 'allowed')",
            *(by, answer, topic),
        )
