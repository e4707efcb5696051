"""Which of the team file's backlogs a command means, and its keys in the place of missing flags."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar, cast

import typer

from backlog_squad.cli.flag_groups import from_values, values_of
from backlog_squad.cli.spec_flags import piped
from backlog_squad.cli.team_file import Entry, TeamFile, find_team_file, nearest
from backlog_squad.cli.team_keys import check_keys, flag_value, keys_of
from backlog_squad.cli.team_paths import located
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr, tr_list
from backlog_squad.core.text import fold, printable

Flags = TypeVar("Flags")
_TAKEN = "backlog_squad.team_keys"


@contextmanager
def team_backlog(command: typer.Context, flags: Flags, *, writes: bool = True) -> Iterator[Flags]:
    """For a command that reads a spec. `flags` is a RunFlags."""
    team, given = find_team_file(), values_of(flags)
    specs, name = given["spec"] or [], given["name"]
    if team and not specs and piped(command).strip():
        entry = _of_piped(team, name, piped(command))
        flags = from_values(type(flags), given | {"spec": ["-"]})
    else:
        entry = entry_meant(team, name, specs, writes=writes) if team else None
    if entry:
        flags = with_entry(command, flags, entry)
        if not values_of(flags)["spec"]:
            raise entry.mistake("specs", tr('it is missing. Add specs = ["FILE"].'))
        typer.echo(
            printable(tr('Using "{name}" of {file}.', name=entry.name or tr("the backlog"), file=entry.file)),
            err=True,
        )
    try:
        yield flags
    except UsageError as error:
        raise UsageError(with_its_key(command, str(error))) from error


def entry_meant(
    team: TeamFile, name: str | None, specs: Sequence[str], *, writes: bool = True
) -> Entry | None:
    """Naming a backlog's specs names that backlog, so that forgetting --name does not start another."""
    if name and (entry := team.named(name)):
        return entry
    if name and team.names:
        if specs:
            return None
        raise UsageError(
            tr(
                '{path} has no backlog "{name}". {nearest}',
                path=team.path,
                name=name,
                nearest=nearest(name, team.names),
            )
        )
    if not specs:
        return team.only()
    if len(exact := entries_with(team, specs)) == 1:
        return exact[0]
    sharing = [entry for entry in team.entries if _typed_places(specs) & _places(entry)]
    if sharing and writes and not name:
        names = tr_list([f'"{entry.name or tr("the backlog")}"' for entry in sharing])
        raise UsageError(
            tr(
                "{path} lists some of these specs under {names}. To run a backlog as it is listed, "
                "leave them out. To run just these, say which backlog they are for with --name.",
                path=team.path,
                names=names,
            )
        )
    return None


def entries_with(team: TeamFile, specs: Sequence[str]) -> list[Entry]:
    """Those that list exactly these specs."""
    return [entry for entry in team.entries if _places(entry) == _typed_places(specs)]


def with_entry(command: typer.Context, flags: Flags, entry: Entry) -> Flags:
    """A flag wins. One that takes NAME=VALUE wins only for that name."""
    keys, values, taken = keys_of(type(flags)), values_of(flags), []
    check_keys(entry, keys)
    # The first spec gives the title, so the file's order holds however they were typed.
    if _typed_places(values["spec"] or ()) == _places(entry):
        values["spec"] = None
    if entry.name:
        values["name"] = None
    for key in (keys[name] for name in entry.keys):
        given = values[key.flag]
        if key.shape == "table":
            overruled = set(map(_left_side, given or ()))
            kept = (pair for pair in flag_value(entry, key) if _left_side(pair) not in overruled)
            values[key.flag] = [*kept, *(given or ())]
        elif given is None or given is False:
            values[key.flag] = flag_value(entry, key)
        taken += [] if given else [key.name]
    if isinstance(values["flow"], Path):
        use_team_flow(command, values["flow"])
        values["flow"] = None
    command.meta[_TAKEN] = (entry, taken)
    return cast(Flags, from_values(type(flags), values))


def use_team_flow(command: typer.Context, path: Path) -> None:
    """It does not become --flow, which would need no trust."""
    wire = command.obj
    command.obj = lambda: replace(wire(), team_flow=path)


def with_its_key(command: typer.Context, problem: str) -> str:
    """A problem begins with the flag that it is about. If the team file gave the value, it says so."""
    entry, taken = command.meta.get(_TAKEN, (None, ()))
    flag, _, rest = problem.partition(" ")
    key = flag.removeprefix("--")
    return str(entry.mistake(key, rest)) if flag != key and key in taken else problem


def _left_side(pair: str) -> str:
    return fold(pair.partition("=")[0])


def _of_piped(team: TeamFile, name: str | None, content: bytes) -> Entry | None:
    """`cat spec.md | backlog-squad` means what `backlog-squad spec.md` does."""
    places = {place for entry in team.entries for place in _places(entry)}
    same = sorted(place for place in places if _holds(Path(place), content))
    return entry_meant(team, name, same[:1] or ["-"])


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.stat().st_size == len(content) and path.read_bytes() == content
    except OSError:
        return False


def _typed_places(specs: Sequence[str]) -> set[str]:
    return {spec if "://" in spec else os.path.realpath(spec) for spec in specs}


def _places(entry: Entry) -> set[str]:
    typed: Any = entry.keys.get("specs", [])
    specs = map(str, typed if isinstance(typed, list) else [typed])
    return {spec if "://" in spec else located(entry, spec) for spec in specs}
