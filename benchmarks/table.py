"""How long a message takes to reach agents that listen over MCP, and a long topic takes to open.

python -m benchmarks.table [--agents 20] [--messages 10000] [--rate 50]

Each agent is the official client with a server process of its own, waiting in a loop. Another process
posts as the person, on a fixed schedule, into one topic: to each agent in turn, and every 50th message to
@all. A delivery is timed from when its message was due until the client has the result, so a sender that
falls behind counts against the figure. The run fails if any delivery is missing, repeated or out of order.

In each of five new Chromium profiles, the page is then loaded on that topic, and the topic is opened again
from another. Both are timed until its newest messages are painted.
"""

import argparse
import asyncio
import math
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
OTHER_TOPIC = "other"
WHEN_PAINTED = """async () => {
    while (!document.querySelector(".message")) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return performance.now();
}"""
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


def measure_opening(home: Path) -> list[tuple[float, float]]:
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


def time_opening(browser: Browser, link: str) -> tuple[float, float]:
    """Seconds to load the page on the long topic, and then to open that topic from another."""
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(link, wait_until="commit")
        loaded = page.evaluate(WHEN_PAINTED)
        page.get_by_role("link", name=f"# {OTHER_TOPIC}").click()
        page.get_by_text("No messages yet").wait_for()
        opened = page.evaluate(
            f"async () => {{ const start = performance.now(); document.querySelector('#topics a').click(); "
            f"return await ({WHEN_PAINTED})() - start }}"
        )
        return loaded / 1000, opened / 1000


def report_delivery(delays: list[float]) -> bool:
    cuts = statistics.quantiles(delays, n=100, method="inclusive")
    print(f"{len(delays):,} deliveries")
    for label, seconds in (("p50", cuts[49]), ("p95", cuts[94]), ("p99", cuts[98]), ("max", max(delays))):
        print(f"delivery {label}: {seconds * 1000:.0f} ms")
    return cuts[94] < TARGET_SECONDS


def report_opening(timings: list[tuple[float, float]]) -> bool:
    loads, openings = zip(*timings, strict=True)
    for label, times in (("loading the page", loads), ("opening the topic", openings)):
        print(f"{label}: median {statistics.median(times) * 1000:.0f} ms, slowest {max(times) * 1000:.0f} ms")
    return statistics.median(openings) < OPENING_TARGET_SECONDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--agents", type=int, default=20, help="0 times only the page")
    parser.add_argument("--messages", type=int, default=10_000)
    parser.add_argument("--rate", type=float, default=50, help="messages a second")
    arguments = parser.parse_args()
    agents, messages = arguments.agents, arguments.messages
    print(f"{agents} agents, {messages:,} messages, {os.cpu_count()} cores")
    met = []
    with tempfile.TemporaryDirectory() as folder, closing(Table(home := Path(folder))) as table:
        for topic in (TOPIC, OTHER_TOPIC):
            Person(table).create_topic(topic)
        if agents:
            met.append(report_delivery(asyncio.run(measure_delivery(home, agents, messages, arguments.rate))))
        else:
            send(home, ["all"], messages, math.inf)
        met.append(report_opening(measure_opening(home)))
    if not all(met):
        sys.exit(f"Over target: {TARGET_SECONDS} s to deliver at p95, {OPENING_TARGET_SECONDS} s to open.")


if __name__ == "__main__":
    main()
