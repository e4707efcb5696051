"""A flow: which model plays each role, and what happens between the stages."""

from typing import Literal

from pydantic import Field

from backlog_squad.core.rules import Rules
from backlog_squad.core.spec import Value

FLOW_VERSION = 1
SECOND_MODEL = "second"


class Role(Value):
    model: str | None = Field(
        None, description='As in LLM_MODEL, which is the default. "second" means LLM_SECOND_MODEL.'
    )
    base_url: str | None = Field(None, description="A gateway or a local server for this role's model.")
    instructions: str = Field("", description="Added to the role's own brief.")


class BacklogFlow(Value):
    version: int = FLOW_VERSION
    kind: Literal["backlog"] = "backlog"
    roles: dict[str, Role] = Field(default_factory=dict)
    rules: Rules = Rules()
