"""Runs one program with no shell, in an empty folder, and leaves none of its processes behind."""

import codecs
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, Queue
from tempfile import TemporaryDirectory
from typing import IO

from backlog_squad.core.errors import Interrupted
from backlog_squad.llm.request import current_request

# Event streams wrap every few characters in a line of JSON, so this is far above any real answer.
MOST_OUTPUT = 32 * 2**20
_KEPT_ERRORS = 4096
_POLL = 0.05


class Flood(Exception):
    """The program wrote more than MOST_OUTPUT bytes."""


@dataclass(frozen=True)
class Exit:
    status: int
    errors: str
    """The end of what went to standard error."""


def run(
    command: Sequence[str],
    environment: Mapping[str, str],
    *,
    stdin: str,
    timeout: float,
    on_text: Callable[[str], None],
) -> Exit:
    """Pass standard output to `on_text` as it comes. Raises TimeoutError, Flood and OSError."""
    request = current_request()
    with request.tidying, TemporaryDirectory(prefix="backlog-squad-", ignore_cleanup_errors=True) as folder:
        if request.abandoned.is_set():
            raise Interrupted
        child = _Child(command, environment, folder, stdin)
        try:
            request.on_sent()
            errors = child.follow(time.monotonic() + timeout, request.abandoned, on_text)
        finally:
            child.end()
    return Exit(child.process.returncode, errors)


class _Child:
    """Each pipe has its own thread, so that none can fill up while we wait on another."""

    def __init__(
        self, command: Sequence[str], environment: Mapping[str, str], folder: str, stdin: str
    ) -> None:
        self.process = subprocess.Popen(
            command,
            env=environment,
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        self._chunks: Queue[tuple[IO[bytes], bytes]] = Queue()
        self._ended = False
        threading.Thread(target=self._feed, args=(self.process.stdin, stdin), daemon=True).start()
        for pipe in (self.process.stdout, self.process.stderr):
            threading.Thread(target=self._drain, args=(pipe,), daemon=True).start()

    def follow(self, deadline: float, abandoned: threading.Event, on_text: Callable[[str], None]) -> str:
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        errors, size, open_pipes = b"", 0, 2
        while open_pipes:
            if abandoned.is_set():
                raise Interrupted
            if time.monotonic() > deadline:
                raise TimeoutError
            if self.process.poll() is not None:
                self.end()  # What it left running would hold the pipes open.
            try:
                pipe, chunk = self._chunks.get(timeout=1 if self._ended else _POLL)
            except Empty:
                if self._ended:
                    break  # Something that left the group still has them.
                continue
            open_pipes -= not chunk
            if (size := size + len(chunk)) > MOST_OUTPUT:
                raise Flood
            if pipe is self.process.stderr:
                errors = (errors + chunk)[-_KEPT_ERRORS:]
            else:
                on_text(decoder.decode(chunk, final=not chunk))
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(0.5)  # The pipes close a moment before the exit status is known.
        return errors.decode(errors="replace")

    def end(self) -> None:
        if self._ended:
            return
        self._ended = True
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(self.process.pid)], capture_output=True)
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def _feed(self, pipe: IO[bytes], text: str) -> None:
        # A program that ends without reading its input says why through its exit status.
        with suppress(OSError), pipe:
            pipe.write(text.encode(errors="replace"))

    def _drain(self, pipe: IO[bytes]) -> None:
        with pipe:
            size = 0
            while size <= MOST_OUTPUT and (chunk := os.read(pipe.fileno(), 65536)):
                size += len(chunk)
                self._chunks.put((pipe, chunk))
        self._chunks.put((pipe, b""))
