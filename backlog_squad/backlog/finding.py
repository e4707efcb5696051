"""What checking a backlog turns up."""

from typing import Literal

from backlog_squad.core.spec import Value


class Finding(Value):
    kind: Literal["error", "warning", "assumption", "question", "not_assessed"]
    """Only errors go back to an agent for repair."""
    code: str
    """Names the check, such as `lost_fact`."""
    message: str
    """What is wrong, for a person to read, and exactly enough for an agent to mend it."""
    keys: tuple[str, ...] = ()
    """The items concerned. The first is the one to mend."""
    requirement_ids: tuple[str, ...] = ()
