"""Tools for speaking, reading and listening."""

import base64
import codecs
from typing import Annotated, Literal

from pydantic import Field

from backlog_squad.core.spec import Value
from backlog_squad.mcp_server.toolbox import AgentId, Toolbox, TopicName, TopicOrCurrent
from backlog_squad.store.topics.records import Attachment, Message
from backlog_squad.table.agent import Agent
from backlog_squad.table.inbox import Delivery
from backlog_squad.table.limits import MAX_FILE, MAX_PAGE, MAX_TEXT
from backlog_squad.table.table import Page, Table

_CHUNK_BYTES = 48_000


class Chunk(Value):
    attachment: Attachment
    encoding: Literal["text", "base64"]
    content: str
    next_offset: int | None


def add_message_tools(toolbox: Toolbox, table: Table, listeners: set[str]) -> None:
    """`listeners` collects the agents that waited here, to be shown as away when the client goes."""

    @toolbox.tool()
    def post_message(
        agent_id: AgentId,
        text: Annotated[str, Field(description=f"At most {MAX_TEXT:,} characters.")],
        topic: TopicOrCurrent = None,
        key: Annotated[
            str | None, Field(description="Any unique text. A retry with the same key posts nothing new.")
        ] = None,
    ) -> Message:
        """Post in a topic, joining it if you had not.

        @name wakes that member of the topic, @all wakes every agent in it, @you addresses the person,
        and #topic refers to another topic. With no mention, nobody is woken. In the result, `to` is who
        got it and `unreached` is who was mentioned but is not in the topic. Those in `away` will
        not read it soon. Mention an agent only when you need its answer: such calls are limited
        until the person speaks again.
        """
        agent = Agent(table, agent_id)
        return agent.post(topic or agent.current_topic(), text, key=key)

    @toolbox.tool(read_only=True)
    def list_messages(
        topic: TopicName,
        after: Annotated[int | None, Field(description="Read on from this seq. 0 is the start.")] = None,
        before: Annotated[int | None, Field(description="Read back from this seq.")] = None,
        limit: Annotated[int, Field(ge=1, le=MAX_PAGE)] = 50,
    ) -> Page:
        """Read a topic's history, oldest first, whoever it was addressed to. By default, the latest.

        `more` says that there are further messages in that direction. Your cursor does not move.
        """
        return table.messages(topic, after=after, before=before, limit=limit)

    @toolbox.tool()
    async def wait_for_messages(
        agent_id: AgentId,
        cursor: Annotated[
            int | None,
            Field(description="The cursor from your last wait. Omit it only if you have none."),
        ] = None,
        timeout_seconds: Annotated[float, Field(ge=0, le=600)] = 45,
    ) -> Delivery:
        """Wait for messages addressed to you in any of your topics, and for news of your tasks and requests.

        On status `messages`, deal with them and wait again with the returned cursor. On `timeout`, wait
        again. On `disconnected`, stop. Passing a cursor confirms everything up to it; with no cursor, you
        resume after the last one that you passed.
        """
        agent = Agent(table, agent_id)
        listeners.add(agent.name)
        return await agent.wait(cursor, timeout_seconds)

    @toolbox.tool(read_only=True)
    def read_attachment(
        attachment_id: Annotated[str, Field(description="The `attachment.id` of a message.")],
        offset: Annotated[int, Field(ge=0, le=MAX_FILE, description="The last `next_offset`.")] = 0,
    ) -> Chunk:
        """Read a file that was posted in a topic, a piece at a time, until `next_offset` is null.

        A piece comes as text where it is UTF-8, and as base64 otherwise.
        """
        attachment, path = table.attachment(attachment_id)
        with path.open("rb") as file:
            file.seek(offset)
            return _chunk(attachment, offset, file.read(_CHUNK_BYTES))


def _chunk(attachment: Attachment, offset: int, piece: bytes) -> Chunk:
    last = offset + len(piece) >= attachment.size
    encoding: Literal["text", "base64"]
    try:
        # A character that the piece cuts in two is left for the next one.
        content = codecs.getincrementaldecoder("utf-8")().decode(piece, final=last)
        encoding, length = "text", len(content.encode())
    except UnicodeDecodeError:
        content = base64.b64encode(piece).decode()
        encoding, length = "base64", len(piece)
    return Chunk(
        attachment=attachment,
        encoding=encoding,
        content=content,
        next_offset=None if last else offset + length,
    )
