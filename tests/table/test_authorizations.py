import hashlib
import os
import stat

import pytest

from backlog_squad.table.errors import NotFound, OverLimit, TableError
from backlog_squad.table.limits import MAX_FILE, MAX_PENDING
from backlog_squad.table.squad import SquadMember, squad_inbox

NOTES = b"notes"
SHA = hashlib.sha256(NOTES).hexdigest()


def stored_files(tmp_path):
    return list((tmp_path / "home").glob("attachments/*"))


def test_an_authorization_serves_one_agent_one_subject_once(table, person, ana, bob):
    request = ana.ask_to_publish("refunds", "Publish 3 items?", "plan-1", {"created": 3})
    assert table.pending() == [request]
    with pytest.raises(TableError, match="still waiting"):
        ana.use(request.id, "publish", "plan-1")
    person.allow(request.id)
    for agent, kind, subject, why in [
        (bob, "publish", "plan-1", "belongs to ana"),
        (ana, "publish", "plan-2", "allows only plan-1"),
        (ana, "delete_topic", "plan-1", "is for publish"),
    ]:
        with pytest.raises(TableError, match=why):
            agent.use(request.id, kind, subject)
    assert ana.use(request.id, "publish", "plan-1").payload == {"created": 3}
    for again in (lambda: ana.use(request.id, "publish", "plan-1"), lambda: person.allow(request.id)):
        with pytest.raises(TableError, match="already used"):
            again()


def test_the_answer_reaches_the_requester_wherever_it_is(table, person, ana, heard):
    question = ana.ask("refunds", "@all May I assume BRL?")
    ana.release("refunds")
    assert person.refuse(question.id, "Use USD").answer == "Use USD"
    assert heard(ana) == [f"Request {question.id} was refused: Use USD"]

    publish = SquadMember(table, "mimi").ask_to_publish("refunds", "Publish?", "plan-1")
    person.allow(publish.id)
    assert heard(squad_inbox(table)) == [f"Request {publish.id} was allowed."]


def test_the_person_can_take_back_a_yes_before_it_is_used(person, ana):
    request = ana.ask_to_erase("refunds", "delete_topic", "Finished")
    person.allow(request.id)
    person.refuse(request.id)
    with pytest.raises(TableError, match="was refused"):
        ana.erase("refunds", "delete_topic", request.id)


def test_an_agent_cannot_flood_the_person(table, ana, bob):
    requests = [ana.ask("refunds", f"Question {number}") for number in range(MAX_PENDING)]
    assert ana.ask("refunds", "Question 0") == requests[0]
    with pytest.raises(OverLimit):
        ana.ask("refunds", "One more")
    with pytest.raises(TableError, match="belongs to ana"):
        bob.withdraw(requests[0].id)
    ana.withdraw(requests[0].id)
    assert ana.ask("refunds", "One more") == table.pending()[-1]


def test_leave_to_erase_one_topic_does_not_erase_another(table, person, ana):
    person.create_topic("Other")
    request = ana.ask_to_erase("#Refunds", "reset_topic", "Start over")
    person.allow(request.id)
    for topic, kind in [("other", "reset_topic"), ("refunds", "delete_topic")]:
        with pytest.raises(TableError):
            ana.erase(topic, kind, request.id)
    ana.erase("refunds", "reset_topic", request.id)
    assert table.authorization(request.id).state == "used"


def test_a_yes_does_not_outlive_its_topic(table, person, ana):
    request = ana.ask_to_erase("refunds", "delete_topic", "Finished")
    person.allow(request.id)
    person.delete_topic("refunds")
    assert table.agent("ana").current_topic is None
    assert person.create_topic("Refunds").members == ()
    with pytest.raises(TableError, match="was refused"):
        ana.erase("refunds", "delete_topic", request.id)


def test_a_reset_leaves_no_trace_of_the_content_on_disk(tmp_path, table, person, ana, heard):
    before = table.topic("refunds")
    person.post("refunds", "confidential")
    person.attach("refunds", "confidential.txt", b"confidential")
    ana.ask("refunds", "confidential?")
    ana.claim(person.create_task("refunds", "confidential").id)

    after = person.reset_topic("refunds")
    assert (after.members, after.message_count, after.id > before.id) == (("ana",), 1, True)
    assert table.pending() == table.tasks() == stored_files(tmp_path) == []
    assert [text.split(".")[0] for text in heard(ana)] == ["The topic was reset"]
    files = [path for path in (tmp_path / "home").iterdir() if path.is_file()]
    assert [path.name for path in files if b"confidential" in path.read_bytes()] == []


def test_a_file_name_is_text_and_every_file_is_private(tmp_path, table, person):
    message = person.attach("refunds", "..\\../<img src=x>\r\n\u202eé.md", NOTES)
    attachment, path = table.attachment(message.attachment.id)
    assert (attachment.name, attachment.sha256, path.read_bytes()) == ("<img src=x> é.md", SHA, NOTES)
    assert table.messages("refunds").messages == (message,)
    assert stored_files(tmp_path) == [path]
    modes = {stat.S_IMODE(each.stat().st_mode) for each in (tmp_path / "home").rglob("*") if each.is_file()}
    assert modes == {0o600}
    with pytest.raises(NotFound):
        table.attachment("../table.sqlite3")


def test_a_file_is_at_most_25_mb(tmp_path, person):
    with pytest.raises(OverLimit, match="25 MB"):
        person.attach("refunds", "big.bin", bytes(MAX_FILE + 1))
    assert stored_files(tmp_path) == []
    assert person.attach("refunds", "big.bin", bytes(MAX_FILE)).attachment.size == MAX_FILE


def test_an_agent_shares_only_the_content_that_was_approved(tmp_path, table, person, ana):
    path = tmp_path / "notes.md"
    request = ana.ask_to_share("refunds", "notes.md", SHA.upper(), "My notes", str(path))
    with pytest.raises(TableError, match="still waiting"):
        ana.share(request.id)
    person.allow(request.id)
    with pytest.raises(TableError, match="not a regular file"):
        ana.share(request.id)

    path.write_bytes(b"swapped")
    with pytest.raises(TableError, match="allows only") as refusal:
        ana.share(request.id)
    assert hashlib.sha256(b"swapped").hexdigest() not in str(refusal.value)
    assert stored_files(tmp_path) == []

    path.write_bytes(NOTES)
    assert table.attachment(ana.share(request.id).attachment.id)[1].read_bytes() == NOTES
    with pytest.raises(TableError, match="already used"):
        ana.share(request.id, NOTES)


def test_an_approved_path_that_is_a_pipe_is_refused_at_once(tmp_path, person, ana):
    os.mkfifo(tmp_path / "pipe")
    request = ana.ask_to_share("refunds", "pipe", SHA, "A pipe", str(tmp_path / "pipe"))
    person.allow(request.id)
    with pytest.raises(TableError, match="not a regular file"):
        ana.share(request.id)


@pytest.mark.parametrize(("sha256", "path"), [("abc", None), (SHA, "notes.md"), (SHA, "/a\x00b")])
def test_a_share_needs_a_whole_hash_and_an_absolute_path(ana, sha256, path):
    with pytest.raises(TableError, match="must be"):
        ana.ask_to_share("refunds", "notes.md", sha256, "My notes", path)
