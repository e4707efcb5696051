"""Jaiminho, the senior developer: gives each Story a Task for each of the team's themes."""

from agents._base import ToolAgent
from backlog_squad.backlog.item import ItemType


class Jaiminho(ToolAgent):
    kind = ItemType.TASK
