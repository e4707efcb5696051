"""The requests in which a model matches people's items to the requirements, and the check of its reply."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from backlog_squad.backlog.adoption import Candidate, Match
from backlog_squad.backlog.coverage import accounted_for
from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.item import STAGE_OF, ItemType
from backlog_squad.context.library import Library, Passage
from backlog_squad.core.text import listed, shorten
from backlog_squad.drafting.arguments import as_entries, as_ids, as_text, renamed
from backlog_squad.drafting.brief import Brief

MATCH_TOOL = "save_matches"

_CANDIDATES_A_REQUEST = 40
_TEXT_SHOWN = 1_200
_REQUIREMENT_CHARACTERS = 40_000

_FIELDS = {
    "id": {"type": "integer", "description": "The candidate's id."},
    "reason": {"type": "string", "description": "One short sentence."},
    "requirement_ids": {"type": "array", "description": "Its requirements.", "items": {"type": "string"}},
}
_MATCHES = {
    "type": "array",
    "description": "Only the candidates that match. May be empty.",
    "items": {"type": "object", "properties": _FIELDS, "required": list(_FIELDS)},
}
MATCH_SCHEMA = {
    "type": "function",
    "function": {
        "name": MATCH_TOOL,
        "description": "Says which of the team's own items are about which requirements.",
        "parameters": {"type": "object", "properties": {"matches": _MATCHES}, "required": ["matches"]},
    },
}


def matching_briefs(
    draft: Draft, title: str, kind: ItemType, candidates: Mapping[int, Candidate]
) -> Iterator[Brief]:
    """Stories are held against what no Story covers, and Features against what nothing holds yet."""
    backlog = draft.backlog()
    holders = (item for item in backlog.items if item.type in (kind, ItemType.STORY))
    taken = accounted_for(holders)
    left = {each.id: each for each in backlog.wanted() if each.id not in taken}
    # A Feature can take more requirements. A Story is matched once, and one that a person dropped stays out.
    settled = {i.adopted for i in backlog.items if i.type is ItemType.STORY or not i.live}
    offered = [
        each
        for each in candidates.values()
        if each.type is kind and each.id not in settled and not (each.done and kind is ItemType.FEATURE)
    ]
    library = Library([Passage(id_, each.text) for id_, each in left.items()] if offered else [])
    for start in range(0, len(offered) if left else 0, _CANDIDATES_A_REQUEST):
        batch = offered[start : start + _CANDIDATES_A_REQUEST]
        near = library.all_or_about([f"{c.title} {c.text}" for c in batch], _REQUIREMENT_CHARACTERS)
        yield Brief(
            stage=STAGE_OF[kind],
            language=backlog.language,
            title=title,
            requirements=tuple(left[passage.source] for passage in near),
            candidates=tuple(
                {"id": c.id, "title": c.title, "text": shorten(c.text, _TEXT_SHOWN)} for c in batch
            ),
        )


def read_matches(calls: Sequence[Any], brief: Brief, draft: Draft) -> tuple[list[Match], list[str]]:
    """The valid matches, and what is wrong with the others."""
    if not any(isinstance(call, dict) and "matches" in call for call in calls):
        return [], [f"Only a call to {MATCH_TOOL} with `matches` counts, even if the list is empty."]
    candidates = {str(each["id"]) for each in brief.candidates}
    known = {requirement.id for requirement in brief.requirements}
    matches, problems = [], []
    for entry in (renamed(each) for call in calls for each in as_entries(call.get("matches"))):
        fields = entry if isinstance(entry, dict) else {"id": entry}
        id_, reason = as_text(fields.get("id", "")).removeprefix("#"), as_text(fields.get("reason", ""))
        ids = tuple(dict.fromkeys(map(draft.spelled, as_ids(fields.get("requirement_ids", [])))))
        if mistake := _mistake(id_, ids, reason, candidates, known):
            problems.append(f"{shorten(id_, 20)}: {mistake}.")
        elif ids:
            matches.append(Match(int(id_), ids, shorten(" ".join(reason.split()), 300)))
    return matches, problems


def _mistake(
    id_: str, ids: Sequence[str], reason: str, candidates: Collection[str], known: Collection[str]
) -> str:
    if id_ not in candidates:
        return "it is no candidate"
    if unknown := [shorten(each, 30) for each in ids if each not in known]:
        return f"{listed(unknown)} is not among the job's requirements"
    return "the reason is missing" if ids and not reason else ""
