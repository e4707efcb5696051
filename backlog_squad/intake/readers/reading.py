"""What the reading of one source keeps across its parts: what it has spent, and what it had to skip."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Literal

from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr, tr_list, translatable
from backlog_squad.core.text import shorten
from backlog_squad.intake.limits import Allowance, Measure
from backlog_squad.intake.source import Source
from backlog_squad.intake.tree import Document, Node, walk

Thing = Literal[
    "picture",
    "chart",
    "diagram",
    "object",
    "frame",
    "symbol",
    "field",
    "comment",
    "change",
    "hidden",
    "style",
]
_WORDING: dict[Thing, tuple[str, str]] = {
    "picture": (
        translatable("a picture {where} was not read"),
        translatable("{n} pictures were not read: {where}"),
    ),
    "chart": (
        translatable("a chart {where} was not read"),
        translatable("{n} charts were not read: {where}"),
    ),
    "diagram": (
        translatable("a diagram {where} was not read"),
        translatable("{n} diagrams were not read: {where}"),
    ),
    "object": (
        translatable("an embedded object {where} was not read"),
        translatable("{n} embedded objects were not read: {where}"),
    ),
    "frame": (
        translatable("an embedded page or video {where} was not read"),
        translatable("{n} embedded pages or videos were not read: {where}"),
    ),
    "symbol": (
        translatable("a symbol from a picture font {where} was not read"),
        translatable("{n} symbols from a picture font were not read: {where}"),
    ),
    "field": (
        translatable("a field with no saved value {where} was not read"),
        translatable("{n} fields with no saved value were not read: {where}"),
    ),
    "comment": (
        translatable("a reviewer's comment {where} was not read"),
        translatable("{n} reviewers' comments were not read: {where}"),
    ),
    "change": (
        translatable("a pending tracked change {where} was read as if accepted"),
        translatable("{n} pending tracked changes were read as if accepted: {where}"),
    ),
    "hidden": (
        translatable("hidden text {where} was set aside"),
        translatable("{n} pieces of hidden text were set aside: {where}"),
    ),
    "style": (
        translatable("a rule that may hide or strike text {where} was not applied"),
        translatable("{n} rules that may hide or strike text were not applied: {where}"),
    ),
}
_PLACES_SHOWN = 4


class Reading:
    def __init__(self, source: Source, allowance: Allowance) -> None:
        self.name = source.name
        self._source = source
        self._allowance = allowance
        self._counts: Counter[Thing] = Counter()
        self._places: dict[Thing, dict[tuple[str, str], None]] = defaultdict(dict)
        self._waiting: set[Thing] = set()
        self._heading = self._opening = ""
        self._in_margin = False
        self._text_spent = 0

    def spend(self, measure: Measure, amount: int) -> None:
        self._allowance.spend(self.name, measure, amount)
        self._text_spent += amount if measure == "text" else 0

    def skip(self, thing: Thing) -> None:
        """Its place is the block that is passed next."""
        if not self._in_margin:
            self._counts[thing] += 1
            self._waiting.add(thing)

    @contextmanager
    def in_margin(self) -> Iterator[None]:
        """A logo in a page's header is nothing to warn of."""
        self.passed([])
        before = self._in_margin, self._heading, self._opening
        self._in_margin = True
        yield
        self._in_margin, self._heading, self._opening = before

    def passed(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            if node.form == "hidden":
                self.skip("hidden")
            elif node.kind == "heading":
                self._heading, self._opening = shorten(node.text[:200], 60), ""
            elif not node.text.startswith("[image"):
                self._opening = node.text[:200]
        for thing in self._waiting:
            self._places[thing][self._heading, shorten(self._opening, 40)] = None
        self._waiting.clear()

    def document(self, nodes: list[Node]) -> Document:
        self.passed([])
        # How much text there is in markup is known only once it is read.
        self.spend("text", max(0, sum(len(node.text) for node in walk(nodes)) - self._text_spent))
        unread = [*self._source.unread, *map(self._sentence, self._counts)]
        return Document(nodes, unread, self.name, self._source.title)

    def _sentence(self, thing: Thing) -> str:
        (one, several), count, places = _WORDING[thing], self._counts[thing], list(self._places[thing])
        if len(places) > _PLACES_SHOWN:
            places = list(dict.fromkeys((heading, "" if heading else near) for heading, near in places))
        where = tr_list([_place(*place) for place in places], _PLACES_SHOWN)
        return tr(one if count == 1 else several, n=count, where=where)


def _place(heading: str, near: str) -> str:
    parts = [
        tr('near "{near}"', near=near) if near else "",
        tr('under "{heading}"', heading=heading) if heading else "",
    ]
    return " ".join(filter(None, parts)) or tr("at the start")


def several_files(name: str) -> UsageError:
    return UsageError(
        tr(
            "{name} holds several files joined together, of which only one could be read. Name each "
            "one instead, as in `backlog-squad run a.docx b.docx`.",
            name=name,
        )
    )
