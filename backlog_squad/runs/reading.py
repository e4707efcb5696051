"""From what a user names to one spec."""

import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from backlog_squad.boards.board import Board
from backlog_squad.core.errors import UsageError
from backlog_squad.core.events import Listener
from backlog_squad.core.messages import tr
from backlog_squad.core.spec import Role, Spec
from backlog_squad.intake.reader import read_sources
from backlog_squad.intake.source import Source, from_file, from_stream

PIPE = "-"


def is_url(name: str) -> bool:
    return name.lower().startswith(("https://", "http://"))


def _told_apart(name: str, namesakes: Sequence[str]) -> str:
    """Each feature's folder may have its own spec.md. The result does not depend on the working folder."""
    try:
        shared = os.path.commonpath([Path(each).parent for each in namesakes])
    except ValueError:  # They are on different drives.
        return Path(name).as_posix()
    return Path(os.path.relpath(name, shared)).as_posix()


def read_named(
    names: Sequence[str],
    roles: Mapping[str, Role],
    connect: Callable[[], Board],
    listener: Listener,
    pipe: BinaryIO | None = None,
) -> Spec:
    """Each name is a file, a URL or PIPE. `connect` is called only for a URL."""
    places = [name if name == PIPE or is_url(name) else str(Path(name).resolve()) for name in names]
    if twice := next((name for n, name in enumerate(names) if places[n] in places[:n]), None):
        raise UsageError(tr("{twice} is given twice.", twice=twice))

    namesakes: dict[str, list[str]] = defaultdict(list)
    for name in names:
        if not is_url(name):
            namesakes[Path(name).name].append(os.path.abspath(name))  # noqa: PTH100 - links are not followed

    def sources() -> Iterator[Source]:
        for name in names:
            if is_url(name):
                with closing(connect()) as board:
                    yield from board.sources(name)
            elif name == PIPE:
                yield from_stream(pipe or sys.stdin.buffer)
            else:
                yield replace(from_file(Path(name)), name=_told_apart(name, namesakes[Path(name).name]))

    return read_sources(sources(), roles, listener)
