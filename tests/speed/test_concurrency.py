import signal
import sys
import threading
import time

import pytest

from backlog_squad.backlog.item import Stage
from backlog_squad.drafting.brief import Brief
from benchmarks.speed.clock import VirtualClock
from tests.support.azure.server import AzureStandIn


def test_items_and_board_ids_are_in_spec_order_when_replies_arrive_backwards(program, serve):
    firsts, arrived = ["RF01", "RF11", "RF21"], []
    sent = {first: threading.Event() for first in firsts}

    def last_first(brief, reply, attempt):
        if brief.stage is Stage.STORIES:
            first = brief.groups[0].cover[0]
            for later in firsts[firsts.index(first) + 1 :]:
                assert sent[later].wait(30)
            time.sleep(0.1)
            arrived.append(first)
            sent[first].set()
        return {"items": reply["items"][::-1]} if brief.groups else reply

    serve(30, last_first)
    with AzureStandIn() as azure:
        items = program("spec.md", "--json", **azure.env()).json["items"]
    assert arrived == firsts[::-1]
    stories = [item for item in items if item["type"] == "story"]
    assert [id_ for story in stories for id_ in story["requirement_ids"]] == [
        f"RF{n:02}" for n in range(1, 31)
    ]
    themes = [item["title"].partition(":")[0] for item in items if item["type"] == "task"]
    assert themes == ["Analysis", "Development", "Integration tests", "Unit tests"] * 12
    for kind in ("feature", "story", "task"):
        ids = [item["id"] for item in items if item["type"] == kind]
        assert ids == sorted(ids)


@pytest.mark.skipif(sys.platform == "win32", reason="A child cannot be sent SIGINT.")
def test_ctrl_c_abandons_the_requests_in_flight_and_the_next_run_continues(program, serve):
    held, released = threading.Semaphore(0), threading.Event()

    def hold(brief, reply, attempt):
        if brief.stage is Stage.TASKS and attempt > 1:
            held.release()
            released.wait()
        return reply

    gemini = serve(60, hold)
    # With two workers, a third request goes out only once the first has been saved.
    with program.start("spec.md", LLM_PARALLEL="2", LLM_MODEL="gemini/gemma-with-short-replies") as process:
        try:
            assert held.acquire(timeout=120)
            assert held.acquire(timeout=120)
            process.send_signal(signal.SIGINT)
            _, err = process.communicate(timeout=60)
        finally:
            process.kill()
            released.set()
    assert process.returncode == 130
    assert b"Traceback" not in err
    saved = {group.parent["key"] for group in gemini.answer.asked(Stage.TASKS)[0].groups}

    gemini.requests.clear()
    outcome = program("spec.md", "--json")
    briefs = [Brief.from_text(request.user) for request in gemini.requests]
    stories = {item["key"] for item in outcome.json["items"] if item["type"] == "story"}
    assert (outcome.status, len(outcome.json["items"])) == (0, 126)
    assert sorted(group.parent["key"] for brief in briefs for group in brief.groups) == sorted(
        stories - saved
    )


@pytest.mark.skipif(sys.platform != "linux", reason="The benchmark's clock reads /proc.")
def test_the_virtual_clock_overlaps_waits_and_stands_still_while_a_thread_computes():
    woke = {}

    def work(name, waits):
        for seconds in waits:
            sum(range(1_000_000))
            clock.sleep(seconds)
        woke[name] = clock.now()

    with VirtualClock() as clock:
        plans = {"long": [3600], "short": [10, 20], "shorter": [1, 2, 3]}
        threads = [threading.Thread(target=work, args=plan, daemon=True) for plan in plans.items()]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(60)
    assert woke == {"long": 3600, "short": 30, "shorter": 6}
