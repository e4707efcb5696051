"""What stands on a page. Lengths are in points, and y grows downwards."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from backlog_squad.intake.markdown import list_mark


@dataclass(slots=True, eq=False)
class Word:
    text: str
    left: float
    right: float
    y: float
    """Of its baseline."""
    size: float
    bold: bool
    order: int
    """Its place in the order of drawing, which is usually the order of writing."""
    struck: bool = False


class Rule(NamedTuple):
    """A straight line, across the page or down it."""

    at: float
    start: float
    end: float


@dataclass(slots=True, eq=False)
class Line:
    words: list[Word]
    y: float
    size: float
    page: int
    limit: float = 0
    """Where its column or cell ends."""
    indent: float = 0
    """Comparable between the columns of a page."""

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @property
    def bold(self) -> bool:
        return all(word.bold for word in self.words if any(map(str.isalpha, word.text)))

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def marked_text(self) -> str:
        """A line through a list item often crosses its number too, which must stay recognisable."""
        return " ".join(
            f"~~{word.text}~~" if word.struck and (at or not is_list_mark(word)) else word.text
            for at, word in enumerate(self.words)
        )


Cell = list[Line]


@dataclass(slots=True, eq=False)
class Table:
    rows: list[list[Cell]]
    left: float
    right: float
    y: float
    """Of its top."""
    bottom: float
    page: int
    order: int
    has_header: bool = False

    @property
    def text(self) -> str:
        return " ".join(cell_text(cell) for row in self.rows for cell in row if cell)

    @property
    def repeated_text(self) -> int:
        """How many letters it gains by giving a merged cell to each of its rows."""
        shared = (
            cell for rows in pairwise(self.rows) for above, cell in zip(*rows, strict=True) if cell is above
        )
        return sum(len(cell_text(cell)) for cell in shared)


@dataclass(slots=True, eq=False)
class Sheet:
    """The text of a page that runs in one direction, turned upright. Most pages have just one."""

    page: int
    width: float
    height: float
    words: list[Word]
    across: list[Rule]
    down: list[Rule]
    sideways: list[Word] = field(default_factory=list)
    """The few words at a right angle to the rest: a column's name, or a stamp along the edge."""
    tables: list[Table] = field(default_factory=list)


def is_list_mark(word: Word) -> bool:
    return len(word.text) < 6 and (found := list_mark(f"{word.text} x")) is not None and found[1] == "x"


def cell_text(cell: Cell) -> str:
    return " ".join(line.text for line in cell)


def usual_size(words: Iterable[Word]) -> float:
    sizes: Counter[float] = Counter()
    for word in words:
        sizes[word.size] += len(word.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def lines_of(words: Iterable[Word], page: int, limit: float = 0, shift: float = 0) -> list[Line]:
    """From the top down. `shift` is how far their column stands from the page's first."""
    levels: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.y):
        if levels and word.y - levels[-1][0].y < 0.4 * max(word.size, levels[-1][0].size):
            levels[-1].append(word)
        else:
            levels.append([word])
    for level in levels:
        level.sort(key=lambda word: word.left)
    limit = max([limit, *(level[-1].right for level in levels)])
    return [
        Line(level, level[-1].y, usual_size(level), page, limit, level[0].left - shift) for level in levels
    ]
