"""The tools one by one, through the official client in this process."""

import ast
import base64
import hashlib
import re
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client

from backlog_squad import mcp_server
from backlog_squad.mcp_server.server import build_server
from backlog_squad.table.jobs import Workshop
from backlog_squad.table.person import Person
from backlog_squad.wiring import Context
from tests.mcp_server.agent_process import ROOT, ToolFailed


@pytest.fixture
def workshop(program):
    workshop = Workshop(Context(program.setup()))
    yield workshop
    workshop.close()


@pytest.fixture
def table(workshop):
    return workshop.table


@pytest.fixture
def connection(workshop):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(build_server(workshop))) as client,
    ):
        yield portal, client


@pytest.fixture
def call(connection):
    portal, client = connection

    def call(tool, **arguments):
        result = portal.call(client.call_tool, tool, {"agent_id": "ana", **arguments})
        if result.is_error:
            raise ToolFailed(result.content[0].text)
        return result.structured_content

    call("register_agent")
    call("create_topic", title="Refunds")
    return call


def test_the_manual_lists_exactly_the_tools(connection):
    portal, client = connection
    tools = portal.call(client.list_tools).tools
    manual = (ROOT / "docs/mcp.md").read_text(encoding="utf-8").split("## Tools")[1].split("\n## ")[0]
    listed = [name for cell in re.findall(r"^\| (`.*?) \|", manual, re.M) for name in cell.split(", ")]
    assert sorted(f"`{tool.name}`" for tool in tools) == sorted(listed)
    assert all(tool.description and tool.output_schema for tool in tools)


def test_the_server_never_imports_the_persons_powers():
    imported = {
        name
        for path in Path(mcp_server.__file__).parent.glob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom)
        for name in (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
    }
    assert "backlog_squad.table.agent" in imported
    assert not imported & {"backlog_squad.table.person", "backlog_squad.table.publishing"}


def test_no_second_id_can_grant_a_request(table, call):
    call("register_agent", agent_id="twin")
    task = call("create_task", agent_id="twin", topic="refunds", title="Migrate")["id"]
    call("claim_task", task_id=task)
    requests = [
        call("request_approval", task_id=task, text="May I?")["id"],
        call("request_authorization", kind="delete_topic", text="May I?")["id"],
    ]
    with pytest.raises(ToolFailed, match="reserved"):
        call("register_agent", agent_id="you")
    for request in requests:
        for agent, decision in [("ana", "allow"), ("twin", "approve"), ("you", "refuse")]:
            with pytest.raises(ToolFailed):
                call("resolve_approval", agent_id=agent, authorization_id=request, decision=decision)
    with pytest.raises(ToolFailed, match="still waiting"):
        call("delete_topic", topic="refunds", authorization_id=requests[1])
    assert [request.id for request in table.pending()] == requests

    call("resolve_approval", agent_id="twin", authorization_id=requests[0], decision="refuse")
    call("resolve_approval", authorization_id=requests[1], decision="withdraw")
    assert {call("get_authorization", authorization_id=each)["state"] for each in requests} == {"refused"}


def test_an_agent_resets_and_deletes_a_topic_with_leave(table, call):
    def leave(kind):
        return Person(table).allow(call("request_authorization", kind=kind, text="Tidy up")["id"]).id

    call("post_message", text="Old news")
    call("reset_topic", topic="refunds", authorization_id=leave("reset_topic"))
    assert [message["kind"] for message in call("list_messages", topic="refunds")["messages"]] == ["notice"]
    call("delete_topic", topic="refunds", authorization_id=leave("delete_topic"))
    assert call("list_topics") == {"topics": []}
    with pytest.raises(ToolFailed, match="no current topic"):
        call("post_message", text="Anyone?")


def test_a_task_from_creation_to_cancellation(call):
    task = call("create_task", title="Check the API", description="All of it")["id"]
    call("claim_task", task_id=task)
    call("add_task_instruction", task_id=task, text="Errors too")
    call("update_task_status", task_id=task, status="blocked", note="No access")
    assert call("get_task", task_id=task)["instructions"] == [{"author": "ana", "text": "Errors too"}]
    assert [each["note"] for each in call("list_tasks", status="blocked")["tasks"]] == ["No access"]
    assert call("cancel_task", task_id=task)["status"] == "cancelled"


