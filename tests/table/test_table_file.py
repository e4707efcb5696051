import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from filelock import FileLock, Timeout

from backlog_squad.store.database import Database
from backlog_squad.table.agent import Agent
from backlog_squad.table.person import Person
from backlog_squad.table.table import Table


def test_a_version_1_file_opens_with_everything_in_it(tmp_path, heard):
    """The dump stands for the files that users have. Never regenerate it."""
    with closing(sqlite3.connect(tmp_path / "table.sqlite3")) as connection:
        connection.executescript(Path(__file__).with_name("table_v1.sql").read_text(encoding="utf-8"))

    with closing(Table(tmp_path)) as table:
        ana = Agent(table, "ana")
        assert [(topic.title, topic.members) for topic in table.topics()] == [("Devoluções", ("ana",))]
        messages = table.messages("devolucoes").messages
        assert (messages[0].text, messages[0].references) == ("@ana veja #devolucoes", ("devolucoes",))
        assert (messages[1].attachment.name, messages[2].payload) == ("spec.md", {"added": 2})
        assert table.task(1).instructions[0].text == "Inclua os erros"
        assert [request.text for request in table.pending()] == ["Posso assumir BRL?"]
        assert heard(ana) == ["Task 1 has a new instruction: Inclua os erros", "Request 1 was allowed."]
        assert ana.use(1, "publish", "plan-1").state == "used"
        assert Person(table).post("devolucoes", "After the erased message 10").seq == 11


def test_many_can_open_a_new_folder_at_once(tmp_path):
    def join(number):
        with closing(Table(tmp_path / "new")) as table:
            Agent(table, f"agent-{number}").register()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(join, range(8)))
    with closing(Table(tmp_path / "new")) as table:
        assert len(table.agents()) == 8


def test_nobody_can_switch_to_the_write_ahead_log_during_a_migration(tmp_path):
    applied = []

    def statements():
        with pytest.raises(Timeout):
            FileLock(tmp_path / "table.sqlite3.lock").acquire(blocking=False)
        applied.append(True)
        yield "CREATE TABLE notes (text)"

    with closing(Database(tmp_path / "table.sqlite3", [statements()], write_ahead=True)) as database:
        assert (applied, database.rows("PRAGMA journal_mode")[0][0]) == ([True], "wal")
