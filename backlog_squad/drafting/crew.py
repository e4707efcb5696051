"""Which model plays each role in one run. All of them share one rate limiter and one budget."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from backlog_squad.backlog.item import AGENT
from backlog_squad.core.errors import UsageError
from backlog_squad.core.events import Notice
from backlog_squad.core.messages import tr
from backlog_squad.formats.flow import SECOND_MODEL, Role
from backlog_squad.llm.access import check_access
from backlog_squad.llm.catalog import call_limit
from backlog_squad.llm.names import ModelName
from backlog_squad.llm.traffic import Traffic
from backlog_squad.llm.window import Pace
from backlog_squad.wiring import OUTLINE, Context, model_named

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

_PARALLEL = 16
_PARALLEL_PROGRAMS = 3


class Crew:
    def __init__(
        self,
        context: Context,
        roles: Mapping[str, Role],
        *,
        keyless: ModelName | None = None,
        max_requests: int | None = None,
    ) -> None:
        """`keyless` stands in when no model is configured. Without it, that is an error."""
        self._setup = context.setup
        self._listener = context.listener
        self._roles = roles
        self._default = context.setup.model or keyless
        limits = replace(context.setup.limits, max_requests=max_requests)
        self._traffic = Traffic(limits, context.clock, context.listener)

    def role(self, name: str) -> Role:
        return self._roles.get(name, Role())

    def models(self, role: str) -> tuple[ModelName, ...]:
        """The primary, then any fallback. A role with a model of its own never falls back to another."""
        models = self._chosen(role)
        # The outline's reviews are skipped, which would let a model's work through unread.
        reviews = role not in AGENT.values()
        if reviews and models[0] == OUTLINE and not all(map(self.is_outline, AGENT.values())):
            raise UsageError(
                tr(
                    "The outline cannot play {role}. Name a language model in LLM_SECOND_MODEL or in "
                    "the flow.",
                    role=role,
                )
            )
        return models

    def _chosen(self, role: str) -> tuple[ModelName, ...]:
        named = self.role(role).model
        if named and named != SECOND_MODEL:
            return (model_named(named),)
        if named and self._setup.second_model:
            return (self._setup.second_model,)
        if not self._default:
            raise UsageError(
                tr(
                    "No model is configured. Set GEMINI_API_KEY, or LLM_MODEL and its provider's "
                    "key. To publish a rule-based outline instead, set LLM_MODEL=outline."
                )
            )
        if self._setup.fallback and self._default != OUTLINE and not self.role(role).base_url:
            return self._default, self._setup.fallback
        return (self._default,)

    def check(self, roles: Iterable[str]) -> None:
        """Raise UsageError if one of these roles could not even be tried. Makes no request."""
        doubling = []
        for role in roles:
            for model in self.models(role):
                check_access(model, self._setup.access_for(model, self.role(role).base_url))
            if self.role(role).model == SECOND_MODEL and not self.is_outline(role):
                doubling += [] if self._setup.second_model else [role]
        if doubling:
            played = " and ".join(doubling)
            self._listener(
                Notice(
                    tr(
                        "LLM_SECOND_MODEL is not set, so {default} also plays {played}.",
                        default=self._default,
                        played=played,
                    )
                )
            )

    def llm(self, role: str, step: str) -> "BaseChatModel":
        base_url = self.role(role).base_url
        return self._setup.create_llm(
            self.models(role), self._traffic, step=step, agent=role, base_url=base_url
        )

    def is_outline(self, role: str) -> bool:
        return self.models(role)[0] == OUTLINE

    def playing(self, role: str) -> ModelName:
        """The model that the role's next request goes to, in the way that it will be asked."""
        return self._traffic.way_to_ask(self._traffic.current(self.models(role)))

    def fall_back(self, role: str, reason: str) -> None:
        self._traffic.switch(self.models(role), reason)

    def enforces_schema(self, role: str) -> bool:
        model = self.playing(role)
        return model.via_json or model.provider in ("cli", "ollama")

    def is_small(self, role: str) -> bool:
        """A model that may be served locally, and that makes no tool calls, is taken to be a small one."""
        model = self.playing(role)
        return model.via_json and model.provider in ("openai", "ollama")

    def pace(self, role: str) -> Pace:
        model = self.playing(role)
        # A model on this machine answers one request at a time, and a queue would only time out.
        local = model == OUTLINE or model.via_json or "ollama" in (model.provider, model.program)
        parallel = 1 if local else _PARALLEL_PROGRAMS if model.program else _PARALLEL
        cap = 10**9 if model == OUTLINE else call_limit(model)
        return self._traffic.pace(model, cap, self._setup.parallel or parallel)
