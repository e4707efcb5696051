"""A file where the data folder needs a folder, or the reverse, is named and is never lost."""

import shutil
from contextlib import closing

import pytest

from backlog_squad.core.errors import StoreError
from backlog_squad.table.jobs import Workshop
from backlog_squad.table.person import Person
from backlog_squad.web.server import serve
from backlog_squad.wiring import Context
from tests.support.squad import spec_text


def obstruct(path):
    """Puts the other kind of thing at `path`, and gives a file of the user's that must survive."""
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
        (path := path / "notes.txt").parent.mkdir(parents=True)
    path.write_text("mine")
    return path


@pytest.mark.parametrize(
    ("pattern", "status"),
    [
        *(("locks", 1), ("locks/*", 1), ("store.sqlite3", 1), ("board.sqlite3", 1)),
        *(("reports", 0), ("logs", 0), ("logs/audit.jsonl", 0), ("logs/audit.lock", 0)),
    ],
)
def test_a_run_names_what_is_in_its_way(program, pattern, status):
    spec = program.write("spec.md", spec_text(1))
    assert program(spec).status == 0
    path = next(program.home.glob(pattern))
    mine = obstruct(path)
    outcome = program(spec)
    assert (outcome.status, mine.read_text()) == (status, "mine")
    assert str(path) in outcome.err + outcome.out


def test_doctor_finds_a_file_named_locks(program):
    (program.home / "locks").mkdir(parents=True)
    obstruct(program.home / "locks")
    outcome = program("doctor")
    assert outcome.status == 1 and "locks is not a folder" in " ".join(outcome.out.split())


def test_clearing_the_history_passes_over_a_folder_named_like_a_report(program):
    mine = obstruct(program.home / "reports" / "old.html")
    assert (program("history", "clear", "--yes").status, mine.read_text()) == (0, "mine")


@pytest.mark.parametrize("name", ["table.sqlite3", "table.sqlite3.lock", "table.page.lock", "table.token"])
def test_the_page_names_a_folder_in_its_way(program, name):
    obstruct(program.home / name)
    with pytest.raises(StoreError, match=f"{name} is a folder"):
        serve(Context(program.setup(BACKLOG_SQUAD_PORT="0")), lambda *_: pytest.fail("It started."))


def test_the_table_names_a_file_in_its_way(program):
    with closing(Workshop(Context(program.setup()))) as workshop:
        person = Person(workshop.table)
        person.create_topic("Refunds")
        for name in ("attachments", "locks"):
            (program.home / name).write_text("mine")
        with pytest.raises(StoreError, match="attachments is not a folder"):
            person.attach("refunds", "notes.txt", b"x")
        with pytest.raises(StoreError, match="locks is not a folder"):
            workshop.begin("refunds", "draft", person.name)
