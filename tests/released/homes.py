"""A data folder as text and back, and what a person sees of the commands that are run in it."""

import hashlib
import json
import os
import pty
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.support.gemini import GeminiStandIn
from tests.support.program import ROOT
from tests.support.squad import Squad

V1 = Path(__file__).parents[1] / "fixtures" / "v1"
DATABASES = ("board", "store", "table")


def recorded(name):
    return json.loads((V1 / name).read_text(encoding="utf-8"))


def restore(program, home, databases=DATABASES):
    """Give the program the specs, plans and databases of one of the fixture's folders."""
    program.home.mkdir(exist_ok=True)
    for path in (V1 / home).iterdir():
        if path.suffix != ".sql":
            shutil.copy(path, program.folder)
        elif path.stem in databases:
            with closing(sqlite3.connect(program.home / f"{path.stem}.sqlite3")) as connection:
                connection.executescript(path.read_text(encoding="utf-8"))


def rows(program, query):
    if not (path := program.home / "board.sqlite3").exists():
        return []
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(query).fetchall()


def whole_board(program):
    """Any write changes this."""
    return [rows(program, f"SELECT * FROM {table}") for table in ("items", "predecessors", "files")]


def markers(program):
    """By item id, the parts of each marker."""
    found = rows(program, "SELECT id, content ->> 'marker' FROM items")
    return {id_: dict(re.findall(r"\b([a-z])=(\S+)", marker)) for id_, marker in found}


def cards(program):
    """By key, one line for what a person sees of each item. Its long texts are there as a digest."""
    keys = {id_: parts["k"] for id_, parts in markers(program).items()}
    links, seen = rows(program, "SELECT item, predecessor FROM predecessors"), {}
    for id_, parent, recycled, text in rows(program, "SELECT id, parent, recycled, content FROM items"):
        content = json.loads(text)
        fields = hashlib.sha256(json.dumps(content["fields"], sort_keys=True).encode()).hexdigest()[:8]
        after = sorted(keys[other] for item, other in links if item == id_)
        seen[keys[id_]] = (
            "in the recycle bin"
            if recycled
            else f"{content['fields']['title']}; {content.get('state', 'New')}; "
            f"tags {content.get('tags', [])}; under {keys.get(parent)}; after {after}; fields {fields}"
        )
    return seen


def outcome_of(program, command):
    """Run one command with a model at hand. What a model writes is not ours to pin, so it is only counted."""
    before = cards(program)
    with GeminiStandIn(Squad()) as model:
        ended = program(*command.split(), "--json", **model.env())
    assert ended.out, ended.err
    result = ended.json
    outcome = {"command": command, "status": ended.status, "asks a model": bool(model.requests)}
    outcome |= {"changes": result["changes"], "coverage": result["coverage"]}
    if not model.requests:
        outcome["board"] = {key: card for key, card in cards(program).items() if card != before.get(key)}
    return outcome


@contextmanager
def agent_of(program, **settings):
    """An MCP client of `backlog-squad mcp`, as `ask(method, *arguments)`."""
    server = StdioServerParameters(
        command=sys.executable,
        args=[str(ROOT / "workflow.py"), "mcp"],
        env=program.environment(**settings),
        cwd=program.folder,
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield lambda method, *arguments: portal.call(getattr(client, method), *arguments)


def tool_result(ask, tool, **arguments):
    result = ask("call_tool", tool, {"agent_id": "ana", "topic": "returns", **arguments})
    assert not result.is_error, result.content
    return result.structured_content


def table_as_read(program):
    with agent_of(program) as ask:
        backlog = tool_result(ask, "get_backlog")
        messages = tool_result(ask, "list_messages")["messages"]
        return {
            "backlog": {name: backlog[name] for name in ("name", "published", "coverage", "tree", "note")},
            "requirements": tool_result(ask, "list_requirements")["requirements"],
            "messages": [[message["author"], message["text"]] for message in messages],
            "request": tool_result(ask, "get_authorization", authorization_id=1)["state"],
        }


def approve(program, request):
    """Say yes in a terminal, and give the exit status."""
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, b"y\n")
        return subprocess.run(
            [sys.executable, ROOT / "workflow.py", "approve", str(request)],
            cwd=program.folder,
            env=program.environment(),
            stdin=terminal,
            stdout=terminal,
            timeout=120,
        ).returncode
    finally:
        os.close(keyboard)
        os.close(terminal)


def lacking(released, today, path=""):
    """Where today's value does not hold the released one. A mapping may gain keys; a list may not change."""
    if isinstance(released, dict) and isinstance(today, dict):
        gone = [f"{path}/{key} is gone" for key in released if key not in today]
        kept = [key for key in released if key in today]
        return gone + [each for key in kept for each in lacking(released[key], today[key], f"{path}/{key}")]
    if isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        pairs = enumerate(zip(released, today, strict=True))
        return [each for n, pair in pairs for each in lacking(*pair, f"{path}/{n}")]
    return [] if released == today else [f"{path} was {released!r} and is {today!r}"]
