"""The sliding minute, with no clock and no threads."""

from hypothesis import given, settings
from hypothesis import strategies as st

from backlog_squad.llm.window import SPAN, Slot, Window


def send(window, tokens, now):
    slot = Slot(tokens)
    window.join(slot)
    window.record(slot, window.turn(slot, now)[0])
    return slot


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, 40), st.integers(1, 1000)), max_size=25))
def test_no_minute_passes_either_limit_and_no_request_waits_without_cause(arrivals):
    def fits(slots):
        return len(slots) <= 3 and sum(slot.tokens for slot in slots) <= 1000

    window, now, sent = Window(rpm=3, tpm=1000), 0, []
    for gap, tokens in arrivals:
        asked = now + gap
        sent.append(send(window, tokens, asked))
        now = sent[-1].sent_at
        assert fits([slot for slot in sent if slot.sent_at > now - SPAN])
        assert now == asked or not fits([slot for slot in sent if slot.sent_at >= now - SPAN])


def test_a_request_larger_than_the_token_limit_goes_alone():
    window = Window(rpm=0, tpm=100)
    assert [send(window, tokens, 0).sent_at for tokens in (10, 500, 10)] == [0, SPAN, 2 * SPAN]


def test_free_slots_count_what_was_sent_and_what_is_queued():
    window = Window(rpm=3, tpm=0)
    send(window, 1, 0)
    window.join(Slot(1))
    assert window.free_slots(10) == [0, SPAN - 10, SPAN]
