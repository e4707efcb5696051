"""Gets patches to the server: together through `$batch` where that is allowed, else one by one."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from backlog_squad.boards.azure import wire
from backlog_squad.boards.azure.transport import JSON_PATCH, Denied, Refusal, RestCall, Transport, Unconfirmed
from backlog_squad.core.events import Listener, Notice
from backlog_squad.core.messages import tr

_WHOLE_BATCH_FAILED = "TF401321"


@dataclass(frozen=True)
class Parcel:
    path: str
    patch: wire.Patch
    creates: bool


@dataclass(frozen=True)
class Receipt:
    """With neither an item nor a status, the patch may or may not have been saved."""

    item: wire.WorkItem | None = None
    refused_with: int = 0
    """The HTTP status, when the patch was certainly not saved, through a fault of its own."""
    message: str = ""


class PatchSender:
    def __init__(self, transport: Transport, listener: Listener) -> None:
        self._transport = transport
        self._listener = listener
        self._may_batch = True

    def alone(self, parcel: Parcel) -> Receipt:
        method = "POST" if parcel.creates else "PATCH"
        call = RestCall(method, parcel.path, parcel.patch, content_type=JSON_PATCH, repeatable=False)
        try:
            return self._receipt(200, self._transport.send(call).decode(errors="replace"))
        except Unconfirmed as failure:
            return Receipt(message=str(failure))
        except Refusal as refusal:
            return Receipt(refused_with=refusal.status, message=refusal.complaint.message)

    def together(self, parcels: Sequence[Parcel]) -> list[Receipt]:
        if parcels and self._may_batch:
            try:
                return self._batch(parcels)
            except Unconfirmed as failure:
                return [Receipt(message=str(failure))] * len(parcels)
            except Denied:
                # Nothing was saved. If the token itself is at fault, the first single write says so.
                self._may_batch = False
                self._listener(
                    Notice(tr("Azure DevOps refused a batch, so items are written one at a time."))
                )
        return [self.alone(parcel) for parcel in parcels]

    def _batch(self, parcels: Sequence[Parcel]) -> list[Receipt]:
        body = [self._entry(parcel, number) for number, parcel in enumerate(parcels, 1)]
        try:
            content = self._transport.send(RestCall("POST", "/_apis/wit/$batch", body, repeatable=False))
        except Refusal as refusal:
            if refusal.status in (403, 404, 405):
                raise Denied(str(refusal)) from None
            # A batch that is refused as a whole has been seen to save an entry all the same.
            raise Unconfirmed(refusal.complaint.message) from None
        try:
            replies = wire.Listing[wire.BatchEntry].model_validate_json(content).value
        except ValidationError:
            replies = []
        if len(replies) != len(body):
            said = replies[-1].body if replies else content.decode(errors="replace")
            detail = self._transport.complaint(replies[-1].code if replies else 200, said).message
            raise Unconfirmed(
                tr(
                    "Azure DevOps answered {count} of {other_count} writes ({detail}).",
                    count=len(replies),
                    other_count=len(body),
                    detail=detail,
                )
            )
        return [self._receipt(reply.code, reply.body) for reply in replies]

    def _entry(self, parcel: Parcel, number: int) -> dict[str, object]:
        temporary_id = [{"op": "add", "path": "/id", "value": str(-number)}] if parcel.creates else []
        return {
            "method": "PATCH",
            "uri": f"{parcel.path}?api-version={self._transport.version}",
            "headers": {"Content-Type": JSON_PATCH},
            "body": [*temporary_id, *parcel.patch],
        }

    def _receipt(self, status: int, body: str) -> Receipt:
        if status == 200:
            try:
                return Receipt(wire.WorkItem.model_validate_json(body))
            except ValidationError:
                return Receipt(message=tr("Azure DevOps did not answer with the item."))
        message = self._transport.complaint(status, body).message
        own_fault = 400 <= status < 500 and status != 408 and _WHOLE_BATCH_FAILED not in message
        return Receipt(refused_with=status if own_fault else 0, message=message)
