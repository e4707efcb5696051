r"""Standard output and error, made safe for a pipeline's log.

Azure Pipelines runs `##vso[...]` and obeys `##[...]` wherever they stand in a step's output, and much of
what we print comes from a spec, a model or the board. So one character of each is written as a JSON escape,
as in `#\u0023vso[`. JSON then parses to the same text, and no command has to know what it is printing.
"""

import io
import re
import sys
import threading
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_COMMAND = re.compile(rb"##((?:vso)?\[)", re.IGNORECASE)
_LONGEST_START = len("##vso")


def guard_streams() -> None:
    """Lasts until the process ends, because Python prints a traceback after our own code has returned."""
    sys.stdout, sys.stderr = _guarded(sys.stdout), _guarded(sys.stderr)


def _guarded(stream: TextIO) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    stream.flush()
    return io.TextIOWrapper(
        _Escaping(stream), "utf-8", "replace", line_buffering=stream.line_buffering, write_through=True
    )


class _Escaping(io.RawIOBase):
    """Works on bytes, so that it also sees what is written to `sys.stdout.buffer`. Holds nothing back."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._last_written = b""
        self._lock = threading.RLock()

    @property
    def name(self) -> str:
        return self._stream.name

    def write(self, data: "ReadableBuffer") -> int:
        given = bytes(data)
        safe = _COMMAND.sub(rb"#\\u0023\1", given)
        with self._lock:
            if _COMMAND.search(self._last_written + safe[:_LONGEST_START]):
                # The command began in an earlier write, so only its bracket can still be escaped.
                safe = safe.replace(b"[", rb"\u005b", 1)
            self._last_written = (self._last_written + safe[-_LONGEST_START:])[-_LONGEST_START:]
            self._stream.buffer.write(safe)
        return len(given)

    def flush(self) -> None:
        if not self._stream.closed:
            self._stream.flush()

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._stream.isatty()

    def fileno(self) -> int:
        return self._stream.fileno()
