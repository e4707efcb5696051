"""A document as every reader gives it. Whatever comes after a reader is blind to the format."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["heading", "paragraph", "item", "table", "row", "code"]
Form = Literal["struck", "hidden", "comment", "margin", "picture", "navigation", "properties"]
"""What a reader can be sure of from the markup alone. Text in any of these forms is no requirement."""


@dataclass(slots=True, eq=False)
class Node:
    kind: Kind
    text: str = ""
    """As a person reads it. Its only marks are ~~struck~~, `code`, 10^6, [image: name] and link (address)."""
    children: list["Node"] = field(default_factory=list)
    """An item's nested blocks, or a table's rows. A heading gets its section after reading, from `level`."""
    level: int = 0
    """Of a heading: 1 is outermost."""
    marker: str = ""
    """Of an item: "-", or its number or letter as shown, such as "2." or "a)"."""
    bold: bool = False
    cells: tuple[str, ...] = ()
    """Of a row, one for each column. A merged cell's text is in its first column, and in each of its rows."""
    is_header: bool = False
    """Of a row that the markup says is one. Many documents do not say, or say so of a first row of data."""
    is_merged: bool = False
    """Of a row into which a cell runs down from the row above."""
    link: str = ""
    """The address, if the block is a link and nothing else."""
    form: Form | None = None


@dataclass
class Document:
    nodes: list[Node]
    unread: list[str] = field(default_factory=list)
    """What a reader saw and could not read, each with its place: "a picture under "Login" was not read"."""
    source: str = ""
    """The file's name, or the page's path."""
    title: str = ""
    """Only where it comes from outside the text, as a wiki page's does."""


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    """In reading order."""
    for node in nodes:
        yield node
        yield from walk(node.children)
