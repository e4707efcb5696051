"""What a person should hear about a run, although it is no fault."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import ItemType
from backlog_squad.backlog.versions import meaning
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr, tr_list, tr_plural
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
            until = tr("until {end}", end=successor.since)
            period = (
                tr("from {start} until {end}", start=spec.since, end=successor.since) if spec.since else until
            )
            yield tr(
                "This may be an old copy of the spec: the board followed this version {period}. Running it "
                "takes the board back to that version.",
                period=period,
            )
    going, live = _obsolete_stories(backlog, seen)
    if going > live * _DRASTIC_SHARE:
        yield tr(
            "With this spec, {going} of the {live} Stories on the board become obsolete.",
            going=going,
            live=live,
        )


def check_obsolete_limit(backlog: Backlog, seen: Survey, percent: float | None) -> None:
    going, live = _obsolete_stories(backlog, seen)
    if percent is not None and going * 100 > live * percent:
        raise UsageError(
            tr(
                "{going} of the {live} Stories on the board would become obsolete, which is over "
                "--max-obsolete {percent:g}. Nothing was written. Check that this is the right spec, "
                "or raise the limit.",
                going=going,
                live=live,
                percent=percent,
            )
        )


def started_stories(
    backlog: Backlog, seen: Survey, changes: Iterable[Change], preview: bool
) -> Iterator[str]:
    stories = {item.key for item in backlog.items if item.type is ItemType.STORY}
    rewritten, obsolete = list[str](), list[str]()
    for change in changes:
        found = seen.items.get(change.key)
        if found and found.phase == "started" and change.key in stories:
            rewritten += [f"#{found.id}"] if set(change.fields) & set(TEXT) else []
            obsolete += [f"#{found.id}"] if change.action == "obsolete" else []
    if preview:
        fates = (tr("would be rewritten"), tr("would be marked obsolete"))
    else:
        fates = (
            tr_plural("was rewritten", "were rewritten", len(rewritten)),
            tr_plural("was marked obsolete", "were marked obsolete", len(obsolete)),
        )
    for numbers, fate in zip((rewritten, obsolete), fates, strict=True):
        if numbers:
            yield tr(
                "Already started, {ids} {fate}, with a comment for the team.", ids=tr_list(numbers), fate=fate
            )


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
        yield tr(
            "The spec was renumbered, and these closed Stories keep the old ids: {stale}.",
            stale=tr_list(stale),
        )


def finished_before(backlog: Backlog, seen: Survey) -> Iterator[str]:
    """A rule is back at a version that a closed Story delivered. Only the team knows what was built since."""
    deliveries = seen.deliveries(backlog)
    finished = {
        meaning(version): story.key
        for story in backlog.items
        if story.type is ItemType.STORY and story.standing == "closed" and story.key in seen.delivered
        for version in deliveries.difference(story).old.values()
    }
    again = [
        f"{id_} (#{seen.ids[key]})"
        for story in (backlog.live(ItemType.STORY) if finished else ())
        for id_, version in deliveries.difference(story).new.items()
        if story.editable and (key := finished.get(meaning(version)))
    ]
    if again:
        yield tr(
            "The spec is back to what a closed Story delivered: {again}. An open Story now asks for it "
            "again. If nothing was built in between, close that one.",
            again=tr_list(again),
        )


def _obsolete_stories(backlog: Backlog, seen: Survey) -> tuple[int, int]:
    """How many of the live Stories on the board this backlog makes obsolete, and how many there are."""
    items = backlog.by_key()
    published = seen.record.backlog.items if seen.record else ()
    stories = [
        i.key for i in published if i.type is ItemType.STORY and i.status == "active" and i.key in seen.items
    ]
    live = [items[key] for key in stories if key in items and items[key].standing != "deleted"]
    return sum(story.status == "obsolete" for story in live), len(live)
