"""The counts that a first draft must keep to. A flow can change them."""

import math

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
