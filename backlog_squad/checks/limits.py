"""A limit that a Story sets and the spec never gave is an assumption, and is shown as one."""

import re
from collections.abc import Iterator, Mapping

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.finding import Finding
from backlog_squad.backlog.item import Item
from backlog_squad.checks.mentions import Mentions
from backlog_squad.checks.quantities import Quantities, Quantity, read_quantities
from backlog_squad.checks.scenarios import Criteria

_NAMED_LIMIT = re.compile(
    r"\b(?:limit\w*|max|maxim\w+|minim\w+|timeout|prazo|plazo|ttl)\b(?: [a-z]+){0,3}[ :=]{1,3}$"
)
_BOUND = re.compile(
    r"(?:\b(?:within|up to|at most|at least|under|over|above|below|(?:more|less|fewer|longer|later) than"
    r"|exceeds?|expires? (?:in|after)|valid for|every"
    r"|ate|dentro de|pelo menos|ao menos|(?:mais|menos|acima|abaixo) de|(?:superior|inferior) a"
    r"|expiram? (?:em|apos)|valid[oa] por|a cada"
    r"|hasta|al menos|mas de|(?:expira|caduca)n? (?:en|tras)) |[<>≤≥]=? ?)$"
)


def states_limit(quantity: Quantity) -> bool:
    return bool(_BOUND.search(quantity.before) or _NAMED_LIMIT.search(quantity.before))


def check_limits(
    backlog: Backlog, stories: list[Item], criteria: Mapping[str, Criteria], mentions: Mentions
) -> Iterator[Finding]:
    limits = [(story, found) for story in stories if (found := _limits(story, criteria[story.key], mentions))]
    if not limits:
        return
    texts = {requirement.id: mentions.removed(requirement.text) for requirement in backlog.requirements}
    given = {id_: Quantities(text) for id_, text in texts.items()}
    anywhere = Quantities("\n".join(passage.text for passage in backlog.set_aside)).amounts
    anywhere.update(*(quantities.amounts for quantities in given.values()))
    for story, found in limits:
        own = [given[id_] for id_ in story.requirement_ids if id_ in given]
        admitted = Quantities("\n".join(story.assumptions))
        invented = {
            min(limit.amounts): f'"{limit.text}"'
            for limit in found
            if not (
                limit.amounts & anywhere or limit in admitted or any(_borders(limit, each) for each in own)
            )
        }
        if invented:
            yield Finding(
                kind="assumption",
                code="invented_limit",
                message=f"The spec gives no such limit: {', '.join(invented.values())}.",
                keys=(story.key,),
                requirement_ids=story.requirement_ids,
            )


def _limits(story: Item, criteria: Criteria, mentions: Mentions) -> list[Quantity]:
    """What a scenario is given or does is example data, unless the step itself calls it a limit."""
    rules = [story.title, story.description, *(scenario.outcome for scenario in criteria.scenarios)]
    steps = mentions.removed("\n".join(scenario.steps for scenario in criteria.scenarios))
    found = list(filter(states_limit, read_quantities(mentions.removed("\n".join(rules)))))
    named = "\n".join(line for line in steps.splitlines() if any(map(str.isdigit, line)))
    found += [quantity for quantity in read_quantities(named) if _NAMED_LIMIT.search(quantity.before)]
    return [
        quantity
        for quantity in found
        if quantity.dimension != "status"
        and (quantity.dimension or (max(quantity.values) > 1 and (quantity.noun or not quantity.spelled)))
    ]


def _borders(limit: Quantity, given: Quantities) -> bool:
    """The same as a given number or just beside it, as boundary tests are."""
    return any(
        near in given.numbers
        for value in limit.values
        for near in (value, value - 1, value + 1, value.to_integral_value())
    )
