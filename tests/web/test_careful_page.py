"""In Chromium: the page loses nothing that was typed, and approves only what was read."""

import re

import pytest
from playwright.sync_api import expect

from backlog_squad.store.topics.drafts import Choices
from backlog_squad.table import proposals, publishing
from backlog_squad.table.agent import Agent
from backlog_squad.table.draft_state import draft_of
from backlog_squad.table.person import Person
from tests.support.azure.server import AzureStandIn
from tests.support.gemini import GeminiStandIn
from tests.support.people import people_at
from tests.support.squad import Squad, rule_text, spec_text, thing_of
from tests.support.team import asking
from tests.table.desk import TOPIC, Desk
from tests.web.served import TOKEN, click, drop_file, shoot

PRESS_ALL_THAT_ARRIVE = """new MutationObserver((_, observer) => {
  observer.disconnect();
  document.querySelectorAll("#requests button").forEach((button) => button.click());
}).observe(document.getElementById("requests"), { childList: true })"""


def test_only_the_request_that_was_read_is_granted_and_typed_text_is_kept(page, serve):
    served = serve()
    table, agent = served.table, Agent(served.table, "api-dev")
    Person(table).create_topic("Second")
    agent.register()
    agent.create_topic("Refunds")
    erasing = agent.ask_to_erase("refunds", "delete_topic", "It is done.")
    page.goto(f"{served.url}/#token={TOKEN}")
    expect(page.locator(".request")).to_have_count(1)
    page.evaluate(PRESS_ALL_THAT_ARRIVE)
    question = agent.ask("refunds", "May I use the staging key?")
    expect(page.locator(".request")).to_have_count(2)
    shoot(page, "requests")

    box, allow = page.get_by_label("Message", exact=True), page.get_by_role("button", name="Allow")
    box.fill("half written")
    page.get_by_label("Your answer to api-dev").last.fill("Only today.")
    click(page, "Options")
    page.get_by_label("Area path").fill("Shop")
    page.reload()
    expect(box).to_have_value("half written")
    click(page, "Options")
    expect(page.get_by_label("Area path")).to_have_value("Shop")
    page.get_by_label("Stack").fill("x" * 501)
    click(page, "Save")
    expect(page.get_by_role("dialog")).to_contain_text("Stack: It can have at most 500 characters.")
    shoot(page, "options")
    click(page, "Cancel")

    allow.last.click()
    expect(allow).to_have_count(1)
    expect(allow).to_be_enabled()
    allow.dispatch_event("click", {"detail": 2})
    drop_file(page, "notes.md", spec_text(2), over="#text")
    expect(page.locator("article.message").last).to_contain_text("half writtenDownload notes.md")
    expect(box).to_have_value("")
    assert table.store.drafts.find("refunds") is None
    assert table.authorization(erasing.id).state == "pending"
    assert table.authorization(question.id).answer == "Only today."

    posts = []
    page.route("**/messages", lambda route: posts.append(route))
    box.fill("sent once")
    box.press("Enter")
    page.get_by_role("link", name="# second").click()
    expect(page.locator("#topic-head")).to_contain_text("Second")
    with page.expect_response("**/messages"):
        posts[0].continue_()
    page.get_by_role("link", name="# refunds").click()
    expect(page.locator("article.message").last).to_contain_text("sent once")
    expect(box).to_have_value("")

    task = agent.claim(agent.create_task("refunds", "Migrate").id)
    agent.update_task(task.id, "working", "Ran:\n```\nmake migrate\n```")
    page.evaluate("Object.defineProperty(document, 'hidden', { value: true })")
    page.get_by_role("tab", name="Work").click()
    expect(page.locator("#panel pre")).to_have_text("make migrate")
    step = agent.request_approval(task.id, "Drop the old table?")
    expect(page).to_have_title("(2) #refunds · Refinement table")
    shoot(page, "work")
    click(page, "Approve")
    expect(page.get_by_role("dialog")).to_contain_text("Drop the old table?")
    agent.withdraw(step.id)
    other = agent.request_approval(task.id, "Drop every table?")
    page.get_by_role("dialog").get_by_role("button", name="Approve").click()
    expect(page.get_by_role("dialog")).to_contain_text("was already refused")
    assert table.authorization(other.id).state == "pending"


