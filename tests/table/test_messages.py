import unicodedata

import pytest

from backlog_squad.table.agent import Agent
from backlog_squad.table.errors import NotFound, OverLimit, TableError
from backlog_squad.table.limits import MAX_CHAIN, MAX_PAYLOAD, MAX_TEXT
from backlog_squad.table.names import find_marks
from backlog_squad.table.squad import SquadMember, squad_inbox


@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        ("@Ana, and (@api-dev): see this. @ana?", ("ana", "api-dev")),
        ("@ana- @bob... **@mimi**", ("ana", "bob", "mimi")),
        ("@João, veja", ("joao",)),
        ("write to ana@bob.com or https://x.dev/@bob", ()),
        ("`@ana` and\n```java\n@Override\n```\n@bob", ("bob",)),
    ],
)
def test_mentions_are_found_as_people_type_them(text, mentions):
    assert find_marks(text).mentions == mentions


def test_a_mention_reaches_that_member_alone(person, ana, bob, heard):
    assert person.post("refunds", "@ana hello").to == ("ana",)
    assert (heard(ana), heard(bob)) == (["@ana hello"], [])


def test_all_reaches_neither_the_author_nor_an_outsider_nor_the_squad(table, ana, bob, seat, heard):
    outsider = seat("eve", topic=None)
    message = ana.post("refunds", "@all @eve @you")
    assert (message.to, message.unreached) == (("bob", "you"), ("eve",))
    assert [len(heard(reader)) for reader in (bob, ana, outsider, squad_inbox(table))] == [1, 0, 0, 0]


def test_with_no_mention_the_person_speaks_to_everyone_and_an_agent_to_nobody(person, ana, bob):
    assert person.post("refunds", "Any risks?").to == ("ana", "bob")
    assert ana.post("refunds", "None.").to == ()


def test_membership_follows_invitations_and_releases(person, seat, heard):
    eve = seat("eve", topic=None)
    person.invite("refunds", "@Eve")
    person.post("refunds", "@all one")
    assert eve.release("#Refunds").topics == ()
    person.post("refunds", "@all two")
    assert heard(eve) == ["eve was added to #refunds.", "@all one"]


def test_the_squad_hears_once_in_any_topic_and_its_text_calls_nobody(table, person, ana, heard):
    assert person.post("refunds", "@mimi @givaldo split it").to == ("mimi", "givaldo")
    assert heard(squad_inbox(table)) == ["@mimi @givaldo split it"]
    diff = {"added": ["Título"], "count": 1.5}
    reply = SquadMember(table, "mimi").post("refunds", "@all @bic", to=["you"], kind="diff", payload=diff)
    assert (reply.to, reply.kind, reply.payload) == (("you",), "diff", diff)
    assert table.messages("refunds").messages[-1] == reply
    assert heard(ana) == heard(squad_inbox(table)) == []


@pytest.mark.parametrize("name", ["you", "YOU", "@you", " you ", "ｙｏｕ", "Você", "all", "mimi", "squad"])
def test_reserved_names_cannot_be_registered_or_spoken_as(table, person, name):
    with pytest.raises(TableError, match="reserved"):
        Agent(table, name).register()
    with pytest.raises(NotFound):
        Agent(table, name).post("refunds", "hello")


@pytest.mark.parametrize("name", ["", "two words", "уou", "a" * 41, "ana-", "../x"])
def test_an_agent_id_must_be_mentionable(table, name):
    with pytest.raises(TableError, match="agent id"):
        Agent(table, name).register()


def test_references_name_the_topics_that_exist(person):
    assert person.create_topic("Revisão de Preços").name == "revisao-de-precos"
    text = unicodedata.normalize("NFD", "See #Revisão-de-preços, #nowhere and http://x/#refunds")
    assert person.post("refunds", text).references == ("revisao-de-precos",)


@pytest.mark.parametrize(("title", "why"), [("#REFUNDS", "already exists"), ("?!", "letter"), (" ", "empty")])
def test_a_topic_needs_a_name_of_its_own(person, title, why):
    with pytest.raises(TableError, match=why):
        person.create_topic(title)


def test_text_is_kept_as_typed_without_terminal_controls(table, person):
    person.post("refunds", "  <b>'); DROP TABLE x;--\r\n\x1b[2Jç\ud800\x00")
    assert table.messages("refunds").messages[0].text == "  <b>'); DROP TABLE x;--\n[2Jç"


def test_oversized_or_empty_input_is_refused_and_leaves_nothing(table, person):
    for text, payload in [("x" * (MAX_TEXT + 1), None), ("x", {"big": "x" * MAX_PAYLOAD})]:
        with pytest.raises(OverLimit, match="limit"):
            person.post("refunds", text, payload=payload)
    for text, payload in [(" \n", None), ("x", {"n": float("nan")})]:
        with pytest.raises(TableError):
            person.post("refunds", text, payload=payload)
    person.post("refunds", "x" * MAX_TEXT)
    assert table.topic("refunds").message_count == 1


def test_a_retry_with_the_same_key_posts_once(ana, bob, heard):
    assert ana.post("refunds", "@bob hi", key="k") == ana.post("refunds", "@bob hi", key="k")
    with pytest.raises(TableError, match="new key"):
        ana.post("refunds", "@bob other", key="k")
    assert heard(bob) == ["@bob hi"]


def test_paging_either_way_visits_each_message_once(table, person):
    person.create_topic("Other")
    for number in range(9):
        person.post("refunds", str(number))
        person.post("other", "noise")

    def digits(page):
        return "".join(message.text for message in page.messages), page.more

    newest = table.messages("refunds", limit=6)
    assert digits(newest) == ("345678", True)
    assert digits(table.messages("refunds", before=newest.messages[0].seq, limit=3)) == ("012", False)
    oldest = table.messages("refunds", after=0, limit=4)
    assert digits(oldest) == ("0123", True)
    assert digits(table.messages("refunds", after=oldest.messages[-1].seq)) == ("45678", False)
    assert digits(table.messages("refunds", after=10**30)) == ("", False)


def test_agents_stop_calling_each_other_until_the_person_speaks(table, person, ana, bob, seat):
    for _ in range(MAX_CHAIN // 2):
        ana.post("refunds", "@bob ping")
        bob.post("refunds", "@ana pong")
    assert [m.to for m in table.messages("refunds").messages if m.kind == "notice"] == [("you",)]

    fresh = seat("eve")
    fresh.create_topic("Fresh")
    for attempt in (
        lambda: ana.post("refunds", "@bob ping"),
        lambda: fresh.post("fresh", "@mimi revise"),
        lambda: ana.create_task("refunds", "Answer me"),
    ):
        with pytest.raises(OverLimit, match="since the person last spoke"):
            attempt()
    assert table.tasks() == []
    assert ana.post("refunds", "@you we are stuck").to == ("you",)

    person.post("refunds", "Go on")
    assert ana.post("refunds", "@bob ping").to == ("bob",)
