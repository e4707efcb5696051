"""Mimi, the product owner: groups the requirements into Features."""

from agents._base import Batch, ToolAgent
from backlog_squad.backlog.item import ItemType
from backlog_squad.drafting import schedule
from backlog_squad.drafting.loads import Load, loads_below


class Mimi(ToolAgent):
    kind = ItemType.FEATURE

    def complete(self) -> None:
        """A large spec is grouped in one short reply, and its Features are then written side by side."""
        work = self.owed()
        if work and schedule.groups_first(work[0], self.job.rules, self.job.crew.pace(self.name)):
            self.perform(work, grouping_only=True)
            work = self.owed()
        self.perform(work, revising=any(f.outdated and f.description for f in self.job.draft.children(None)))

    def loads_below(self, work: Batch) -> list[Load]:
        unwritten = [
            feature
            for feature in self.job.draft.children(None)
            if not (feature.description or feature.adopted)
        ]
        requirements = sum(len(feature.requirement_ids) for feature in unwritten)
        below = loads_below(self.kind, len(unwritten), requirements, self.job.rules)
        return below or super().loads_below(work)
