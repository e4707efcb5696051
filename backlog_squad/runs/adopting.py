"""Finds the items that people already wrote where a backlog goes."""

from collections.abc import Mapping, Sequence

from backlog_squad.backlog.adoption import Candidate, adopt, cited_matches, without_adopted
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.item import ItemType
from backlog_squad.boards.board import Board
from backlog_squad.context.library import Library, Passage
from backlog_squad.core.board_text import board_text
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr, tr_list
from backlog_squad.core.text import stems
from backlog_squad.formats.board import BoardItem, Placement
from backlog_squad.formats.marker import Field
from backlog_squad.sync.render import HTML
from backlog_squad.sync.survey import Survey

CANDIDATE_LIMIT = 1_000
_SHORTEST_TELLING_WORD = 4
_ALIKE = 0.75


def candidates_on(
    board: Board, placement: Placement, seen: Survey, *, adopting: bool
) -> dict[int, Candidate]:
    """By id. An item of ours that a person has unmarked is theirs to keep, and is left out."""
    found = board.peoples_items(placement, CANDIDATE_LIMIT)
    for area in sorted(set(placement.areas.values())) if placement.area and not placement.parent else ():
        found |= board.peoples_items(placement.but(area=area), CANDIDATE_LIMIT)
    if adopting and len(found) > CANDIDATE_LIMIT:
        raise UsageError(
            tr(
                "People have written over {candidate_limit:,} Features and Stories there, which is "
                "too many for --adopt. Narrow it with --parent or --area. Nothing was written.",
                candidate_limit=CANDIDATE_LIMIT,
            )
        )
    ours = set(seen.ids.values())
    return {id_: _candidate(item, item.kind) for id_, item in found.items() if item.kind and id_ not in ours}


def with_cited_items(backlog: Backlog, candidates: Mapping[int, Candidate]) -> Backlog:
    draft = Draft(backlog)
    among = with_adopted_features(backlog, candidates)
    adopt(draft, among, cited_matches(backlog, candidates.values()))
    return draft.backlog()


def with_adopted_features(backlog: Backlog, candidates: Mapping[int, Candidate]) -> dict[int, Candidate]:
    """They stay open to more Stories, whether or not --adopt is given again."""
    return {
        item.adopted: Candidate(
            item.adopted, item.type, item.title, item.description, done=item.standing != "open"
        )
        for item in backlog.live(ItemType.FEATURE)
        if item.adopted
    } | dict(candidates)


def without_vanished(backlog: Backlog, seen: Survey) -> Backlog:
    """A draft may name an item that has since been deleted, or taken by another backlog."""
    vanished = {item.key for item in backlog.items if item.adopted and item.key not in seen.ids}
    return without_adopted(backlog, vanished) if vanished else backlog


def _look_alikes(backlog: Backlog, candidates: Mapping[int, Candidate]) -> list[int]:
    """The Stories that cite a requirement, or whose title is nearly all in one."""
    adopted = {item.adopted for item in backlog.items}
    stories = [each for each in candidates.values() if each.type is ItemType.STORY and each.id not in adopted]
    found = {match.id for match in cited_matches(backlog, stories)}
    library = Library([Passage("", each.text) for each in backlog.wanted()] if stories else [])
    for story in stories:
        words = _telling_words(story.title)
        for nearest in library.ranked(dict.fromkeys(words, 1.0), 3) if len(words) > 1 else ():
            if len(words & set(stems(library.passages[nearest].text))) >= _ALIKE * len(words):
                found.add(story.id)
    return sorted(found)


def about_look_alikes(backlog: Backlog, candidates: Mapping[int, Candidate], *, adopting: bool) -> list[str]:
    ids = tr_list([f"#{id_}" for id_ in _look_alikes(backlog, candidates)], 10)
    remedy = (
        tr("They cite no id, so only a language model could match them.")
        if adopting
        else tr("With --adopt they are taken in, and not written again.")
    )
    return (
        [tr("Stories that people wrote look like this spec's: {ids}. {remedy}", ids=ids, remedy=remedy)]
        if ids
        else []
    )


def about_strangers(backlog: Backlog, candidates: Mapping[int, Candidate]) -> list[str]:
    """Nearly every spec has an RF01, so the Story that cites one may have been written for another."""
    texts = {each.id: f"{each.section} {each.text}" for each in backlog.requirements}

    def is_strange(story: Candidate, ids: Sequence[str]) -> bool:
        words = {word for word in _telling_words(f"{story.title} {story.text}") if word.isalpha()}
        return bool(words) and all(words.isdisjoint(stems(texts[id_])) for id_ in ids)

    stories = (each for each in candidates.values() if each.type is ItemType.STORY)
    found = [
        f"#{match.id} ({tr_list(match.requirement_ids, 3)})"
        for match in cited_matches(backlog, stories)
        if is_strange(candidates[match.id], match.requirement_ids)
    ]
    warning = tr(
        "These Stories share no word with the requirement that they cite: {found}. If they are "
        "about another spec, narrow --parent or --area, or turn them down in a plan.",
        found=tr_list(found, 10),
    )
    return [warning] if found else []


def _telling_words(text: str) -> set[str]:
    return {stem for stem in stems(text) if len(stem) >= _SHORTEST_TELLING_WORD}


def _candidate(item: BoardItem, kind: ItemType) -> Candidate:
    return Candidate(
        id=item.id,
        type=kind,
        title=item.values.get(Field.TITLE, ""),
        text="\n".join(board_text(item.values.get(name, "")) for name in HTML).strip(),
        parent=int(item.values.get(Field.PARENT) or 0) or None,
        done=item.closed,
    )
