import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backlog_squad.backlog.assignment import Assignment
from backlog_squad.backlog.item import Item, ItemType, Stage
from backlog_squad.backlog.rules import Rules
from backlog_squad.core.events import ignore
from backlog_squad.drafting import schedule
from backlog_squad.drafting.loads import Load, load_of, output_tokens
from backlog_squad.llm.names import parse_model
from backlog_squad.llm.traffic import Limits, Traffic
from backlog_squad.llm.window import Pace
from tests.support.clock import FakeClock

RULES = Rules()


def pace(free=10, *, taken=(), cap=64_000, parallel=16, **tokens):
    return Pace((0,) * free + tuple(taken), cap, parallel, **tokens)


def stories(features):
    return Load(Stage.STORIES, features * 1800, features * 900, features)


def tasks(count):
    return Load(Stage.TASKS, count * 600, count * 700, count)


def first_draft(requirements):
    ids = tuple(f"RF{n}" for n in range(requirements))
    return Assignment(None, cover=ids, count=RULES.feature_range(requirements))


def feature_work(number, requirements=10):
    parent = Item(key=f"F-{number}", type=ItemType.FEATURE, title="Feature")
    return Assignment(parent, cover=tuple(f"RF{number}.{n}" for n in range(requirements)), count=(1, 5))


def test_a_stage_leaves_slots_for_the_next():
    limited = pace(8, taken=(49, 54))
    (alone,), _ = schedule.cuts([stories(8)], limited)
    cuts, seconds = schedule.cuts([stories(8), tasks(32)], limited)
    assert alone == 8
    assert cuts == [4, 4]
    assert seconds == (1 + 3600 / 200) + (1 + 4800 / 200)


def test_with_no_limit_a_stage_is_cut_as_far_as_it_pays():
    assert schedule.cuts([stories(3), tasks(12)], pace(0))[0] == [3, 6]


def test_one_worker_gets_one_request_a_stage():
    assert schedule.cuts([stories(3), tasks(12)], pace(parallel=1))[0] == [1, 1]


def test_a_request_that_would_wait_for_the_next_minute_is_not_made():
    assert schedule.cuts([tasks(12)], pace(2, taken=(50,) * 8)) == ([2], 19)


def test_a_token_limit_favours_few_requests_because_each_repeats_the_prompt():
    loads = [stories(3), tasks(12)]
    free, _ = schedule.cuts(loads, pace())
    limited, seconds = schedule.cuts(loads, pace(tpm=12_000))
    assert sum(limited) < sum(free)
    assert seconds > 60


def test_tokens_already_spent_are_waited_out():
    _, seconds = schedule.cuts([tasks(1)], pace(tpm=5000, spent=((40, 4000),)))
    assert seconds == 40 + 4


def test_traffic_tells_the_schedule_what_is_left_of_both_limits():
    clock, model = FakeClock(), parse_model("gemini-3.5-flash-lite")
    traffic = Traffic(Limits(rpm=2, tpm=5000), clock, ignore)
    with traffic.slot(model, [model], 4000):
        clock.sleep(21)
    assert traffic.pace(model, 8000, 3) == Pace((0, 40), 8000, 3, 5000, ((40, 4000),))
    clock.sleep(40)
    assert traffic.pace(model, 8000, 3).spent == ()


def test_a_revision_takes_one_request():
    work = [Assignment(feature_work(n).parent, revise={f"S-{n}": ("Changed.",)}) for n in range(10)]
    load = load_of(work, ItemType.STORY, RULES, revising=True)
    assert schedule.cuts([load], pace())[0] == [1]


@pytest.mark.parametrize(
    ("requirements", "limits", "expected"),
    [
        (30, pace(9), False),
        (80, pace(9), False),
        (80, pace(0), True),
        (300, pace(9), True),
        (300, pace(1, taken=(56,)), False),
        (300, pace(parallel=1), False),
        (300, pace(parallel=1, cap=4000), True),
    ],
)
def test_mimi_groups_first_where_that_is_faster_or_her_reply_would_not_fit(requirements, limits, expected):
    assert schedule.groups_first(first_draft(requirements), RULES, limits) is expected


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    sizes=st.lists(st.integers(1, 12), min_size=2, max_size=60),
    cap=st.sampled_from([4000, 8000, 64_000]),
    free=st.integers(0, 20),
)
def test_batches_keep_all_the_work_in_order_and_fit_a_reply(sizes, cap, free):
    work = [feature_work(n, size) for n, size in enumerate(sizes)]
    tokens = [output_tokens(each, ItemType.STORY, RULES) for each in work]
    (n,), _ = schedule.cuts([load_of(work, ItemType.STORY, RULES)], pace(free, cap=cap))
    batches = schedule.share_out(work, tokens, n, cap)
    assert [each for batch in batches for each in batch] == work
    for batch in batches:
        assert sum(output_tokens(each, ItemType.STORY, RULES) for each in batch) <= 0.6 * cap


def test_an_assignment_too_large_for_a_reply_is_cut_and_loses_nothing():
    work = [feature_work(0), feature_work(1, 60), feature_work(2)]
    tokens = [output_tokens(each, ItemType.STORY, RULES) for each in work]
    batches = schedule.share_out(work, tokens, 1, 4000)
    assert len(batches) == 2 + math.ceil(tokens[1] / 2400)
    covered = [id_ for batch in batches for each in batch for id_ in each.cover]
    assert covered == [id_ for each in work for id_ in each.cover]


@pytest.mark.parametrize(("count", "tpm"), [(40, 20_000), (120, 30_000)])
def test_no_request_is_planned_larger_than_the_minutes_tokens(count, tpm):
    (requests,), _ = schedule.cuts([tasks(count)], pace(tpm=tpm))
    assert tasks(count).input_tokens(requests) / requests <= tpm
