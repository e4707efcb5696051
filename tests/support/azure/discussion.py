"""The stand-in's comments, and the route that lists them in each API version."""

from dataclasses import dataclass
from datetime import datetime

from tests.support.azure.rejection import Rejected

ACCOUNT = "Token Owner"
_PREVIEWS = ("7.1-preview.4", "7.0-preview.3", "6.0-preview.3", "5.0-preview.2")


@dataclass
class Comment:
    id: int
    revision: int
    text: str
    author: str
    modified: datetime
    version: int = 1
    format: str = "html"
    deleted: bool = False


def comment_count(item, readings):
    return sum(readings.deleted_comments_count or not comment.deleted for comment in item.comments)


def comment_page(item, query, readings):
    version = query["api-version"]
    if version not in _PREVIEWS:
        raise Rejected(
            400, f"The comments route has no version {version}.", "VssInvalidPreviewVersionException"
        )
    old = version.startswith("5.0")
    if ("continuationToken" if old else "fromRevision") in query:
        raise Rejected(400, f"Version {version} does not page in this way.")
    held = [c for c in item.comments if not c.deleted or (readings.deleted_comments_show and not old)]
    listed = [comment for comment in held if comment.revision >= int(query.get("fromRevision", 1))]
    listed = listed if query.get("order") == "asc" else listed[::-1]
    start = int(query.get("continuationToken", "+0=")[1:-1])
    end = start + readings.comments_per_page
    page = [_of_2019(c) if old else _shown(c, version, readings.comment_key) for c in listed[start:end]]
    name = "value" if old and readings.comment_key != "id" else "comments"
    more = {"continuationToken": f"+{end}="} if end < len(listed) and not old else {}
    return {"totalCount": len(held), "count": len(page), name: page} | more


def _shown(comment, version, key):
    return {
        key: comment.id,
        "version": comment.version,
        "text": comment.text,
        "createdBy": {"displayName": comment.author},
        "createdDate": "2026-01-01T00:00:00Z",
        "modifiedDate": f"{comment.modified.isoformat()}.67Z",
        **({"isDeleted": True} if comment.deleted else {}),
        **({"format": comment.format} if version.startswith("7.1") else {}),
    }


def _of_2019(comment):
    return {
        "revision": comment.revision,
        "text": comment.text,
        "revisedBy": {"displayName": comment.author},
        "revisedDate": f"{comment.modified.isoformat()}.67Z",
    }
