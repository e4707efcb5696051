"""Stories can be planned: each has an estimate, a priority and dependencies that exist."""

from collections.abc import Iterator

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.capacity import LINK_LIMIT, OUR_LINKS
from backlog_squad.backlog.dependencies import resolve_dependencies
from backlog_squad.backlog.finding import Finding
from backlog_squad.backlog.item import Item


def check_sizing(story: Item) -> Iterator[Finding]:
    if story.estimate is None:
        yield Finding(
            kind="error",
            code="no_estimate",
            message="Give the Story an estimate in points.",
            keys=(story.key,),
        )
    if story.priority is None:
        yield Finding(
            kind="error",
            code="no_priority",
            message="Give the Story a priority from 1 (highest) to 4.",
            keys=(story.key,),
        )


def check_dependencies(backlog: Backlog) -> Iterator[Finding]:
    dependencies = resolve_dependencies(backlog)
    items = backlog.by_key()
    for key, reference in dependencies.unknown:
        yield Finding(
            kind="error",
            code="unknown_dependency",
            message=f'depends_on names "{reference}", which is neither a Story key nor a requirement id: '
            "name the requirement that this Story waits for, or remove it.",
            keys=(key,),
        )
    for key, left_out in dependencies.crowded.items():
        yield Finding(
            kind="warning",
            code="too_many_dependencies",
            message=f"The board shows {OUR_LINKS} dependencies to or from this Story and leaves out "
            f"{left_out}, because Azure DevOps allows {LINK_LIMIT:,} links on an item.",
            keys=(key,),
        )
    for cycle in dependencies.cycles:
        # The last Story holds the link that closes the cycle, so it is the one to mend if it can be.
        start = next((n for n in reversed(range(len(cycle))) if items[cycle[n]].editable), len(cycle) - 1)
        keys = (*cycle[start:], *cycle[:start])
        story, awaited = items[keys[0]], items[keys[1 % len(keys)]]
        references = [name for name in story.depends_on if name in (awaited.key, *awaited.requirement_ids)]
        path = keys if len(keys) <= 8 else (*keys[:6], "...", keys[-1])
        yield Finding(
            kind="error",
            code="dependency_cycle",
            message=f"Stories wait for each other in a circle ({' > '.join([*path, keys[0]])}): "
            f"remove {', '.join(references)} from depends_on.",
            keys=keys,
        )
