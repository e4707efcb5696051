"""A flow: which model plays each role, and what happens between the stages.

The descriptions here are published in the JSON schema, where an editor shows them.
"""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from backlog_squad.backlog.item import AGENT, Stage
from backlog_squad.backlog.rules import Rules
from backlog_squad.core.messages import tr
from backlog_squad.core.spec import Value

FLOW_VERSION = 1
SECOND_MODEL = "second"
CHECKPOINT = "checkpoint"
"""In `Backlog.awaiting` until a person has passed the last stage."""

Kind = Literal["backlog", "council"]
Name = Annotated[str, StringConstraints(pattern=r"^\w[\w-]{0,29}$")]
_MOST_STEPS = 20


class Role(Value):
    model: str | None = Field(
        None, description='As in LLM_MODEL, which is the default. "second" means LLM_SECOND_MODEL.'
    )
    base_url: str | None = Field(None, description="A gateway or a local server for this role's model.")
    instructions: str = Field("", description="Added to the role's own brief.")


class ReviewStep(Value):
    name: Name
    type: Literal["critique", "consolidate", "review"] = Field(
        description="critique: prose about the stage's work. consolidate: the stage's agent weighs the "
        "critiques before it. review: findings on the work so far, each sent to the agent who owns it."
    )
    after: Stage
    role: Name | None = Field(None, description="Who critiques or reviews. A consolidation has none.")
    instructions: str = Field("", description="What this step should attend to.")

    @model_validator(mode="after")
    def _played(self) -> Self:
        if self.name in (*Stage, CHECKPOINT):
            raise ValueError(tr('the name "{name}" is reserved', name=self.name))
        if self.type == "consolidate" and self.role:
            raise ValueError(tr("a consolidation takes no role: {agent} does it", agent=AGENT[self.after]))
        if self.type != "consolidate" and not self.role:
            raise ValueError(tr("a {type} needs a role", type=self.type))
        return self


class CouncilStep(Value):
    name: Name
    role: Name
    instructions: str = Field(min_length=1, description="What this step must do with the prompt.")
    sees: tuple[Name, ...] | None = Field(
        None, description="The earlier steps whose answers it is given. By default, all of them."
    )


class _Flow(Value):
    version: Literal[1] = 1
    # Neither of these shapes a result, so neither is in the dump that identifies a saved draft.
    schema_address: str = Field("", alias="$schema", exclude=True)
    description: str = Field("", exclude=True)
    roles: dict[Name, Role] = Field(default_factory=dict)

    def _check_names(self, steps: Sequence[str], cast: Iterable[str]) -> None:
        if twice := sorted({name for name in steps if steps.count(name) > 1}):
            raise ValueError(tr("more than one step is named {twice}", twice=", ".join(twice)))
        if idle := sorted(self.roles.keys() - set(cast)):
            raise ValueError(
                tr(
                    "no step has the role {idle}. This flow's are {cast}",
                    idle=", ".join(idle),
                    cast=", ".join(cast),
                )
            )


class BacklogFlow(_Flow):
    """For `run` and `plan`."""

    kind: Literal["backlog"] = "backlog"
    rules: Rules = Rules()
    steps: tuple[ReviewStep, ...] = Field((), max_length=_MOST_STEPS)

    def cast(self) -> list[str]:
        """Every role that needs a model."""
        return list(dict.fromkeys([*AGENT.values(), *(step.role for step in self.steps if step.role)]))

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        self._check_names([step.name for step in self.steps], self.cast())
        for stage in Stage:
            unanswered = ""
            for step in (step for step in self.steps if step.after is stage and step.type != "review"):
                if step.type == "consolidate" and not unanswered:
                    raise ValueError(
                        tr(
                            "{name} has no critique of {stage} before it to consolidate",
                            name=step.name,
                            stage=stage,
                        )
                    )
                unanswered = step.name if step.type == "critique" else ""
            if unanswered:
                raise ValueError(
                    tr(
                        "nobody would read {unanswered}: add a consolidate step after {stage}",
                        unanswered=unanswered,
                        stage=stage,
                    )
                )
        return self


class CouncilFlow(_Flow):
    """For `council`."""

    kind: Literal["council"] = "council"
    steps: tuple[CouncilStep, ...] = Field(min_length=1, max_length=_MOST_STEPS)

    def cast(self) -> list[str]:
        return list(dict.fromkeys(step.role for step in self.steps))

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        names = [step.name for step in self.steps]
        self._check_names(names, self.cast())
        for position, step in enumerate(self.steps):
            if unknown := [name for name in step.sees or () if name not in names[:position]]:
                raise ValueError(
                    tr(
                        "{name} sees {unknown}, which is not an earlier step",
                        name=step.name,
                        unknown=", ".join(unknown),
                    )
                )
        return self


Flow = BacklogFlow | CouncilFlow
