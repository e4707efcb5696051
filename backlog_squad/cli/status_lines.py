"""A backlog's status on one screen. The page and the JSON have what is cut here."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from backlog_squad.backlog.passage_names import name_of, with_names
from backlog_squad.backlog.status import STATES, Card, FeatureStatus, RequirementStatus, State
from backlog_squad.core.messages import tr, tr_list, tr_plural, translatable
from backlog_squad.core.text import shorten
from backlog_squad.formats.marker import field_names
from backlog_squad.formats.status import StatusResult

_LABELS: dict[State, tuple[str, str]] = {
    "done": (translatable("Done"), "green"),
    "doing": (translatable("Doing"), "blue"),
    "todo": (translatable("To do"), "bold"),
    "uncovered": (translatable("Uncovered"), "red"),
}
_LINES_SHOWN = 10


def status_lines(result: StatusResult) -> Iterator[Text]:
    status = result.status
    requirements = {requirement.id: requirement for requirement in result.backlog.requirements}
    done = len(status.in_state("done"))
    yield Text(
        f"{result.backlog.name}: "
        + tr_plural(
            "{done} of {n} requirement done",
            "{done} of {n} requirements done",
            len(status.requirements),
            done=done,
        ),
        "bold",
    )
    yield Text()
    width = max(len(tr(label)) for label, _ in _LABELS.values()) + 1
    for state in STATES:
        label, style = _LABELS[state]
        names = list(map(_requirement, status.in_state(state)))
        yield Text.assemble(
            (f"{tr(label):<{width}}", style), f"{len(names):>3}  {tr_list(names, 12)}".rstrip()
        )
    yield from _section(
        tr("Done by Feature"), list(map(_feature, status.features)), limit=len(status.features)
    )
    yield from _section(
        tr("Open questions (reply with `answer ID TEXT`)"),
        [
            f"{each.question.id}. {shorten(with_names(each.question.text, requirements), 160)}"
            for each in status.open_questions
        ],
    )
    yield from _section(
        tr("Decisions to look at again, since the spec changed"),
        [
            f"{with_names(each.subject, requirements)}: {shorten(each.signed, 160)}"
            for each in status.in_doubt
        ],
    )
    yield from _section(
        tr("Conflicts (end one with `resolve ITEM`)"),
        [f"{_card(card)} ({field_names(fields)})" for card, fields in result.conflicts],
    )
    yield from _section(tr("Warnings"), result.warnings)
    if result.report:
        yield Text()
        yield Text.assemble((f"{tr('Page')}  ", "bold"), result.report)


def _section(title: str, lines: Sequence[str], limit: int = _LINES_SHOWN) -> Iterator[Text]:
    if lines:
        yield Text()
        yield Text(title, "bold")
        yield from (Text(f"  {line}") for line in lines[:limit])
    if lines[limit:]:
        yield Text(("  " + tr("and {count} more", count=len(lines) - limit)), "dim")


def _requirement(each: RequirementStatus) -> str:
    return name_of(each.requirement) + (f" ({tr('adopted')})" if any(s.adopted for s in each.stories) else "")


def _feature(each: FeatureStatus) -> str:
    points = (
        tr("{done:g}/{total:g} points", done=each.points("done"), total=each.points())
        if each.points()
        else tr("no points")
    )
    stories = tr("{done}/{total} Stories", done=each.count("done"), total=len(each.stories))
    return f"{points:>14}  {stories:>13}  {_card(each.feature) if each.feature else tr('With no Feature')}"


def _card(card: Card) -> str:
    return f"#{card.id} {shorten(card.title, 70)}" + (f" ({tr('adopted')})" if card.adopted else "")
