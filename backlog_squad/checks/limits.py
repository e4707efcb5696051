"""Finds the amounts and limits that a Story sets and the spec never gave."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.finding import Finding
from backlog_squad.backlog.item import Item
from backlog_squad.backlog.mentions import Mentions
from backlog_squad.checks.quantities import Quantities, Quantity, read_quantities
from backlog_squad.checks.scenarios import Criteria, Scenario
from backlog_squad.core.messages import tr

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


@dataclass(frozen=True)
class _Claim:
    amount: Quantity
    sure: bool
    """It can be neither example data nor worked out from any."""
    requirement_ids: tuple[str, ...]


def states_limit(quantity: Quantity) -> bool:
    return bool(_BOUND.search(quantity.before) or _NAMED_LIMIT.search(quantity.before))


def check_limits(
    backlog: Backlog, stories: list[Item], criteria: Mapping[str, Criteria], mentions: Mentions
) -> Iterator[Finding]:
    claims = [(s, found) for s in stories if (found := list(_claims(s, criteria[s.key], mentions)))]
    if not claims:
        return
    texts = {r.id: mentions.removed(f"{r.section}\n{r.text}") for r in backlog.material().values()}
    # A number may end one line and its unit start the next.
    given = {id_: Quantities(f"{text}\n{' '.join(text.split())}") for id_, text in texts.items()}
    anywhere = Quantities("\n".join(passage.text for passage in backlog.set_aside)).amounts
    anywhere.update(*(quantities.amounts for quantities in given.values()))
    for story, found in claims:
        own = [given[id_] for id_ in story.requirement_ids if id_ in given]
        admitted = Quantities("\n".join(story.assumptions))
        for (sure, ids), amounts in _grouped(
            claim
            for claim in found
            if not (claim.amount.amounts & anywhere or claim.amount in admitted)
            and not any(_borders(claim.amount, each) for each in own)
        ).items():
            yield Finding(
                kind="error" if sure else "assumption",
                code="invented_limit",
                message=tr(
                    "The Story sets {amounts}, which is neither in the spec nor among the Story's "
                    "assumptions.",
                    amounts=", ".join(amounts),
                ),
                keys=(story.key,),
                requirement_ids=ids or story.requirement_ids,
            )


def _grouped(claims: Iterable[_Claim]) -> dict[tuple[bool, tuple[str, ...]], list[str]]:
    """Each amount once, where it is surest."""
    groups: dict[tuple[bool, tuple[str, ...]], list[str]] = defaultdict(list)
    told: set[tuple[str, Decimal]] = set()
    for claim in sorted(claims, key=lambda claim: not claim.sure):
        if told.isdisjoint(claim.amount.amounts):
            told |= claim.amount.amounts
            groups[claim.sure, claim.requirement_ids].append(f'"{claim.amount.text}"')
    return groups


def _claims(story: Item, criteria: Criteria, mentions: Mentions) -> Iterator[_Claim]:
    for amount in filter(states_limit, _amounts(f"{story.title}\n{story.description}", mentions)):
        yield _Claim(amount, sure=_is_measure(amount), requirement_ids=())
    for scenario in criteria.scenarios:
        for amount, sure in _set_by(scenario, criteria.checklist, mentions):
            yield _Claim(amount, sure, mentions.named(scenario.title, scenario.tags))


def _set_by(scenario: Scenario, checklist: bool, mentions: Mentions) -> Iterator[tuple[Quantity, bool]]:
    """What a scenario is given or does is example data, and its outcome may be worked out from that."""
    outcome = set(scenario.outcome.splitlines())
    setup = mentions.removed("\n".join(line for line in scenario.steps.splitlines() if line not in outcome))
    expected = _amounts(scenario.outcome, mentions)
    has_data = checklist or any(map(str.isdigit, setup))
    has_data = has_data or bool(expected and any(q.dimension or not q.loose for q in read_quantities(setup)))
    for amount in expected:
        sure = _is_measure(amount) and not has_data
        if sure or states_limit(amount):
            yield amount, sure
    for amount in _amounts("\n".join(re.findall(r"^.*\d.*$", setup, re.MULTILINE)), mentions):
        if _NAMED_LIMIT.search(amount.before):
            yield amount, False


def _amounts(text: str, mentions: Mentions) -> list[Quantity]:
    return [
        quantity
        for quantity in read_quantities(mentions.removed(text))
        if quantity.dimension not in ("status", "date")
        and (quantity.dimension or (max(quantity.values) > 1 and (quantity.noun or not quantity.spelled)))
    ]


def _is_measure(amount: Quantity) -> bool:
    """Nothing and everything, as in "R$ 0,00" and "100%", are ways to say "free" and "in full"."""
    if amount.loose or amount.dimension in ("", "clock", "date"):
        return False
    return any(amount.values) and ("percent", Decimal(100)) not in amount.amounts


def _borders(limit: Quantity, given: Quantities) -> bool:
    """The same as a given number or just beside it, as boundary tests are."""
    return any(
        near in given.numbers
        for value in limit.values
        for near in (value, value - 1, value + 1, value.to_integral_value())
    )
