"""A decision that was made for an earlier version of its requirement needs another look."""

from collections.abc import Iterator

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.coverage import covering
from backlog_squad.backlog.decision import in_force
from backlog_squad.backlog.finding import Finding
from backlog_squad.core.messages import tr, tr_list
from backlog_squad.core.text import shorten


def check_decisions(backlog: Backlog) -> Iterator[Finding]:
    citing = covering(backlog.items)
    for decision in in_force(backlog.decisions):
        if decision.in_doubt and decision.requirement_ids:
            ids = [*decision.changed, *(gone.id for gone in decision.lost)]
            yield Finding(
                kind="warning",
                code="old_decision",
                message=tr(
                    '{ids} changed after it was decided that "{text}". Answer {subject} again, to '
                    "confirm that or to replace it.",
                    ids=tr_list(ids),
                    text=shorten(decision.text, 100),
                    subject=decision.subject,
                ),
                keys=tuple(dict.fromkeys(s.key for id_ in decision.requirement_ids for s in citing[id_])),
                requirement_ids=decision.requirement_ids,
            )
