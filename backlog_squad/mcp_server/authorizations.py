"""Tools for asking the person, and for sharing a file once they agree."""

import base64
from typing import Annotated, Literal

from pydantic import Field

from backlog_squad.mcp_server.toolbox import AgentId, AuthorizationId, Toolbox, TopicOrCurrent
from backlog_squad.store.topics.records import Authorization, Message
from backlog_squad.table.agent import Agent
from backlog_squad.table.attachments import content_hash
from backlog_squad.table.errors import TableError
from backlog_squad.table.table import Table

Text = Annotated[str | None, Field(description="The file's content, if it is text.")]
Base64 = Annotated[str | None, Field(description="The file's content in base64, if it is not text.")]


def add_authorization_tools(toolbox: Toolbox, table: Table) -> None:
    @toolbox.tool()
    def request_authorization(
        agent_id: AgentId,
        kind: Literal["question", "share_file", "reset_topic", "delete_topic"],
        text: Annotated[str, Field(description="What you ask and why. The person reads this.")],
        topic: TopicOrCurrent = None,
        file_name: Annotated[str | None, Field(description="The name to show for the file.")] = None,
        content: Text = None,
        content_base64: Base64 = None,
        path: Annotated[str | None, Field(description="The absolute path of a file on this machine.")] = None,
        sha256: Annotated[str | None, Field(description="The file's SHA-256, in hexadecimal.")] = None,
    ) -> Authorization:
        """Ask the person a question, or for leave to share a file or to erase a topic.

        Returns at once, pending. The answer arrives through wait_for_messages. A yes serves you alone,
        once, for exactly what you asked. For share_file, give either file_name and the content, or path
        and the sha256 that you computed: the path is not opened until the person allows it.
        """
        agent = Agent(table, agent_id)
        topic = topic or agent.current_topic()
        if kind == "question":
            return agent.ask(topic, text)
        if kind != "share_file":
            return agent.ask_to_erase(topic, kind, text)
        sent = _decode(content, content_base64)
        return agent.ask_to_share(
            topic, file_name, sha256 if sent is None else content_hash(sent), text, path
        )

    @toolbox.tool(read_only=True)
    def get_authorization(authorization_id: AuthorizationId) -> Authorization:
        """Read a request: its state (pending, allowed, refused or used) and the person's answer."""
        return table.authorization(authorization_id)

    @toolbox.tool()
    def post_attachment(
        agent_id: AgentId,
        authorization_id: AuthorizationId,
        content: Text = None,
        content_base64: Base64 = None,
        text: Annotated[str, Field(description="A message to go with the file.")] = "",
    ) -> Message:
        """Share the file of an allowed share_file request, in the topic where you asked. At most 25 MB.

        Send the same content again, or none if the request named a path. Other content is refused.
        """
        return Agent(table, agent_id).share(authorization_id, _decode(content, content_base64), text)


def _decode(content: str | None, content_base64: str | None) -> bytes | None:
    if content_base64 is None:
        return None if content is None else content.encode(errors="replace")
    if content is not None:
        raise TableError("Give content or content_base64, not both.")
    try:
        return base64.b64decode("".join(content_base64.split()), validate=True)
    except ValueError as error:
        raise TableError("content_base64 is not valid base64.") from error
