"""Where a new item goes: to its section's area, where an option says, or with its relatives."""

from collections.abc import Iterable, Sequence

from backlog_squad.backlog.areas import Areas, area_of
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.backlog.reclaiming import reclaimable
from backlog_squad.boards.board import Board
from backlog_squad.core.errors import SquadError, UsageError
from backlog_squad.core.messages import tr
from backlog_squad.core.spec import SECTION_SEPARATOR, Requirement, SetAside, Spec
from backlog_squad.formats.board import Placement
from backlog_squad.intake.roles import names_section, nearest_heading
from backlog_squad.sync.survey import Survey


def areas_of(given: Placement, requirements: Iterable[Requirement], set_aside: Iterable[SetAside]) -> Areas:
    """The innermost section that `areas` names decides. Passages that Mimi may reclaim count too."""
    if not given.areas:
        return {}
    names = sorted(given.areas, key=lambda name: -name.count(">"))
    spellings = {_loosely(area): area for area in given.areas.values()} | {_loosely(given.area or ""): ""}
    passages = [*reclaimable(set_aside).values(), *requirements]
    sections = {}
    for path in set(map(_path, passages)):
        name = next((name for steps in _outwards(path) for name in names if names_section(name, steps)), None)
        sections[path] = spellings[_loosely(given.areas[name])] if name else ""
    return {found.id: area for found in passages if (area := sections[_path(found)])}


def refuse_unknown_sections(given: Placement, spec: Spec) -> None:
    passages = [*spec.requirements, *reclaimable(spec.set_aside).values()] if given.areas else []
    paths = {steps for path in set(map(_path, passages)) for steps in _outwards(path)}
    for name in given.areas:
        if not any(names_section(name, path) for path in paths):
            hint = nearest_heading(name, sorted(path[-1] for path in paths))
            raise UsageError(
                tr(
                    '--areas names "{name}", but no section with requirements has that heading. {hint}',
                    name=name,
                    hint=hint,
                )
            )


def probe_areas(board: Board, given: Placement) -> None:
    """Raises unless items could be created in the backlog's own area, and in each of the others."""
    board.probe(given)
    for area, section in {area: section for section, area in given.areas.items()}.items():
        try:
            board.probe(given.but(area=area))
        except SquadError as error:
            raise type(error)(f'--areas "{section}": {str(error).removeprefix("--area ")}') from error


def beside_the_features(given: Placement, backlog: Backlog, seen: Survey) -> Placement:
    """In the area of the backlog's Features, if they share one. Those of other teams do not count."""
    elsewhere = sent_elsewhere(given, backlog)
    found = (seen.items.get(f.key) for f in backlog.live(ItemType.FEATURE) if f.key not in elsewhere)
    areas = {feature.area for feature in found if feature and feature.in_project}
    return given if given.area or len(areas) != 1 else given.but(area=areas.pop())


def sent_elsewhere(given: Placement, backlog: Backlog) -> dict[str, str]:
    """By key, the area of each Feature that `areas` sends away, and of all that is under it."""
    areas = areas_of(given, backlog.requirements, backlog.set_aside)
    sent: dict[str, str] = {}
    for item in backlog.in_spec_order().items if areas else ():
        if area := sent.get(item.parent_key) if item.parent_key else area_of(item, areas):
            sent[item.key] = area
    return sent


def under_its_parent(given: Placement, item: Item, seen: Survey, *, elsewhere: bool = False) -> Placement:
    """A Story takes its Feature's area, and a Task its Story's area and sprint.

    --area overrules that, except under a Feature that was sent to another team.
    """
    parent = seen.items.get(item.parent_key or "")
    if not parent or not parent.in_project:
        return given
    sprint = parent.iteration if item.type is ItemType.TASK else None
    area = parent.area if elsewhere else given.area or parent.area
    return given.but(area=area, iteration=given.iteration or sprint)


def _path(requirement: Requirement) -> tuple[str, ...]:
    """Its document counts as the outermost section."""
    return (requirement.source, *filter(None, requirement.section.split(SECTION_SEPARATOR)))


def _outwards(path: tuple[str, ...]) -> Sequence[tuple[str, ...]]:
    return [path[:length] for length in range(len(path), 0, -1)]


def _loosely(area: str) -> str:
    return area.lower().replace("\\", "/").strip("/ ")
