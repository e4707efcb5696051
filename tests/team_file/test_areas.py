"""`areas` sends a section's Features, with their Stories and Tasks, to another team."""

import pytest

from backlog_squad.backlog.item import Stage
from backlog_squad.formats.board import Placement
from backlog_squad.intake.reader import parse_spec
from backlog_squad.runs.options import Options
from backlog_squad.service.run import run_spec
from tests.support.people import people_at
from tests.support.squad import Squad, spec_text
from tests.support.team import team_on


def areas_by_requirement(result, people):
    """Of every Feature, Story and Task that cites it."""
    found = {}
    for item in result["items"]:
        for id_ in item["requirement_ids"]:
            found.setdefault(id_, set()).add(people.item(item["id"]).area.rpartition("\\")[2])
    return found


def run(team, text, **placement):
    options = Options(parse_spec(text.encode(), "spec.md"), placement=Placement(**placement))
    return run_spec(team.context(), options)


def test_a_plan_carries_them_and_the_innermost_section_decides(program, repository, azure):
    repository('area = "Payments"', 'areas = { reports = "Operações", Audit = "Payments/Refunds" }')
    assert program("plan", "-o", "plan.json").status == 0
    (program.folder / "backlog-squad.toml").unlink()
    assert areas_by_requirement(program("apply", "plan.json", "--json").json, people_at(azure)) == {
        "RF01": {"Payments"},
        "RF02": {"Payments"},
        "RF03": {"Operações"},
        "RF04": {"Refunds"},
    }


def test_later_requirements_go_to_their_own_team(program, repository, azure):
    repository('areas = { Reports = "Operações" }')
    program("--area", "Payments")
    spec = program.folder / "specs" / "refunds.md"
    more = "- RF05: A director shall compare two years.\n\n## Fraud\n\n- RF06: A bot shall flag repeats.\n\n"
    spec.write_text(spec.read_text().replace("## Glossary", more + "## Glossary"))
    found = areas_by_requirement(program("--json").json, people_at(azure))
    assert (found["RF05"], found["RF06"]) == ({"Operações"}, {"Payments"})


def test_a_whole_document_is_named_alike_from_every_folder(program, repository, azure):
    for folder, rule in (("shop", "RF01: A clerk shall approve."), ("bi", "RF02: A boss shall see totals.")):
        (program.folder / "specs" / folder).mkdir()
        program.write(f"specs/{folder}/spec.md", f"# {folder}\n\n- {rule}")
    repository('areas = { "bi/spec.md" = "Payments" }', specs='["specs/shop/spec.md", "specs/bi/spec.md"]')
    program.folder /= "specs/bi"
    found = areas_by_requirement(program("--json").json, people_at(azure))
    assert found["RF02"] == {"Payments"} != found["RF01"]


def test_mimi_is_told_and_cannot_mix_areas_even_beyond_the_usual_count(tmp_path):
    def one_for_each_area_when_refused(brief, reply, attempt):
        if brief.stage is not Stage.FEATURES or not brief.groups[0].cover:
            return reply
        groups = {}
        for id_ in brief.groups[0].cover:
            groups.setdefault(brief.areas.get(id_, "Ours") if attempt > 1 else id_[-1] < "5", []).append(id_)
        features = ({"title": f"For {name}", "requirement_ids": ids} for name, ids in groups.items())
        return {"items": [feature | {"description": "A process."} for feature in features]}

    text = spec_text(8)
    for n, team_name in ((6, "B"), (7, "C"), (8, "D")):
        text = text.replace(f"- RF0{n}", f"\n## Part {team_name}\n\n- RF0{n}")
    with team_on("local", tmp_path) as team:
        team.squad = Squad(one_for_each_area_when_refused)
        assert run(team, text, areas={f"Part {name}": name for name in "BCD"}).exit_status == 0
        assert team.squad.asked(Stage.FEATURES)[0].areas == {"RF06": "B", "RF07": "C", "RF08": "D"}
        assert [team.story(f"RF0{n}").area for n in (1, 5, 6, 7, 8)] == ["", "", "B", "C", "D"]


def test_a_feature_that_was_mixed_before_stays_and_can_be_revised(tmp_path):
    with team_on("local", tmp_path) as team:
        team.run(spec_text(12))
        changed = spec_text(12, changes={11: "The courier shall sign for each parcel."})
        assert run(team, changed, areas={"Area 2": "BI"}).exit_status == 0
        assert "sign for each parcel" in team.story("RF11").description
        assert {card.area for card in team.people.items()} == {""}


@pytest.mark.parametrize("area", ["Nowhere", "Payments/Refund"])
def test_each_area_is_tried_before_a_model_is_asked(tmp_path, area):
    with team_on("azure", tmp_path) as team:
        result = run(team, spec_text(12), areas={"Area 1": "Payments", "Area 2": area})
        assert (result.exit_status, team.requests, team.writes) == (2, 0, 0)
        assert area in result.problems[0]
