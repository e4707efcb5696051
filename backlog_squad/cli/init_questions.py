"""The questions of `init`. Each offers what there is, and is asked again until its answer is valid."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import typer

from backlog_squad.cli.team_paths import DOCUMENTS
from backlog_squad.context.code.listing import list_files
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.core.text import fold, printable, shorten
from backlog_squad.formats.board import Placement, Places

_SHOWN = 20
_LIKELY = re.compile(r"spec|requi|prd|funcional|functional")
_NO_SPEC = re.compile(
    r"(readme|licen[sc]e|notice|change(log|s)|contributing|code.of.conduct|security|agents|claude)\..*"
    r"|(requirements.*|constraints|cmakelists|robots)\.txt"
)

Check = Callable[[Placement], object]


def ask_specs(folder: Path, current: Sequence[str], check: Callable[[list[str]], object]) -> list[str]:
    found = [os.path.relpath(folder / path) for path in _documents(folder)]
    _offer(tr("Documents here:"), found)
    default = ", ".join(current or (found if len(found) == 1 else ()))

    def chosen(answer: str) -> list[str]:
        # A file that is dropped on a terminal arrives in quotes, and its name may have a comma.
        whole = answer.strip("'\"")
        parts = (
            [whole] if os.path.lexists(whole) else re.split(r"[,\s]+" if _is_numbers(answer) else ",", answer)
        )
        if not (specs := [_picked(part.strip(" '\""), found) for part in parts if part.strip()]):
            raise UsageError(tr("A backlog needs a spec."))
        return specs

    return chosen(_ask(tr("Specs, by number, path or URL, with commas"), default, lambda a: check(chosen(a))))


def ask_name(suggested: str) -> str:
    def check(answer: str) -> None:
        if not answer:
            raise UsageError(tr("A backlog needs a name."))

    return _ask(tr("The backlog's name"), suggested, check)


def ask_area(places: Places, current: str, check: Check) -> str:
    """Empty for none."""
    areas = [area.replace("\\", "/") for area in places.areas]
    _offer(tr("Areas:"), areas)
    answer = _ask(
        tr("Area of new items, if any"), current, lambda a: a and check(Placement(area=_picked(a, areas)))
    )
    return _picked(answer, areas)


def ask_parent(places: Places, current: str, check: Check) -> int | None:
    def chosen(answer: str) -> int | None:
        if answer and not re.fullmatch(r"#?[1-9]\d{0,8}", answer):
            raise UsageError(tr("Type the Epic's number."))
        return int(answer.removeprefix("#")) if answer else None

    if places.epics:
        say("\n" + tr("Open Epics, the newest first:"))
    for id_, title in places.epics.items():
        say(f"  {id_:>7}  {shorten(title, 80)}")
    question = tr("Number of the Epic to put the Features under, if any")
    return chosen(_ask(question, current, lambda a: a and check(Placement(parent=chosen(a)))))


def say(text: str) -> None:
    typer.echo(printable(text), err=True)


def _documents(folder: Path) -> list[str]:
    """The likeliest first."""
    paths = (path for path in list_files(folder) if path.lower().endswith(DOCUMENTS))
    found = (path for path in paths if not _NO_SPEC.fullmatch(Path(path).name.lower()))
    return sorted(found, key=lambda path: (not _LIKELY.search(fold(path)), path.count("/")))


def _offer(heading: str, choices: Sequence[str]) -> None:
    lines = [f"  {number:>3}  {choice}" for number, choice in enumerate(choices[:_SHOWN], 1)]
    more = (
        [("       " + tr("and {count} more, which you can type", count=len(choices) - _SHOWN))]
        if choices[_SHOWN:]
        else []
    )
    if lines:
        say("\n".join(["", heading, *lines, *more]))


def _is_numbers(answer: str) -> bool:
    return bool(re.fullmatch(r"[\d,\s]+", answer))


def _picked(answer: str, choices: Sequence[str]) -> str:
    return {str(number): choice for number, choice in enumerate(choices[:_SHOWN], 1)}.get(answer, answer)


def _ask(question: str, default: str, check: Callable[[str], object]) -> str:
    shown = printable(f"{question} [{default}]" if default else question)
    while True:
        try:
            typed = str(typer.prompt(shown, default="", show_default=False, err=True)).strip()
        except typer.Abort:
            raise KeyboardInterrupt from None
        answer = "" if typed == "-" else typed or default
        try:
            check(answer)
        except UsageError as error:
            say(str(error))
        else:
            return answer