def test_answers_matches_both_versions_and_a_conflict_on_the_way_to_the_board(page, serve):
    squad = Squad(asking({"RF03": "How long is a parcel kept?", "RF04": "Who pays for damage?"}))
    with AzureStandIn() as azure, GeminiStandIn(squad) as gemini:
        served, people = serve(**azure.env(), **gemini.env()), people_at(azure)
        desk, epic = Desk(served.workshop), people.add("epic", "Lockers")
        people.add("story", "RF01 - hand over", epic)
        wrong = people.add("story", f"Paint the {thing_of(2)}", epic)
        desk.draft(choices=Choices(adopt=True, placement={"parent": epic}))
        desk.edit(desk.story("RF03"), description="My own words.")
        proposals.propose_answer(
            desk.agent, draft_of(desk.table, TOPIC), TOPIC, "Q2", "The courier", "See the contract."
        )
        page.goto(f"{served.url}/#token={TOKEN}")
        expect(page.locator(".row .badge.adopt")).to_have_count(2)
        page.get_by_role("tab", name="Questions").click()
        page.get_by_label("Answer to Q1").fill("30 days")
        shoot(page, "questions")
        page.get_by_label("Answer to Q1").press("Enter")
        page.get_by_label("Your name").fill("Rita")
        page.keyboard.press("Enter")
        expect(page.locator("#panel")).to_contain_text("Decided by Rita on")
        shoot(page, "decided")
        click(page, "Compare")
        expect(page.locator(".sides")).to_contain_text(["My own words."])
        shoot(page, "versions")
        click(page, "Use the squad's")
        expect(page.locator("#job")).to_be_empty()
        click(page, "Approve the answer")
        expect(page.locator("#panel")).to_contain_text("Decided by Rita / ana on")
        expect(page.locator("#messages")).to_contain_text(re.compile("The courier.*Revised the draft", re.S))

        click(page, "Publish…")
        expect(page.get_by_role("dialog")).to_contain_text("It names the same thing.")
        shoot(page, "matches")
        click(page, f"Drop the match with #{wrong}")
        click(page, "Drop it")
        page.get_by_role("tab", name="Coverage").click()
        shoot(page, "coverage")
        click(page, "Cover it again")
        expect(page.get_by_role("tab", name="Coverage")).to_contain_text("4/4")
        expect(page.locator("#job")).to_be_empty()
        desk.publish()
        people.edit(desk.story("RF04").on_board.id, "title", "Theirs")
        desk.edit(desk.story("RF04"), title="Ours", criteria="It works.")
        withdrawn = desk.ask()
        click(page, "Review the plan")
        expect(page.get_by_role("dialog", name="Publish this plan?")).to_be_visible()
        desk.agent.withdraw(withdrawn.id, "Not ready after all.")
        click(page, "Approve and publish")
        expect(page.get_by_role("dialog")).to_contain_text("Not ready after all.")
        click(page, "Cancel")
        expect(page.locator(".request")).to_have_count(0)
        request = desk.ask()
        page.get_by_label("Your answer to ana").fill("Go ahead.")
        click(page, "Review the plan")
        expect(page.get_by_role("dialog")).to_contain_text("Publishing does not mend")
        shoot(page, "failed-checks")
        click(page, "Approve and publish")
        expect(page.locator("#messages")).to_contain_text("1 in conflict")
        expect(page.locator("#messages")).to_contain_text("Choose between the two under Status")
        expect(page.locator("#job .spinner")).to_have_count(0)
        assert desk.table.authorization(request.id).answer == "Go ahead."

        page.get_by_role("tab", name="Status").click()
        expect(page.locator(".sides pre")).to_have_text(["Theirs", "Ours"])
        shoot(page, "status")
        click(page, "Keep the board's")
        expect(page.locator("#messages")).to_contain_text("Kept the board's text")
        with page.expect_download() as download:
            click(page, "Report")
        assert rule_text(4) in download.value.path().read_text(encoding="utf-8")


def test_a_stopped_publication_is_continued_by_keyboard_in_a_narrow_window(page, serve):
    def tab_to(name):
        for _ in range(20):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent") == name:
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab does not reach {name}.")

    with AzureStandIn() as azure:
        served = serve(**azure.env(), LLM_MODEL="outline")
        desk = Desk(served.workshop)
        desk.draft()
        preview = desk.preview()
        azure.after_write = lambda position: position == 3 and desk.workshop.interrupt()
        desk.ended(publishing.start_publishing(desk.workshop, TOPIC, preview.seal))
        azure.after_write = lambda position: None
        page.set_viewport_size({"width": 390, "height": 760})
        page.goto(f"{served.url}/#token={TOKEN}")
        expect(page.locator("#messages")).to_contain_text("Publish again")
        tab_to("Draft")
        shoot(page, "half")
        tab_to("Continue publishing")
        expect(page.get_by_role("dialog", name="Publish this plan?")).to_be_visible()
        tab_to("Approve and publish")
        expect(page.locator("#draft-head")).to_contain_text("Published to")
        expect(page.locator("#job")).to_be_empty()
        assert len(azure.items) == len(preview.changes)
        assert page.evaluate("document.documentElement.scrollWidth") == 390
