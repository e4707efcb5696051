"""What a run spends, what it says that it will spend, and stopping at a budget."""

from collections import Counter
from contextlib import closing

import pytest

from backlog_squad.backlog.item import AGENT
from backlog_squad.core.events import ModelCalled
from backlog_squad.drafting.brief import Brief
from backlog_squad.store.store import Store
from tests.support.azure.server import AzureStandIn
from tests.support.squad import rule_text, spec_text

USAGE = ("requests", "input_tokens", "output_tokens")


def spent(requests):
    return {
        "requests": len(requests),
        "input_tokens": sum(request.input_tokens for request in requests),
        "output_tokens": sum(request.output_tokens for request in requests),
    }


def assert_estimate_is_close(program, gemini):
    gemini.requests.clear()
    expected = program("spec.md", "--estimate", "--json").json["estimate"]
    assert not gemini.requests
    assert program("spec.md").status == 0
    assert {name: expected[name] for name in USAGE} == pytest.approx(spent(gemini.requests), rel=0.2)


def test_a_small_spec_fits_in_one_minutes_requests_and_a_few_writes(program, serve):
    gemini = serve(30)
    with AzureStandIn() as azure:
        assert program("spec.md", LLM_RPM="10", **azure.env()).status == 0
        assert len(azure.items) == 63
        assert len(gemini.requests) <= 10
        assert azure.counts.writes <= 12
        assert azure.counts.connections == 1


def test_a_stages_requests_share_their_start_and_carry_their_own_requirements_in_full(program, serve):
    gemini = serve(30)
    program("spec.md")
    for stage in ("stories", "tasks"):
        requests = [request for request in gemini.requests if Brief.from_text(request.user).stage == stage]
        starts = {(r.system, str(r.body["tools"]), r.user.partition('"requirements"')[0]) for r in requests}
        assert len(requests) > 1
        assert len(starts) == 1
        assert "One service and one database" in starts.pop()[2]
        for brief in (Brief.from_text(request.user) for request in requests):
            ids = [id_ for group in brief.groups for id_ in group.parent["requirement_ids"]]
            assert {r.id: r.text for r in brief.requirements} == {id_: rule_text(int(id_[2:])) for id_ in ids}


@pytest.mark.parametrize("requirements", [30, 90])
def test_the_estimate_of_a_first_draft_is_close_and_spends_nothing(program, serve, requirements):
    assert_estimate_is_close(program, serve(requirements))


def test_the_estimate_counts_only_what_a_stopped_run_has_left(program, serve):
    gemini = serve(30)
    program("spec.md", "--max-requests", 2)
    assert_estimate_is_close(program, gemini)


def test_the_estimate_follows_a_changed_spec_down_to_its_tasks(program, serve):
    gemini = serve(30)
    program("spec.md")
    unchanged = program("spec.md", "--estimate", "--json").json["estimate"]
    assert (unchanged["requests"], unchanged["minutes"]) == (0, 0)
    program.write("spec.md", spec_text(30, changes={4: rule_text(4).replace("hours", "days")}))
    assert_estimate_is_close(program, gemini)


def test_the_estimate_needs_no_key_and_knows_the_rate_limit(program):
    program.write("spec.md", spec_text(30))
    slow, fast = (program("spec.md", "--estimate", "--json", LLM_RPM=rpm).json for rpm in ("1", "10"))
    assert slow["estimate"]["requests"] == 4
    assert slow["estimate"]["minutes"] > 3 > 1 > fast["estimate"]["minutes"]
    assert "Expect 4 requests" in program("spec.md", "--estimate", LLM_RPM="1").out


def test_a_budget_stops_the_run_and_the_next_repeats_nothing(program, serve):
    gemini = serve(30)
    statuses = []
    while 0 not in statuses and len(statuses) < 10:
        before = len(gemini.requests)
        outcome = program("spec.md", "--max-requests", 3, "--json")
        statuses.append(outcome.status)
        assert len(gemini.requests) - before == outcome.json["usage"]["requests"] <= 3
    assert len(statuses) > 2
    assert statuses == [3] * (len(statuses) - 1) + [0]
    assert len(outcome.json["items"]) == 63
    briefs = gemini.answer.briefs
    asked = Counter(group.parent["key"] for brief in briefs for group in brief.groups if group.parent)
    assert list(asked.values()) == [1] * 15
    assert [brief.stage for brief in briefs if not brief.groups or not brief.groups[0].parent] == [
        "architecture",
        "features",
    ]


def test_the_summary_gives_each_agents_tokens_and_money(program, serve):
    gemini = serve(12)
    out = program("spec.md", LLM_INPUT_PRICE="100", LLM_OUTPUT_PRICE="400").out
    for stage, agent in AGENT.items():
        usage = spent([r for r in gemini.requests if Brief.from_text(r.user).stage is stage])
        dollars = (usage["input_tokens"] * 100 + usage["output_tokens"] * 400) / 1e6
        (line,) = (line for line in out.splitlines() if line.startswith(f" {agent}"))
        assert f"{usage['input_tokens']:,} tokens in, {usage['output_tokens']:,} out" in line
        assert float(line.partition("$")[2]) == pytest.approx(dollars, abs=0.006)


def test_a_model_of_unknown_price_gets_tokens_and_no_money(program, serve):
    gemini = serve(4)
    usage = program("spec.md", "--json", LLM_MODEL="gemini-unpriced").json["usage"]
    assert usage == spent(gemini.requests) | {"cost": None}


def test_the_estimate_uses_the_speed_that_the_model_last_showed(program):
    """The figures are a 2B model's on two cores: 3,322 tokens in six requests and 25 minutes."""
    program.write("spec.md", spec_text(4))
    settings = {"LLM_MODEL": "ollama:small"}
    assert "has not been timed here" in program("spec.md", "--estimate", **settings).out
    with closing(Store(program.home)) as store:
        run = store.runs.start("run", "local", "Another backlog")
        for model, seconds, error in [("ollama:small", 250, "")] * 6 + [("ollama:small", 9999, "timed out")]:
            store.runs.add_request(run, ModelCalled("", "bic", model, "", "", seconds, 2818, 554, error))
    found = program("spec.md", "--estimate", "--json", **settings).json
    assert found["speeds"] == {"ollama:small": pytest.approx(3322 / 1500, rel=0.01)}
    assert found["estimate"]["minutes"] == pytest.approx(
        found["estimate"]["output_tokens"] * 25 / 3322, rel=0.02
    )
    assert (
        program("spec.md", "--estimate", "--json", LLM_MODEL="ollama:other").json["estimate"]["minutes"] < 1
    )


def test_a_run_times_its_model_for_the_next_estimate(program, serve):
    serve(4)
    program("spec.md")
    assert "last wrote" in program("spec.md", "--estimate", "--name", "Another").out
