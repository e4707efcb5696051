"""A map of the team's code. It holds names, routes and enum members, and no other text of any file."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher, get_close_matches
from itertools import chain, zip_longest
from pathlib import Path

from backlog_squad.context.code import paths
from backlog_squad.context.code.declarations import declarations_in, read_declarations
from backlog_squad.context.code.finder import Finder
from backlog_squad.context.code.listing import list_files, read_text
from backlog_squad.context.code.manifests import dependencies_in, is_manifest
from backlog_squad.context.code.overview import overview
from backlog_squad.context.code.search import Index
from backlog_squad.context.code.stack import languages_of, stack_line
from backlog_squad.context.library import Passage
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr

FILES_A_STORY = 12
_MOST_MANIFESTS = 200
_FACTS_A_SUBJECT = 12
_NEAREST = 5


class Repository:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise UsageError(
                tr(
                    "--repo {folder} is not a folder. Name the folder that holds the team's code.",
                    folder=folder,
                )
            )
        self.root = folder.resolve()
        self.files = list_files(self.root)
        sources = list(filter(paths.is_source, self.files))
        if not self.files:
            raise UsageError(
                tr("--repo {folder} has no files, other than hidden, ignored or secret ones.", folder=folder)
            )
        self._listed = set(self.files)
        self._tests: dict[tuple[str, str], list[str]] = defaultdict(list)
        code: list[str] = []
        for path in sources:
            (self._tests[paths.subject(path)] if paths.is_test(path) else code).append(path)
        self._declared = read_declarations(self.root, code)
        generated = {path for path, declared in self._declared.items() if declared.is_generated}
        sources = [path for path in sources if path not in generated]
        self.stack = self._stack(sources)
        self.overview = overview(self.stack, self.files, sources, self._declared)
        # A table that has a script for each database is told once.
        entities = {
            str(each): path for path, declared in self._declared.items() for each in declared.entities
        }
        self._facts = [
            *(Passage(path, route) for path, declared in self._declared.items() for route in declared.routes),
            *(Passage(path, entity) for entity, path in entities.items()),
        ]
        self._fact_index = Index([f"{paths.name(fact.source)} {fact.text}" for fact in self._facts])
        self._finder = Finder([path for path in code if path not in generated], self._declared)

    def has(self, path: str) -> bool:
        return path in self._listed

    def nearest(self, path: str) -> list[str]:
        """A few real paths that may have been meant."""
        name, folder = paths.name(path).lower(), paths.folder(path)
        namesakes = [each for each in self.files if each.lower().endswith(name)]
        neighbours = [each for each in self.files if paths.folder(each) == folder]
        alike = self._finder.alike(path)
        candidates = {*namesakes[:50], *get_close_matches(path[:200], neighbours[:200], _NEAREST), *alike}

        def likeness(each: str) -> float:
            pairs = ((path[:200], each), (name[:200], paths.name(each).lower()))
            return sum(SequenceMatcher(None, *pair).ratio() for pair in pairs)

        return sorted(sorted(candidates), key=likeness, reverse=True)[:_NEAREST]

    def about(self, subjects: Sequence[str], characters: int) -> list[Passage]:
        """Routes and entities, a passage to a file: the best for each subject first, while there is room."""
        rankings = [self._fact_index.best(subject, _FACTS_A_SUBJECT) for subject in subjects]
        chosen: dict[str, list[int]] = {}
        for number in dict.fromkeys(chain.from_iterable(zip_longest(*rankings))):
            if number is None:
                continue
            fact = self._facts[number]
            size = len(fact.text) + (2 if fact.source in chosen else len(fact.source))
            if size <= characters:
                chosen.setdefault(fact.source, []).append(number)
                characters -= size
        return [
            Passage(path, "; ".join(self._facts[number].text for number in sorted(numbers)))
            for path, numbers in sorted(chosen.items())
        ]

    def files_about(self, text: str, most: int = FILES_A_STORY) -> list[Passage]:
        """The likeliest first, each followed by its test."""
        best = self._finder.likeliest(text)[:most]
        found = dict.fromkeys(each for path in best for each in (path, *self._test_of(path)))
        return [Passage(path, self._summary(path)) for path in list(found)[:most]]

    def _stack(self, sources: Sequence[str]) -> str:
        manifests = sorted(filter(is_manifest, self.files), key=lambda path: path.count("/"))[
            :_MOST_MANIFESTS
        ]
        declared = [each for path in manifests for each in dependencies_in(path, read_text(self.root, path))]
        return stack_line(languages_of(sources), languages_of([*chain(*self._tests.values())]), declared)

    def _test_of(self, path: str) -> list[str]:
        """One that is beside another file of the same name is that file's."""
        tests = [
            test
            for test in self._tests.get(paths.subject(path), ())
            if paths.folder(test) == paths.folder(path)
            or not self.has(f"{paths.folder(test)}/{paths.name(path)}")
        ]
        folders = set(path.split("/"))
        return sorted(tests, key=lambda test: (-len(folders & set(test.split("/"))), len(test)))[:1]

    def _summary(self, path: str) -> str:
        return (self._declared.get(path) or declarations_in(path, read_text(self.root, path))).summary
