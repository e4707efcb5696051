"""Finding out what a project is like, before anything is written to it."""

import re

import pytest

from backlog_squad.backlog.item import ItemType
from backlog_squad.core.errors import BoardError, UsageError
from backlog_squad.formats.board import Placement
from backlog_squad.formats.marker import Field
from tests.support.azure.processes import CRITERIA
from tests.support.azure.project import PROJECT_ID
from tests.support.azure.server import TOKEN, AzureStandIn
from tests.support.azure.writes import BACKLOG, change, creation, reread, save
from tests.support.people import people_at


@pytest.mark.parametrize(
    ("process", "names", "estimate", "has_criteria"),
    [
        ("Agile", ["Feature", "User Story", "Task"], "StoryPoints", True),
        ("Scrum", ["Feature", "Product Backlog Item", "Task"], "Effort", True),
        ("CMMI", ["Feature", "Requirement", "Task"], "Size", False),
        ("Basic", ["Epic", "Issue", "Task"], "Effort", False),
        ("Inherited", ["Owner's Capability", "História", "Task"], "Effort", True),
    ],
)
def test_each_process_gets_its_own_types_fields_and_states(process, names, estimate, has_criteria):
    with AzureStandIn(process) as azure:
        board = azure.board()
        board.probe(Placement())
        assert not azure.items
        assert [board.layout()[kind].name for kind in ItemType] == names
        assert (Field.CRITERIA in board.layout()[ItemType.STORY].fields) == has_criteria

        feature = save(board, creation("f", "feature"))
        story = save(board, creation("s", parent=feature.id, estimate=5, criteria="<p>Given</p>"))
        assert azure.items[story.id].fields[f"Microsoft.VSTS.Scheduling.{estimate}"] == 5
        assert (CRITERIA in azure.items[story.id].fields) == has_criteria
        assert [item.id for item in board.marked_features()] == [feature.id]
        people_at(azure).close(story.id)
        assert reread(board, story).closed


def test_making_a_board_sends_nothing_and_the_layout_is_asked_for_once(azure):
    board = azure.board()
    assert azure.counts.connections == 0
    board.layout()
    azure.reset_counts()
    board.layout()
    assert azure.counts.requests == 0


@pytest.mark.parametrize("version", ["7.1", "7.0", "6.0", "5.0"])
def test_a_server_is_spoken_to_in_a_version_that_it_has(version):
    with AzureStandIn(server=version, name="Gestão & Vendas #1") as azure:
        board = azure.board()
        board.probe(Placement())
        story = save(board, change(save(board, creation("s")), title="New"))
        assert board.find(BACKLOG) == {story.id: story}
        assert story.url == f"{azure.url}/Gest%C3%A3o%20%26%20Vendas%20%231/_workitems/edit/{story.id}"


def test_a_server_that_is_too_old_is_named_as_such():
    with AzureStandIn(server="4.1") as azure, pytest.raises(BoardError, match="Server 2019 or later"):
        azure.board().layout()


@pytest.mark.parametrize("status", [203, 302, 401])
def test_the_layout_proves_the_credentials(azure, status):
    azure.sign_in_status = status
    with pytest.raises(BoardError, match="did not accept AZURE_PAT"):
        azure.board(pat="expired-pat").layout()
    assert azure.counts.requests == 1
    assert azure.board(pat="expired-pat", token=TOKEN).layout()


def test_a_wrong_project_or_organization_names_the_settings(azure):
    for mistake in ({"project": "Shoop"}, {"org": f"{azure.url}x"}):
        with pytest.raises(UsageError, match="Check AZURE_ORG and AZURE_PROJECT"):
            azure.board(**mistake).layout()


@pytest.mark.parametrize("spelling", ["SHOP", PROJECT_ID])
def test_a_backlog_is_found_however_its_project_is_spelled(azure, spelling):
    feature = save(azure.board(), creation("f", "feature"))
    story = save(azure.board(), creation("s", parent=feature.id))

    found = azure.board(project=spelling).find(BACKLOG)
    assert found.keys() == {feature.id, story.id}
    assert found[story.id].in_project


def test_a_level_with_no_enabled_type_is_reported(azure):
    for name in ("User Story", "Bug"):
        azure.project.process.types[name].disabled = True
    with pytest.raises(BoardError, match="no enabled work item type at the story level"):
        azure.board().layout()


