"""Takes the Features and Stories that people wrote into a backlog. Their text is never ours to change."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from backlog_squad.backlog import lifecycle
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.claims import claimed_ids
from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.item import TITLE_LIMIT, Item, ItemType
from backlog_squad.backlog.mentions import Mentions
from backlog_squad.backlog.versions import meaning
from backlog_squad.core.messages import speaking, tr, translatable
from backlog_squad.core.text import digest, printable, shorten

_DESCRIPTION_KEPT = 1_000


@dataclass(frozen=True)
class Candidate:
    """A Feature or a Story of people's, in plain text."""

    id: int
    type: ItemType
    title: str
    text: str = ""
    parent: int | None = None
    done: bool = False


@dataclass(frozen=True)
class Match:
    id: int
    requirement_ids: tuple[str, ...]
    reason: str


def cited_matches(backlog: Backlog, candidates: Iterable[Candidate]) -> list[Match]:
    """A title that cites ids settles it. An item whose only citations are in doubt is left to a model."""
    mentions = Mentions(each.id for each in backlog.requirements if each.labelled)
    return [
        Match(each.id, ids, _reason(backlog, translatable("It cites {ids}."), ids=", ".join(ids)))
        for each in candidates
        # New Stories would go under a Feature, so a finished one is taken only for the Stories that it has.
        if not (each.done and each.type is ItemType.FEATURE)
        and (ids := claimed_ids(each.title, mentions) or claimed_ids(each.text, mentions))
    ]


def adopt(draft: Draft, candidates: Mapping[int, Candidate], matches: Sequence[Match]) -> None:
    """A Story brings its Feature along, so that what is left of that Feature is written under it."""
    adopted = {item.adopted: item for item in draft.backlog().items if item.adopted}
    touched: dict[str, Item] = {}

    def take(candidate: Candidate, ids: Sequence[str], reason: str, parent: Item | None = None) -> Item:
        item = adopted.get(candidate.id) or Item(
            key=draft.new_key(candidate.type, None, f"#{candidate.id}", touched),
            type=candidate.type,
            title=shorten(" ".join(printable(candidate.title).split()), TITLE_LIMIT // 2) or "?",
            parent_key=parent.key if parent else None,
            description=shorten(candidate.text, _DESCRIPTION_KEPT),
            adopted=candidate.id,
            adopted_because=reason,
        )
        item = lifecycle.observed(item, "closed", {}) if candidate.done else item
        item = item.but(requirement_ids=tuple(dict.fromkeys([*item.requirement_ids, *ids])))
        adopted[candidate.id] = touched[item.key] = item
        return item

    for match in sorted(matches, key=lambda match: candidates[match.id].type is ItemType.STORY):
        candidate, parent = candidates[match.id], None
        feature = candidates.get(candidate.parent or 0)
        if candidate.type is ItemType.STORY and feature and feature.type is ItemType.FEATURE:
            parent = take(
                feature,
                match.requirement_ids,
                _reason(draft.head, translatable("Its Story #{id} is adopted."), id=candidate.id),
            )
        take(candidate, match.requirement_ids, match.reason, parent if parent and parent.live else None)
    draft.put(list(touched.values()))


def without_adopted(backlog: Backlog, keys: Collection[str]) -> Backlog:
    """What we drafted under them goes too. People's Stories stay, with no Feature."""
    gone, kept = set(keys), []
    for item in backlog.in_spec_order().items:
        if item.key in keys or (item.parent_key in gone and not item.adopted):
            gone.add(item.key)
        else:
            kept.append(item.but(parent_key=None) if item.parent_key in gone else item)
    return backlog.but(items=tuple(kept))


def answered_for(item: Item, versions: Mapping[str, str]) -> dict[str, str]:
    """The version of each requirement that an adopted item is held to today."""
    return {id_: versions[id_] for id_ in item.requirement_ids if id_ in versions}


def fingerprint_of(versions: Mapping[str, str]) -> str:
    """For the marker, which thereby shows what the item's authors were last told."""
    return digest(*sorted(id_ + meaning(version) for id_, version in versions.items()), length=8)


def _reason(backlog: Backlog, message: str, **values: object) -> str:
    """It is stored with the backlog, beside the reasons that a model gives in that language."""
    with speaking(backlog.language):
        return tr(message, **values)
