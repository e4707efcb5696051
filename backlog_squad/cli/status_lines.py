"""A backlog's status on one screen. The page and the JSON have what is cut here."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from backlog_squad.backlog.passage_names import name_of, with_names
from backlog_squad.backlog.status import STATES, Card, FeatureStatus, RequirementStatus, State
from backlog_squad.core.text import listed, shorten
from backlog_squad.formats.status import StatusResult

_LABELS: dict[State, tuple[str, str]] = {
    "done": ("Done", "green"),
    "doing": ("Doing", "blue"),
    "todo": ("To do", "bold"),
    "uncovered": ("Uncovered", "red"),
}
_LINES_SHOWN = 10


def status_lines(result: StatusResult) -> Iterator[Text]:
    status = result.status
    requirements = {requirement.id: requirement for requirement in result.backlog.requirements}
    done = len(status.in_state("done"))
    yield Text(f"{result.backlog.name}: {done} of {len(status.requirements)} requirements done", "bold")
    yield Text()
    for state in STATES:
        label, style = _LABELS[state]
        names = list(map(_requirement, status.in_state(state)))
        yield Text.assemble((f"{label:<10}", style), f"{len(names):>3}  {listed(names, 12)}".rstrip())
    yield from _section("Done by Feature", list(map(_feature, status.features)), limit=len(status.features))
    yield from _section(
        "Open questions (reply with `answer ID TEXT`)",
        [
            f"{each.question.id}. {shorten(with_names(each.question.text, requirements), 160)}"
            for each in status.open_questions
        ],
    )
    yield from _section(
        "Decisions to look at again, since the spec changed",
        [
            f"{with_names(each.subject, requirements)}: {shorten(each.signed, 160)}"
            for each in status.in_doubt
        ],
    )
    yield from _section(
        "Conflicts (end one with `resolve ITEM`)",
        [f"{_card(card)} ({', '.join(fields)})" for card, fields in result.conflicts],
    )
    yield from _section("Warnings", result.warnings)
    if result.report:
        yield Text()
        yield Text.assemble(("Page  ", "bold"), result.report)


def _section(title: str, lines: Sequence[str], limit: int = _LINES_SHOWN) -> Iterator[Text]:
    if lines:
        yield Text()
        yield Text(title, "bold")
        yield from (Text(f"  {line}") for line in lines[:limit])
    if lines[limit:]:
        yield Text(f"  and {len(lines) - limit} more", "dim")


def _requirement(each: RequirementStatus) -> str:
    return name_of(each.requirement) + (" (adopted)" if any(s.adopted for s in each.stories) else "")


def _feature(each: FeatureStatus) -> str:
    points = f"{each.points('done'):g}/{each.points():g} points" if each.points() else "no points"
    stories = f"{each.count('done')}/{len(each.stories)} Stories"
    return f"{points:>14}  {stories:>13}  {_card(each.feature) if each.feature else 'With no Feature'}"


def _card(card: Card) -> str:
    return f"#{card.id} {shorten(card.title, 70)}" + (" (adopted)" if card.adopted else "")
