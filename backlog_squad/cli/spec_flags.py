"""What names a spec, for `requirements`, `run` and `plan`."""

import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, cast

import typer

from backlog_squad.core.errors import UsageError
from backlog_squad.core.text import shorten

if TYPE_CHECKING:
    from backlog_squad.core.events import Event
    from backlog_squad.core.spec import Role, Spec

_PAGES_A_LINE = 25


@dataclass(frozen=True, kw_only=True)
class SpecFlags:
    spec: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SPEC]...",
            help="Markdown, text, Word, PDF or HTML files, or the URL of a wiki page or a work item. Several "
            "make one backlog. Omit them, or give -, to read a pipe.",
        ),
    ] = None
    role: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SECTION=ROLE", help="Take a section as requirement, context or ignore. May be repeated."
        ),
    ] = None

    @property
    def names(self) -> list[str]:
        return self.spec or ["-"]

    def read(self, command: typer.Context) -> "Spec":
        from backlog_squad.core.clock import Clock
        from backlog_squad.runs.reading import PIPE, read_named

        if PIPE in self.names and (sys.stdin is None or (not self.spec and sys.stdin.isatty())):
            raise UsageError("No spec was given. Name a file, or pipe one in. --help lists the commands.")
        roles = dict(map(_role, self.role or ()))
        return read_named(
            self.names, roles, lambda: command.obj().create_board(False, Clock(), show_reading), show_reading
        )


def show_reading(event: "Event") -> None:
    from backlog_squad.core.events import PagesRead, Waiting
    from backlog_squad.core.text import printable

    if isinstance(event, PagesRead) and event.done % _PAGES_A_LINE == 0:
        typer.echo(printable(f"Reading {event.source}: page {event.done} of {event.total}"), err=True)
    elif isinstance(event, Waiting):
        typer.echo(f"Waiting {event.seconds:.0f} s: {event.reason}", err=True)


def _role(pair: str) -> tuple[str, "Role"]:
    section, _, role = (part.strip() for part in pair.rpartition("="))
    if not section or role.lower() not in ("requirement", "context", "ignore"):
        raise UsageError(
            f'--role takes SECTION=requirement, context or ignore, as in "Glossary=requirement", not '
            f"{shorten(pair, 60)!r}."
        )
    return section, cast("Role", role.lower())
