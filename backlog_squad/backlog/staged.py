"""What one reply changes in a draft: seen by the rest of that reply, and saved in one step."""

from collections import defaultdict

from backlog_squad.backlog import lifecycle
from backlog_squad.backlog.coverage import accounted_for
from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.backlog.validation import TitleClaim, title_claim
from backlog_squad.core.text import fold


class Staged:
    """The caller must hold the draft's lock from creating this until `save`."""

    def __init__(self, draft: Draft) -> None:
        self.items: dict[str, Item] = {}
        self.dismissed: dict[str, str] = {}
        self._draft = draft
        self._replaced: dict[str, Item] = {}
        self._families: dict[str | None, dict[str, Item]] = {}
        self._holders: dict[TitleClaim, dict[str, Item]] = defaultdict(dict)

    def get(self, key: str) -> Item | None:
        return self.items.get(key) or self._draft.get(key)

    def put(self, item: Item) -> None:
        family = self._family(item.parent_key)
        if earlier := family.get(item.key):
            self._holders[title_claim(earlier.parent_key, earlier.title)].pop(item.key, None)
        if saved := self._draft.get(item.key):
            self._replaced[item.key] = saved
        self.items[item.key] = family[item.key] = item
        self._claim(item)

    def children(self, parent_key: str | None) -> list[Item]:
        """The active ones."""
        return [item for item in self._family(parent_key).values() if item.status == "active"]

    def titled(self, parent_key: str | None, title: str) -> Item | None:
        self._family(parent_key)
        return next(iter(self._holders[title_claim(parent_key, title)].values()), None)

    def changes_under(self, parent_key: str | None) -> list[tuple[Item, Item | None]]:
        """Each staged item, with what it replaces in the draft."""
        keys = (key for key in self._family(parent_key) if key in self.items)
        return [(self.items[key], self._replaced.get(key)) for key in keys]

    def save(self) -> list[Item]:
        self._resolve_dependencies()
        draft, items = self._draft, list(self.items.values())
        # A passage that a Feature cites is wanted after all.
        used = accounted_for(items)
        aside = {id_: why for id_, why in (draft.head.dismissed | self.dismissed).items() if id_ not in used}
        stale = [
            task
            for key, old in self._replaced.items()
            if old.type is ItemType.STORY and old.says != self.items[key].says
            for task in lifecycle.left_stale(draft.children(key), old, self.items[key])
        ]
        draft.put([*items, *stale], **({"dismissed": aside} if aside != draft.head.dismissed else {}))
        return items

    def _resolve_dependencies(self) -> None:
        """A Story may name another of the same reply by title. The checks report an unknown name."""
        by_title = {fold(item.title): key for key, item in self.items.items()}
        for key, item in self.items.items():
            if item.depends_on:
                names = (by_title.get(fold(name)) or self._draft.spelled(name) for name in item.depends_on)
                self.items[key] = item.but(depends_on=tuple(n for n in dict.fromkeys(names) if n != key))

    def _family(self, parent_key: str | None) -> dict[str, Item]:
        """Indexed on first use, so that a reply costs as much as its own parents' children."""
        if parent_key not in self._families:
            self._families[parent_key] = {item.key: item for item in self._draft.children(parent_key)}
            for item in self._families[parent_key].values():
                self._claim(item)
        return self._families[parent_key]

    def _claim(self, item: Item) -> None:
        if item.editable:
            self._holders[title_claim(item.parent_key, item.title)][item.key] = item
