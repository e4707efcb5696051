"""Stories can be planned: each is there once, with an estimate, a priority and dependencies that exist."""

from collections.abc import Iterator

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.capacity import LINK_LIMIT, OUR_LINKS
from backlog_squad.backlog.dependencies import resolve_dependencies
from backlog_squad.backlog.finding import Finding
from backlog_squad.backlog.item import Item
from backlog_squad.core.messages import tr
from backlog_squad.core.text import words


def check_sizing(story: Item) -> Iterator[Finding]:
    if story.estimate is None:
        yield Finding(
            kind="error",
            code="no_estimate",
            message=tr("The Story has no estimate in points."),
            keys=(story.key,),
        )
    if story.priority is None:
        yield Finding(
            kind="error",
            code="no_priority",
            message=tr("The Story has no priority, from 1 (highest) to 4."),
            keys=(story.key,),
        )


def check_repeats(stories: list[Item]) -> Iterator[Finding]:
    first_to_say: dict[tuple[str, ...], Item] = {}
    for story in stories:
        said = tuple(words(story.description))
        if said and (twin := first_to_say.setdefault(said, story)) is not story:
            yield Finding(
                kind="warning",
                code="near_duplicate",
                message=tr(
                    'Story {key} ("{title}") has the same description, so the two may be one.',
                    key=twin.key,
                    title=twin.title,
                ),
                keys=(story.key, twin.key),
            )


def check_dependencies(backlog: Backlog) -> Iterator[Finding]:
    dependencies = resolve_dependencies(backlog)
    items = backlog.by_key()
    for key, reference in dependencies.unknown:
        yield Finding(
            kind="error",
            code="unknown_dependency",
            message=tr(
                'The Story depends on "{reference}", which is neither a requirement\'s id nor a '
                "Story's key.",
                reference=reference,
            ),
            keys=(key,),
        )
    for key, left_out in dependencies.crowded.items():
        yield Finding(
            kind="warning",
            code="too_many_dependencies",
            message=tr(
                "The board shows {our_links} dependencies to or from this Story and leaves out "
                "{left_out}, because Azure DevOps allows {link_limit:,} links on an item.",
                our_links=OUR_LINKS,
                left_out=left_out,
                link_limit=LINK_LIMIT,
            ),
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
            message=tr(
                "Stories wait for each other in a circle ({names}), which this Story closes by "
                "depending on {references}.",
                names=" > ".join([*path, keys[0]]),
                references=", ".join(references),
            ),
            keys=keys,
        )
