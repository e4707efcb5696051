"""Finds and reads backlog-squad.toml, the file in which a team lists its backlogs."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr, tr_list, translatable
from backlog_squad.core.text import fold, shorten

TEAM_FILE = "backlog-squad.toml"
TEAM_FILE_VERSION = 1
_SIZE_LIMIT = 200_000
_BACKSLASH = translatable(
    "Between double quotes a backslash begins an escape: write / in its place, or use single quotes."
)


@dataclass(frozen=True)
class Entry:
    """One [[backlog]], as it was typed."""

    file: Path
    keys: Mapping[str, Any]

    @property
    def name(self) -> str | None:
        """A file's only backlog may go by its spec's title."""
        return self.keys.get("name")

    def mistake(self, key: str, problem: str) -> UsageError:
        backlog = f', backlog "{self.name}"' if self.name else ""
        return UsageError(
            tr(
                "{file}{backlog}, key {key}: {problem}",
                file=self.file,
                backlog=backlog,
                key=shorten(key, 80),
                problem=problem,
            )
        )


@dataclass(frozen=True)
class TeamFile:
    path: Path
    text: str
    entries: tuple[Entry, ...]

    def named(self, name: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.name and fold(entry.name) == fold(name)), None)

    def only(self) -> Entry:
        if not self.entries:
            raise UsageError(tr("{path} has no [[backlog]]. `backlog-squad init` adds one.", path=self.path))
        if len(self.entries) > 1:
            raise UsageError(
                tr(
                    "{path} has several backlogs. Choose with --name: {names}.",
                    path=self.path,
                    names=tr_list(self.names),
                )
            )
        return self.entries[0]

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self.entries if entry.name]


def backlog_entry(name: str | None) -> Entry | None:
    """That of --name, else the only one. None with no team file, or for a name that it does not list."""
    team = find_team_file()
    if not team:
        return None
    return team.named(name) if name else team.only()


def backlog_name(name: str | None) -> str | None:
    """--name, which defaults to the team file's backlog."""
    entry = None if name else backlog_entry(None)
    return entry.name if entry else name


def find_team_file() -> TeamFile | None:
    """Outside a repository only the working folder counts, since a folder above it may be anybody's."""
    here = Path.cwd()
    folders = [here, *here.parents]
    top = next((n for n, folder in enumerate(folders) if (folder / ".git").exists()), 0)
    paths = (folder / TEAM_FILE for folder in folders[: top + 1])
    path = next((path for path in paths if path.exists() or path.is_symlink()), None)
    return parse_team_file(read_team_text(path), path) if path else None


def parse_team_file(text: str, path: Path) -> TeamFile:
    data = _parsed(text, path)
    version = data.get("version")
    if type(version) is not int or version < 1:
        raise UsageError(
            tr(
                "{path} must begin with the line: version = {team_file_version}",
                path=path,
                team_file_version=TEAM_FILE_VERSION,
            )
        )
    if version > TEAM_FILE_VERSION:
        raise UsageError(
            tr(
                "{path} has version {version}, from a newer backlog-squad. Upgrade backlog-squad.",
                path=path,
                version=version,
            )
        )
    for key in data.keys() - {"version", "backlog"}:
        raise UsageError(
            tr(
                "{path}, key {key}: all but version belongs under a [[backlog]] line.",
                path=path,
                key=shorten(key, 80),
            )
        )
    tables = data.get("backlog", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise UsageError(
            tr("{path}, key backlog: begin each backlog with [[backlog]], in double brackets.", path=path)
        )
    team = TeamFile(path, text, tuple(Entry(path, table) for table in tables))
    for entry in team.entries:
        _check(entry, team)
    return team


def nearest(typed: str, choices: Iterable[str]) -> str:
    """The end of a message: the choice that was probably meant, else all of them."""
    spellings = {fold(choice): choice for choice in choices}
    if close := get_close_matches(fold(typed[:200]), spellings, n=1):
        return tr('Did you mean "{spellings}"?', spellings=spellings[close[0]])
    return tr("Choose from: {spellings}.", spellings=tr_list(list(spellings.values()))) if spellings else ""


def read_team_text(path: Path) -> str:
    from backlog_squad.intake.encoding import read_small_text

    if path.is_symlink() or not path.is_file():
        raise UsageError(tr("{path} must be a plain file, and not a link or a folder.", path=path))
    too_large = tr(
        "{path} is larger than the {size_limit} kB that a team file may be.",
        path=path,
        size_limit=_SIZE_LIMIT // 1000,
    )
    return read_small_text(path, _SIZE_LIMIT, too_large)


def _parsed(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]
        raise UsageError(
            tr(
                "{path} is not valid TOML: {error}. {cause}", path=path, error=error, cause=_cause(line)
            ).rstrip()
        ) from None


def _cause(line: str) -> str:
    if "\\" in line:
        return _BACKSLASH
    if re.search("[“”‘’]", line):
        return tr('That line has curly quotes: write " in their place.')
    if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return tr("A merge conflict was left in it.")
    return tr('Write each line as key = "text", key = 12 or key = ["a", "b"].')


def _check(entry: Entry, team: TeamFile) -> None:
    name = entry.keys.get("name")
    if name is None and len(team.entries) > 1:
        raise entry.mistake("name", tr("each of several backlogs needs one."))
    if name is not None and not (isinstance(name, str) and name.strip()):
        raise Entry(entry.file, {}).mistake("name", tr('it takes text in quotes, as in name = "Refunds".'))
    if name and team.named(name) is not entry:
        raise entry.mistake("name", tr("two backlogs have this name."))
    for key, value in entry.keys.items():
        # "specs\refunds.md" is valid TOML, with a carriage return in it.
        if any(re.search("[\x00-\x1f]", text) for text in _texts(value)):
            raise entry.mistake(
                key, tr("it holds a line break or a control character. {backslash}", backslash=tr(_BACKSLASH))
            )


def _texts(value: Any) -> Iterator[str]:
    inner = [*value, *value.values()] if isinstance(value, dict) else value
    return (each for each in (inner if isinstance(inner, list) else [inner]) if isinstance(each, str))
