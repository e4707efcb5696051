"""One backlog on one board, and what is needed to work on it."""

from dataclasses import dataclass

from backlog_squad.boards.board import Board
from backlog_squad.core.clock import Clock
from backlog_squad.core.events import Listener, Waiting
from backlog_squad.store.journal import Journal


@dataclass(frozen=True)
class Site:
    name: str
    board: Board
    journal: Journal
    clock: Clock
    listener: Listener

    def pause(self, reason: str, times: float = 1) -> None:
        if seconds := self.board.settle_seconds * times:
            self.listener(Waiting(reason, seconds))
            self.clock.sleep(seconds)

    def let_queries_catch_up(self, since: float) -> None:
        """Waits until a query can be trusted to show all that anybody had written by that time."""
        self.clock.sleep(since + self.board.settle_seconds - self.clock.now())
