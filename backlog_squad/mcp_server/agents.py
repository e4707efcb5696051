"""Tools for taking and leaving a seat."""

from typing import Annotated

from pydantic import Field

from backlog_squad.core.spec import Value
from backlog_squad.mcp_server.toolbox import AgentId, Toolbox
from backlog_squad.table.agent import Agent
from backlog_squad.table.names import SQUAD
from backlog_squad.table.presence import AgentStatus
from backlog_squad.table.table import Table


class AgentList(Value):
    agents: list[AgentStatus]
    squad: tuple[str, ...]


def add_agent_tools(toolbox: Toolbox, table: Table) -> None:
    @toolbox.tool()
    def register_agent(
        agent_id: Annotated[str, Field(description="Letters and digits, with - or _, such as api-dev.")],
        description: Annotated[str, Field(description="One line on what you can help with.")] = "",
    ) -> AgentStatus:
        """Take a seat at the table. Call this first. Others will mention you as @agent_id.

        Use the same id after a restart: your topics, unread messages and tasks are kept under it.
        """
        return Agent(table, agent_id).register(description)

    @toolbox.tool(read_only=True)
    def list_agents() -> AgentList:
        """List the agents with their topics and presence: listening, working, away or disconnected.

        `squad` names the built-in members, who can be mentioned in any topic.
        """
        return AgentList(agents=table.agents(), squad=SQUAD)

    @toolbox.tool()
    def disconnect_agent(agent_id: AgentId) -> AgentStatus:
        """Leave the table and end your wait. Messages for you are kept until you register again."""
        return Agent(table, agent_id).disconnect()
