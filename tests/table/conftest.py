import asyncio

import pytest

from backlog_squad.table.agent import Agent
from backlog_squad.table.person import Person
from backlog_squad.table.table import Table
from tests.support.clock import FakeClock


@pytest.fixture
def clock():
    clock = FakeClock()
    clock.time = 1_800_000_000.0
    return clock


@pytest.fixture
def table(tmp_path, clock):
    table = Table(tmp_path / "home", clock.now)
    yield table
    table.close()


@pytest.fixture
def person(table):
    person = Person(table)
    person.create_topic("Refunds")
    return person


@pytest.fixture
def seat(table, person):
    def seat(name, topic="refunds"):
        agent = Agent(table, name)
        agent.register()
        if topic:
            agent.switch(topic)
        return agent

    return seat


@pytest.fixture
def ana(seat):
    return seat("ana")


@pytest.fixture
def bob(seat):
    return seat("bob")


@pytest.fixture
def heard():
    """The texts that wait for a reader, which then count as read."""

    def heard(reader):
        delivery = asyncio.run(reader.wait(None, 0))
        asyncio.run(reader.wait(delivery.cursor, 0))
        return [message.text for message in delivery.messages]

    return heard
