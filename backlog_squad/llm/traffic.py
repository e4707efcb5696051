"""What all of one run's requests share: rate limits, the budget, and which models still answer."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from backlog_squad.core.clock import Clock
from backlog_squad.core.errors import BudgetSpent, ModelUnavailable
from backlog_squad.core.events import Listener, Notice, Waiting
from backlog_squad.core.messages import tr, tr_plural
from backlog_squad.llm.names import ModelName
from backlog_squad.llm.window import Pace, Slot, Window

# A refusal comes quickly. A first request that is out for longer was accepted and is only slow.
_FIRST_REPLY_PATIENCE = 10.0
# How often a queued request looks up, in case its model was dropped or a slot came free early.
_RECHECK = 2.0


@dataclass(frozen=True)
class Limits:
    rpm: int = 10
    """Requests a minute to each model. 0 means no limit."""
    tpm: int = 0
    """Input tokens a minute to each model. 0 means no limit."""
    attempts: int = 8
    base_delay: float = 15
    max_delay: float = 120
    fallback_after: int = 3
    max_requests: int | None = None


class Rerouted(Exception):
    """The run left this model while the request was queued for it. Nothing was sent."""


@dataclass
class _Lane:
    window: Window
    answered: bool = False
    scout: Slot | None = None
    """The one request that is out while the model has yet to answer."""
    refusal: str = ""
    """Why the model is dead for the rest of the run."""


class Traffic:
    """Safe to share between threads. `models` is always the primary, then the optional fallback."""

    def __init__(self, limits: Limits, clock: Clock, listener: Listener) -> None:
        self.limits = limits
        self.clock = clock
        self.listener = listener
        self._changed = threading.Condition()
        self._lanes: dict[tuple[str, str], _Lane] = {}
        self._switched: set[tuple[ModelName, ...]] = set()
        self._ways: dict[ModelName, ModelName] = {}
        self._calls_tools: set[ModelName] = set()
        self._requests = 0

    def free_slots(self, model: ModelName) -> list[float]:
        """Seconds from now until each of the minute's slots is free, sorted. Empty when unlimited."""
        with self._changed:
            return self._lane(model).window.free_slots(self.clock.now())

    def pace(self, model: ModelName, cap: int, parallel: int) -> Pace:
        """What is left of the model's limits, for the schedule to share out."""
        with self._changed:
            spent = tuple(self._lane(model).window.spent(self.clock.now()))
            return Pace(tuple(self.free_slots(model)), cap, parallel, self.limits.tpm, spent)

    def current(self, models: Sequence[ModelName]) -> ModelName:
        """The model that the next request goes to. Raises ModelUnavailable when all are dead."""
        with self._changed:
            alive = [model for model in models if not self._lane(model).refusal]
            if not alive:
                refusals = dict.fromkeys(self._lane(model).refusal for model in models)
                raise ModelUnavailable((" " + tr("The fallback failed too.") + " ").join(refusals))
            return alive[-1] if tuple(models) in self._switched else alive[0]

    def switch(self, models: Sequence[ModelName], reason: str) -> None:
        """Hand over to the fallback, if there is a live one, for the rest of the run."""
        with self._changed:
            if len(set(models)) < 2 or tuple(models) in self._switched or self._lane(models[-1]).refusal:
                return
            self._switched.add(tuple(models))
        self.listener(
            Notice(
                tr(
                    "{reason} Switching to {models} for the rest of the run.",
                    reason=reason,
                    models=models[-1],
                ),
                warning=True,
            )
        )

    def way_to_ask(self, model: ModelName) -> ModelName:
        """The model as it was named, until its server has shown that it must be asked in another way."""
        with self._changed:
            return self._ways.get(model, model)

    def change_over(self, model: ModelName, way: ModelName, reason: str) -> None:
        with self._changed:
            # JSON is the last resort, and a refusal that was slow to arrive must not undo it.
            if (current := self.way_to_ask(model)) == way or current.via_json:
                return
            self._ways[model] = way
        how = way if way.via_json else tr("its other API")
        self.listener(
            Notice(
                tr("{reason} Changing over to {how} for the rest of the run.", reason=reason, how=how),
                warning=True,
            )
        )

    def calls_tools(self, model: ModelName, just_did: bool) -> bool:
        """Whether the model has made a tool call in this run."""
        with self._changed:
            if just_did:
                self._calls_tools.add(model)
            return model in self._calls_tools

    def refusal(self, model: ModelName) -> str:
        with self._changed:
            return self._lane(model).refusal

    def mark_dead(self, model: ModelName, refusal: str) -> None:
        with self._changed:
            lane = self._lane(model)
            lane.refusal = lane.refusal or refusal

    def mark_answered(self, model: ModelName) -> None:
        with self._changed:
            self._lane(model).answered = True

    def pause(self, model: ModelName, seconds: float) -> None:
        with self._changed:
            self._lane(model).window.pause(self.clock.now() + seconds)

    def check_budget(self) -> None:
        budget = self.limits.max_requests
        if budget is not None and self._requests >= budget:
            raise BudgetSpent(
                tr_plural(
                    "The run has made the {n} model request that --max-requests allows.",
                    "The run has made the {n} model requests that --max-requests allows.",
                    budget,
                )
                + " "
                + tr("Run the same command again to continue.")
            )

    @contextmanager
    def slot(self, model: ModelName, models: Sequence[ModelName], tokens: int) -> Iterator[Slot]:
        """Wait for a turn to send one request. Report its outcome before leaving the block.

        The caller may correct the slot's tokens, and its time once the request has really left.
        """
        slot = Slot(tokens)
        with self._changed:
            lane = self._lane(model)
            lane.window.join(slot)
        try:
            self._wait_for_turn(model, models, slot)
        finally:
            with self._changed:
                lane.window.leave(slot)
        try:
            yield slot
        finally:
            with self._changed:
                if lane.scout is slot:
                    lane.scout = None
                self._changed.notify_all()

    def _wait_for_turn(self, model: ModelName, models: Sequence[ModelName], slot: Slot) -> None:
        announced = float("-inf")
        while True:
            self.clock.check()
            with self._changed:
                if self.current(models) != model:
                    raise Rerouted
                if model.is_built_in:
                    return
                lane, now = self._lane(model), self.clock.now()
                if lane.scout and not lane.answered and now < lane.scout.sent_at + _FIRST_REPLY_PATIENCE:
                    # This waits for another thread and not for a time. It lets go of the lock.
                    self._changed.wait(0.05)
                    continue
                self.check_budget()
                at, reason = lane.window.turn(slot, now)
                if at <= now:
                    lane.window.record(slot, now)
                    lane.scout = lane.scout or slot
                    self._requests += 1
                    return
            if at > announced + _RECHECK:
                announced = at
                self.listener(Waiting(tr("{reason} for {model}", reason=reason, model=model), at - now))
            self.clock.sleep(min(at - now, _RECHECK))

    def _lane(self, model: ModelName) -> _Lane:
        key = (model.provider, model.name)
        if key not in self._lanes:
            window = Window(0, 0) if model.is_built_in else Window(self.limits.rpm, self.limits.tpm)
            self._lanes[key] = _Lane(window)
        return self._lanes[key]
