"""Word's paragraphs are flat. This nests list items by their level, and joins lines of code."""

from backlog_squad.intake.readers.numbering import Number
from backlog_squad.intake.tree import Node


class Nesting:
    def __init__(self) -> None:
        self._nodes: list[Node] = []
        self._items: list[tuple[int, Node]] = []
        self._code: list[str] = []

    def extend(self, nodes: list[Node], number: Number | None = None) -> None:
        for node in nodes:
            if node.kind == "code":
                self._code.append(node.text)
                continue
            self.finish()
            depth = number.depth if number and node.kind == "item" else -1
            while self._items and self._items[-1][0] >= depth and node.form != "hidden":
                self._items.pop()
            (self._items[-1][1].children if self._items else self._nodes).append(node)
            if depth >= 0:
                self._items.append((depth, node))

    def finish(self) -> list[Node]:
        if self._code:
            self._nodes.append(Node("code", "\n".join(self._code)))
            self._code, self._items = [], []
        return self._nodes
