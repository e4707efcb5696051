"""The counts and the forms that a draft keeps to. A flow can change them."""

import math
from operator import not_
from typing import Literal

from pydantic import Field, PositiveInt, field_validator

from backlog_squad.backlog.backlog import DEFAULT_THEMES
from backlog_squad.core.spec import Value
from backlog_squad.core.text import fold

Range = tuple[PositiveInt, PositiveInt]


class Rules(Value):
    features: Range | None = Field(
        None, description="Least and most Features. By default, grows with the spec."
    )
    stories: Range = Field((1, 5), description="Least and most Stories in a Feature.")
    tasks: tuple[str, ...] = Field(
        DEFAULT_THEMES,
        min_length=1,
        max_length=12,
        description="The theme of each Task of a Story, in order.",
    )
    # A flow's dump names its saved drafts, so a later option is in it only when it is used.
    criteria: Literal["gherkin", "checklist"] = Field(
        "gherkin", description="The form of acceptance criteria.", exclude_if=lambda form: form == "gherkin"
    )
    story_template: str = Field(
        "", max_length=2000, description="What a Story's description looks like.", exclude_if=not_
    )
    definition_of_done: tuple[str, ...] = Field(
        (), max_length=30, description="Lines that are added to each Story.", exclude_if=not_
    )
    task_hours: bool = Field(False, description="Whether Tasks get an estimate in hours.", exclude_if=not_)
    task_activity: bool = Field(False, description="Whether Tasks get an Activity.", exclude_if=not_)
    judge: bool = Field(
        True, description="Whether Jaiminho holds each new Story against its requirements.", exclude_if=bool
    )

    @field_validator("features", "stories")
    @classmethod
    def _ascending(cls, bounds: Range | None) -> Range | None:
        if bounds and bounds[0] > bounds[1]:
            raise ValueError("the least must not exceed the most")
        return bounds

    @field_validator("tasks")
    @classmethod
    def _distinct(cls, themes: tuple[str, ...]) -> tuple[str, ...]:
        if len({fold(theme) for theme in themes} - {""}) < len(themes):
            raise ValueError("themes must be distinct and not empty")
        return themes

    def feature_range(self, requirements: int) -> tuple[int, int]:
        """2-3 for up to 30 requirements, then one for every 10 to 20. A tiny spec may have just one."""
        if self.features:
            return min(self.features[0], requirements), self.features[1]
        least = 1 if requirements < 8 else max(2, math.ceil(requirements / 20))
        return least, max(3, math.ceil(requirements / 10))
