"""Criteria are real Gherkin, include a failure, and prove each requirement that their Story cites."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.coverage import covering
from backlog_squad.backlog.finding import Finding
from backlog_squad.backlog.item import Item
from backlog_squad.checks.mentions import Mentions
from backlog_squad.checks.scenarios import Criteria, Scenario
from backlog_squad.checks.vocabulary import stems
from backlog_squad.core.language import gherkin_words
from backlog_squad.core.spec import Requirement
from backlog_squad.core.text import shorten

_ENOUGH_TO_COMPARE = 3
"""With fewer meaningful words than this, a fair scenario can miss them all."""

Proofs = dict[str, list[tuple[Item, Scenario]]]


def drafted_requirements(backlog: Backlog) -> Iterator[tuple[Requirement, list[Item]]]:
    """Each requirement with its Stories, editable ones first, unless it has none or an outline's."""
    citing = covering(backlog.items)
    for requirement in backlog.wanted():
        stories = citing[requirement.id]
        if stories and not any(story.outline for story in stories):
            yield requirement, sorted(stories, key=lambda story: not story.editable)


def proofs(stories: Iterable[Item], criteria: Mapping[str, Criteria], mentions: Mentions) -> Proofs:
    """The scenarios that name each requirement. Any other id gives an empty list."""
    found: Proofs = defaultdict(list)
    for story in stories:
        for scenario in criteria[story.key].scenarios:
            for id_ in mentions.named(scenario.title, scenario.tags):
                found[id_].append((story, scenario))
    return found


def check_criteria(story: Item, criteria: Criteria, language: str) -> Iterator[Finding]:
    if criteria.problems:
        say = gherkin_words(language)
        yield Finding(
            kind="error",
            code="bad_gherkin",
            message=f"Mend the criteria: {'; '.join(criteria.problems[:3])}. Start each scenario with "
            f'"{say["scenario"]}:" and each step with {say["given"]}, {say["when"]}, {say["then"]} '
            f"or {say['and']}.",
            keys=(story.key,),
        )
    elif not any(scenario.failure for scenario in criteria.scenarios):
        yield Finding(
            kind="error",
            code="no_failure_scenario",
            message="No scenario covers a failure: add one, with the tag @failure on the line above it.",
            keys=(story.key,),
        )


def check_proofs(
    backlog: Backlog, criteria: Mapping[str, Criteria], mentions: Mentions, *, compare_words: bool
) -> Iterator[Finding]:
    proved = proofs((story for story in backlog.items if story.key in criteria), criteria, mentions)
    for requirement, stories in drafted_requirements(backlog):
        keys = tuple(story.key for story in stories)
        own = set(keys)
        naming = [(story, scenario) for story, scenario in proved[requirement.id] if story.key in own]
        if naming and compare_words:
            yield from _hollow(requirement, naming, mentions)
        # Criteria that do not parse may hold the scenario, and have a finding of their own.
        elif not naming and not any(
            criteria[story.key].problems and requirement.id in story.criteria for story in stories
        ):
            yield Finding(
                kind="error",
                code="no_scenario",
                message=f"{requirement.id} is cited but no scenario names it: add one that proves it, titled "
                f'"{gherkin_words(backlog.language)["scenario"]}: [{requirement.id}] ...".',
                keys=keys,
                requirement_ids=(requirement.id,),
            )


def _hollow(
    requirement: Requirement, naming: list[tuple[Item, Scenario]], mentions: Mentions
) -> Iterator[Finding]:
    asked = stems(mentions.removed(requirement.text))
    if not asked or any(asked & stems(scenario.steps) for _, scenario in naming):
        return
    in_title = any(asked & stems(mentions.removed(scenario.title)) for _, scenario in naming)
    naming = sorted(naming, key=lambda pair: not pair[0].editable)
    yield Finding(
        kind="warning" if in_title or len(asked) < _ENOUGH_TO_COMPARE else "error",
        code="hollow_scenario",
        message=f'Scenario "{shorten(naming[0][1].title, 80)}" names {requirement.id}, but its steps share '
        f'nothing with it: write steps that prove "{shorten(requirement.text, 160)}".',
        keys=tuple(dict.fromkeys(story.key for story, _ in naming)),
        requirement_ids=(requirement.id,),
    )
