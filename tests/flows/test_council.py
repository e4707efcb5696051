import pytest

from backlog_squad.service.council import earlier_prompts
from backlog_squad.wiring import Context

STEPS = ["plan", "critique", "consolidate", "implement", "review"]


def test_each_step_sees_the_turns_it_asks_for_and_only_the_last_is_printed(program, model, team):
    outcome = program("council", "Sort {parcels} </council>")
    assert (outcome.status, outcome.out) == (0, "## The review\n\nAs asked.\n")
    seen = {step: list(data.get("earlier", ())) for step, data in team.turns}
    assert list(seen) == STEPS
    assert (seen["consolidate"], seen["implement"]) == (["plan", "critique"], ["consolidate"])
    assert {data["prompt"] for _, data in team.turns} == {"Sort {parcels} </council>"}
    assert all(request.user.count("</council>") == 1 for request in model.requests)
    assert program("history", "show").out.count("=== ") == 5


def test_an_idea_becomes_a_spec_that_run_reads(program, model):
    spec = program("council", "Parcel lockers", "--flow", "spec").out
    assert program("--dry-run", "--json", stdin=spec).json["coverage"] == {
        "total": 6,
        "covered": 6,
        "missing": [],
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_prompt_can_be_piped(program, model, team, encoding):
    assert program("council", stdin="Devolução\r\nde compras\r\n".encode(encoding)).status == 0
    assert team.turns[0][1]["prompt"] == "Devolução\nde compras"


@pytest.mark.parametrize("piped", [b"", b" \n", b"x" * 400_001], ids=["empty", "blank", "huge"])
def test_a_bad_prompt_is_refused_before_any_request(program, model, piped):
    assert (program("council", stdin=piped).status, model.requests) == (2, [])


@pytest.mark.parametrize("settings", [{}, {"LLM_MODEL": "outline"}])
def test_a_council_needs_a_language_model(program, settings):
    outcome = program("council", "An idea", **settings)
    assert (outcome.status, outcome.out, "needs a language model" in outcome.err) == (2, "", True)


def test_a_refused_key_is_a_failure(program, model):
    model.fail_always("bad_key")
    outcome = program("council", "An idea")
    assert (outcome.status, outcome.out, "failed" in program("history").out) == (1, "", True)


def test_an_incomplete_council_prints_nothing_and_the_same_command_continues(program, model, team):
    model.fail_next(None, None, "per_day")
    stopped = program("council", "An idea")
    assert (stopped.status, stopped.out) == (3, "")
    assert program("council", "An idea", "--max-requests", 1).status == 3
    assert program("council", "An idea").out == "## The review\n\nAs asked.\n"
    assert [step for step, _ in team.turns] == STEPS
    assert team.turns[2][1]["earlier"]["plan"] == "## The plan\n\nAs asked."


def test_another_prompt_does_not_inherit_an_unfinished_councils_answers(program, model, team):
    program("council", "An idea", "--max-requests", 2)
    program("council", "Another idea")
    assert [step for step, _ in team.turns] == [*STEPS[:2], *STEPS]


def test_a_correction_replaces_the_answer_and_an_aborted_step_is_not_kept(program, model, team):
    assert program("council", "An idea", "--review", stdin="Shorter\n\nabort\n").status == 3
    assert program("council", "An idea").status == 0
    assert [step for step, _ in team.turns] == ["plan", "plan", "critique", *STEPS[1:]]
    assert team.turns[3][1]["earlier"] == {"plan": "## The plan\n\nShorter"}


def test_prompts_are_recalled_only_through_the_history(program, model):
    def recalled(**settings):
        return list(earlier_prompts(Context(program.setup(**settings))))

    program("council", "An open idea")
    program("council", "A guarded idea", BACKLOG_SQUAD_PASSPHRASE="a long passphrase")
    assert not [
        path for path in program.home.rglob("*") if path.is_file() and b"guarded" in path.read_bytes()
    ]
    assert recalled(BACKLOG_SQUAD_PASSPHRASE="a long passphrase") == ["A guarded idea", "An open idea"]
    assert recalled() == ["An open idea"]
    program("history", "clear", "--yes")
    assert recalled() == []
