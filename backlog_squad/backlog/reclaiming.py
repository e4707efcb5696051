"""Code only guesses that a passage is no requirement, so Mimi may take it back."""

from collections.abc import Iterable, Sequence

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.matching import match
from backlog_squad.core.spec import Requirement, SetAside


def reclaimable(set_aside: Iterable[SetAside]) -> dict[str, Requirement]:
    return {
        aside.id: Requirement(
            id=aside.id, text=aside.text, section=aside.section, source=aside.source, labelled=False
        )
        for aside in set_aside
        if aside.id
    }


def still_reclaimed(
    backlog: Backlog, requirements: Sequence[Requirement], set_aside: Sequence[SetAside]
) -> list[tuple[Requirement, str]]:
    """The passages of a new version of the spec that Mimi reclaimed in the old one, with her reasons."""
    if not backlog.reclaimed:
        return []
    taken = {found.id for found in requirements}
    candidates = [found for id_, found in reclaimable(set_aside).items() if id_ not in taken]
    pairs = match(backlog.requirements, [*requirements, *candidates])
    return [
        (pairs[id_], why)
        for id_, why in backlog.reclaimed.items()
        if id_ in pairs and pairs[id_].id not in taken
    ]
