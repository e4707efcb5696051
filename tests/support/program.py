"""Runs the program as a user does, in a folder and with settings of its own."""

import io
import json
import os
import signal
import subprocess
import sys
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "specs" / "exemplo_estorno.md"
_PREFIXES = (
    "AZURE_",
    "LLM_",
    "BACKLOG_SQUAD_",
    "GEMINI_",
    "GOOGLE_",
    "OPENAI_",
    "ANTHROPIC_",
    "DEEPSEEK_",
    "OLLAMA_",
    "CLAUDE_",
    "AWS_",
    "SSL_CERT_",
    "REQUESTS_CA_",
    "CURL_CA_",
    "NODE_EXTRA_",
)
_LOCALE = ("LC_ALL", "LC_MESSAGES", "LANG")
NO_WAITING = {
    "LLM_RPM": "0",
    "LLM_RETRY_BASE_DELAY": "0.001",
    "LLM_RETRY_MAX_DELAY": "0.002",
    "AZURE_SETTLE_SECONDS": "0",
}


def is_setting(name):
    return name.startswith(_PREFIXES) or name in ("TF_BUILD", "LOG_LEVEL", "FORCE_COLOR", *_LOCALE)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Program:
    """`settings` starts with no key, so the outline and the local board. Add a stand-in's `env()`."""

    def __init__(self, folder):
        self.folder = folder / "work"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.home = folder / "home"
        self.settings = {
            "BACKLOG_SQUAD_HOME": str(self.home),
            "XDG_CONFIG_HOME": str(folder / "config"),
            **NO_WAITING,
        }

    def environment(self, **settings):
        inherited = {name: value for name, value in os.environ.items() if not is_setting(name)}
        return inherited | self.settings | settings

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return name

    @contextmanager
    def entered(self, **settings):
        """This process, in the program's folder and environment."""
        with mock.patch.dict(os.environ, self.environment(**settings), clear=True), chdir(self.folder):
            yield

    def setup(self, **settings):
        """What the service layer is given."""
        from workflow import wire

        with self.entered(**settings):
            return wire()

    def __call__(self, *arguments, stdin=b"", **settings):
        """In this process, which saves importing LangChain again."""
        from backlog_squad.cli.app import start
        from workflow import wire

        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
        keyboard = io.TextIOWrapper(io.BytesIO(stdin.encode() if isinstance(stdin, str) else stdin), "utf-8")
        handler = signal.getsignal(signal.SIGTERM)
        with (
            self.entered(**settings),
            mock.patch("sys.stdin", keyboard),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            try:
                start(wire, list(map(str, arguments)))
            except SystemExit as ending:
                status = ending.code
            finally:
                signal.signal(signal.SIGTERM, handler)
        return Outcome(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())

    def start(self, *arguments, **settings):
        return subprocess.Popen(
            [sys.executable, ROOT / "workflow.py", *map(str, arguments)],
            cwd=self.folder,
            env=self.environment(**settings),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def spawn(self, *arguments, stdin=b"", **settings):
        """In a process of its own."""
        with self.start(*arguments, **settings) as process:
            out, err = process.communicate(stdin, timeout=180)
        return Outcome(process.returncode, out.decode(), err.decode())
