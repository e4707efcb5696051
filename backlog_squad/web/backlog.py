"""Routes for a topic's draft. The caller is the person."""

from pydantic import Json

from backlog_squad.store.topics.drafts import Choices
from backlog_squad.table.person import Person
from backlog_squad.table.workshop import approvals, drafting, editing, previews, views
from backlog_squad.table.workshop.jobs import Workshop
from backlog_squad.web.api import Api


def add_backlog_routes(api: Api, workshop: Workshop) -> None:
    person = Person(workshop.table)

    @api.route("GET", "/topics/{topic}/draft")
    def read(topic: str) -> views.DraftView:
        return views.view_draft(workshop.table, topic)

    @api.route("POST", "/topics/{topic}/spec")
    def draft_spec(topic: str, name: str, content: bytes, choices: Json[Choices] | None = None) -> None:
        drafting.start_draft(workshop, person, topic, (name, content), choices)

    @api.route("POST", "/topics/{topic}/draft")
    def draft_again(topic: str, choices: Choices | None = None, discard_edits: bool = False) -> None:
        drafting.start_draft(workshop, person, topic, None, choices, discard_edits=discard_edits)

    @api.route("POST", "/topics/{topic}/stop")
    def stop(topic: str) -> None:
        workshop.stop(topic)

    @api.route("PATCH", "/topics/{topic}/items/{key}")
    def edit(topic: str, key: str, stamp: str, fields: editing.Edit) -> None:
        editing.edit_item(workshop, topic, key, stamp, fields)

    @api.route("DELETE", "/topics/{topic}/items/{key}")
    def drop(topic: str, key: str, stamp: str) -> None:
        editing.drop_item(workshop, topic, key, stamp)

    @api.route("POST", "/topics/{topic}/preview")
    def preview(topic: str) -> previews.Preview:
        return previews.preview_publishing(workshop, topic, person.name)

    @api.route("POST", "/requests/{request_id}/preview")
    def preview_request(request_id: int) -> previews.Preview:
        return approvals.preview_request(workshop, request_id)

    @api.route("POST", "/topics/{topic}/publish")
    def publish(topic: str, seal: str) -> None:
        approvals.start_publishing(workshop, topic, seal)
