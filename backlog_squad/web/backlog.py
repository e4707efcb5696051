"""Routes for a topic's draft. The caller is the person."""

from pydantic import Json

from backlog_squad.store.topics.drafts import Choices
from backlog_squad.table import draft_view, hand_edits, publish_preview, publishing, squad_requests
from backlog_squad.table.jobs import Workshop
from backlog_squad.table.person import Person
from backlog_squad.web.api import Api


def add_backlog_routes(api: Api, workshop: Workshop) -> None:
    person = Person(workshop.table)

    @api.route("GET", "/topics/{topic}/draft")
    def read(topic: str) -> draft_view.DraftView:
        return draft_view.view_draft(workshop.table, topic)

    @api.route("POST", "/topics/{topic}/spec")
    def draft_spec(topic: str, name: str, content: bytes, choices: Json[Choices] | None = None) -> None:
        squad_requests.start_draft(workshop, person, topic, (name, content), choices)

    @api.route("POST", "/topics/{topic}/draft")
    def draft_again(topic: str, choices: Choices | None = None, discard_edits: bool = False) -> None:
        squad_requests.start_draft(workshop, person, topic, None, choices, discard_edits=discard_edits)

    @api.route("POST", "/topics/{topic}/stop")
    def stop(topic: str) -> None:
        workshop.stop(topic)

    @api.route("PATCH", "/topics/{topic}/items/{key}")
    def edit(topic: str, key: str, stamp: str, fields: hand_edits.Edit) -> None:
        hand_edits.edit_item(workshop, topic, key, stamp, fields)

    @api.route("DELETE", "/topics/{topic}/items/{key}")
    def drop(topic: str, key: str, stamp: str) -> None:
        hand_edits.drop_item(workshop, topic, key, stamp)

    @api.route("POST", "/topics/{topic}/preview")
    def preview(topic: str) -> publish_preview.Preview:
        return publish_preview.preview_publishing(workshop, topic, person.name)

    @api.route("POST", "/requests/{request_id}/preview")
    def preview_request(request_id: int) -> publish_preview.Preview:
        return publishing.preview_request(workshop, request_id)

    @api.route("POST", "/topics/{topic}/publish")
    def publish(topic: str, seal: str) -> None:
        publishing.start_publishing(workshop, topic, seal)
