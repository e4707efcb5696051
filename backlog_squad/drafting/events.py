"""What drafting tells a listener, beyond the events of any run."""

from dataclasses import dataclass

from backlog_squad.backlog.item import Item
from backlog_squad.core.events import Event


@dataclass(frozen=True)
class ItemsDrafted(Event):
    step: str
    items: tuple[Item, ...]
