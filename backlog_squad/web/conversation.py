"""Routes for topics, messages, files, agents, requests and tasks. The caller is the person."""

from starlette.responses import FileResponse

from backlog_squad.store.topics.records import Authorization, Message, Task, Topic
from backlog_squad.table import publishing
from backlog_squad.table.person import Person
from backlog_squad.table.table import Held, Page, Table
from backlog_squad.web.api import Api


def add_conversation_routes(api: Api, table: Table) -> None:
    person = Person(table)

    @api.route("POST", "/topics")
    def create_topic(title: str) -> Topic:
        return person.create_topic(title)

    @api.route("POST", "/topics/{topic}/reset")
    def reset_topic(topic: str) -> Topic:
        return person.reset_topic(topic)

    @api.route("DELETE", "/topics/{topic}")
    def delete_topic(topic: str) -> None:
        person.delete_topic(topic)

    @api.route("GET", "/topics/{topic}/messages")
    def earlier_messages(topic: str, before: int) -> Page:
        return table.messages(topic, before=before)

    @api.route("POST", "/topics/{topic}/messages")
    def post(topic: str, text: str, key: str | None = None, keys: tuple[str, ...] = ()) -> Message:
        return person.post_about(topic, text, keys, key)

    @api.route("POST", "/topics/{topic}/files")
    def attach(topic: str, name: str, content: bytes, text: str = "") -> Message:
        return person.attach(topic, name, content, text)

    @api.route("GET", "/files/{file_id}")
    def download(file_id: str) -> FileResponse:
        attachment, path = table.attachment(file_id)
        return FileResponse(path, media_type="application/octet-stream", filename=attachment.name)

    @api.route("POST", "/topics/{topic}/members")
    def invite(topic: str, agent: str) -> Topic:
        return person.invite(topic, agent)

    @api.route("GET", "/agents/{agent}/held")
    def held(agent: str) -> Held:
        return table.held_by(table.agent(agent).id)

    @api.route("POST", "/agents/{agent}/disconnect")
    def disconnect(agent: str) -> None:
        person.disconnect(agent)

    @api.route("POST", "/requests/{request_id}/allow")
    def allow(request_id: int, text: str = "") -> Authorization:
        return publishing.allow(table, request_id, text)

    @api.route("POST", "/requests/{request_id}/refuse")
    def refuse(request_id: int, text: str = "") -> Authorization:
        return person.refuse(request_id, text)

    @api.route("POST", "/topics/{topic}/tasks")
    def create_task(topic: str, title: str, description: str = "") -> Task:
        return person.create_task(topic, title, description)

    @api.route("POST", "/tasks/{task_id}/instruct")
    def instruct(task_id: int, text: str) -> Task:
        return person.add_instruction(task_id, text)

    @api.route("POST", "/tasks/{task_id}/unblock")
    def unblock_task(task_id: int, text: str = "") -> Task:
        return person.unblock_task(task_id, text)

    @api.route("POST", "/tasks/{task_id}/block")
    def block_task(task_id: int, text: str = "") -> Task:
        return person.block_task(task_id, text)

    @api.route("POST", "/tasks/{task_id}/cancel")
    def cancel_task(task_id: int, text: str = "") -> Task:
        return person.cancel_task(task_id, text)
