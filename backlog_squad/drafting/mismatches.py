"""Reads Jaiminho's verdict on the Stories that he was asked to judge."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from backlog_squad.backlog import lifecycle
from backlog_squad.backlog.assignment import Assignment
from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.item import Item, Objection
from backlog_squad.checks.objections import is_founded
from backlog_squad.core.text import shorten
from backlog_squad.drafting.arguments import as_text


def judged_stories(mismatches: list[Any], draft: Draft, work: Iterable[Assignment]) -> Iterator[Item]:
    """An objection whose quotations are not there is dropped: it is not worth a request to ask again."""
    raised: dict[str, list[Objection]] = defaultdict(list)
    for entry in (entry for entry in mismatches if isinstance(entry, dict)):
        fields = {name: shorten(as_text(entry.get(name) or ""), 600) for name in Objection.model_fields}
        fields["requirement_id"] = draft.spelled(fields["requirement_id"])
        raised[as_text(entry.get("story", ""))].append(Objection(**fields))
    for assignment in work:
        if assignment.judge and (story := draft.get(assignment.parent_key or "")):
            founded = [each for each in raised[story.key] if is_founded(each, story, draft.material)]
            yield lifecycle.judged(story, founded)
