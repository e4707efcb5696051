"""The tree that the steps after the readers work on, and how a piece of it is written out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from backlog_squad.core.spec import SECTION_SEPARATOR, Role
from backlog_squad.core.text import shorten
from backlog_squad.intake.labels import Label
from backlog_squad.intake.shapes import field_name, list_mark
from backlog_squad.intake.tree import Kind
from backlog_squad.intake.vocabulary import Part, obliges

LONGEST_HEADING = 200


@dataclass(frozen=True, slots=True)
class Section:
    source: str = ""
    path: str = ""
    above: str = ""
    """The path without its last heading."""
    part: Part | None = None
    given: Role | None = None

    def below(self, heading: str) -> "Section":
        path = SECTION_SEPARATOR.join(filter(None, [self.path, shorten(heading, LONGEST_HEADING)]))
        return replace(self, path=path, above=self.path)

    @property
    def is_closed(self) -> bool:
        """Whether the user said that nothing in it is to be built."""
        return self.given in ("context", "ignore")

    @property
    def is_ignored(self) -> bool:
        """Whether the user said that no agent is to see it."""
        return self.given == "ignore"


@dataclass(slots=True, eq=False)
class Branch:
    """A reader's node with what the steps find out. A heading holds its section, and a lead-in its list."""

    kind: Kind
    text: str = ""
    children: list["Branch"] = field(default_factory=list)
    level: int = 0
    marker: str = ""
    bold: bool = False
    cells: tuple[str, ...] = ()
    link: str = ""
    is_header: bool = False
    is_merged: bool = False
    columns: tuple[str, ...] = ()
    aside: Part | None = None
    """Set where its form alone shows that it is no requirement."""
    section: Section = Section()
    """A heading is in its own section."""
    names_section: bool = False
    """True of a heading, and of a lead-in such as "Out of scope:"."""
    label: Label | None = None
    """Set where it defines an id."""
    order: int = 0
    had_text: bool = False
    """Whether anything was under it before what is set aside by its form was taken out."""

    @property
    def place(self) -> str:
        return self.section.above if self.kind == "heading" and self.names_section else self.section.path


@dataclass(slots=True, eq=False)
class Piece:
    """A requirement that has no name yet, or text that is set aside."""

    head: Branch
    text: str
    section: str
    aside: Part | None = None
    is_guess: bool = False


def descend(branches: Iterable[Branch]) -> Iterator[Branch]:
    """All that have text, in reading order."""
    for branch in branches:
        if branch.text:
            yield branch
        yield from descend(branch.children)


def unwrap(text: str) -> str:
    """Joins wrapped lines, except before a field or a list item."""
    pieces = []
    for above, line in pairwise(["", *text.split("\n")]):
        if above and ((line[:1].isupper() and field_name(line)) or (list_mark(line) and line[0] != "–")):
            pieces.append("\n")
        elif above and not (above.endswith("-") and above[-2:-1].isalpha()):
            pieces.append(" ")
        pieces.append(line)
    return "".join(pieces)


def render(branches: list[Branch]) -> str:
    """As light Markdown. The first loses its list mark, which changes with its position."""
    if branches and branches[0].kind == "item":
        branches = [replace(branches[0], kind="paragraph"), *branches[1:]]
    return "\n".join(filter(None, lines(branches)))


def lines(branches: list[Branch], depth: int = 0) -> Iterator[str]:
    for branch in branches:
        if branch.kind == "row":
            cells = [" ".join(cell.split()).replace("|", "¦") for cell in branch.cells]
            yield f"| {' | '.join(cells)} |" + (f"\n|{' --- |' * len(cells)}" if branch.is_header else "")
        elif branch.kind == "code":
            yield f"```\n{branch.text}\n```"
        elif branch.text:
            yield (f"{'  ' * depth}{branch.marker} " if branch.kind == "item" else "") + unwrap(branch.text)
        yield from lines(branch.children, depth + (branch.kind == "item"))


def row_text(cells: list[str], columns: tuple[str, ...]) -> str:
    """The statement first, and then each other cell after the name of its column."""
    filled = [(at, unwrap(cell)) for at, cell in enumerate(cells) if cell]
    first = next((at for at, cell in filled if obliges(cell)), None)
    if first is None:
        first = next((at for at, cell in filled if len(cell.split()) > 2), filled[0][0] if filled else 0)
    return "\n".join(
        f"{columns[at]}: {cell}" if at != first and at < len(columns) and columns[at] else cell
        for at, cell in sorted(filled, key=lambda pair: pair[0] != first)
    )
