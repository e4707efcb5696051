"""What each source file declares. In a large repository, the likeliest files are read first."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from backlog_squad.context.code import paths
from backlog_squad.context.code.entities import Entity, entities_in, symbols_in
from backlog_squad.context.code.listing import read_text
from backlog_squad.context.code.routes import routes_in
from backlog_squad.context.code.source import Source
from backlog_squad.core.text import shorten

_MOST_FILES, _MOST_CHARACTERS = 6_000, 10_000_000
_LONGEST_LINE = 2_000
_SUMMARY_CHARACTERS = 200
_TELLING = re.compile(
    r"(?i)rout|rotas|urls|controller|handler|endpoint|api|model|entit|domain|dominio|schema|migrat"
)


@dataclass(frozen=True)
class Declarations:
    routes: Sequence[str] = ()
    entities: Sequence[Entity] = ()
    symbols: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.routes, *(each.name for each in self.entities), *self.symbols]))

    @property
    def summary(self) -> str:
        return shorten(", ".join(self.names), _SUMMARY_CHARACTERS)


def read_declarations(root: Path, sources: Sequence[str]) -> dict[str, Declarations]:
    """Of as many files as can be read in a few seconds. The others are known by their paths."""
    found, room = {}, _MOST_CHARACTERS
    for path in sorted(sources, key=lambda path: (not _TELLING.search(path), path.count("/")))[:_MOST_FILES]:
        text = read_text(root, path)
        found[path] = declarations_in(path, text)
        if (room := room - len(text)) < 0:
            break
    return dict(sorted(found.items()))


def declarations_in(path: str, text: str) -> Declarations:
    kind = paths.suffix(path)
    minified = max(map(len, text.split("\n"))) > _LONGEST_LINE and kind != "sql"
    if minified or not (kind in paths.LANGUAGES or kind in paths.SCHEMAS):
        return Declarations()
    source = Source(path, text)
    if paths.is_test(path):
        return Declarations(symbols=symbols_in(source))
    return Declarations(routes_in(source), entities_in(source), symbols_in(source))
