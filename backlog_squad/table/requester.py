"""A seat that must ask the person before it does what cannot be taken back."""

from backlog_squad.core.messages import tr
from backlog_squad.core.text import digest
from backlog_squad.store.topics.records import Authorization, AuthorizationKind, Payload
from backlog_squad.table.errors import OverLimit, TableError
from backlog_squad.table.limits import MAX_PENDING, checked_payload, checked_text
from backlog_squad.table.names import PERSON
from backlog_squad.table.seat import Seat

_WHY_NOT = {
    "pending": "is still waiting for the person",
    "refused": "was refused",
    "used": "was already used, and serves only once",
}


class Requester(Seat):
    def ask(self, topic: str, question: str) -> Authorization:
        """A free question. The person allows or refuses, and may add an answer."""
        return self._request(topic, "question", digest(question), question)

    def ask_to_publish(
        self, topic: str, text: str, subject: str, payload: Payload | None = None
    ) -> Authorization:
        """`subject` pins what would be written, such as a plan's fingerprint. `payload` is for showing it."""
        return self._request(topic, "publish", checked_text(subject, "subject"), text, payload)

    def propose_answer(self, topic: str, reason: str, proposal: Payload) -> Authorization:
        return self._request(topic, "answer", digest(*map(str, proposal.values())), reason, proposal)

    def use(self, authorization_id: int, kind: AuthorizationKind, subject: str) -> Authorization:
        """Spend an authorization on exactly this subject. Of any number of callers, one succeeds."""
        with self._acting():
            request = self._allowed(authorization_id, kind)
            if request.subject != subject:
                raise TableError(
                    f"Request {request.id} allows only {request.subject}. Ask again for this one."
                )
            return self._store.authorizations.save(request.but(state="used"))

    def withdraw(self, authorization_id: int, reason: str = "") -> Authorization:
        """Take back a request of one's own that the person has not answered."""
        with self._acting():
            request = self._own(authorization_id)
            if request.state != "pending":
                raise TableError(f"Request {request.id} was already {request.state}.")
            return self._decide(request, "refused", reason or tr("Withdrawn."))

    def _own(self, authorization_id: int) -> Authorization:
        request = self._table.authorization(authorization_id)
        if request.requester != self.name:
            raise TableError(f"Request {request.id} belongs to {request.requester}.")
        return request

    def _allowed(self, authorization_id: int, kind: AuthorizationKind) -> Authorization:
        request = self._own(authorization_id)
        if request.kind != kind:
            raise TableError(f"Request {request.id} is for {request.kind}, not for {kind}.")
        if request.state != "allowed":
            raise TableError(f"Request {request.id} {_WHY_NOT[request.state]}.")
        return request

    def _request(
        self, topic: str, kind: AuthorizationKind, subject: str, text: str, payload: Payload | None = None
    ) -> Authorization:
        """Asking again for what is still pending gives the same request."""
        text, payload = checked_text(text, "request's text"), checked_payload(payload)
        with self._acting():
            topic = self._enter(topic)
            waiting = [request for request in self._table.pending() if request.requester == self.name]
            for earlier in waiting:
                if (earlier.topic, earlier.kind, earlier.subject, earlier.payload) == (
                    (topic, kind, subject, payload)
                ):
                    return earlier
            if len(waiting) >= MAX_PENDING:
                raise OverLimit(
                    f"{self.name} has {MAX_PENDING} requests waiting. Wait for an answer, or withdraw one."
                )
            number = self._store.authorizations.add(
                topic, self.name, kind, subject, text, payload, self._table.now()
            )
            news = {"authorization_id": number, "kind": kind, "state": "pending"}
            self._say(topic, text, [PERSON], "authorization", news)
            return self._table.authorization(number)
