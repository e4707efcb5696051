"""A scenario may apply an amount without stating it: 4 kg for R$ 74,00 is R$ 18,50 a kilo."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import permutations

from backlog_squad.checks.quantities import MONEY, Quantity, read_quantities

_MOST_PAIRED = 30
"""The pairs grow with the square of this, and so does the chance that one fits by accident."""
_NEAR = Decimal("0.05")
"""Just beside a limit is within this share of it, or a day from a date."""
_MINUTE = 60_000
_DAY = 24 * 60 * _MINUTE


def is_applied(quantity: Quantity, scenarios: Iterable[str]) -> bool:
    """Whether the scenarios work with that amount, or test a limit there from just below and just above."""
    read = [[q for q in read_quantities(s) if q.dimension != "status" and not q.loose] for s in scenarios]
    worked_out = _worked_out(read)
    shown = worked_out.union(*(each.amounts for stated in read for each in stated))
    for unit, value in quantity.amounts:
        step = 1 if unit == "date" else value * _NEAR
        sides = {other > value for of, other in shown if of == unit and abs(other - value) <= step}
        if (unit, value) in worked_out or len(sides) == 2:
            return True
    return False


def _worked_out(read: list[list[Quantity]]) -> set[tuple[str, Decimal]]:
    """The prices, percentages and intervals that two quantities of one scenario give, as `amounts`."""
    pairs = (pair for stated in read for pair in permutations(stated[:_MOST_PAIRED], 2))
    found = {amount for pair in pairs for amount in _between(*pair)}
    # A price or a duration may be example data, but a percentage that is stated is the rule itself.
    if any(each.dimension == "percent" for stated in read for each in stated):
        return {(unit, value) for unit, value in found if unit != "percent"}
    return found


def _between(first: Quantity, second: Quantity) -> Iterator[tuple[str, Decimal]]:
    for unit, value in first.amounts:
        if unit in MONEY and second.dimension not in (*MONEY, "clock", "date"):
            yield from ((unit, value / count) for count in second.values if count)
        for other_unit, other in second.amounts:
            if unit == other_unit == "clock":
                yield "time", Decimal(round((value - other) * 60) * _MINUTE)
            elif unit == other_unit == "date":
                yield "time", (value - other) * _DAY
            elif first.dimension == second.dimension and other:
                share = 100 * value / other
                yield from (("percent", share), ("percent", abs(100 - share)))
