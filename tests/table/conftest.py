import asyncio
from contextlib import ExitStack, closing

import pytest

from backlog_squad.table.agent import Agent
from backlog_squad.table.jobs import Workshop
from backlog_squad.table.person import Person
from backlog_squad.table.table import Table
from backlog_squad.wiring import Context
from tests.support.clock import FakeClock
from tests.table.desk import Desk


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


@pytest.fixture
def desk(program):
    with ExitStack() as stack:

        def desk(*stand_ins):
            settings = {k: v for each in stand_ins for k, v in stack.enter_context(each).env().items()}
            return Desk(stack.enter_context(closing(Workshop(Context(program.setup(**settings))))))

        stack.enter_context(program.entered())
        yield desk
