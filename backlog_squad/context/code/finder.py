"""Chooses the files that a piece of work is likeliest to change."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from backlog_squad.context.code import paths
from backlog_squad.context.code.declarations import Declarations
from backlog_squad.context.code.search import Index, is_named, terms_of_name, weights_of

_NAMES_A_FILE = 40
_MOST_HOMES = 2
_MOST_OF_A_KIND = 2
_CANDIDATES = 60


class Finder:
    def __init__(self, code: Sequence[str], declared: Mapping[str, Declarations]) -> None:
        # A migration that has run is never edited. The overview names one, for a new one to follow.
        self._code = [
            path for path in code if not paths.is_migration(path) and paths.suffix(path) not in paths.STYLES
        ]
        self._declared = declared
        self._index = Index([self._searched_as(path) for path in self._code])
        at_home = [
            (len(entity.members), path, entity.name)
            for path in self._code
            for entity in declared.get(path, Declarations()).entities
            if not entity.is_enum and paths.suffix(path) != "sql" and entity.is_at_home(path)
        ]
        self._homes = {terms_of_name(name): path for _, path, name in sorted(at_home)}
        """For each entity, the file that declares it most fully."""
        self._screens = {
            path: terms_of_name(paths.name(path)) for path in self._code if paths.is_screen(path)
        }
        """A screen declares few names, so that of an entity would rank below all its other files."""

    def alike(self, text: str) -> list[str]:
        return [self._code[number] for number in self._index.best(text, _CANDIDATES)]

    def likeliest(self, text: str) -> list[str]:
        """First where the entities that it names are declared: a large `models.py` is like no one Story."""
        alike = self._varied(self.alike(text))
        places = {path: place for place, path in enumerate(alike)}
        weights = weights_of(text)
        named = sorted(
            (-sum(weights.get(term, 0) for term in terms), places.get(path, _CANDIDATES), path, terms)
            for terms, path in self._homes.items()
            if is_named(terms, weights)
        )
        homes = list(dict.fromkeys(path for _, _, path, _ in named))[:_MOST_HOMES]
        screens = [
            min(found, key=lambda path: places.get(path, _CANDIDATES))
            for *_, terms in named[:_MOST_HOMES]
            if (found := [path for path, name in self._screens.items() if name.issuperset(terms)])
        ]
        return list(dict.fromkeys([*homes, *screens, *alike]))

    def _varied(self, ranked: Sequence[str]) -> list[str]:
        """Templates, or one file for each database, must not fill the list: past two, they go last."""
        kinds: dict[str, int] = defaultdict(int)

        def is_surplus(path: str) -> bool:
            kind = self._declared[path].summary if path in self._declared else path
            kinds[kind] += 1
            return kinds[kind] > _MOST_OF_A_KIND

        return sorted(ranked, key=is_surplus)

    def _searched_as(self, path: str) -> str:
        """The file's own name counts twice: it says what the file is about."""
        declared = self._declared.get(path)
        fields = (member for entity in declared.entities for member in entity.members) if declared else ()
        names = [*declared.names, *fields][:_NAMES_A_FILE] if declared else []
        return " ".join([path.rpartition(".")[0], paths.subject(path)[0], *names])
