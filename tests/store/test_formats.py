"""The fixtures are what version 1 wrote. They are never regenerated: a new version gets its own folder."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from backlog_squad.core.errors import BoardError, StoreError
from backlog_squad.formats.marker import decode_marker
from backlog_squad.formats.record import unpack_record
from backlog_squad.service.apply import read_plan
from backlog_squad.store.database import Database
from backlog_squad.store.store import Store
from tests.support.team import team_on

V1 = Path(__file__).parents[1] / "fixtures" / "v1"


def execute(path, script):
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.mark.parametrize("store", [True, False])
def test_a_version_1_board_plan_and_store_are_carried_on(tmp_path, store):
    execute(tmp_path / "board.sqlite3", (V1 / "board.sql").read_text())
    with team_on("local", tmp_path) as team:
        if store:
            execute(team.home / "store.sqlite3", (V1 / "store.sql").read_text())
        assert (team.run((V1 / "spec.md").read_text()).exit_status, team.requests, team.writes) == (0, 0, 0)
        assert team.apply(read_plan(V1 / "plan.json")).counts()["updated"] == 6
        assert team.undo().counts()["updated"] == 6
        if store:
            assert team.undo().counts()["removed"] == 6


def test_a_version_1_marker_names_an_item_of_its_record():
    text = (V1 / "marker.txt").read_text().strip()
    marker, record = decode_marker(text), unpack_record((V1 / "record.json.gz").read_bytes())
    assert marker.encode() == text and record.backlog.by_key()[marker.key].type == "story"
    assert decode_marker(f"{text} c=2 unknown") == marker
    with pytest.raises(BoardError, match="Upgrade"):
        decode_marker(text.replace("/1 ", "/2 "))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: execute(path, "PRAGMA user_version = 999"), "newer"),
        (lambda path: execute(path, "PRAGMA user_version = 0"), "another program"),
        (lambda path: path.write_bytes(path.read_bytes()[:6000]), "damaged"),
        (lambda path: path.write_text("Not a database. " * 50), "damaged"),
    ],
)
def test_a_newer_or_damaged_store_is_named_and_left_untouched(tmp_path, spoil, cause):
    Store(tmp_path).close()
    spoil(path := tmp_path / "store.sqlite3")
    content = path.read_bytes()
    with pytest.raises(StoreError, match=cause):
        Store(tmp_path)
    assert path.read_bytes() == content


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_the_store_is_for_its_owner_alone(tmp_path):
    Store(home := tmp_path / "home").close()
    assert [path.stat().st_mode & 0o777 for path in (home, home / "store.sqlite3")] == [0o700, 0o600]


def test_only_new_migrations_are_applied(tmp_path):
    first = ["CREATE TABLE t (n)", "INSERT INTO t VALUES (1)"]
    Database(tmp_path / "file", [first]).close()
    with closing(Database(tmp_path / "file", [first, ["INSERT INTO t VALUES (2)"]])) as database:
        assert [row["n"] for row in database.rows("SELECT n FROM t")] == [1, 2]
