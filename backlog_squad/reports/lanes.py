"""Draws dependencies like a commit graph: a row for each Story, and lines in lanes beside the rows.

Boxes and arrows shrink past reading at a few dozen Stories. Rows keep their size at any number,
wrap on a phone and break across printed pages.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

MAX_LANES = 12
_GAP, _DOT_Y, _BOTTOM = 14, 22, 2000
"""Pixels. A row's picture is cut off at the row's own height, whatever its text makes that."""


@dataclass(frozen=True)
class LaneRow:
    key: str
    lane: int
    lines: list[tuple[int, str]]
    """Each line's lane, which gives its colour, and its SVG path."""

    @property
    def dot(self) -> tuple[int, int]:
        return _x(self.lane), _DOT_Y


@dataclass(frozen=True)
class Picture:
    rows: list[LaneRow]
    complete: bool
    """False when some lines found no free lane."""

    @property
    def width(self) -> int:
        return _x(max(row.lane for row in self.rows) + 1)


def draw(predecessors: Mapping[str, list[str]], order: list[str]) -> list[Picture]:
    """One picture for each group of connected Stories. `predecessors` must hold no cycle."""
    successors: dict[str, list[str]] = defaultdict(list)
    for key in order:
        for predecessor in predecessors[key]:
            successors[predecessor].append(key)
    return [
        _picture(_in_sequence(group, predecessors), predecessors, successors)
        for group in _groups(order, predecessors, successors)
    ]


def _groups(
    order: list[str], predecessors: Mapping[str, list[str]], successors: Mapping[str, list[str]]
) -> Iterator[list[str]]:
    position = {key: n for n, key in enumerate(order)}
    seen: set[str] = set()
    for start in order:
        if start not in seen:
            seen.add(start)
            group = [start]
            for key in group:
                neighbours = {*predecessors[key], *successors[key]} - seen
                seen |= neighbours
                group += neighbours
            if len(group) > 1:
                yield sorted(group, key=position.__getitem__)


def _in_sequence(group: list[str], predecessors: Mapping[str, list[str]]) -> list[str]:
    """The given order, except that a Story's predecessors are brought up just above it."""
    placed: dict[str, None] = {}
    stack = group[::-1]
    while stack:
        if waiting := [key for key in predecessors[stack[-1]] if key not in placed]:
            stack += reversed(waiting)
        else:
            placed[stack.pop()] = None
    return list(placed)


def _picture(
    sequence: list[str], predecessors: Mapping[str, list[str]], successors: Mapping[str, list[str]]
) -> Picture:
    lanes: dict[str, int] = {}
    unreached = {key: len(successors[key]) for key in sequence}
    rows, complete = [], True
    for key in sequence:
        arriving = [lanes[predecessor] for predecessor in predecessors[key] if predecessor in lanes]
        for predecessor in predecessors[key]:
            unreached[predecessor] -= 1
            if not unreached[predecessor]:
                lanes.pop(predecessor, None)
        passing = sorted(lanes.values())
        lane = next(n for n in (*sorted(arriving), *range(MAX_LANES + 1)) if n not in passing)
        lines = [(n, f"M{_x(n)} 0V{_BOTTOM}") for n in passing]
        lines += [(n, _branch(_x(n), _x(lane))) for n in arriving]
        if successors[key] and lane < MAX_LANES:
            lanes[key] = lane
            lines.append((lane, f"M{_x(lane)} {_DOT_Y}V{_BOTTOM}"))
        elif successors[key]:
            complete = False
        rows.append(LaneRow(key, lane, lines))
    return Picture(rows, complete)


def _branch(start: int, end: int) -> str:
    turn = start + max(-10, min(10, end - start))
    return f"M{start} 0V{_DOT_Y - 10}Q{start} {_DOT_Y} {turn} {_DOT_Y}H{end}"


def _x(lane: int) -> int:
    return 8 + lane * _GAP
