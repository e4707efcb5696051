"""A throttled model wired to a stand-in, as a run would wire it."""

from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.tools import StructuredTool

from backlog_squad.llm.access import Access
from backlog_squad.llm.names import parse_model
from backlog_squad.llm.throttle import throttled
from backlog_squad.llm.traffic import Limits, Traffic
from tests.support.clock import FakeClock

MESSAGES = [SystemMessage("You write backlogs."), HumanMessage("Estorno em até 7 dias.")]
ITEMS = {"items": [{"title": "Validar solicitação", "requirement_ids": ["RN-01"]}]}


_ENTRY = {
    "type": "object",
    "properties": {
        "title": {"type": "string", "description": "A short title (with <no> markup).", "maxLength": 80},
        "requirement_ids": {"type": "array", "items": {"type": "string", "enum": ["RN-01", "RN-02"]}},
    },
    "required": ["title"],
}
SCHEMA = {
    "type": "object",
    "properties": {"items": {"type": "array", "items": _ENTRY}},
    "required": ["items"],
}
TOOL = StructuredTool.from_function(
    lambda items: f"{len(items)} created", name="create_items", description="Create.", args_schema=SCHEMA
)


def answer(system, user, tool_names):
    return ITEMS if tool_names else "Uma nota de arquitetura."


def access_to(stand_in, timeout=300, **overrides):
    env = stand_in.env() | overrides
    return Access(env, env.get("LLM_BASE_URL"), timeout)


class Rig:
    def __init__(self, stand_in, *models, clock=None, access=None, **limits):
        self.clock = clock or FakeClock()
        stand_in.now = self.clock.now
        self.events = []
        self.traffic = Traffic(Limits(**limits), self.clock, self.events.append)
        self.models = [parse_model(model) for model in models or [stand_in.MODEL]]
        access = access or access_to(stand_in)
        self.model = throttled(
            self.models, lambda name: access, self.traffic, step="stories", agent="Givaldo"
        )

    def ask(self, messages=MESSAGES):
        return self.model.invoke(messages)

    def call(self, tool=TOOL):
        return self.model.bind_tools([tool], tool_choice=TOOL.name).invoke(MESSAGES)

    def seen(self, kind):
        return [event for event in self.events if isinstance(event, kind)]
