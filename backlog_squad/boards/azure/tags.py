"""A new tag needs a permission that many accounts lack, and no item is worth losing for a tag."""

from backlog_squad.boards.azure import reading
from backlog_squad.boards.conventions import SHARED_TAG, check_tags, distinct_tags, tags_after
from backlog_squad.core.events import Listener, Notice
from backlog_squad.core.messages import tr
from backlog_squad.formats.board import Create, Update

Tags = tuple[str, ...]

_NO_NEW_TAGS = ("TF401289", "TF401243")


def new_tags(write: Create | Update) -> Tags:
    if isinstance(write, Create):
        check_tags(write.placement.tags)
        return tuple(distinct_tags([SHARED_TAG, *write.placement.tags]))
    before = reading.tags(write.item.native)
    return tuple(tag for tag in tags_after(write, before) if tag not in before)


class TagRights:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._refused: set[Tags] = set()
        self._reported: set[str] = set()

    def allowed(self, wanted: Tags) -> Tags:
        """Tags that already exist need no permission, so ours and the user's are also tried apart."""
        theirs = tuple(tag for tag in wanted if tag != SHARED_TAG)
        ours = tuple(tag for tag in wanted if tag == SHARED_TAG)
        return next((tags for tags in (wanted, theirs, ours) if tags and tags not in self._refused), ())

    def explains(self, sent: Tags, refusal: str) -> bool:
        """Whether these tags were the cause. If so, they are not allowed again."""
        if blamed := bool(sent) and any(code in refusal for code in _NO_NEW_TAGS):
            self._refused.add(sent)
        return blamed

    def report(self, wanted: Tags, saved: Tags) -> None:
        if dropped := sorted({*wanted} - {*saved} - self._reported):
            self._reported.update(dropped)
            text = tr(
                "Carrying on without the tags {dropped}: this account may not create tags. It "
                'needs the permission "Create tag definition", or someone who has it to use each '
                "tag once.",
                dropped=", ".join(dropped),
            )
            self._listener(Notice(text, warning=True))
