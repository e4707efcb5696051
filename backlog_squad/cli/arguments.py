"""The arguments that several commands share, and how they become typed values."""

import sys
from collections.abc import Sequence
from typing import Annotated, Literal

import typer

from backlog_squad.core.errors import UsageError
from backlog_squad.core.extras import require_extra
from backlog_squad.core.messages import tr
from backlog_squad.core.text import fold, printable, shorten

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
_YES_OR_NO = dict.fromkeys(("y", "yes", "s", "sim", "si"), True) | dict.fromkeys(("n", "no", "nao"), False)


def one_line(flag: str, value: str | None, limit: int = 200) -> str | None:
    if value is None:
        return None
    line = " ".join(printable(value).split())
    if not 0 < len(line) <= limit:
        raise UsageError(tr("{flag} must have 1 to {limit} characters.", flag=flag, limit=limit))
    return line


def field_values(pairs: Sequence[str]) -> dict[str, str]:
    fields = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or not name.strip():
            raise UsageError(
                tr(
                    "--field takes Ref.Name=value, as in Custom.Team=Blue, not {pair!r}.",
                    pair=shorten(pair, 60),
                )
            )
        fields[name.strip()] = value
    return fields


def section_areas(pairs: Sequence[str]) -> dict[str, str]:
    areas = {}
    for pair in pairs:
        section, _, area = (part.strip() for part in pair.rpartition("="))
        if not section or not area:
            raise UsageError(
                tr(
                    '--areas takes SECTION=AREA, as in "Reports=Shop/BI", not {pair!r}.',
                    pair=shorten(pair, 60),
                )
            )
        areas[section] = area
    return areas


def confirmed(question: str, yes: bool) -> bool:
    if yes:
        return True
    if not sys.stdin or not sys.stdin.isatty():
        raise UsageError(tr("Nothing was changed: there is no terminal to ask in. Pass --yes to go ahead."))
    return asked_yes_or_no(question, default=False)


def asked_yes_or_no(question: str, default: Literal[False] | None) -> bool:
    """An answer in any of our languages counts, whichever the question is in."""
    shown = f"{question} {tr('[y/n]') if default is None else tr('[y/N]')}"
    while True:
        try:
            typed = fold(typer.prompt(shown, default="", show_default=False, err=True))
        except typer.Abort:
            raise KeyboardInterrupt from None
        if (answer := _YES_OR_NO.get(typed) if typed else default) is not None:
            return answer


def require_screen() -> None:
    require_extra("tui", "textual")
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        raise UsageError(tr("This needs a terminal. `run`, `council` and `flow edit` work without one."))
