"""Two agent processes, each with its own server, and the person acting on the store as the page does."""

import time

import pytest

from backlog_squad.table.person import Person
from backlog_squad.table.table import Table
from tests.mcp_server.agent_process import AgentProcess, ToolFailed


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def processes(home):
    # One client uses the current protocol, and the other the handshake that older clients use.
    processes = {"ana": AgentProcess(home, "ana"), "bob": AgentProcess(home, "bob", mode="legacy")}
    yield processes
    for process in processes.values():
        process.kill()


@pytest.fixture
def table(home):
    table = Table(home)
    yield table
    for topic in table.topics():
        Person(table).delete_topic(topic.name)
    # The agents outlast a test, and the next one must not begin with the news of that.
    for agent in table.agents():
        table.store.messages.advance_cursor(agent.id, table.store.messages.last_seq())
    table.close()


@pytest.fixture
def person(table):
    person = Person(table)
    person.create_topic("Refunds")
    return person


def seated(process):
    process.call("register_agent")
    process.call("switch_conversation", topic="refunds")
    return process


@pytest.fixture
def ana(processes, person):
    return seated(processes["ana"])


@pytest.fixture
def bob(processes, person):
    return seated(processes["bob"])


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def listening(table, agent, **arguments):
    revision = table.revision()
    waiting = agent.begin("wait_for_messages", timeout_seconds=300, **arguments)
    until(lambda: table.revision() > revision)
    assert table.agent(agent.name).presence == "listening"
    return waiting


def texts(delivery):
    return [message["text"] for message in delivery["messages"]]


def test_a_mention_wakes_an_agent_whose_wait_blocks_no_other_call(table, ana, bob):
    waiting = listening(table, bob)
    assert bob.call("post_message", text="@you I am here")["to"] == ["you"]
    ana.call("post_message", text="A remark for nobody")
    ana.call("post_message", text="@bob see #refunds")
    [message] = waiting.result(30)["messages"]
    assert (message["author"], message["text"]) == ("ana", "@bob see #refunds")
    assert bob.call("get_topic", topic=message["references"][0])["topic"]["members"] == ["ana", "bob"]


def test_all_does_not_wake_an_outsider(table, ana, bob):
    ana.call("create_topic", title="Pricing")
    waiting = listening(table, bob)
    assert ana.call("post_message", text="@all and @bob")["unreached"] == ["bob"]
    ana.call("post_message", text="@all in refunds", topic="refunds")
    assert texts(waiting.result(30)) == ["@all in refunds"]


def test_exactly_one_agent_wins_each_race_to_claim(table, person, ana, bob):
    for number in range(10):
        task = person.create_task("refunds", f"Race {number}")
        claims = {agent.name: agent.begin("claim_task", task_id=task.id) for agent in (ana, bob)}
        failures = {name: claim.exception(30) for name, claim in claims.items()}
        owner = table.task(task.id).owner
        assert failures.pop(owner) is None
        assert f"already claimed by {owner}" in str(*failures.values())


def test_a_refused_or_reused_authorization_shares_nothing(table, person, ana, bob):
    ask = {"kind": "share_file", "text": "My notes", "file_name": "notes.md", "content": "Olá"}
    refused = ana.call("request_authorization", **ask)["id"]
    waiting = listening(table, ana)
    person.refuse(refused, "Not yet")
    assert texts(waiting.result(30)) == [f"Request {refused} was refused: Not yet"]
    with pytest.raises(ToolFailed, match="was refused"):
        ana.call("post_attachment", authorization_id=refused, content="Olá")

    allowed = ana.call("request_authorization", **ask)["id"]
    person.allow(allowed)
    with pytest.raises(ToolFailed, match="belongs to ana"):
        bob.call("post_attachment", authorization_id=allowed, content="Olá")
    shared = ana.call("post_attachment", authorization_id=allowed, content="Olá")["attachment"]
    with pytest.raises(ToolFailed, match="already used"):
        ana.call("post_attachment", authorization_id=allowed, content="Olá")
    assert bob.call("read_attachment", attachment_id=shared["id"])["content"] == "Olá"
    assert [message.kind for message in table.messages("refunds").messages].count("file") == 1


def test_the_person_ends_a_wait_by_disconnecting_the_agent(table, person, ana):
    waiting = listening(table, ana)
    person.disconnect("ana")
    assert waiting.result(30)["status"] == "disconnected"


def test_a_restart_loses_and_repeats_nothing(home, processes, table, ana, bob):
    ana.call("post_message", text="@bob one")
    first = bob.call("wait_for_messages")
    listening(table, bob, cursor=first["cursor"])
    bob.kill()
    # Sooner than the 15 s in which presence would lapse: the server ended the wait and said so.
    until(lambda: table.agent("bob").presence == "away", seconds=9)
    ana.call("post_message", text="@bob two")
    ana.call("post_message", text="@bob three")

    processes["bob"] = bob = AgentProcess(home, "bob")
    assert bob.call("register_agent")["current_topic"] == "refunds"
    second = bob.call("wait_for_messages")
    assert texts(first) + texts(second) == ["@bob one", "@bob two", "@bob three"]
    assert bob.call("wait_for_messages", cursor=second["cursor"], timeout_seconds=0)["status"] == "timeout"