@pytest.mark.parametrize(
    "area",
    [
        r"Shop\Payments\Refunds",
        "payments/refunds",
        r"\Shop\Area\Payments\Refunds",
        "Shop\\\\Payments\\\\Refunds\\",
    ],
)
def test_an_area_is_understood_as_people_type_it(azure, area):
    placement = Placement(area=area, iteration="sprint 2")
    azure.board().probe(placement)
    fields = azure.items[save(azure.board(), creation("s", placement=placement)).id].fields
    assert fields["System.AreaPath"] == r"Shop\Payments\Refunds"
    assert fields["System.IterationPath"] == r"Shop\Sprint 2"


@pytest.mark.parametrize(
    ("placement", "advice"),
    [
        (Placement(area="ShopPayments"), r'Did you mean "Shop\Payments"?'),
        (Placement(area="Operacoes"), r'Did you mean "Shop\Operações"?'),
        (Placement(iteration="Q4"), r"It has: Shop, Shop\Sprint 1, Shop\Sprint 2"),
        (Placement(fields={"Value Area": "x"}), 'Did you mean "Microsoft.VSTS.Common.ValueArea"?'),
        (Placement(fields={"Zzz": "x"}), "reference name"),
        (Placement(fields={"System.Tags": "x"}), "Use --tag"),
        (Placement(fields={"Microsoft.VSTS.Common.ValueArea": "x"}), "one of: Architectural, Business"),
        (Placement(fields={"Microsoft.VSTS.Scheduling.StoryPoints": "many"}), "Correct --field"),
    ],
)
def test_a_bad_option_is_the_users_to_correct(azure, placement, advice):
    with pytest.raises(UsageError, match=re.escape(advice)):
        azure.board().probe(placement)


def test_a_parent_must_be_above_stories_and_in_the_project(azure):
    people = people_at(azure)
    story, epic = people.add("story", "Theirs"), people.add("epic", "Theirs")
    people.move_to_another_project(epic)

    with pytest.raises(UsageError, match="is a User Story"):
        azure.board().probe(Placement(parent=story))
    with pytest.raises(UsageError, match="this project has no such work item"):
        azure.board().probe(Placement(parent=epic))


@pytest.mark.parametrize("listed", [True, False])
def test_a_required_field_is_named_with_the_option_that_supplies_it(azure, listed):
    azure.project.add_field(
        "User Story", "Custom.CostCenter", required=True, allowed=("A", "B"), listed=listed
    )
    board = azure.board()
    with pytest.raises(
        BoardError, match=r'"Cost Center". Add --field Custom.CostCenter=value \(one of: A, B'
    ):
        board.probe(Placement())

    placement = Placement(fields={"custom.costcenter": "B"})
    board.probe(placement)
    story, task = (save(board, creation(kind, kind, placement=placement)) for kind in ("story", "task"))
    assert azure.items[story.id].fields["Custom.CostCenter"] == "B"
    assert "Custom.CostCenter" not in azure.items[task.id].fields


def test_the_required_fields_of_every_type_are_named_at_once(azure):
    for type_name, name in [("Feature", "Sponsor"), ("Feature", "Team"), ("Task", "Team"), ("Task", "Kind")]:
        azure.project.add_field(type_name, f"Custom.{name}", required=True)
    with pytest.raises(BoardError) as error:
        azure.board().probe(Placement())
    assert set(re.findall(r"--field Custom\.(\w+)=value", str(error.value))) == {"Sponsor", "Team", "Kind"}


def test_an_items_own_value_wins_over_the_same_field_as_an_option(azure):
    placement = Placement(fields={"Microsoft.VSTS.Scheduling.StoryPoints": "1"})
    story = save(azure.board(), creation("s", placement=placement, estimate=5))
    assert story.values[Field.ESTIMATE] == "5"


def test_an_account_that_may_not_write_is_found_out_by_the_probe(azure):
    azure.api.may_write = False
    with pytest.raises(BoardError, match="Edit work items in this node"):
        azure.board().probe(Placement())


def test_a_proxy_never_sees_a_token_sent_over_loopback(azure, monkeypatch):
    with AzureStandIn() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.delenv("NO_PROXY", raising=False)
        azure.board().layout()
        assert proxy.counts.connections == 0
