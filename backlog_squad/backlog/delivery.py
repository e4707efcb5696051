"""Sets the versions that a Story delivers on the board against those of today's spec."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.citations import renumbering
from backlog_squad.backlog.item import Item
from backlog_squad.backlog.passage_names import PASSAGE_ID
from backlog_squad.backlog.versions import meaning, same_version

Versions = Mapping[str, str]
"""Requirement id to version. For what a Story delivers, the id is the one that the board shows."""


@dataclass(frozen=True)
class Difference:
    renumbered: dict[str, str]
    """The id on the board to today's, for requirements that are otherwise the same."""
    old: dict[str, str]
    """What the board says, and the spec no longer does."""
    new: dict[str, str]
    """What the spec says, and the board does not."""


class Deliveries:
    def __init__(self, backlog: Backlog, delivered: Mapping[str, Versions]) -> None:
        """`delivered` is by Story key."""
        self._backlog = backlog
        self._delivered = delivered

    @cached_property
    def versions(self) -> dict[str, str]:
        return self._backlog.versions()

    def difference(self, story: Item) -> Difference:
        old, new, renumbered = dict(self._delivered.get(story.key, {})), {}, {}
        for id_ in story.requirement_ids:
            version = self.versions.get(id_, "")
            # Ids are ignored only in a requirement that has not changed: citing RF02 for RF01 is a change.
            same = same_version if id_ in story.changed else self._same_but_for_ids
            was = next((was for was in (id_, *old) if was in old and same(old[was], version)), None)
            if was is None:
                new[id_] = version
                continue
            del old[was]
            if was != id_ and not PASSAGE_ID.fullmatch(id_):
                renumbered[was] = id_
        return Difference(renumbered, old, new)

    def missed(self, story: Item) -> dict[str, str]:
        """The requirements that it cites and does not deliver, each with the version that it has, if any."""
        difference = self.difference(story)
        return {
            id_: story.changed.get(id_) or difference.old.get(id_, "")
            for id_, version in difference.new.items()
            if meaning(version) not in story.confirmed
        }

    def _same_but_for_ids(self, delivered: str, version: str) -> bool:
        """A requirement that cites another has not changed when only that one's number has."""
        return same_version(delivered, version) or same_version(*map(self._without_ids, (delivered, version)))

    @cached_property
    def _without_ids(self) -> Callable[[str], str]:
        ids = {*self.versions, *(id_ for versions in self._delivered.values() for id_ in versions)}
        return renumbering(dict.fromkeys(ids, "#"))
