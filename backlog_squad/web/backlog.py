"""Routes for a topic's draft. The caller is the person."""

from pydantic import Json

from backlog_squad.store.topics.drafts import Choices
from backlog_squad.sync.resolving import Choice
from backlog_squad.table import (
    answers,
    conflicts,
    draft_view,
    hand_edits,
    on_board,
    publish_preview,
    publishing,
    squad_requests,
)
from backlog_squad.table.choices import checked_choices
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

    @api.route("POST", "/specs")
    def draft_in_new_topic(name: str, content: bytes) -> str:
        return squad_requests.start_in_new_topic(workshop, person, (name, content)).topic

    @api.route("POST", "/choices")
    def check_choices(choices: Choices) -> Choices:
        return checked_choices(choices)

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
    def publish(topic: str, seal: str, request_id: int | None = None, text: str = "") -> None:
        publishing.start_publishing(workshop, topic, seal, request_id, text)

    @api.route("POST", "/topics/{topic}/items/{key}/version")
    def choose_version(topic: str, key: str, stamp: str, choice: Choice) -> None:
        hand_edits.choose_version(workshop, topic, key, stamp, choice)

    @api.route("POST", "/topics/{topic}/answers")
    def answer(topic: str, texts: dict[str, str], author: str) -> None:
        answers.start_answer(workshop, topic, texts, author)

    @api.route("POST", "/requests/{request_id}/answer")
    def approve_answer(request_id: int, author: str, text: str = "") -> None:
        answers.start_approved_answer(workshop, request_id, author, text)

    @api.route("GET", "/topics/{topic}/board")
    def read_board(topic: str) -> on_board.BoardView:
        return on_board.view_board(workshop, topic)

    @api.route("POST", "/topics/{topic}/conflicts/{item_id}")
    def resolve(topic: str, item_id: int, stamp: str, choice: Choice) -> None:
        conflicts.resolve(workshop, topic, item_id, stamp, choice)
