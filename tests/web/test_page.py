"""The page in Chromium."""

import threading

from playwright.sync_api import expect

from backlog_squad.backlog.item import Stage
from backlog_squad.table import publish_preview
from backlog_squad.table.agent import Agent
from backlog_squad.table.person import Person
from tests.support.azure.server import AzureStandIn
from tests.support.gemini import GeminiStandIn
from tests.support.squad import Squad, spec_text
from tests.web.served import TOKEN, click, drop_file, shoot

HOSTILE = "<img src=x onerror=alert(1)>"


def test_from_a_dropped_spec_through_a_revision_and_an_approval_to_azure(page, serve):
    tasks_may_come = threading.Event()

    def hold_tasks(brief, reply, attempt):
        assert brief.stage is not Stage.TASKS or tasks_may_come.wait(120)
        return reply

    with AzureStandIn() as azure, GeminiStandIn(Squad(hold_tasks, stories_per_feature=2)) as gemini:
        page.goto(f"{serve(**azure.env(), **gemini.env()).url}/#token={TOKEN}")
        expect(page.get_by_text("Turn a spec into a backlog")).to_be_visible()
        assert TOKEN not in page.url
        shoot(page, "welcome")
        drop_file(page, "lockers.md", spec_text(6))
        expect(page.get_by_role("dialog")).to_contain_text("Its text is sent to")
        assert gemini.requests == []
        click(page, "Draft it")
        expect(page.locator("#job")).to_contain_text("Jaiminho is working")
        expect(page.locator("#panel .row")).to_have_count(9)
        shoot(page, "drafting")
        tasks_may_come.set()
        expect(page.locator("#messages")).to_contain_text("Drafted 3 Features, 6 Stories and 24 Tasks.")

        story = page.locator('[role=treeitem][aria-level="2"]').nth(3)
        title = story.get_attribute("title")
        story.click()
        page.get_by_label("Message", exact=True).press_sequentially("@giv")
        page.keyboard.press("Tab")
        page.keyboard.type("mention the night shift\n")
        expect(page.locator(".diff ins").first).to_contain_text("mention the night shift")
        expect(page.locator(".diff summary").first).to_contain_text(title)
        shoot(page, "revised")

        click(page, "Publish…")
        expect(page.get_by_role("dialog")).to_contain_text("33 to create")
        shoot(page, "plan")
        assert not azure.items
        click(page, "Approve and publish")
        expect(page.locator("#draft-head")).to_contain_text("Published to")
        expect(page.get_by_role("link", name="on the board")).to_be_visible()
        page.emulate_media(color_scheme="dark")
        shoot(page, "published")
        assert len(azure.items) == 33
        revised = [i for i in azure.items.values() if "night shift" in i.fields["System.Description"]]
        assert [item.title for item in revised if item.type == "User Story"] == [title]


