"""An agent drafts, reads, revises and asks to publish, through the official client."""

from contextlib import closing

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client

from backlog_squad.mcp_server.server import build_server
from backlog_squad.table import answers, publishing
from backlog_squad.table.jobs import Workshop
from backlog_squad.wiring import Context
from tests.mcp_server.agent_process import ToolFailed
from tests.support.azure.server import AzureStandIn
from tests.support.gemini import GeminiStandIn
from tests.support.squad import Squad, spec_text
from tests.support.team import asking


def test_an_agent_takes_a_spec_as_far_as_the_persons_approval(program):
    with (
        program.entered(),
        AzureStandIn() as azure,
        GeminiStandIn(Squad(asking({"RF04": "How long is a parcel kept?"}))) as gemini,
        closing(Workshop(Context(program.setup(**azure.env(), **gemini.env())))) as workshop,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(build_server(workshop))) as client,
    ):

        def call(tool, **arguments):
            result = portal.call(client.call_tool, tool, {"agent_id": "ana", "topic": "lockers", **arguments})
            if result.is_error:
                raise ToolFailed(result.content[0].text)
            return result.structured_content

        call("register_agent")
        call("create_topic", title="Lockers")
        with pytest.raises(ToolFailed, match="no spec yet"):
            call("plan_backlog")
        assert len(call("list_requirements", spec_text=spec_text(4), topic=None)["requirements"]) == 4
        assert gemini.requests == []

        drafted = call("plan_backlog", spec_text=spec_text(4), wait_seconds=120)
        assert (drafted["job"]["state"], drafted["coverage"]["covered"]) == ("done", 4)
        key = next(row["key"] for row in drafted["tree"] if row["type"] == "story")
        voided = call("request_publish", text="Ready.")
        call("revise_backlog", member="givaldo", request="mention the night shift", keys=[key])
        read = call("get_backlog", keys=[key])
        assert "night shift" in read["items"][0]["description"]
        assert [row["type"] for row in read["tree"]] == ["task"] * 4
        assert call("get_authorization", authorization_id=voided["id"])["state"] == "refused"

        [question] = call("list_questions")["open"]
        proposal = call("propose_answer", id=question["id"], answer="30 days", text="The contract says so.")
        assert call("list_questions")["decisions"] == []
        answers.approve_answer(workshop, proposal["id"], "Rita")
        assert [each["author"] for each in call("list_questions")["decisions"]] == ["Rita / ana"]

        request = call("request_publish", text="Ready now.")
        assert not azure.items
        publishing.publish(workshop, "lockers", publishing.preview_request(workshop, request["id"]).seal)
        assert "Published to" in call("wait_for_messages")["messages"][-1]["text"]
        assert {row["id"] for row in call("get_backlog")["tree"]} <= azure.items.keys()
        status = call("get_status")
        assert [each["state"] for each in status["requirements"]] == ["todo"] * 4
        assert [each["answer"] for each in status["questions"]] == ["30 days"]
        with pytest.raises(ToolFailed, match="nothing to publish"):
            call("request_publish", text="Again.")
