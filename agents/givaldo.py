"""Givaldo, the tech lead: writes the Stories, and mends what the checks find in them."""

from collections import defaultdict

from agents._base import Batch, ToolAgent
from backlog_squad.backlog import lifecycle
from backlog_squad.backlog.assignment import Assignment
from backlog_squad.backlog.item import ItemType
from backlog_squad.backlog.questions import without_repeated_questions
from backlog_squad.checks.findings import findings_of
from backlog_squad.core.events import Repairing
from backlog_squad.drafting.brief import in_full
from backlog_squad.drafting.loads import Load, loads_below, new_items

REPAIR_ROUNDS = 2


class Givaldo(ToolAgent):
    kind = ItemType.STORY

    def complete(self) -> None:
        super().complete()
        tried: set[str] = set()
        for _ in range(REPAIR_ROUNDS):
            if not (repairs := self._repairs(tried)):
                break
            reasons = (reason for work in repairs for found in work.revise.values() for reason in found)
            self.job.listener(Repairing(self.stage, tuple(reasons)))
            self.perform(repairs)
        draft = self.job.draft
        fresh = {item.key for item in draft.backlog().items if item.needs_check}
        draft.put(without_repeated_questions(draft.backlog(), fresh))
        draft.put([lifecycle.checked(item) for item in draft.backlog().items if item.needs_check])

    def loads_below(self, work: Batch) -> list[Load]:
        waiting = sum(story.needs_tasks for story in self.job.draft.backlog().live(self.kind))
        coming = sum(new_items(each, self.kind, self.job.rules) for each in work)
        return loads_below(self.kind, waiting + coming, 0, self.job.rules)

    def _repairs(self, tried: set[str]) -> Batch:
        """Only Stories written in this draft: a finding that outlived its repairs is not paid for again.

        A Story that came back from a repair as it went is not sent a second time.
        """
        backlog = self.job.draft.backlog()
        fresh = {item.key: item for item in backlog.items if item.needs_check and item.editable}
        fresh = {key: item for key, item in fresh.items() if str(in_full(item)) not in tried}
        found: dict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)
        for finding in findings_of(backlog) if fresh else ():
            # Whether an objection still stands is for Jaiminho to say, at his next turn.
            mendable = finding.kind == "error" and finding.code != "mismatch"
            if mendable and finding.keys and (story := fresh.get(finding.keys[0])):
                reasons = found[story.parent_key or ""]
                reasons[story.key] = (*reasons.get(story.key, ()), finding.message)
        tried.update(str(in_full(fresh[key])) for revise in found.values() for key in revise)
        return [Assignment(self.job.draft.get(key), revise=revise) for key, revise in found.items()]
