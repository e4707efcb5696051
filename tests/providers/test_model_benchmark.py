"""The benchmark that compares models must tell a good one from a bad one."""

import pytest

from backlog_squad.backlog.item import Stage
from benchmarks.drafting import report_drafts
from tests.support.clock import FakeClock
from tests.support.providers import STAND_INS
from tests.support.squad import Squad, spec_text


@pytest.fixture
def benchmark(program, capsys):
    def run(squad, fault=None, files=1, clock=None, **settings):
        paths = [program.folder / program.write(f"{n}.md", spec_text(2)) for n in range(files)]
        with STAND_INS["openai"](squad) as model, program.entered(**model.env(), **settings):
            model.fail_always(fault)
            problems = report_drafts(paths, None, clock or FakeClock())
        lines = [line for line in capsys.readouterr().out.splitlines() if line.startswith("|")]
        names, totals = ([cell.strip() for cell in lines[n].split("|")] for n in (0, -1))
        return dict(zip(names, totals, strict=True)), problems, model

    return run


def test_a_good_model_keeps_everything_and_no_draft_is_reused_or_left(program, benchmark):
    total, problems, model = benchmark(Squad(), files=2)
    assert [total[name] for name in ("Covered", "Facts kept", "Errors", "Repairs")] == [
        "4/4",
        "4/4",
        "0",
        "0",
    ]
    assert int(total["Requests"]) == len(model.requests) == 8
    assert int(total["Tokens out"]) == sum(request.output_tokens for request in model.requests)
    assert not problems and not program.home.exists()


def test_a_model_that_loses_a_fact_is_marked_down(benchmark):
    def vague(brief, reply, attempt):
        for story in reply["items"] if brief.stage is Stage.STORIES else ():
            story |= {name: story[name].replace("2 hours", "time") for name in ("description", "criteria")}
        return reply

    total, _, _ = benchmark(Squad(vague))
    assert [total[name] for name in ("Facts kept", "Errors", "Repairs")] == ["1/2", "1", "1"]


def test_a_failed_draft_covers_nothing_and_says_why(benchmark):
    total, [problem], _ = benchmark(Squad(), fault="bad_key")
    assert total["Covered"] == "0/2"
    assert problem.startswith("0.md: ") and "OPENAI_API_KEY" in problem


def test_the_rate_limit_holds_from_one_spec_to_the_next(benchmark):
    clock = FakeClock()
    started = clock.now()
    benchmark(Squad(), files=2, clock=clock, LLM_RPM="4")
    assert clock.now() - started >= 60
