"""How much one work item can hold in Azure DevOps."""

from collections.abc import Sequence

from backlog_squad.backlog.item import Item

TEXT_LIMIT = 1_000_000
"""Of a description, criteria or a comment, in characters of HTML."""
LINK_LIMIT = 1000
OUR_LINKS = 900
"""The most Stories under a Feature, and dependencies of a Story. The rest is for Tasks, files and people."""


def room(requirement_ids: Sequence[str], stories: Sequence[Item]) -> int:
    """How many more requirements a Feature can take, since each may need a Story of its own.

    Obsolete and closed Stories count, because they stay linked to it.
    """
    waiting = set(requirement_ids).difference(id_ for story in stories for id_ in story.requirement_ids)
    return max(OUR_LINKS - len(stories) - len(waiting), 0)
