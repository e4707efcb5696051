"""Requirements that the team sends to another area of the board than the backlog's own."""

from collections import Counter
from collections.abc import Iterable, Mapping

from backlog_squad.backlog.item import Item

Areas = Mapping[str, str]
"""Requirement id to area. An id that is absent stays in the backlog's own area, which is written as ""."""


def by_area(ids: Iterable[str], areas: Areas) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for id_ in ids:
        groups.setdefault(areas.get(id_, ""), []).append(id_)
    return groups


def area_of(feature: Item, areas: Areas) -> str:
    """That of most of its requirements, since a person may mix them in a plan. The first wins a tie."""
    counts = Counter(areas.get(id_, "") for id_ in feature.requirement_ids)
    return max(counts, key=counts.__getitem__, default="")
