"""A scenario may apply an amount without stating it: 4 kg for R$ 74,00 is R$ 18,50 a kilo."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import permutations

from backlog_squad.checks.quantities import MONEY, Quantity, read_quantities
from backlog_squad.core.text import fold

_MOST_PAIRED = 30
"""The pairs grow with the square of this, and so does the chance that one fits by accident."""
_SMALLEST_WHOLE = 10
"""A count below this is not what a percentage is taken of: one customer with two bookings is not 50%."""
_NEAR = Decimal("0.05")
"""Just beside a limit is within this share of it, or a day from a date."""
_MINUTE = 60_000
_DAY = 24 * 60 * _MINUTE
_RATE = re.compile(r"\b(?:per|each|every|por|cada)\b|\d ?/|\d (?:an?|o|el|la) ")

Amount = tuple[str, Decimal]


class WorkedExamples:
    """The scenarios that test one rule."""

    def __init__(self, rule: str, scenarios: Iterable[str]) -> None:
        read = [[q for q in read_quantities(s) if q.dimension != "status" and not q.loose] for s in scenarios]
        stated = {amount for each in read for quantity in each for amount in quantity.amounts}
        pairs = (pair for each in read for pair in permutations(each[:_MOST_PAIRED], 2))
        # A percentage or a duration that they state is the rule as they have it, whatever the data gives.
        ignored = {quantity.dimension for each in read for quantity in each} & {"percent", "time"}
        ignored |= set() if _RATE.search(fold(rule)) else set(MONEY)
        self._worked_out = {found for pair in pairs for found in _between(*pair) if found[0] not in ignored}
        self._shown = sorted(self._worked_out | stated)

    def apply(self, quantity: Quantity) -> bool:
        """Whether they work with that amount, or test a limit there from just below and just above."""
        return any(amount in self._worked_out or self._surround(amount) for amount in quantity.amounts)

    def _surround(self, amount: Amount) -> bool:
        (unit, value), shown = amount, self._shown
        step = 1 if unit == "date" else value * _NEAR
        below = bisect_left(shown, (unit, value - step)) < bisect_left(shown, amount)
        return below and bisect_right(shown, amount) < bisect_right(shown, (unit, value + step))


def _between(first: Quantity, second: Quantity) -> Iterator[Amount]:
    """The price for one, the interval or the percentage that two quantities give."""
    for unit, value in first.amounts:
        if unit in MONEY and second.dimension not in (*MONEY, "clock", "date"):
            yield from ((unit, value / count) for count in second.values if count)
        for other_unit, other in second.amounts:
            if unit == other_unit == "clock":
                yield "time", Decimal(round((value - other) * 60) * _MINUTE)
            elif unit == other_unit == "date":
                yield "time", (value - other) * _DAY
            elif first.dimension == second.dimension and other >= _SMALLEST_WHOLE:
                share = 100 * value / other
                yield from (("percent", share), ("percent", abs(100 - share)))
