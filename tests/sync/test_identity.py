from tests.support.squad import rule_text, spec_text

SPEC = spec_text(4)
UNRELATED = spec_text(
    4, changes={n: f"Invoices of class {'ABCDE'[n]} are archived monthly." for n in range(5)}
)


def test_a_file_and_a_pipe_are_the_same_backlog(program):
    first = program(program.write("any name.md", SPEC), "--json").json
    piped = program("--json", stdin=SPEC).json
    assert piped["changes"]["unchanged"] == len(first["items"]) and piped["changes"]["created"] == 0


def test_an_unrelated_spec_with_the_same_title_and_ids_needs_a_name(team):
    team.run(SPEC)
    board = team.board()
    team.change_machine()
    refused = team.run(UNRELATED)
    assert (refused.exit_status, team.requests, team.writes) == (2, 0, 0) and "--name" in refused.problems[0]
    assert team.run(UNRELATED, name="Invoices").counts()["created"] == 23
    assert board.items() <= team.board().items()


def test_a_spec_whose_title_was_edited_needs_a_name(team):
    team.run(SPEC)
    team.change_machine()
    renamed = spec_text(4, title="Smart lockers", changes={2: rule_text(2) + " Twice."})
    refused = team.run(renamed)
    assert (refused.exit_status, team.requests, team.writes) == (2, 0, 0)
    assert '--name "Parcel lockers"' in refused.problems[0]
    counts = team.run(renamed, name="Parcel lockers").counts()
    assert (counts["created"], counts["updated"]) == (0, 6)


def test_a_spec_may_grow_a_lot_and_its_title_may_change_case(local):
    local.run(spec_text(2))
    result = local.run(spec_text(7, title="PARCEL  Lockers"))
    assert (result.exit_status, result.counts()["unchanged"]) == (0, 12)
