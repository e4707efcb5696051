import pytest

from backlog_squad.boards.local import LocalBoard
from backlog_squad.core.errors import BoardError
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


def requisitos(functional, boilerplate=0):
    common = [
        "O sistema deve responder em até 2 segundos.",
        "Os dados pessoais devem seguir a LGPD.",
        "As telas devem funcionar no celular.",
        "Toda senha deve ser guardada com hash.",
    ]
    lines = [f"- RF{n:02}: {text}" for n, text in enumerate(functional, 1)]
    lines += [f"- RNF{n:02}: {text}" for n, text in enumerate(common[:boilerplate], 1)]
    return "\n".join(["# Documento de requisitos", "", *lines, ""])


def crud(subject):
    return [f"O sistema deve permitir {verb} {subject}." for verb in ("cadastrar", "editar", "excluir")]


CLINIC = ["O paciente deve poder agendar uma consulta.", "O médico deve poder bloquear sua agenda."]
STOCK = ["O estoquista deve registrar a entrada de mercadorias.", "O gerente deve aprovar o inventário."]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (requisitos(CLINIC, 2), requisitos(STOCK, 2)),
        (requisitos(CLINIC, 4), requisitos(STOCK, 4)),
        (requisitos(CLINIC + crud("contas")[:2]), requisitos(STOCK + crud("contas")[:2])),
        (requisitos(crud("clientes"), 2), requisitos(crud("produtos"), 2)),
    ],
    ids=["boilerplate", "mostly boilerplate", "boilerplate with the same kind of id", "one pattern"],
)
def test_two_short_specs_that_only_look_alike_are_not_taken_for_one(local, first, second):
    local.run(first)
    refused = local.run(second)
    assert (refused.exit_status, local.requests, local.writes) == (2, 0, 0)
    assert "--name" in refused.problems[0]


def test_one_requirement_of_a_short_spec_may_be_rewritten_whole(local):
    local.run(requisitos(CLINIC))
    result = local.run(requisitos([CLINIC[0], STOCK[1]]))
    assert (result.exit_status, result.counts()["created"], result.counts()["updated"]) == (0, 0, 6)


@pytest.mark.parametrize(("before", "after"), [(3, 6), (6, 3)])
def test_a_title_that_was_edited_along_with_the_scope_needs_a_name(local, before, after):
    local.run(spec_text(before))
    refused = local.run(spec_text(after, title="Smart lockers"))
    assert (refused.exit_status, local.writes) == (2, 0) and '--name "Parcel lockers"' in refused.problems[0]


def test_shared_boilerplate_under_another_title_is_another_backlog(local):
    local.run(requisitos(CLINIC, 4))
    result = local.run(requisitos(STOCK + crud("lotes"), 4).replace("Documento de requisitos", "Estoque"))
    assert result.exit_status == 0 and {change.action for change in result.changes} == {"create"}


def test_a_record_that_cannot_be_fetched_is_not_taken_for_an_unrelated_one(local, monkeypatch):
    def unreachable(board, file_id):
        raise BoardError("The board cannot be reached.")

    local.run(SPEC)
    monkeypatch.setattr(LocalBoard, "download", unreachable)
    assert (local.run(spec_text(4, title="Smart lockers")).exit_status, local.writes) == (1, 0)


def test_another_backlog_whose_record_is_missing_does_not_stop_this_one(azure):
    azure.run(spec_text(1))
    azure.azure.project.files.clear()
    assert azure.run(requisitos(STOCK[:1])).exit_status == 0
