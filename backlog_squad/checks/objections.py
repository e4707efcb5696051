"""Meaning is a model's to judge. Code only makes sure that what it quotes is really there."""

from collections.abc import Iterator, Mapping

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.finding import Finding
from backlog_squad.backlog.item import Item, ItemType, Objection
from backlog_squad.core.spec import Requirement
from backlog_squad.core.text import words


def is_founded(objection: Objection, story: Item, requirements: Mapping[str, Requirement]) -> bool:
    requirement = requirements.get(objection.requirement_id)
    return bool(
        requirement
        and requirement.id in story.requirement_ids
        and _quotes(objection.requirement_says, f"{requirement.section} {requirement.text}")
        and _quotes(objection.story_says, " ".join(story.says))
    )


def check_objections(backlog: Backlog) -> Iterator[Finding]:
    """An objection lapses when either side no longer says what it quotes."""
    requirements = backlog.material()
    for story in backlog.live(ItemType.STORY):
        for objection in story.objections:
            if is_founded(objection, story, requirements):
                yield Finding(
                    kind="error",
                    code="mismatch",
                    message=str(objection),
                    keys=(story.key,),
                    requirement_ids=(objection.requirement_id,),
                )


def _quotes(quotation: str, text: str) -> bool:
    """Whatever the case, the punctuation and the line breaks."""
    wanted = " ".join(words(quotation))
    return bool(wanted) and f" {wanted} " in f" {' '.join(words(text))} "
