"""Tools for long work."""

from typing import Annotated, Literal

from pydantic import Field

from backlog_squad.core.spec import Value
from backlog_squad.mcp_server.toolbox import AgentId, Toolbox, TopicOrCurrent
from backlog_squad.store.topics.records import Authorization, Task, TaskStatus
from backlog_squad.table.agent import Agent, ReportedStatus
from backlog_squad.table.table import Table


class TaskList(Value):
    tasks: list[Task]


def add_task_tools(toolbox: Toolbox, table: Table) -> None:
    @toolbox.tool()
    def create_task(
        agent_id: AgentId, title: str, description: str = "", topic: TopicOrCurrent = None
    ) -> Task:
        """Open a task for work that outlasts a message. The topic's agents are told, and one can claim it.

        This is work for an agent at the table, not a Task item of the backlog.
        """
        agent = Agent(table, agent_id)
        return agent.create_task(topic or agent.current_topic(), title, description)

    @toolbox.tool(read_only=True)
    def list_tasks(topic: str | None = None, status: TaskStatus | None = None) -> TaskList:
        """List the tasks of one topic or of all. Those with status open can be claimed."""
        return TaskList(tasks=table.tasks(topic, status))

    @toolbox.tool(read_only=True)
    def get_task(task_id: int) -> Task:
        """Read a task's status, owner and instructions. Check it between steps: it can be blocked."""
        return table.task(task_id)

    @toolbox.tool()
    def claim_task(agent_id: AgentId, task_id: int) -> Task:
        """Become the one owner of an open task. If another agent was first, this fails: leave it to them."""
        return Agent(table, agent_id).claim(task_id)

    @toolbox.tool()
    def update_task_status(
        agent_id: AgentId,
        task_id: int,
        status: ReportedStatus,
        note: Annotated[str, Field(description="Your progress, your result, or what is in the way.")] = "",
    ) -> Task:
        """Report on a task that you own. done and failed end it; open hands it back for another to claim.

        Refused while the task awaits approval or the person has blocked it.
        """
        return Agent(table, agent_id).update_task(task_id, status, note)

    @toolbox.tool()
    def add_task_instruction(agent_id: AgentId, task_id: int, text: str) -> Task:
        """Add an instruction, under your name, to a task that has not ended. Its owner is told."""
        return Agent(table, agent_id).add_instruction(task_id, text)

    @toolbox.tool()
    def request_approval(
        agent_id: AgentId,
        task_id: int,
        text: Annotated[str, Field(description="The step that you want approved.")],
    ) -> Authorization:
        """Hold a task that you own until the person allows or refuses a step.

        The answer arrives through wait_for_messages, and the task returns to working. If refused, do not
        take that step.
        """
        return Agent(table, agent_id).request_approval(task_id, text)

    @toolbox.tool()
    def resolve_approval(
        agent_id: AgentId, authorization_id: int, decision: Literal["withdraw", "refuse"], reason: str = ""
    ) -> Authorization:
        """Close a pending request without granting it. Only the person can grant one.

        withdraw takes back any request of your own. refuse says no to a step of a task that you created.
        """
        agent = Agent(table, agent_id)
        close = agent.withdraw if decision == "withdraw" else agent.refuse_approval
        return close(authorization_id, reason)

    @toolbox.tool(destructive=True)
    def cancel_task(agent_id: AgentId, task_id: int, reason: str = "") -> Task:
        """Cancel a task that you created. Its owner is told to stop."""
        return Agent(table, agent_id).cancel_task(task_id, reason)
