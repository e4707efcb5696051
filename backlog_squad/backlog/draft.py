"""The backlog while the squad works on it: the board that the agents' tool writes to."""

import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.backlog.priorities import stated_priorities
from backlog_squad.backlog.tidy import tidy
from backlog_squad.core.spec import Requirement
from backlog_squad.core.text import digest, fold, id_spelling

KEY = re.compile("[FST]-[0-9a-f]{6}")
"""The form of the keys that `Draft.new_key` makes."""

Save = Callable[[Backlog | None, Sequence[Item]], None]
"""Gets everything but the items when that has changed, and the items that have."""


class Draft:
    """Every change is saved before anything can use it, so finished model work is never lost."""

    def __init__(self, backlog: Backlog, save: Save = lambda head, items: None) -> None:
        self.lock = threading.RLock()
        self.head = backlog.but(items=())
        self.requirements = {requirement.id: requirement for requirement in backlog.requirements}
        self._spellings = {id_spelling(id_): id_ for id_ in self.requirements}
        self._save = save
        self._items: dict[str, Item] = {}
        self._children: dict[str | None, dict[str, None]] = defaultdict(dict)
        self._index(backlog.items)

    @cached_property
    def versions(self) -> dict[str, str]:
        return self.head.versions()

    @cached_property
    def material(self) -> dict[str, Requirement]:
        """Only once the Features are written, since Mimi may still reclaim a passage."""
        return self.head.material()

    @cached_property
    def priorities(self) -> dict[str, int]:
        return stated_priorities(self.head.requirements)

    def backlog(self) -> Backlog:
        with self.lock:
            return self.head.but(items=tuple(self._items.values())).in_spec_order()

    def get(self, key: str) -> Item | None:
        return self._items.get(key)

    def spelled(self, name: str) -> str:
        """A requirement id as the spec spells it, from a spelling such as [rf-01] for RF01."""
        return name if name in self.requirements else self._spellings.get(id_spelling(name), name)

    def is_an_id(self, text: str) -> bool:
        return bool(KEY.fullmatch(text)) or self.spelled(text) in self.requirements

    def children(self, parent_key: str | None) -> list[Item]:
        with self.lock:
            return [self._items[key] for key in self._children[parent_key]]

    def new_key(self, kind: ItemType, parent_key: str | None, title: str, taken: Iterable[str] = ()) -> str:
        """Made from the first title, so that it does not depend on the order in which replies arrive."""
        key = f"{parent_key} {fold(title)}"
        while True:
            key = f"{kind.name[0]}-{digest(self.head.name, key, length=6)}"
            if key not in self._items and key not in taken:
                return key

    def put(self, items: Sequence[Item] = (), **head: Any) -> None:
        """Save these items, and these fields of the backlog itself, in one step."""
        if not items and not head:
            return
        with self.lock:
            changed = self.head.but(**head) if head else None
            self._save(changed, items)
            self.head = changed or self.head
            self._index(items)

    def reclaim(self, passage: Requirement, reason: str) -> None:
        head = self.head
        self.put(requirements=(*head.requirements, passage), reclaimed=head.reclaimed | {passage.id: reason})
        self.requirements[passage.id] = passage
        self._spellings[id_spelling(passage.id)] = passage.id

    def tidy(self) -> None:
        with self.lock:
            self.put([item for item in tidy(self.backlog()).items if item != self._items[item.key]])

    def _index(self, items: Iterable[Item]) -> None:
        for item in items:
            if before := self._items.get(item.key):
                del self._children[before.parent_key][item.key]
            self._items[item.key] = item
            self._children[item.parent_key][item.key] = None
