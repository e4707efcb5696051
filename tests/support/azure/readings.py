"""Where Microsoft's pages are silent or disagree, the stand-in can play each reading.

The defaults are the hardest on a client that still let it use `$batch`.
"""

from dataclasses import dataclass


@dataclass
class Readings:
    bad_entry: str = "fails all, first named"
    """What one bad entry does to a batch. Also "fails all, each named", "fails all, none named",
    "fails all, one error", "fails all, HTTP 400" and "fails alone"."""
    batch_status: int = 200
    """401 or 403 where `$batch` wants a full-access token."""
    batch_bodies: type = str
    """`dict` where an entry's body is an object, and not JSON in a string."""
    relations_in_replies: bool = True
    removal_by_identity: tuple = ("batch",)
    """Where `/relations/{type}/{id}` is understood: in "batch" entries, in "single" calls, or nowhere."""
    positions_shift: bool = False
    """Whether a removal renumbers the links for the rest of its patch."""
    comment_by_id: str = "changes"
    """What adding a hyperlink with its own id does to its comment. Also "refused" and "ignored"."""
    comment_moves_rev: bool = False
    comment_keeps_id: bool = False
    """If so, the history lists the link as updated. Otherwise as removed and added."""
    longest_comment: int = 255
    private_upload_status: int = 401
    """What an account gets for another's upload that was never attached."""
    comment_key: str = "commentId"
    """As in the examples. The schemas say "id", and for Server 2019's list "comments" in place of "value"."""
    comments_per_page: int = 2
    deleted_comments_show: bool = True
    """Whether they are listed, with `isDeleted`, even to a client that did not ask for them."""
    deleted_comments_count: bool = False
    """Whether `System.CommentCount` includes them."""
    nulls_in_trees: bool = True
    """Whether the root's row of a tree query has `rel` and `source` as null, or not at all."""


MILD_DISCUSSION = {
    "comment_key": "id",
    "comments_per_page": 200,
    "deleted_comments_show": False,
    "nulls_in_trees": False,
}
OTHER_READINGS = {
    "each bad entry is named": Readings(bad_entry="fails all, each named"),
    "no bad entry is named": Readings(bad_entry="fails all, none named"),
    "one error for the batch": Readings(bad_entry="fails all, one error"),
    "the batch is refused whole": Readings(bad_entry="fails all, HTTP 400"),
    "$batch answers 401": Readings(batch_status=401),
    "$batch answers 403": Readings(batch_status=403, removal_by_identity=("batch", "single")),
    "links go only by position": Readings(
        removal_by_identity=(), comment_by_id="refused", positions_shift=True, relations_in_replies=False
    ),
    "a comment by id is ignored": Readings(comment_by_id="ignored", private_upload_status=403),
    "the mildest": Readings(
        bad_entry="fails alone",
        batch_bodies=dict,
        comment_moves_rev=True,
        comment_keeps_id=True,
        **MILD_DISCUSSION,
    ),
}
READINGS = {"the strictest": Readings(), **OTHER_READINGS}
