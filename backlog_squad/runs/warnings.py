"""What a person should hear about a run, although it is no fault."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import ItemType
from backlog_squad.core.errors import UsageError
from backlog_squad.core.text import listed
from backlog_squad.formats.result import Change
from backlog_squad.sync.render import TEXT
from backlog_squad.sync.survey import Survey

_DRASTIC_SHARE = 1 / 3


def drastic_changes(backlog: Backlog, seen: Survey) -> Iterator[str]:
    """Signs that the wrong file was given."""
    version = backlog.spec_version()
    for spec, successor in pairwise(seen.record.specs if seen.record else ()):
        if spec.version == version:
            # After somebody has run an old copy, the current spec is itself a version that was left.
            since = f"from {spec.since} " if spec.since else ""
            yield (
                f"This may be an old copy of the spec: the board followed this version {since}until "
                f"{successor.since}. Running it takes the board back to that version."
            )
    going, live = _obsolete_stories(backlog, seen)
    if going > live * _DRASTIC_SHARE:
        yield f"With this spec, {going} of the {live} Stories on the board become obsolete."


def check_obsolete_limit(backlog: Backlog, seen: Survey, percent: float | None) -> None:
    going, live = _obsolete_stories(backlog, seen)
    if percent is not None and going * 100 > live * percent:
        raise UsageError(
            f"{going} of the {live} Stories on the board would become obsolete, which is over --max-obsolete "
            f"{percent:g}. Nothing was written. Check that this is the right spec, or raise the limit."
        )


def started_stories(
    backlog: Backlog, seen: Survey, changes: Iterable[Change], preview: bool
) -> Iterator[str]:
    stories = {item.key for item in backlog.items if item.type is ItemType.STORY}
    ids: dict[str, list[str]] = {"rewritten": [], "marked obsolete": []}
    for change in changes:
        found = seen.items.get(change.key)
        if found and found.phase == "started" and change.key in stories:
            ids["rewritten"] += [f"#{found.id}"] if set(change.fields) & set(TEXT) else []
            ids["marked obsolete"] += [f"#{found.id}"] if change.action == "obsolete" else []
    for what, numbers in ids.items():
        if numbers:
            verb = "would be" if preview else "were" if numbers[1:] else "was"
            yield f"Already started, {listed(numbers)} {verb} {what}, with a comment for the team."


def renumbered_under_closed_stories(backlog: Backlog, seen: Survey) -> Iterator[str]:
    """We write nothing on a closed Story, so this is said here, by the run that renumbers."""
    deliveries, before = seen.deliveries(backlog), seen.record.backlog.by_key() if seen.record else {}
    stale = [
        f"#{seen.ids[story.key]} ({', '.join(f'{old} → {new}' for old, new in renumbered.items())})"
        for story in backlog.live(ItemType.STORY)
        if story.standing == "closed"
        and story.requirement_ids != before.get(story.key, story).requirement_ids
        and (renumbered := deliveries.difference(story).renumbered)
    ]
    if stale:
        yield f"The spec was renumbered, and these closed Stories keep the old ids: {listed(stale)}."


def _obsolete_stories(backlog: Backlog, seen: Survey) -> tuple[int, int]:
    """How many of the live Stories on the board this backlog makes obsolete, and how many there are."""
    items = backlog.by_key()
    published = seen.record.backlog.items if seen.record else ()
    stories = [
        i.key for i in published if i.type is ItemType.STORY and i.status == "active" and i.key in seen.items
    ]
    live = [items[key] for key in stories if key in items and items[key].standing != "deleted"]
    return sum(story.status == "obsolete" for story in live), len(live)
