"""The arguments that several commands share, and how they become typed values."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from backlog_squad.core.errors import UsageError
from backlog_squad.core.extras import require_extra
from backlog_squad.core.text import printable, shorten

RunArgument = Annotated[str | None, typer.Argument(metavar="[RUN]", help="A run's id. By default, the last.")]
Strict = Annotated[bool, typer.Option("--strict", help="Exit 3 while the checks still find an error.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Local = Annotated[bool, typer.Option("--local", help="Use the local board, whatever is set.")]
FlowOption = Annotated[
    str | None,
    typer.Option("--flow", metavar="FLOW", help="A flow file, or one of default, reviewed, council, spec."),
]
MaxRequests = Annotated[
    int | None, typer.Option(metavar="N", min=0, help="Stop cleanly after this many model requests.")
]
MaxObsolete = Annotated[
    float | None,
    typer.Option(
        metavar="PERCENT", min=0, max=100, help="Refuse if more of the Stories would become obsolete."
    ),
]
BacklogName = Annotated[
    str | None,
    typer.Option(help="The backlog's identity. By default the team file's, else the spec's title."),
]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask.")]


def one_line(flag: str, value: str | None, limit: int = 200) -> str | None:
    if value is None:
        return None
    line = " ".join(printable(value).split())
    if not 0 < len(line) <= limit:
        raise UsageError(f"{flag} must have 1 to {limit} characters.")
    return line


def field_values(pairs: Sequence[str]) -> dict[str, str]:
    fields = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or not name.strip():
            raise UsageError(
                f"--field takes Ref.Name=value, as in Custom.Team=Blue, not {shorten(pair, 60)!r}."
            )
        fields[name.strip()] = value
    return fields


def section_areas(pairs: Sequence[str]) -> dict[str, str]:
    areas = {}
    for pair in pairs:
        section, _, area = (part.strip() for part in pair.rpartition("="))
        if not section or not area:
            raise UsageError(
                f'--areas takes SECTION=AREA, as in "Reports=Shop/BI", not {shorten(pair, 60)!r}.'
            )
        areas[section] = area
    return areas


def confirmed(question: str, yes: bool) -> bool:
    if yes:
        return True
    if not sys.stdin or not sys.stdin.isatty():
        raise UsageError("Nothing was changed: there is no terminal to ask in. Pass --yes to go ahead.")
    try:
        return typer.confirm(question, err=True)
    except typer.Abort:
        raise KeyboardInterrupt from None


def require_screen() -> None:
    require_extra("tui", "textual")
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        raise UsageError("This needs a terminal. `run`, `council` and `flow edit` work without one.")
