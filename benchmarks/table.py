"""How long a message takes to reach agents that listen over MCP, and a long topic takes to open.

python -m benchmarks.table [--agents 20] [--messages 10000] [--rate 50]

Each agent is the official client with a server process of its own, waiting in a loop. Another process
posts as the person, on a fixed schedule, into one topic: to each agent in turn, and every 50th message to
@all. A delivery is timed from when its message was due until the client has the result, so a sender that
falls behind counts against the figure. The run fails if any delivery is missing, repeated or out of order.

That topic is then opened in new Chromium profiles, timed from navigation until its last message is on screen.
"""

import argparse
import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import AsyncExitStack, closing
from multiprocessing import get_context
from pathlib import Path

from mcp import Client, StdioServerParameters
from playwright.sync_api import Browser

from backlog_squad.table.person import Person
from backlog_squad.table.table import Table
from tests.support.browser import chromium

TOPIC = "load"
TO_ALL_EVERY = 50
TARGET_SECONDS = 0.25
FILLER = "The refund must reach the customer's card within five working days. " * 3
OPENING_TARGET_SECONDS = 1
OPENINGS = 5
WORKFLOW = str(Path(__file__).parent.parent / "workflow.py")


def addressee(number: int, names: list[str]) -> str:
    return "all" if number % TO_ALL_EVERY == 0 else names[number % len(names)]


def send(home: Path, names: list[str], messages: int, rate: float) -> None:
    with closing(Table(home)) as table:
        person, start = Person(table), time.time()
        for number in range(messages):
            due = start + number / rate
            time.sleep(max(0, due - time.time()))
            person.post(
                TOPIC, f"@{addressee(number, names)} {FILLER}", payload={"number": number, "due": due}
            )


async def listen(client: Client, name: str, expected: list[int]) -> list[float]:
    numbers: list[int] = []
    delays: list[float] = []
    cursor = 0
    while len(numbers) < len(expected):
        result = await client.call_tool("wait_for_messages", {"agent_id": name, "cursor": cursor})
        arrived, delivery = time.time(), result.structured_content
        if result.is_error or not delivery["messages"]:
            raise RuntimeError(f"{name} got {len(numbers)} of {len(expected)} messages: {result.content}")
        cursor = delivery["cursor"]
        numbers += [message["payload"]["number"] for message in delivery["messages"]]
        delays += [arrived - message["payload"]["due"] for message in delivery["messages"]]
    if numbers != expected:
        raise RuntimeError(f"{name} got a message twice, out of order, or meant for another agent.")
    return delays


async def measure_delivery(home: Path, agents: int, messages: int, rate: float) -> list[float]:
    names = [f"agent-{number}" for number in range(agents)]
    server = StdioServerParameters(
        command=sys.executable, args=[WORKFLOW, "mcp"], env={"BACKLOG_SQUAD_HOME": str(home)}, cwd=home
    )
    async with AsyncExitStack() as stack:
        listeners = []
        for name in names:
            client = await stack.enter_async_context(Client(server))
            await client.call_tool("register_agent", {"agent_id": name})
            await client.call_tool("switch_conversation", {"agent_id": name, "topic": TOPIC})
            # The client prepares a tool's result schema on first use, which is not part of a delivery.
            await client.call_tool("wait_for_messages", {"agent_id": name, "timeout_seconds": 0})
            expected = [number for number in range(messages) if addressee(number, names) in (name, "all")]
            listeners.append(listen(client, name, expected))
        pool = stack.enter_context(ProcessPoolExecutor(1, mp_context=get_context("spawn")))
        sending = asyncio.wrap_future(pool.submit(send, home, names, messages, rate))
        delays, _ = await asyncio.gather(asyncio.gather(*listeners), sending)
    return [delay for of_one_agent in delays for delay in of_one_agent]


def measure_opening(home: Path) -> list[float]:
    settings = {"BACKLOG_SQUAD_HOME": str(home), "BACKLOG_SQUAD_PORT": "0"}
    command = [sys.executable, WORKFLOW, "table"]
    with subprocess.Popen(command, env=os.environ | settings, cwd=home, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().decode().split()[-1]
            link = f"{url}#token={(home / 'table.token').read_text()}"
            with chromium() as browser:
                return [time_opening(browser, link) for _ in range(OPENINGS)]
        finally:
            server.terminate()


def time_opening(browser: Browser, link: str) -> float:
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(link, wait_until="commit")
        painted = "new Promise((done) => requestAnimationFrame(() => done(performance.now())))"
        page.locator(".message").last.wait_for()
        return float(page.evaluate(painted)) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--agents", type=int, default=20)
    parser.add_argument("--messages", type=int, default=10_000)
    parser.add_argument("--rate", type=float, default=50, help="messages a second")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, closing(Table(Path(folder))) as table:
        Person(table).create_topic(TOPIC)
        delays = asyncio.run(
            measure_delivery(Path(folder), arguments.agents, arguments.messages, arguments.rate)
        )
        openings = measure_opening(Path(folder))

    cuts = statistics.quantiles(delays, n=100, method="inclusive")
    print(
        f"{arguments.agents} agents, {arguments.messages:,} messages at {arguments.rate:g} a second, "
        f"{len(delays):,} deliveries, {os.cpu_count()} cores"
    )
    for label, seconds in (("p50", cuts[49]), ("p95", cuts[94]), ("p99", cuts[98]), ("max", max(delays))):
        print(f"delivery {label}: {seconds * 1000:.0f} ms")
    opening = statistics.median(openings)
    print(f"opening the topic: median {opening * 1000:.0f} ms, slowest {max(openings) * 1000:.0f} ms")
    if opening >= OPENING_TARGET_SECONDS:
        sys.exit(f"Opening the topic is over the target of {OPENING_TARGET_SECONDS} s.")
    if cuts[94] >= TARGET_SECONDS:
        sys.exit(f"The 95th percentile is over the target of {TARGET_SECONDS * 1000:.0f} ms.")


if __name__ == "__main__":
    main()
