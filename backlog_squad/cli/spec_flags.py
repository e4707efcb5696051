"""What names a spec, for `requirements`, `run` and `plan`."""

import io
import sys
import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, cast

import typer

from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.core.text import shorten

if TYPE_CHECKING:
    from backlog_squad.core.events import Event
    from backlog_squad.core.spec import Role, Spec

_PAGES_A_LINE = 25
_PIPED = "backlog_squad.piped"
_SILENT_SECONDS = 3


@dataclass(frozen=True, kw_only=True)
class SpecFlags:
    spec: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SPEC]...",
            help="Markdown, text, Word, PDF or HTML files, or the URL of a wiki page or a work item. Several "
            "make one backlog. With none, a pipe, else those of backlog-squad.toml.",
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
            raise UsageError(
                tr(
                    "No spec was given. Name a file, pipe one in, or list it in a team file with "
                    "`init`. --help lists the commands."
                )
            )
        roles = dict(map(_role, self.role or ()))
        return read_named(
            self.names,
            roles,
            lambda: command.obj().create_board(False, Clock(), show_reading),
            show_reading,
            io.BytesIO(command.meta[_PIPED]) if _PIPED in command.meta else None,
        )


def piped(command: typer.Context) -> bytes:
    """Empty at a terminal, and under cron, a pipeline's agent or Docker without -i. It is read only once."""
    from backlog_squad.intake.source import from_stream

    if not sys.stdin or sys.stdin.isatty():
        return b""
    if _PIPED not in command.meta:
        # A pipe that will stay silent cannot be told from a slow one, so all we can do is say why we wait.
        text = tr("Waiting for a spec on standard input. For the team file's, close it, as with < /dev/null.")
        notice = threading.Timer(_SILENT_SECONDS, lambda: typer.echo(text, err=True))
        notice.start()
        try:
            command.meta[_PIPED] = from_stream(sys.stdin.buffer).data
        except OSError:  # nohup leaves an input that cannot be read.
            command.meta[_PIPED] = b""
        finally:
            notice.cancel()
    return cast(bytes, command.meta[_PIPED])


def show_reading(event: "Event") -> None:
    from backlog_squad.core.events import PagesRead, Waiting
    from backlog_squad.core.text import printable

    if isinstance(event, PagesRead) and event.done % _PAGES_A_LINE == 0:
        typer.echo(
            printable(
                tr(
                    "Reading {source}: page {done} of {total}",
                    source=event.source,
                    done=event.done,
                    total=event.total,
                )
            ),
            err=True,
        )
    elif isinstance(event, Waiting):
        typer.echo(
            tr("Waiting {seconds:.0f} s: {reason}", seconds=event.seconds, reason=event.reason), err=True
        )


def _role(pair: str) -> tuple[str, "Role"]:
    section, _, role = (part.strip() for part in pair.rpartition("="))
    if not section or role.lower() not in ("requirement", "context", "ignore"):
        raise UsageError(
            tr(
                '--role takes SECTION=requirement, context or ignore, as in "Glossary=requirement", '
                "not {pair!r}.",
                pair=shorten(pair, 60),
            )
        )
    return section, cast("Role", role.lower())
