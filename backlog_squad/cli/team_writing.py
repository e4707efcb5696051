"""Changes the team file, and leaves its comments and its layout as people made them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from backlog_squad.cli.team_file import TEAM_FILE_VERSION, Entry, TeamFile, parse_team_file, read_team_text
from backlog_squad.cli.team_keys import Key
from backlog_squad.core.errors import UsageError, os_reason
from backlog_squad.core.messages import tr


def key_value(key: Key, given: Any, folder: Path) -> Any:
    """A flag's value as the file holds it."""
    if key.shape == "table":
        split = str.partition if key.name == "field" else str.rpartition
        return {name.strip(): value.strip() for name, _, value in (split(pair, "=") for pair in given)}
    if key.shape == "list":
        return [_one(key, each, folder) for each in given]
    return _one(key, given, folder)


def _new_file() -> str:
    comments = (
        tr("Each key is a flag of `backlog-squad run`, and paths start at this folder."),
        tr("A name identifies its backlog on the board, so changing it starts another."),
    )
    return "".join(f"# {line}\n" for line in comments) + f"version = {TEAM_FILE_VERSION}\n"


def with_keys(team: TeamFile, entry: Entry | None, changes: Mapping[str, Any]) -> tuple[TeamFile, Entry]:
    """With no `entry`, a backlog is added. An empty text removes its key, and a table is added to."""
    text = team.text.replace("\r\n", "\n") or _new_file()
    text = text.rstrip("\n") + ("\n" if entry else "\n\n[[backlog]]\n")
    position = team.entries.index(entry) if entry else len(team.entries)
    try:
        document: Any = tomlkit.parse(text)
    except TOMLKitError as error:
        raise UsageError(
            tr("{path} is laid out in a way that `init` cannot add to. Edit it yourself.", path=team.path)
        ) from error
    table = document["backlog"][position]
    # The comments above the next [[backlog]] are parsed as this one's end, and new keys belong before them.
    body = table.value.body
    below: list[Any] = []
    while body and body[-1][0] is None:
        below.insert(0, body.pop())
    for name, value in changes.items():
        if value == "":
            table.pop(name, None)
        elif isinstance(value, dict):
            if not isinstance(table.get(name), dict):
                table[name] = tomlkit.inline_table()
            table[name].update(value)
        elif table.get(name) != value:
            table[name] = value
    body.extend(below)
    text = tomlkit.dumps(document)
    changed = parse_team_file(text.replace("\n", "\r\n") if "\r\n" in team.text else text, team.path)
    return changed, changed.entries[position]


def save(changed: TeamFile, before: TeamFile) -> None:
    path = changed.path
    if (read_team_text(path) if path.exists() else "") != before.text:
        raise UsageError(tr("{path} was changed by something else meanwhile. Run `init` again.", path=path))
    beside = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        beside.write_bytes(changed.text.encode(errors="replace"))
        beside.replace(path)
    except OSError as error:
        raise UsageError(tr("Cannot write {path}: {why}.", path=path, why=os_reason(error))) from error


def _one(key: Key, given: Any, folder: Path) -> Any:
    from backlog_squad.flows.files import BUNDLED
    from backlog_squad.runs.reading import is_url

    is_file = (key.name == "specs" and not is_url(given)) or (
        key.name == "flow" and given not in ("", *BUNDLED)
    )
    if is_file or key.type is Path:
        path = Path(os.path.realpath(given))
        return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()
    if key.name in ("area", "iteration"):
        return given.replace("\\", "/")
    return int(given) if isinstance(given, float) and given.is_integer() else given
