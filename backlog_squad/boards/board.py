"""What the rest of the program needs from a board. Boards stay thin: they decide nothing."""

from collections.abc import Collection, Iterator, Sequence
from typing import Protocol

from backlog_squad.backlog.item import ItemType
from backlog_squad.formats.board import (
    BoardItem,
    Comment,
    Create,
    Layout,
    Outcome,
    Placement,
    Places,
    Trace,
    Update,
)
from backlog_squad.formats.marker import Field
from backlog_squad.intake.source import Source


class Board(Protocol):
    """Any method raises BoardError when the board refuses the credentials or stays unreachable."""

    @property
    def address(self) -> str:
        """Identifies the project however the user spelled it. Shown to people; holds no secret."""

    @property
    def settle_seconds(self) -> float:
        """How long to allow for a write to show in a query. Zero if it always does at once."""

    def layout(self) -> Layout:
        """The process's types. The first call proves the credentials; later ones cost nothing."""

    def probe(self, placement: Placement) -> None:
        """Raise, with the remedy, unless every type could be created there. Saves nothing."""

    def places(self) -> Places:
        """The areas and the open Epics. The local board takes any area, and lists none."""

    def find(self, backlog: str, known: Collection[int] = ()) -> dict[int, BoardItem]:
        """Every undeleted item with this backlog's marker, and those of `known` that still exist.

        Queries lag, so the children of whatever is found are read by id as well.
        """

    def read(self, ids: Collection[int]) -> dict[int, BoardItem]:
        """These items as they are now. Deleted ones are left out."""

    def marked_features(self) -> list[BoardItem]:
        """The project's Features that carry a marker, of any backlog."""

    def peoples_items(self, placement: Placement, limit: int) -> dict[int, BoardItem]:
        """The project's Features and Stories that have no marker and are not removed, in order of id.

        With a parent: all its descendants. Otherwise the open ones in or under the area, and the done
        Stories directly under those Features. Only the newest `limit + 1` come back.
        """

    def discussion(self, item: BoardItem) -> list[Comment]:
        """People's comments, oldest first, without ours and the deleted ones."""

    def comment(self, item: BoardItem, text: str) -> None:
        """Post plain text as the account's own comment, which counts as a person's. It is never resent."""

    def unedited(self, item: BoardItem, kind: ItemType) -> frozenset[Field]:
        """The text fields whose history proves that we made their last change."""

    def write(self, writes: Sequence[Create | Update]) -> list[Outcome]:
        """At most WRITES_PER_CALL, with an outcome each. Nothing that may have been saved is resent.

        A bad write can leave the others of its call unknown. Given again, they are sure to get through.
        """

    def delete(self, item: BoardItem) -> Outcome:
        """To the recycle bin. An item that is already gone counts as saved."""

    def upload(self, name: str, content: bytes) -> str:
        """Store a file and give its id: at most 36 letters, digits and hyphens."""

    def download(self, file_id: str) -> bytes | None:
        """None if the board no longer has it, or keeps it from this account because it was never attached."""

    def sources(self, url: str) -> Iterator[Source]:
        """The wiki page or the work item at this address of the browser's, with all that is under it."""

    def trace(self, sink: Trace) -> None:
        """From now on, tell `sink` the shape of each request and reply, without secrets or people's text."""

    def close(self) -> None:
        """Release its connections."""
