"""Counts a run's requests, tokens and money."""

import threading
from collections.abc import Iterable

from backlog_squad.core.events import ModelCalled
from backlog_squad.formats.result import Usage
from backlog_squad.llm.catalog import price
from backlog_squad.llm.names import ModelName
from backlog_squad.wiring import OUTLINE, Setup, model_named


def priced(setup: Setup, model: ModelName, requests: int, input_tokens: int, output_tokens: int) -> Usage:
    rates = setup.price if setup.price and model == setup.model else price(model)
    cost = (input_tokens * rates[0] + output_tokens * rates[1]) / 1e6 if rates else None
    return Usage(requests=requests, input_tokens=input_tokens, output_tokens=output_tokens, cost=cost)


def total(parts: Iterable[Usage]) -> Usage:
    usages = list(parts)
    costs = [usage.cost for usage in usages if usage.cost is not None]
    return Usage(
        requests=sum(usage.requests for usage in usages),
        input_tokens=sum(usage.input_tokens for usage in usages),
        output_tokens=sum(usage.output_tokens for usage in usages),
        cost=round(sum(costs), 6) if usages and len(costs) == len(usages) else None,
    )


class Meter:
    def __init__(self, setup: Setup) -> None:
        self.models: dict[str, None] = {}
        self.by_agent: dict[str, Usage] = {}
        self._setup = setup
        self._lock = threading.Lock()

    def add(self, call: ModelCalled) -> None:
        """The outline's turns are not requests: nothing was sent anywhere."""
        model = model_named(call.model)
        with self._lock:
            self.models[call.model] = None
            if model != OUTLINE:
                usage = priced(self._setup, model, 1, call.input_tokens, call.output_tokens)
                earlier = self.by_agent.get(call.agent)
                self.by_agent[call.agent] = total([earlier, usage] if earlier else [usage])
