"""An agent in a process of its own: the official client, with its own server, driven over a pipe."""

import asyncio
import itertools
import json
import subprocess
import sys
import threading
from concurrent.futures import Future
from pathlib import Path

from mcp import Client, StdioServerParameters

ROOT = Path(__file__).parents[2]


def server_command(home):
    """The one place that says how the tests start the server."""
    # Started in the data folder, so that it reads no .env of the checkout.
    return StdioServerParameters(
        command=sys.executable,
        args=[str(ROOT / "workflow.py"), "mcp"],
        env={"BACKLOG_SQUAD_HOME": str(home)},
        cwd=home,
    )


class ToolFailed(Exception):
    pass


class AgentProcess:
    def __init__(self, home, name, mode="auto"):
        self.name = name
        self._calls = {}
        self._numbers = itertools.count()
        self._process = subprocess.Popen(
            [sys.executable, __file__, str(home), mode],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def begin(self, tool, **arguments):
        number = next(self._numbers)
        self._calls[number] = future = Future()
        line = json.dumps([number, tool, {"agent_id": self.name, **arguments}])
        print(line, file=self._process.stdin, flush=True)
        return future

    def call(self, tool, **arguments):
        return self.begin(tool, **arguments).result(60)

    def kill(self):
        """As a crash would. The server is left to notice that its input has closed."""
        self._process.kill()
        self._reader.join()
        self._process.communicate()

    def _read(self):
        for line in self._process.stdout:
            number, failed, result = json.loads(line)
            if failed:
                self._calls[number].set_exception(ToolFailed(result))
            else:
                self._calls[number].set_result(result)


async def relay(home, mode):
    async def call(number, tool, arguments):
        result = await client.call_tool(tool, arguments)
        answer = result.content[0].text if result.is_error else result.structured_content
        print(json.dumps([number, result.is_error, answer]), flush=True)

    async with Client(server_command(home), mode=mode) as client, asyncio.TaskGroup() as calls:
        while line := await asyncio.to_thread(sys.stdin.readline):
            calls.create_task(call(*json.loads(line)))


if __name__ == "__main__":
    asyncio.run(relay(*sys.argv[1:]))
