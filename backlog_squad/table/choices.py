"""A topic's options, and which of them, or which new spec, its draft can still take."""

from backlog_squad.backlog.backlog import backlog_id
from backlog_squad.core.language import language_code
from backlog_squad.core.messages import tr
from backlog_squad.core.text import printable
from backlog_squad.store.topics.drafts import Choices, TopicDraft
from backlog_squad.sync.identity import related
from backlog_squad.table.draft_state import is_on_board, plan_of
from backlog_squad.table.errors import TableError


def checked_choices(choices: Choices) -> Choices:
    name, stack = (" ".join(printable(text or "").split()) or None for text in (choices.name, choices.stack))
    language = language_code(choices.language) if choices.language else None
    return choices.but(name=name, stack=stack, language=language)


def as_successor(old: TopicDraft, new: TopicDraft, *, keeping_edits: bool) -> TopicDraft:
    """`new` has another spec or other options. It is refused if it would write twins or lose edits."""
    if is_on_board(old):
        new = _as_published(old, new)
    if keeping_edits:
        _refuse_to_lose_edits(old, new)
    return new


def _as_published(old: TopicDraft, new: TopicDraft) -> TopicDraft:
    """The board knows a backlog by its name, so under another one every item would be written again."""
    backlog, chosen = plan_of(old).backlog, new.choices
    if backlog_id(chosen.name or new.spec.title) != backlog_id(backlog.name):
        if not related(backlog, new.spec):
            return new
        if chosen.name:
            raise TableError(
                tr(
                    'This backlog is on the board as "{name}". Under another name, every item would be '
                    "written a second time. Keep the name, or use a new topic for a separate backlog.",
                    name=backlog.name,
                )
            )
        new = new.but(choices=chosen.but(name=backlog.name))
    if chosen.language not in (None, old.choices.language, backlog.language):
        raise TableError(
            tr(
                "This backlog stays in the language that it was published in ({language}). For another "
                "language, use a new topic and another name.",
                language=backlog.language,
            )
        )
    return new


def _refuse_to_lose_edits(old: TopicDraft, new: TopicDraft) -> None:
    backlog = plan_of(old).backlog
    if (
        backlog_id(new.choices.name or new.spec.title) != backlog_id(backlog.name)
        or new.choices.language not in (old.choices.language, backlog.language)
        or new.choices.local != old.choices.local
        or not (new.choices.name or related(backlog, new.spec))
    ):
        raise TableError(
            tr(
                "This would replace the draft with another backlog, and the draft has changes that are "
                "not published. Use a new topic, or publish or discard the changes first."
            )
        )
    if (new.choices.adopt, new.choices.stack) != (old.choices.adopt, old.choices.stack):
        raise TableError(
            tr(
                "Adoption and the stack take effect when the squad drafts afresh, and the draft has "
                "changes that are not published. Publish or discard the changes first."
            )
        )
