"""Criteria can be read, include a failure, and name each requirement that their Story cites."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.coverage import covering
from backlog_squad.backlog.finding import Finding
from backlog_squad.backlog.item import Item
from backlog_squad.backlog.mentions import Mentions
from backlog_squad.checks.scenarios import Criteria, Scenario
from backlog_squad.core.language import gherkin_words
from backlog_squad.core.messages import tr
from backlog_squad.core.spec import Requirement

Proofs = dict[str, list[tuple[Item, Scenario]]]


def drafted_requirements(backlog: Backlog) -> Iterator[tuple[Requirement, list[Item]]]:
    """Each requirement with its Stories, editable ones first, unless it has none or an outline's."""
    citing = covering(backlog.items)
    for requirement in backlog.wanted():
        stories = citing[requirement.id]
        if stories and all(story.checkable for story in stories):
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
            message=tr(
                "The criteria cannot be read as Gherkin: {problems}. A scenario starts with "
                '"{scenario}:", and a step with {given}, {when}, {then} or {and_}.',
                problems="; ".join(criteria.problems[:3]),
                scenario=say["scenario"],
                given=say["given"],
                when=say["when"],
                then=say["then"],
                and_=say["and"],
            ),
            keys=(story.key,),
        )
    elif not criteria.checklist and not any(scenario.failure for scenario in criteria.scenarios):
        # Not an error: a scenario may describe a refusal without the tag, and some Stories cannot fail.
        yield Finding(
            kind="warning",
            code="no_failure_scenario",
            message=tr(
                "No scenario is tagged @failure, so what happens when this goes wrong may be untested."
            ),
            keys=(story.key,),
        )


def check_proofs(backlog: Backlog, criteria: Mapping[str, Criteria], mentions: Mentions) -> Iterator[Finding]:
    proved = proofs((story for story in backlog.items if story.key in criteria), criteria, mentions)
    for requirement, stories in drafted_requirements(backlog):
        keys = tuple(story.key for story in stories)
        if not set(keys).isdisjoint(story.key for story, _ in proved[requirement.id]):
            continue
        # Criteria that do not parse may hold the scenario, and have a finding of their own.
        if not any(criteria[story.key].problems and requirement.id in story.criteria for story in stories):
            test = tr("no line of the checklist") if criteria[keys[0]].checklist else tr("no scenario")
            yield Finding(
                kind="error",
                code="no_scenario",
                message=tr(
                    "{id} is not tested: the Story cites it, but {no_test} is marked [{id}].",
                    id=requirement.id,
                    no_test=test,
                ),
                keys=keys,
                requirement_ids=(requirement.id,),
            )
