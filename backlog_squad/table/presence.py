"""Who is listening or working. Both lapse by themselves, so a killed agent does not look alive."""

from typing import Literal

from backlog_squad.core.spec import Value
from backlog_squad.store.topics.records import AgentRecord

Presence = Literal["listening", "working", "away", "disconnected"]

LISTENING_SECONDS = 15
WORKING_SECONDS = 600


class AgentStatus(Value):
    id: str
    description: str
    presence: Presence
    current_topic: str | None
    topics: tuple[str, ...]


def status_of(agent: AgentRecord, now: float) -> AgentStatus:
    return AgentStatus(
        id=agent.id,
        description=agent.description,
        presence=_presence(agent, now),
        current_topic=agent.current_topic,
        topics=tuple(sorted(agent.topics)),
    )


def _presence(agent: AgentRecord, now: float) -> Presence:
    if not agent.connected:
        return "disconnected"
    recent = now - agent.seen < WORKING_SECONDS
    # A message that came while the agent listened has reached it. Deducing that saves a write per delivery.
    holds_messages = agent.unread_since is not None and agent.unread_since <= agent.listening_until
    if recent and holds_messages:
        return "working"
    if now < agent.listening_until:
        return "listening"
    return "working" if recent and agent.has_work else "away"
