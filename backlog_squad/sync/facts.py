"""What the record keeps about the board that cannot be read from it later: deliveries and conflicts."""

from collections.abc import Mapping

from backlog_squad.backlog.adoption import answered_for, fingerprint_of
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import ItemType
from backlog_squad.formats.board import BoardItem, Layout, Values
from backlog_squad.formats.marker import Field
from backlog_squad.formats.record import Conflict, Delivered
from backlog_squad.sync.fingerprints import fingerprint, live_fingerprint, quoted
from backlog_squad.sync.render import HTML, Renderer

Conflicts = dict[str, dict[Field, Conflict]]


def deliveries(
    backlog: Backlog, items: Mapping[str, BoardItem], known: Mapping[str, Delivered], layout: Layout
) -> dict[str, Delivered]:
    """What each Story and adopted item delivers. `known` is from the record, which lags if a run died."""
    versions, renderer = backlog.versions(), Renderer(backlog, layout)
    delivered = {}
    for story in backlog.items:
        if story.adopted and (found := items.get(story.key)):
            delivered[story.key] = _told_to(found, answered_for(story, versions), known.get(story.key))
            continue
        if story.type is not ItemType.STORY or not (found := items.get(story.key)):
            continue
        text, recorded = _text_fingerprint(found), known.get(story.key)
        if found.marker and found.marker.obsolete:
            # People close an obsolete Story to put it away, so it must not count as delivering anything.
            stated = {}
        elif _has_arrived(renderer.values(story), found):
            stated = story.written_for(versions)
        elif recorded and (recorded.text == text or not (text and recorded.text)):
            stated = recorded.versions
        else:
            stated = quoted(found.values.get(Field.DESCRIPTION, ""))
        delivered[story.key] = Delivered(versions=stated, text=text)
    return delivered


def _told_to(adopted: BoardItem, versions: dict[str, str], recorded: Delivered | None) -> Delivered:
    """People's text states no version, so it delivers those that it was adopted for, or last told of."""
    told = adopted.marker.adopted if adopted.marker else ""
    if recorded and recorded.text and told != fingerprint_of(versions):
        return recorded
    return Delivered(versions=versions, text=told)


def conflicts(items: Mapping[str, BoardItem], known: Conflicts) -> Conflicts:
    """For each field that we have left a comment about, what the person's side was at that time."""
    keys = {str(item.id): key for key, item in items.items()}

    def conflict(key: str, name: Field, ours: str) -> Conflict:
        recorded = known.get(key, {}).get(name)
        if recorded and recorded.ours == ours:
            return recorded
        return Conflict(ours=ours, theirs=live_fingerprint(items[key], name, keys))

    return {
        key: {name: conflict(key, name, ours) for name, ours in item.marker.told.items()}
        for key, item in items.items()
        if item.marker and item.marker.told
    }


def _has_arrived(values: Values, found: BoardItem) -> bool:
    """Whether this text is on the board, in the item's fields or in our last comment about a conflict."""
    sent = found.marker.latest if found.marker else {}
    return all(
        fingerprint(name, values[name]) in (sent.get(name, ""), fingerprint(name, found.values.get(name, "")))
        for name in HTML
        if name in values
    )


def _text_fingerprint(found: BoardItem) -> str:
    return "".join(found.marker.latest.get(name, "") for name in HTML) if found.marker else ""
