"""`init`."""

import json
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from backlog_squad.cli.arguments import Yes, confirmed, one_line
from backlog_squad.cli.flag_groups import values_of, with_flag_groups
from backlog_squad.cli.run import PlacementFlags, RunFlags
from backlog_squad.cli.spec_flags import SpecFlags
from backlog_squad.cli.team_backlog import entries_with, with_entry
from backlog_squad.cli.team_file import TEAM_FILE, Entry, TeamFile, find_team_file
from backlog_squad.cli.team_keys import FOR_ONE_COMMAND, flag_value, keys_of
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.core.text import printable

if TYPE_CHECKING:
    from backlog_squad.wiring import Context


@partial(with_flag_groups, without=FOR_ONE_COMMAND - {"local"})
def init(command: typer.Context, *, flags: RunFlags, yes: Yes = False) -> None:
    """Write backlog-squad.toml, from a few questions or from these flags. It adds to one that exists."""
    from backlog_squad.cli.progress import session
    from backlog_squad.cli.team_writing import save, with_keys

    team = find_team_file() or TeamFile(Path.cwd() / TEAM_FILE, "", ())
    asking = not yes and bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())
    flags.where.placement()  # Refuses a pair with no "=" while it is still a flag.
    with session(command) as (context, _):
        setting_up = _SettingUp(command, context, team, flags)
        old = setting_up.choose_backlog(asking)
        if asking:
            setting_up.ask_where(old)
        changed, new = with_keys(team, old, setting_up.keys)
        setting_up.try_out(new)
    if changed.text == team.text:
        typer.echo(printable(tr("{path} already says that.", path=team.path)))
        return
    if old and (lost := _overwritten(old.keys, new.keys)):
        typer.echo(
            printable(
                "\n".join([tr('In {path}, this changes "{name}":', path=team.path, name=new.name), *lost])
            ),
            err=True,
        )
        if not confirmed(tr("Go ahead?"), yes):
            typer.echo(tr("Nothing was saved."), err=True)
            raise typer.Exit(1)
    save(changed, team)
    choice = f' --name "{new.name}"' if len(changed.entries) > 1 else ""
    typer.echo(
        printable(
            tr(
                "Saved {path}. Commit it. For a preview: backlog-squad --dry-run{choice}",
                path=team.path,
                choice=choice,
            )
        )
    )


class _SettingUp:
    """Gathers one backlog's keys: from the flags, then from the person and the board."""

    def __init__(self, command: typer.Context, context: "Context", team: TeamFile, flags: RunFlags) -> None:
        self._command = command
        self._context = context
        self._team = team
        self._flags = flags
        self._declared = keys_of(RunFlags)
        self.keys: dict[str, Any] = {"name": "", "specs": []}
        """These two come first in the file."""
        given = values_of(flags)
        for key in self._declared.values():
            if given[key.flag] is not None and given[key.flag] is not False:
                self._set(key.name, given[key.flag])

    def choose_backlog(self, asking: bool) -> Entry | None:
        """Settles the name and the specs. Gives the backlog that the file has for them, if any."""
        from backlog_squad.cli.init_questions import ask_name, ask_specs, say
        from backlog_squad.service.init import suggested_name

        team, name, specs = self._team, one_line("--name", self._flags.name), self._flags.what.spec or []
        old = team.named(name) if name else None
        if not (name or specs) and team.entries and (len(team.entries) == 1 or not asking):
            old = team.only()
        if asking:
            say(tr("Enter keeps what is in brackets, and - clears it."))
        if not specs:
            specs = flag_value(old, self._declared["specs"]) if old and "specs" in old.keys else []
            if asking:
                specs = ask_specs(
                    team.path.parent, specs, lambda typed: SpecFlags(spec=typed).read(self._command)
                )
            if not specs:
                raise UsageError(
                    tr("Name the specs, as in `init specs/refunds.md`, or run `init` at a terminal.")
                )
        if not name:
            old = next(iter(entries_with(team, specs)), old)
            name = old.name if old else None
            if not name:
                spec = replace(self._flags.what, spec=specs).read(self._command)
                name = suggested_name(self._context, spec, local=self._flags.local)
            name = ask_name(name) if asking else name
            if not name:
                raise UsageError(
                    tr("The board has an unrelated backlog with this spec's title. Give a --name.")
                )
        old = team.named(name) or next((each for each in entries_with(team, specs) if not each.name), None)
        self.keys["name"] = (old and old.name) or name
        self._set("specs", specs)
        if old and old in entries_with(team, specs):
            del self.keys["specs"]
        return old

    def ask_where(self, old: Entry | None) -> None:
        from backlog_squad.cli.init_questions import ask_area, ask_parent
        from backlog_squad.service.init import board_places, try_placement

        local, current = self._flags.local, old.keys if old else {}
        places = board_places(self._context, local=local)
        check = partial(try_placement, self._context, local=local)
        if "area" not in self.keys:
            self.keys["area"] = ask_area(places, str(current.get("area", "")), check)
        if "parent" not in self.keys:
            self.keys["parent"] = ask_parent(places, str(current.get("parent", "")), check) or ""

    def try_out(self, entry: Entry) -> None:
        """Reads the entry as a run will, so that no mistake is saved."""
        from backlog_squad.core.events import Notice
        from backlog_squad.service.init import try_placement

        flags = with_entry(self._command, RunFlags(what=SpecFlags(), where=PlacementFlags()), entry)
        placement = flags.unattended(self._command).placement
        if warning := try_placement(self._context, placement, local=self._flags.local):
            self._context.listener(Notice(warning, warning=True))

    def _set(self, name: str, given: Any) -> None:
        from backlog_squad.cli.team_writing import key_value

        self.keys[name] = key_value(self._declared[name], given, self._team.path.parent)


def _overwritten(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    def shown(value: Any) -> str:
        return "nothing" if value is None else json.dumps(value, ensure_ascii=False, default=str)

    def kept(value: Any, now: Any) -> bool:
        return bool(now == (now | value if isinstance(value, dict) and isinstance(now, dict) else value))

    return [
        (
            "  "
            + tr(
                "{key}: {shown} becomes {other_shown}",
                key=key,
                shown=shown(value),
                other_shown=shown(new.get(key)),
            )
        )
        for key, value in old.items()
        if not kept(value, new.get(key))
    ]
