"""An id or a list mark that changed only with its position stays as the board has it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from backlog_squad.backlog.matching import match
from backlog_squad.backlog.versions import meaning
from backlog_squad.core.spec import Requirement

_LIST_MARK = re.compile(r"(?m)(^ *|: )\(?(\d{1,3}|[A-Za-z]|[ivx]{2,5}|[IVX]{2,5})[.)] +")


def as_known(old: Sequence[Requirement], new: Sequence[Requirement]) -> list[Requirement]:
    """The new requirements, with the ids and list marks of the old ones where nothing else differs."""
    ids, relisted = dict(_shared_ids(old, new)), _relisted(old, new)
    taken = {found.id for found in new}
    known = []
    for found in new:
        before = relisted.get(found.id, found)
        id_ = ids.get(found.id, found.id) if found.labelled or before.id in taken else before.id
        known.append(found.but(id=id_, text=before.text, shared_id=""))
    return known


def _shared_ids(old: Sequence[Requirement], new: Sequence[Requirement]) -> Iterator[tuple[str, str]]:
    """Which of two RF01 is read as RF01-2 depends only on their order. Gives each id as read and as known."""
    groups: dict[str, list[str]] = defaultdict(list)
    for found in (found for found in new if found.shared_id):
        groups[found.shared_id].append(found.id)
    had = {after.id: id_ for id_, after in match(old, new).items()} if groups else {}
    for ids in groups.values():
        offered = set(ids)
        kept = {id_: had[id_] for id_ in ids if had.get(id_) in offered}
        spare = offered.difference(kept.values())
        yield from kept.items()
        yield from zip((i for i in ids if i not in kept), (i for i in ids if i in spare), strict=True)


def _relisted(old: Sequence[Requirement], new: Sequence[Requirement]) -> dict[str, Requirement]:
    """By new id, the old requirements whose "1. 2." has become "a) b)" or "7. 8.", and nothing more.

    The first release numbered each of Word's lists from 1, whatever Word showed.
    """
    same = {(found.id, found.text) for found in old} & {(found.id, found.text) for found in new}
    before, after = (
        {one.id: one for one in side if (one.id, one.text) not in same and _LIST_MARK.search(one.text)}
        for side in (old, new)
    )
    bare = {id_: _without_marks(found) for id_, found in before.items() if _counts_from_one(found.text)}
    pairs = match(list(bare.values()), list(map(_without_marks, after.values())))
    return {
        found.id: before[id_]
        for id_, found in pairs.items()
        if found.labelled == before[id_].labelled
        and meaning(found.text) == meaning(bare[id_].text)
        and meaning(after[found.id].text) != meaning(before[id_].text)
    }


def _without_marks(found: Requirement) -> Requirement:
    return found.but(text=_LIST_MARK.sub(r"\1# ", found.text))


def _counts_from_one(text: str) -> bool:
    """So "Limit: 60. Later ones wait." has no list. Nor is a 1 inside a line a mark, with no 2 below it."""
    marks = _LIST_MARK.findall(text)
    numbers = {mark for _, mark in marks}
    inline = sum(before == ": " for before, _ in marks)
    heads_a_list = len(re.findall(r": 1\. .*\n *2\. ", text))
    return numbers == {str(number + 1) for number in range(len(numbers))} and inline == heads_a_list
