"""A person and an agent in one topic, with the steps that they take."""

from backlog_squad.backlog.item import ItemType
from backlog_squad.store.topics.drafts import Choices
from backlog_squad.table import hand_edits, publish_preview, publishing, squad_requests
from backlog_squad.table.agent import Agent
from backlog_squad.table.draft_view import view_draft
from backlog_squad.table.person import Person
from tests.support.squad import spec_text

TOPIC = "lockers"


class Desk:
    def __init__(self, workshop):
        self.workshop, self.table = workshop, workshop.table
        self.person, self.agent = Person(self.table), Agent(self.table, "ana")
        self.agent.register()
        if not self.table.topics():
            self.agent.create_topic(TOPIC)

    def start(self, text=None, **options):
        file = ("spec.md", (text or spec_text(4)).encode())
        return squad_requests.start_draft(self.workshop, self.person, TOPIC, file, **options)

    def draft(self, text=None, **options):
        return self.ended(self.start(text, **options))

    def ended(self, work):
        assert work.ended.wait(120)
        return self.workshop.job(TOPIC)

    def again(self, **choices):
        chosen = Choices(**choices) if choices else None
        return self.ended(squad_requests.start_draft(self.workshop, self.person, TOPIC, None, chosen))

    def view(self):
        return view_draft(self.table, TOPIC)

    def story(self, requirement_id):
        return next(story for story in self.items() if story.live and requirement_id in story.requirement_ids)

    def said(self):
        return self.table.messages(TOPIC).messages[-1]

    def items(self, kind=ItemType.STORY):
        return [item for item in view_draft(self.table, TOPIC).backlog.items if item.type is kind]

    def edit(self, item, **fields):
        hand_edits.edit_item(self.workshop, TOPIC, item.key, item.stamp, hand_edits.Edit(**fields))

    def preview(self):
        return publish_preview.preview_publishing(self.workshop, TOPIC, "you")

    def publish(self):
        return publishing.publish(self.workshop, TOPIC, self.preview().seal)

    def ask(self):
        return publish_preview.ask_to_publish(self.workshop, self.agent, TOPIC, "Ready.")

    def revise(self, member, keys):
        ask = squad_requests.ask_for_revision
        return self.ended(ask(self.workshop, self.person, TOPIC, member, "mention the night shift", keys))