def test_an_agent_leaves_a_topic_and_then_the_table(call):
    assert call("release_conversation")["topics"] == []
    call("disconnect_agent")
    assert [agent["presence"] for agent in call("list_agents")["agents"]] == ["disconnected"]


def test_a_path_is_shared_by_its_hash_and_asking_tells_nothing_about_it(tmp_path, table, call):
    path = tmp_path / "notes.md"
    ask = {"kind": "share_file", "text": "Notes", "path": str(path)}
    with pytest.raises(ToolFailed, match="path and sha256"):
        call("request_authorization", **ask)
    ask["sha256"] = hashlib.sha256(b"notes").hexdigest()
    while_missing = call("request_authorization", **ask)
    path.write_bytes(b"notes")
    assert call("request_authorization", **ask) == while_missing
    Person(table).allow(while_missing["id"])
    assert call("post_attachment", authorization_id=while_missing["id"])["attachment"]["name"] == "notes.md"


@pytest.mark.parametrize(
    "content", [b"", ("a" + "ação€" * 20_000).encode(), bytes(range(256)) * 400], ids=len
)
def test_a_file_survives_the_round_trip_in_pieces(table, call, content):
    encoded = base64.encodebytes(content).decode()
    request = call(
        "request_authorization", kind="share_file", text="?", file_name="f", content_base64=encoded
    )
    Person(table).allow(request["id"])
    with pytest.raises(ToolFailed, match="not valid base64"):
        call("post_attachment", authorization_id=request["id"], content_base64="não")
    file = call("post_attachment", authorization_id=request["id"], content_base64=encoded)["attachment"]

    read, offset = b"", 0
    while offset is not None:
        piece = call("read_attachment", attachment_id=file["id"], offset=offset)
        assert (piece["encoding"] == "base64") == (b"\xff" in content)
        read += (
            piece["content"].encode() if piece["encoding"] == "text" else base64.b64decode(piece["content"])
        )
        offset = piece["next_offset"]
    assert read == content


def test_a_whole_task_with_a_disconnect_and_a_deleted_topic(call, connection, table):
    portal, client = connection
    person, cursors = Person(table), {}

    def heard_while(action, agent):
        """The agent is in its wait, with nothing unread, when the person acts."""
        while (
            read := call("wait_for_messages", agent_id=agent, cursor=cursors.get(agent), timeout_seconds=0)
        )["messages"]:
            cursors[agent] = read["cursor"]
        arguments = {"agent_id": agent, "cursor": read["cursor"], "timeout_seconds": 60}
        waiting = portal.start_task_soon(client.call_tool, "wait_for_messages", arguments)
        action()
        return waiting.result(60).structured_content

    call("register_agent", agent_id="bob")
    call("switch_conversation", agent_id="bob", topic="refunds")
    [opened] = heard_while(lambda: person.create_task("refunds", "Migrate"), "ana")["messages"]
    task = opened["payload"]["task_id"]
    call("claim_task", task_id=task)
    step = call("request_approval", task_id=task, text="Drop the old table?")["id"]
    assert heard_while(lambda: person.disconnect("ana"), "ana")["status"] == "disconnected"
    assert call("get_authorization", authorization_id=step)["state"] == "refused"
    with pytest.raises(ToolFailed, match="was disconnected"):
        call("update_task_status", task_id=task, status="done")

    call("claim_task", agent_id="bob", task_id=task)
    step = call("request_approval", agent_id="bob", task_id=task, text="Drop the old table?")["id"]
    assert heard_while(lambda: person.allow(step), "bob")["messages"][0]["payload"]["state"] == "allowed"
    assert call("update_task_status", agent_id="bob", task_id=task, status="done")["status"] == "done"

    call("request_authorization", agent_id="bob", kind="question", text="Anything else?")
    [news] = heard_while(lambda: person.delete_topic("refunds"), "bob")["messages"]
    assert news["payload"] == {"deleted": "refunds"}
    assert call("wait_for_messages", agent_id="bob", cursor=news["seq"], timeout_seconds=0)["messages"] == []
    assert call("list_topics")["topics"] == []
    with pytest.raises(ToolFailed, match="no current topic"):
        call("post_message", agent_id="bob", text="Hello?")
