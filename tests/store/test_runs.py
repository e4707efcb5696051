from contextlib import closing

from backlog_squad.store.store import Store


def test_runs_that_start_in_the_same_second_each_get_their_own_id(tmp_path):
    """Among 2,000 draws of four hex digits, some thirty pairs are alike."""
    with closing(Store(tmp_path)) as store:
        ids = [store.runs.start("run", "local", "Lockers") for _ in range(2_000)]
        assert [run.id for run in store.runs.recent(2_000)] == ids[::-1]
        assert len(set(ids)) == 2_000
