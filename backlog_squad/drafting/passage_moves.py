"""Mimi overrules the reader: a passage of the background is to be built, or a requirement is not.

Each function takes passage ids with their reasons, and gives what it would not accept.
"""

from dataclasses import replace

from backlog_squad.backlog.assignment import Assignment
from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.reclaiming import reclaimable
from backlog_squad.backlog.validation import may_be_dismissed
from backlog_squad.core.text import shorten

WorkByParent = dict[str | None, Assignment]


def reclaim(passages: list[tuple[str, str]], draft: Draft, work: WorkByParent) -> list[str]:
    """Changes the draft and the work at once, since the items of this same reply cite them."""
    problems = []
    candidates = reclaimable(draft.head.set_aside) if passages and None in work else {}
    for name, reason in passages:
        if (id_ := name.strip("[]")) not in candidates:
            problems.append(f"{shorten(name, 30)} cannot be reclaimed: it is no id in `background`.")
        elif not reason:
            problems.append(f"{id_} cannot be reclaimed without a reason.")
        elif id_ not in draft.requirements:
            draft.reclaim(candidates[id_], reason)
            work[None] = replace(work[None], cover=(*work[None].cover, id_))
    return problems


def set_aside(
    passages: list[tuple[str, str]], draft: Draft, work: WorkByParent, dismissed: dict[str, str]
) -> list[str]:
    """Those that it accepts go into `dismissed`, to be saved with the reply."""
    problems = []
    cover = set(work[None].cover) if None in work else set()
    for name, reason in passages:
        id_ = draft.spelled(name)
        if id_ not in cover or not may_be_dismissed(draft.requirements.get(id_)):
            problems.append(
                f"{shorten(name, 30)} cannot be set aside: it is no unlabelled passage in `cover`."
            )
        elif not reason:
            problems.append(f"{id_} cannot be set aside without a reason.")
        else:
            dismissed[id_] = reason
    if dismissed and len(dismissed) + len(draft.head.dismissed) == len(draft.requirements):
        problems.append("The whole spec cannot be set aside.")
        dismissed.clear()
    return problems