def test_with_no_keys_a_person_edits_by_keyboard_and_approves_an_agents_request(page, serve):
    served = serve()
    Person(served.table).create_topic("Lockers")
    page.goto(f"{served.url}/#token={TOKEN}")
    expect(page.get_by_text("Drop a spec here")).to_be_visible()
    drop_file(page, "empty.md", " ")
    expect(page.locator("#toast")).to_contain_text("empty.md is empty")
    shoot(page, "empty-topic")
    drop_file(page, "lockers.md", spec_text(6))
    expect(page.locator("#messages")).to_contain_text("rule-based outline")

    for key in ("b", "ArrowDown", "e"):
        page.keyboard.press(key)
    page.get_by_label("Title", exact=True).fill(" ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("title is missing")
    shoot(page, "edit")
    page.get_by_label("Title", exact=True).fill(HOSTILE)
    page.keyboard.press("Enter")
    expect(page.locator(".diff ins")).to_have_text(f"+ {HOSTILE}")
    expect(page.locator(".row:focus")).to_contain_text(HOSTILE)
    page.keyboard.press("Delete")
    click(page, "Drop it")
    expect(page.locator("#job")).to_contain_text("No Story covers")
    page.get_by_role("tab", name="Coverage").click()
    page.get_by_label("Message", exact=True).press_sequentially("@mimi merge these two\n")
    expect(page.locator("#messages")).to_contain_text("A revision needs a language model")
    shoot(page, "gaps")

    agent = Agent(served.table, "api-dev")
    agent.register()
    request = publish_preview.ask_to_publish(served.workshop, agent, "lockers", "It is ready.")
    click(page, "Review the plan")
    click(page, "Approve and publish")
    expect(page.locator("#messages")).to_contain_text("Published, but incomplete, to local board")
    assert served.table.authorization(request.id).state == "used"


def test_requests_files_tasks_and_agents_in_a_page_that_outlives_a_restart(page, serve):
    served = serve()
    agent = Agent(served.table, "api-dev")
    agent.register()
    agent.create_topic("Refunds")
    for number in range(130):
        agent.post("refunds", f"{number} {HOSTILE} #refunds")
    agent.claim(agent.create_task("refunds", "Check the API").id)
    request = agent.ask_to_share("refunds", "notes.txt", "a" * 64, "It has the codes.", "/srv/app/notes.txt")
    page.goto(served.url)
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That is not this table's token.")).to_be_visible()
    shoot(page, "sign-in")
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.locator(".request")).to_contain_text("/srv/app/notes.txt")
    page.get_by_role("tab", name="Work").click()
    shoot(page, "request")
    click(page, "Show earlier messages")
    expect(page.locator("article.message")).to_have_count(130)
    click(page, "Refuse")
    click(page, "Block")
    page.get_by_role("dialog").get_by_role("button", name="Block").click()
    expect(page.locator("#panel")).to_contain_text("blocked")
    click(page, "Disconnect api-dev")
    expect(page.get_by_role("dialog")).to_contain_text("Task 1: Check the API")
    shoot(page, "disconnect")
    click(page, "Disconnect")
    expect(page.locator("#agents")).to_contain_text("disconnected")
    assert served.table.authorization(request.id).state == "refused"

    with page.expect_file_chooser() as chooser:
        click(page, "Attach a file")
    chooser.value.set_files({"name": "página.html", "mimeType": "text/html", "buffer": HOSTILE.encode()})
    with page.expect_download() as download:
        page.get_by_role("button", name="Download página.html").click()
    assert download.value.path().read_text() == HOSTILE

    page.set_viewport_size({"width": 390, "height": 760})
    page.get_by_label("Message", exact=True).fill("half written")
    served.stop()
    expect(page.locator("#offline")).to_be_visible()
    shoot(page, "narrow-offline")
    Person(served.start().table).post("refunds", "Back again")
    expect(page.locator("article.message")).to_have_count(132)
    expect(page.get_by_label("Message", exact=True)).to_have_value("half written")
    assert page.locator("#messages img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    click(page, "Reset")
    click(page, "Reset topic")
    expect(page.locator(".message")).to_have_count(1)
    click(page, "Delete")
    click(page, "Delete topic")
    expect(page.get_by_text("Turn a spec into a backlog")).to_be_visible()


def test_a_yes_can_be_taken_back_and_no_text_is_hidden_or_lost_to_one_key(page, serve):
    served = serve()
    agent = Agent(served.table, "constructor")
    agent.register()
    agent.create_topic("Refunds")
    literal = "# of cards: 2**8 or 3**2, shown as **** 1234 ****\n```never on Sundays\nx\n```"
    agent.post("refunds", literal)
    request = agent.ask_to_erase("refunds", "delete_topic", "It is done.")
    page.goto(f"{served.url}/#token={TOKEN}")
    assert page.locator("article.message .text").text_content() == literal
    assert page.locator(".avatar.squad").count() == 0
    click(page, "Allow")
    expect(page.locator("#requests")).to_contain_text("constructor may delete this topic")
    shoot(page, "granted")
    click(page, "Take it back")
    expect(page.locator("#requests")).to_be_empty()
    assert served.table.authorization(request.id).state == "refused"

    page.keyboard.press("n")
    page.keyboard.type("Half a title")
    page.keyboard.press("Escape")
    expect(page.get_by_label("Title")).to_have_value("Half a title")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
