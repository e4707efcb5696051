"""Tells a person's words in a draft from the outline's placeholders, which a model will replace."""

from backlog_squad.backlog import lifecycle
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import Item
from backlog_squad.checks.scenarios import read_criteria
from backlog_squad.core.text import digest
from backlog_squad.formats.plan import Plan

_NOTE = "(note)"
"""No item can have this key."""
_WORDING = {
    *("title", "description", "criteria", "contract", "estimate", "priority"),
    *("depends_on", "assumptions", "questions", "files", "new_files", "done"),
}


def reworded(item: Item, language: str) -> Item:
    """An outline's Story is checked as an outline's until it has a scenario."""
    return lifecycle.edited_by_hand(item, still_outline=not read_criteria(item.criteria, language).scenarios)


def wordings(backlog: Backlog) -> dict[str, str]:
    """Fingerprints by key. Empty when the outline wrote nothing, since nothing will then be replaced."""
    if not (backlog.outline_note or any(item.outline for item in backlog.items)):
        return {}
    return _fingerprints(backlog)


def with_rewordings(plan: Plan) -> Plan:
    """The plan with whatever a person has changed or added in its file marked as theirs."""
    if not plan.drafted:
        return plan
    backlog = plan.backlog
    edited = {key for key, now in _fingerprints(backlog).items() if plan.drafted.get(key) != now}
    items = tuple(reworded(item, backlog.language) if item.key in edited else item for item in backlog.items)
    outline_note = backlog.outline_note and _NOTE not in edited
    return plan.but(backlog=backlog.but(items=items, outline_note=outline_note))


def _fingerprints(backlog: Backlog) -> dict[str, str]:
    texts = {item.key: item.model_dump_json(include=_WORDING) for item in backlog.items}
    return {key: digest(text, length=6) for key, text in (texts | {_NOTE: backlog.note}).items()}
