"""Where a new item goes when no option says: with the items that it belongs to."""

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.formats.board import Placement
from backlog_squad.sync.survey import Survey


def beside_the_features(given: Placement, backlog: Backlog, seen: Survey) -> Placement:
    """In the area of the backlog's Features, if they share one."""
    found = (seen.items.get(feature.key) for feature in backlog.live(ItemType.FEATURE))
    areas = {feature.area for feature in found if feature and feature.in_project}
    return given if given.area or len(areas) != 1 else given.but(area=areas.pop())


def under_its_parent(given: Placement, item: Item, seen: Survey) -> Placement:
    """A Story takes its Feature's area, and a Task its Story's area and sprint."""
    parent = seen.items.get(item.parent_key or "")
    if not parent or not parent.in_project:
        return given
    sprint = parent.iteration if item.type is ItemType.TASK else None
    return given.but(area=given.area or parent.area, iteration=given.iteration or sprint)
