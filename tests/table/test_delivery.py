import asyncio
import random
from contextlib import closing

import pytest

from backlog_squad.store.topics.topics import NO_TOPIC
from backlog_squad.table.agent import Agent
from backlog_squad.table.errors import TableError
from backlog_squad.table.inbox import BATCH
from backlog_squad.table.person import Person
from backlog_squad.table.presence import LISTENING_SECONDS, WORKING_SECONDS
from backlog_squad.table.table import Table


def wait(agent, cursor=None):
    return asyncio.run(agent.wait(cursor, 0))


def during(waiting, action):
    async def run():
        task = asyncio.ensure_future(waiting)
        await asyncio.sleep(0.06)
        assert not task.done()
        action()
        return await asyncio.wait_for(task, 10)

    return asyncio.run(run())


def test_a_batch_comes_again_until_its_cursor_is_passed(person, ana):
    person.post("refunds", "@ana one")
    first = wait(ana)
    assert wait(ana) == first
    assert wait(ana, first.cursor).status == wait(ana).status == "timeout"
    assert wait(ana, 0) == first
    assert wait(ana).status == "timeout"


def test_a_cursor_that_would_skip_unread_messages_is_refused(person, ana):
    person.post("refunds", "@ana unread")
    own = ana.post("refunds", "a remark")
    for cursor in (own.seq, own.seq + 1, -1, 10**30):
        with pytest.raises(TableError, match="no cursor"):
            wait(ana, cursor)
    assert [message.text for message in wait(ana).messages] == ["@ana unread"]


@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_lost_or_repeated_across_restarts_resets_and_deletes(tmp_path, seed):
    dice, table = random.Random(seed), Table(tmp_path)
    Agent(table, "ana").register()
    for topic in "ab":
        Agent(table, "ana").create_topic(topic)
    unread, cursor, highest = [], 0, 0
    for _ in range(120):
        person, ana, topic = Person(table), Agent(table, "ana"), dice.choice("ab")
        match dice.choices(["post", "read", "reset", "delete", "restart"], [12, 2, 1, 1, 1])[0]:
            case "post":
                unread.append(person.post(topic, "@ana hi"))
                assert unread[-1].seq > highest
                highest = unread[-1].seq
            case "read":
                delivery = wait(ana, cursor)
                assert list(delivery.messages) == unread[:BATCH]
                unread, cursor = unread[BATCH:], delivery.cursor
            case "reset":
                person.reset_topic(topic)
                unread = [message for message in unread if message.topic != topic]
                unread += table.messages(topic).messages
            case "delete":
                person.delete_topic(topic)
                ana.create_topic(topic)
                unread = [message for message in unread if message.topic != topic]
                [news] = table.store.messages.page(NO_TOPIC, None, None, 1)
                assert news.payload == {"deleted": topic}
                unread.append(news)
            case "restart":
                table.close()
                table = Table(tmp_path)
    table.close()


def test_a_long_queue_comes_in_batches(person, ana):
    posted = [person.post("refunds", "@ana hi") for _ in range(BATCH + 1)]
    first = wait(ana)
    assert (list(first.messages), list(wait(ana, first.cursor).messages)) == (posted[:-1], posted[-1:])


def test_disconnecting_ends_a_wait_and_keeps_the_messages(table, person, ana, heard):
    assert during(ana.wait(None, 60), lambda: person.disconnect("ana")).status == "disconnected"
    person.post("refunds", "@ana later")
    assert wait(ana).status == table.agent("ana").presence == "disconnected"
    with pytest.raises(TableError, match="disconnected"):
        ana.post("refunds", "still here")
    assert ana.register().topics == ("refunds",)
    assert heard(ana) == ["@ana later"]


def test_presence_follows_the_agent_and_lapses_when_it_dies(table, person, ana, clock):
    def presence(after=0):
        clock.sleep(after)
        return table.agent("ana").presence

    assert presence() == "away"
    wait(ana)
    assert presence() == "listening"
    person.post("refunds", "@ana think")
    cursor = wait(ana).cursor
    assert presence(after=60) == "working"
    wait(ana, cursor)
    assert presence() == "listening"
    assert presence(after=LISTENING_SECONDS + 1) == "away"
    task = person.create_task("refunds", "Long work")
    assert presence() == "away"
    ana.claim(task.id)
    assert presence() == "working"
    assert presence(after=WORKING_SECONDS) == "away"


def test_a_long_wait_keeps_showing_as_listening(table, ana, clock):
    async def run():
        waiting = asyncio.ensure_future(ana.wait(None, 60))
        for _ in range(2):
            clock.sleep(LISTENING_SECONDS + 1)
            while table.agent("ana").presence != "listening":
                await asyncio.sleep(0.01)
        assert not waiting.done()
        waiting.cancel()

    asyncio.run(asyncio.wait_for(run(), 10))


def test_the_page_wakes_for_a_change_from_another_connection(tmp_path, table, ana):
    with closing(Table(tmp_path / "home")) as page:
        since = page.revision()
        with pytest.raises(TableError):
            ana.post("nowhere", "hello")
        assert asyncio.run(page.changed(since, 0)) == since
        assert during(page.changed(since, 60), lambda: ana.post("refunds", "hello")) > since
