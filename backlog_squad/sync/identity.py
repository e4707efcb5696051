"""Makes sure that a spec and the backlog of its title really belong together."""

from collections import Counter
from collections.abc import Sequence

from backlog_squad.backlog.backlog import Backlog, backlog_id
from backlog_squad.backlog.matching import match
from backlog_squad.boards.board import Board
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.core.spec import Requirement, Spec
from backlog_squad.core.text import words
from backlog_squad.formats.marker import Marker
from backlog_squad.sync.survey import BadRecord, Survey, fetch_record

_NEARLY_EQUAL = 0.7
_TELLING = 3
"""Fewer requirements than this can be alike by chance."""


def related(backlog: Backlog, spec: Spec) -> bool:
    """Whether the spec is surely a version of the backlog's. It may grow or shrink freely.

    Unrelated specs share boilerplate and sentence patterns. What gives them away is that each has
    something of its own in the place of the other's: requirements, a whole kind of them, or a subject.
    """
    old, new = backlog.requirements, spec.requirements
    pairs = match(old, new)
    smaller = min(len(old), len(new))
    replaced = smaller - len(pairs)
    if replaced > len(pairs) or replaced > max(1, smaller / 3):
        return False
    kept = {_kind(requirement) for requirement in pairs.values()}
    if any(count > 1 and kind not in kept for kind, count in (_kinds(old) & _kinds(new)).items()):
        return False
    before, after = _word_uses(old), _word_uses(new)
    return not (_has_own_subject(before, len(old), after) and _has_own_subject(after, len(new), before))


def confirm_identity(spec: Spec, seen: Survey, board: Board) -> None:
    """For a backlog named by its spec's title. A name that the user gave is taken at their word."""
    if seen.record:
        published = seen.record.backlog
        if not related(published, spec):
            raise UsageError(
                tr(
                    'The board already has a backlog called "{name}", and this spec looks unrelated '
                    'to it. Pass --name with a new name for a separate backlog, or --name "{name}" '
                    "to make that one follow this spec.",
                    name=published.name,
                )
            )
        return
    for other in backlogs_on(board, but=backlog_id(spec.title)):
        if _nearly_equal(other, spec):
            raise UsageError(
                tr(
                    'This spec is nearly the same as that of the backlog "{name}". Pass --name '
                    '"{name}" to update that one, or --name "{title}" for a separate backlog.',
                    name=other.name,
                    title=spec.title,
                )
            )


def name_for(spec: Spec, board: Board) -> str:
    """That of the backlog that the board has for this spec, else its title. Empty if that is taken."""
    backlogs = backlogs_on(board)
    namesake = next((each for each in backlogs if backlog_id(each.name) == backlog_id(spec.title)), None)
    if namesake and related(namesake, spec):
        return namesake.name
    return next((each.name for each in backlogs if _nearly_equal(each, spec)), "" if namesake else spec.title)


def _nearly_equal(backlog: Backlog, spec: Spec) -> bool:
    """A title is often edited when the scope changes, so one may also be a part of the other."""
    shared = len(match(backlog.requirements, spec.requirements))
    smaller, larger = sorted([len(backlog.requirements), len(spec.requirements)])
    part = shared >= _TELLING and related(backlog, spec)
    return shared >= _NEARLY_EQUAL * (smaller if part else larger)


def _kind(requirement: Requirement) -> str:
    """The letters of its id, such as RF or RNF."""
    return "".join(filter(str.isalpha, requirement.id)).casefold() if requirement.labelled else ""


def _kinds(requirements: Sequence[Requirement]) -> Counter[str]:
    return Counter(filter(None, map(_kind, requirements)))


def _word_uses(requirements: Sequence[Requirement]) -> Counter[str]:
    return Counter(word for found in requirements for word in set(words(found.text)) if word.isalpha())


def _has_own_subject(uses: Counter[str], requirements: int, other: Counter[str]) -> bool:
    """Whether half of a spec's requirements use a word that the other spec never does."""
    often = max(_TELLING, requirements / 2)
    return any(count >= often and word not in other for word, count in uses.items())


def backlogs_on(board: Board, but: str = "") -> list[Backlog]:
    markers = [item.marker for item in board.marked_features() if item.marker and item.marker.backlog != but]
    newest: dict[str, Marker] = {m.backlog: m for m in sorted(markers, key=lambda m: m.generation)}
    backlogs = []
    for marker in newest.values():
        try:
            backlogs.append(fetch_record(board, marker).backlog)
        except BadRecord:
            # Another team's damaged backlog must not stop this one.
            continue
    return backlogs
