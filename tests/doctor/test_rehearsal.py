"""`doctor --write` does on the board all that a run does, and leaves nothing behind."""

import json

import pytest

from tests.support.azure.processes import PROCESSES
from tests.support.azure.readings import READINGS
from tests.support.azure.rejection import Rejected
from tests.support.azure.server import PAT, AzureStandIn
from tests.support.people import people_at

STEPS = ["create", "update", "link", "read", "delete"]


@pytest.fixture
def azure(program):
    with AzureStandIn() as stand_in:
        program.settings |= stand_in.env() | {"LLM_MODEL": "outline"}
        yield stand_in


def verdicts(outcome):
    rows = (line.split(None, 2) for line in outcome.out.splitlines())
    return {name: (verdict, text) for verdict, name, text in rows if name in STEPS}


def failures(outcome):
    return {name: text for name, (verdict, text) in verdicts(outcome).items() if verdict == "failed"}


@pytest.mark.parametrize(("reading", "process"), list(zip(READINGS, PROCESSES * 2, strict=True)))
def test_it_passes_in_the_configured_place_and_takes_its_items_back(program, reading, process):
    with AzureStandIn(process, readings=READINGS[reading]) as azure:
        epic = people_at(azure).add("epic", "Theirs")
        done = program(
            "doctor", "--write", "--area", "Payments", "--parent", epic, LLM_MODEL="outline", **azure.env()
        )
    assert (done.status, [verdict for verdict, _ in verdicts(done).values()]) == (0, ["ok"] * 5), done.out
    assert list(azure.items) == [epic]
    assert [item.fields["System.AreaPath"] for item in azure.project.recycled.values()] == [
        "Shop\\Payments"
    ] * 3


def test_it_passes_on_the_local_board_without_creating_one(program):
    done = program("doctor", "--write")
    assert (done.status, list(verdicts(done))) == (0, STEPS)
    assert [path.name for path in program.home.iterdir()] == ["logs"]


def test_a_refused_update_is_named_and_the_items_still_go(program, azure):
    def refuse(*arguments, **options):
        raise Rejected(400, "TF401320: Rule Error for field Title. Error code: ReadOnly.")

    azure.project.update = refuse
    done = program("doctor", "--write")
    assert (done.status, list(failures(done)), azure.items) == (1, ["update"], {})
    assert "ReadOnly" in failures(done)["update"] and verdicts(done)["link"][0] == "skipped"


def test_an_item_whose_reply_was_lost_is_taken_back_too(program, azure):
    azure.faults.schedule("lost reply", after=1)
    assert (list(failures(program("doctor", "--write"))), azure.items) == (["create"], {})


def test_items_that_a_search_cannot_find_are_a_failure(program, azure):
    azure.api.query_lag = 1000
    done = program("doctor", "--write")
    assert "AZURE_SETTLE_SECONDS" in failures(done)["read"] and azure.items == {}


def test_the_items_go_even_where_searching_is_refused(program, azure):
    def refuse():
        raise Rejected(400, "VS402337: The number of work items returned exceeds the size limit.")

    azure.api._indexed = refuse
    assert (list(failures(program("doctor", "--write"))), azure.items) == (["read"], {})


def test_a_create_that_may_yet_land_is_not_said_to_be_gone(program, azure):
    azure.faults.late_by = 1000
    azure.faults.schedule("late commit")
    done = program("doctor", "--write")
    azure.settle()
    assert len(azure.items) == 1 and "may still appear" in verdicts(done)["delete"][1]


def test_what_cannot_be_deleted_is_listed_with_the_permission(program, azure):
    azure.api.may_delete = False
    done = program("doctor", "--write")
    assert (done.status, list(failures(done))) == (1, ["delete"])
    assert "#101, #102, #103" in done.out and "Delete and restore work items" in done.out


def test_a_trace_shows_each_exchange_and_nothing_private(program, azure):
    private = ["Fusão sigilosa", "ana@example.com", "sig=abc123", "Equipa Azul", "Despedimentos", "1234567"]
    people = people_at(azure)
    for id_ in (epic := people.add("epic", private[0]), people.add("feature", private[0])):
        people.assign(id_, private[1])
        people.link(id_, "Hyperlink", f"http://127.0.0.1/file?{private[2]}")
        azure.items[id_].fields["Custom.Budget"] = 1234567
    azure.project.areas.append("Despedimentos")
    azure.project.add_field("Task", "Custom.Team")
    azure.api.may_delete = False
    azure.reset_counts()
    program(
        "doctor",
        "--write",
        "--trace",
        "trace.jsonl",
        "--area",
        "Payments",
        "--parent",
        epic,
        "--field",
        f"Custom.Team={private[3]}",
    )

    entries = [json.loads(line) for line in (program.folder / "trace.jsonl").read_text().splitlines()]
    text = json.dumps(entries, ensure_ascii=False)
    assert len(entries) == 1 + azure.counts.requests
    assert "VS403145" in text and "/relations/attachedfile/" in text
    assert [word for word in (*private, PAT, "contoso", "Shop") if word in text] == []


def test_a_trace_keeps_an_error_but_not_whom_it_names(program, azure):
    def refuse(*arguments, **options):
        raise Rejected(403, "TF401444: Please sign in at least once as ana.sá@example.com to Contoso.")

    azure.project.create = refuse
    program("doctor", "--trace", "trace.jsonl")
    last = json.loads((program.folder / "trace.jsonl").read_text().splitlines()[-1])
    assert (
        last["received"]["message"] == "TF401444: Please sign in at least once as {user} to {organization}."
    )


def test_a_trace_never_replaces_a_file(program):
    done = program("doctor", "--trace", program.write("spec.md", "Mine"))
    assert (done.status, (program.folder / "spec.md").read_text()) == (2, "Mine")
