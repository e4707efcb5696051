"""Runs every check on a backlog."""

from collections.abc import Iterator

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.finding import Finding
from backlog_squad.backlog.item import ItemType
from backlog_squad.backlog.mentions import Mentions
from backlog_squad.checks.decisions import check_decisions
from backlog_squad.checks.facts import check_facts
from backlog_squad.checks.interfaces import check_interfaces
from backlog_squad.checks.limits import check_limits
from backlog_squad.checks.objections import check_objections
from backlog_squad.checks.planning import check_dependencies, check_repeats, check_sizing
from backlog_squad.checks.proof import check_criteria, check_proofs
from backlog_squad.checks.scenarios import read_criteria
from backlog_squad.checks.vocabulary import is_translation
from backlog_squad.core.messages import speaking, tr

_KINDS = ("error", "warning", "assumption", "question", "not_assessed")


def findings_of(backlog: Backlog, language: str = "en") -> list[Finding]:
    """About the live items: errors first, then in the order of the items. Agents read them in English."""
    position = {item.key: n for n, item in enumerate(backlog.items)}
    with speaking(language):
        found = dict.fromkeys(_findings(backlog))
    return sorted(
        found,
        key=lambda finding: (_KINDS.index(finding.kind), position[finding.keys[0]] if finding.keys else -1),
    )


def _findings(backlog: Backlog) -> Iterator[Finding]:
    mentions = Mentions(requirement.id for requirement in backlog.requirements)
    stories = backlog.live(ItemType.STORY)
    drafted = [story for story in stories if story.checkable]
    criteria = {story.key: read_criteria(story.criteria, backlog.language) for story in drafted}
    translated = bool(drafted) and is_translation(backlog)

    for story in drafted:
        yield from check_criteria(story, criteria[story.key], backlog.language)
        yield from check_sizing(story)
    yield from check_proofs(backlog, criteria, mentions)
    yield from check_facts(backlog)
    yield from check_limits(backlog, drafted, criteria, mentions)
    yield from check_repeats(drafted)
    yield from check_interfaces(drafted, criteria)
    yield from check_objections(backlog)
    yield from check_dependencies(backlog)
    yield from check_decisions(backlog)
    yield from _open_points(backlog, mentions)

    if outlined := sum(story.outline for story in stories):
        yield Finding(
            kind="not_assessed",
            code="outline",
            message=tr(
                "Scenarios, facts, contracts, estimates and priorities were not assessed for "
                "{outlined} of {count} Stories, which the outline wrote in the requirements' own "
                "words with no language model.",
                outlined=outlined,
                count=len(stories),
            ),
        )
    if translated:
        yield Finding(
            kind="not_assessed",
            code="translation",
            message=tr(
                "The backlog is in another language than its spec, so codes and field names, which "
                "may have been translated, were not compared with the requirements."
            ),
        )


def _open_points(backlog: Backlog, mentions: Mentions) -> Iterator[Finding]:
    ids = {question.text: f"{question.id}. " for question in backlog.questions}
    for item in backlog.items:
        for kind, texts in (("assumption", item.assumptions), ("question", item.questions)):
            for text in filter(None, map(str.strip, texts if item.live else ())):
                yield Finding.model_validate(
                    {
                        "kind": kind,
                        "code": kind,
                        "message": ids.get(text, "") + text if kind == "question" else text,
                        "keys": (item.key,),
                        "requirement_ids": mentions.named(text) or item.requirement_ids,
                    }
                )
