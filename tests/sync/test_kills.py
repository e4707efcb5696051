"""A real process gets SIGKILL at every write position. It is forked, so that it starts warm."""

import gc
import multiprocessing
import os
import signal

import pytest

from backlog_squad.backlog.item import Stage
from tests.support.squad import Squad, rule_text, spec_text
from tests.support.team import team_on

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning"),
]

FIRST = spec_text(1)
SECOND = spec_text(2, changes={1: rule_text(1) + " Twice."})
JOBS = {
    "first run": ([], lambda team: team.run(FIRST)),
    "sync": ([FIRST], lambda team: team.run(SECOND)),
    "undo": ([FIRST], lambda team: team.undo()),
    "undo of a sync": ([FIRST, SECOND], lambda team: team.undo()),
}


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def killed(work):
    process = multiprocessing.get_context("fork").Process(target=work)
    # Otherwise the child's collector would touch, and so copy, all of the parent's memory.
    gc.freeze()
    process.start()
    gc.unfreeze()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return bool(process.exitcode)


@pytest.mark.parametrize("committed", [False, True], ids=["before the commit", "after the commit"])
@pytest.mark.parametrize(
    ("board", "job"),
    [*(("azure", job) for job in JOBS), ("local", "sync"), ("local", "undo of a sync")],
)
def test_the_same_command_finishes_after_a_kill_at_any_write(tmp_path, board, job, committed):
    """Each kill is recovered from twice: with the store and, unless it is of an undo, without."""
    earlier, command = JOBS[job]
    with team_on(board, tmp_path) as team:
        for spec in earlier:
            team.run(spec)
        start, rewind = team.content(), team.snapshot()
        command(team)
        whole, positions = team.content(), team.writes
        assert whole != start

        for position in range(1, positions + 1):
            rewind()
            with team.at_write(position, die, committed=committed):
                assert killed(lambda: command(team))
            published = team.content() != start
            back_to_the_kill = team.snapshot()
            for store in (True,) if "undo" in job else (True, False):
                if not store:
                    back_to_the_kill()
                    team.change_machine()
                assert command(team).problems == (), (position, store)
                assert (team.content(), team.duplicates()) == (whole, 0), (position, store)
                assert team.requests == 0 or not (store or published), (position, store)


@pytest.mark.parametrize("stage", list(Stage))
def test_a_kill_while_drafting_repeats_no_finished_stage(local, stage):
    local.squad = Squad(lambda brief, reply, attempt: die() if brief.stage is stage else reply)
    assert killed(lambda: local.run(FIRST))
    local.squad = Squad()
    assert local.run(FIRST).exit_status == 0
    assert [brief.stage for brief in local.squad.briefs] == list(Stage)[list(Stage).index(stage) :]
