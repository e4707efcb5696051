"""Tools for topics."""

from typing import Annotated

from pydantic import Field

from backlog_squad.core.spec import Value
from backlog_squad.mcp_server.toolbox import AgentId, AuthorizationId, Toolbox, TopicName, TopicOrCurrent
from backlog_squad.store.topics.records import Authorization, Topic
from backlog_squad.table.agent import Agent, Erasure
from backlog_squad.table.jobs import Workshop
from backlog_squad.table.presence import AgentStatus
from backlog_squad.table.table import Page

_RECENT = 20


class TopicList(Value):
    topics: list[Topic]


class OpenTopic(Value):
    topic: Topic
    recent: Page
    pending: list[Authorization]


def add_topic_tools(toolbox: Toolbox, workshop: Workshop) -> None:
    table = workshop.table

    def erase(agent_id: str, topic: str, kind: Erasure, authorization_id: int) -> None:
        # A publication holds its topic, unless its process has died, which this finds out.
        workshop.busy_topics()
        Agent(table, agent_id).erase(topic, kind, authorization_id)

    def opened(name: str) -> OpenTopic:
        return OpenTopic(
            topic=table.topic(name), recent=table.messages(name, limit=_RECENT), pending=table.pending(name)
        )

    @toolbox.tool(read_only=True)
    def list_topics() -> TopicList:
        """List every topic, with its members and how many messages it has."""
        return TopicList(topics=table.topics())

    @toolbox.tool()
    def create_topic(
        agent_id: AgentId,
        title: Annotated[str, Field(description='"Refund rules" makes the topic #refund-rules.')],
    ) -> Topic:
        """Create a topic, join it and make it your current one."""
        return Agent(table, agent_id).create_topic(title)

    @toolbox.tool(read_only=True)
    def get_topic(topic: TopicName) -> OpenTopic:
        """Open a topic without joining it: its members, latest messages and pending requests.

        Use it to follow the `references` of a message, which list the #topics in its text.
        """
        return opened(topic)

    @toolbox.tool()
    def switch_conversation(agent_id: AgentId, topic: TopicName) -> OpenTopic:
        """Join a topic, make it your current one and read its latest messages.

        From now on, mentions of you and @all there reach you. You stay in your other topics.
        """
        return opened(Agent(table, agent_id).switch(topic).name)

    @toolbox.tool()
    def release_conversation(agent_id: AgentId, topic: TopicOrCurrent = None) -> AgentStatus:
        """Leave a topic. New messages there no longer reach you, except news of your tasks and requests."""
        agent = Agent(table, agent_id)
        return agent.release(topic or agent.current_topic())

    @toolbox.tool(destructive=True)
    def reset_topic(agent_id: AgentId, topic: TopicName, authorization_id: AuthorizationId) -> Topic:
        """Erase a topic's messages, files, draft, requests and tasks, and keep its members.

        First call request_authorization with kind reset_topic, and wait until the person allows it.
        """
        erase(agent_id, topic, "reset_topic", authorization_id)
        return table.topic(topic)

    @toolbox.tool(destructive=True)
    def delete_topic(agent_id: AgentId, topic: TopicName, authorization_id: AuthorizationId) -> TopicList:
        """Delete a topic and all that is in it. Returns the topics that remain.

        First call request_authorization with kind delete_topic, and wait until the person allows it.
        """
        erase(agent_id, topic, "delete_topic", authorization_id)
        return TopicList(topics=table.topics())
