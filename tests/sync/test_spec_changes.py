"""Changes to a spec that are easy to miss, and changes that must not reach the board unannounced."""

import re

import pytest

from backlog_squad.backlog.item import Stage
from tests.support.changing_spec import meanings_in, spelling_out
from tests.support.people import plain
from tests.support.squad import Squad, rule_text, spec_text

SPEC = spec_text(3)
CHANGED = spec_text(3, changes={2: rule_text(2).replace("3 hours", "48 hours")})
ROTATED = spec_text(3, changes={1: rule_text(3), 2: rule_text(1), 3: rule_text(2)})
"""RF01 is now RF02, RF02 is RF03 and RF03 is RF01."""
UNRELATED = "Every invoice must be archived for ten years in a tamper-proof vault."
SHOP = """# Shop

## 1. Refunds within 30 days

- RF01: The clerk shall refund a returned item to the card that paid for it.
- RF02: The system shall send a receipt within one working day.

## 2. What only a manager may do

- RF03: A user may cancel an order that has already shipped.

## 3. What anyone may do

- RF04: A user may change the price of a product.
- RF05: A user may print the catalogue.

## Glossary

- **Working day**: any day until 17 o'clock.
- **Voucher**: a code that is worth money.
"""
PRICE = "- RF04: A user may change the price of a product.\n"
MOVED = SHOP.replace(PRICE, "").replace("shipped.\n", f"shipped.\n{PRICE}")
SURROUNDINGS = {
    "heading": (SHOP.replace("30 days", "14 days"), ("RF01", "RF02"), "Refunds within 14 days"),
    "moved": (MOVED, ("RF04",), "What only a manager may do"),
    "glossary": (SHOP.replace("until 17", "until 12"), ("RF02",), "any day until 12"),
}


def rewritten_stories(team, before):
    stories = team.people.items("story")
    return {card.id for card in stories if card.id not in before or card.criteria != before[card.id].criteria}


def dated(warnings):
    return [warning for warning in warnings if re.search(r"\b20\d\d\b", warning)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("subtotal + discount", "subtotal - discount"),
        ("subtotal - discount", "subtotal * discount"),
        ("the balance >= 100", "the balance > 100"),
        ("a balance of 5", "a balance of -5"),
        ("a fee of 1.500", "a fee of 1,500"),
        ("(price + tax) * rate", "price + (tax * rate)"),
        ("10 mW", "10 MW"),
    ],
)
def test_one_changed_symbol_is_a_change(local, old, new):
    before, after = (
        spec_text(2, changes={2: f"The total shall follow {x} on each order."}) for x in (old, new)
    )
    local.run(before)
    story = local.story("RF02")
    assert local.run(after).exit_status == 0
    assert new in plain(local.people.item(story.id).criteria)


def test_a_changed_sign_reaches_the_story_and_its_tasks(team):
    spec = spec_text(2, changes={2: "The total shall be subtotal + discount."})
    team.run(spec)
    story = team.story("RF02")
    assert team.rerun(spec.replace("+", "-")).counts()["created"] == 0
    for card in (team.people.item(story.id), *team.tasks(story)):
        assert set(re.findall("shall be subtotal (.) discount", plain(card.description))) == {"-"}


@pytest.mark.parametrize("ids", [True, False], ids=["ids", "no ids"])
def test_a_mark_that_moves_to_another_column_is_a_change(local, ids):
    def matrix(marks):
        rows = [("ID", "Action", "Clerk | Manager"), ("---", "---", "--- | ---")]
        rows += [("RF01", "Approve a refund", marks), ("RF02", "Print the catalogue", "X | X")]
        return "# Shop\n\n## Permissions\n\n" + "".join(f"| {' | '.join(r[not ids :])} |\n" for r in rows)

    local.run(matrix("X | "))
    before = local.board()
    assert local.run(matrix(" | X"), name="Shop").exit_status == 0
    [changed] = rewritten_stories(local, before)
    assert "Approve a refund" in before[changed].criteria


def test_a_mark_that_moves_in_a_table_inside_a_requirement_is_a_change(local):
    table = "| Action | Clerk | Manager |\n|---|---|---|\n| Refund | X | |\n| Print | X | X |\n"
    spec = f"# Shop\n\n## RF01 Permissions\n\nThe system shall allow these:\n\n{table}"
    local.run(spec)
    assert local.is_idle(
        spec.replace("|---|---|---|", "| :----- | ----- | ----- |").replace("| X |", "|  X  |")
    )
    before = local.board()
    local.run(spec.replace("| X | |", "| | X |"))
    assert rewritten_stories(local, before) == {local.story("RF01").id}


@pytest.mark.parametrize("what", SURROUNDINGS)
def test_a_change_around_a_rule_rewrites_its_story_and_no_other(team, what):
    spec, rules, words = SURROUNDINGS[what]
    team.squad = Squad(spelling_out)
    team.run(SHOP)
    before, stories = team.board(), [team.story(rule) for rule in rules]
    assert team.rerun(spec).exit_status == 0
    assert rewritten_stories(team, before) == {story.id for story in stories}
    for story in stories:
        for card in (team.people.item(story.id), *team.tasks(story)):
            assert any(words in said for said in meanings_in(card.description))
    team.change_machine()
    assert team.is_idle(spec)


def test_a_point_that_moves_to_another_level_of_a_list_is_a_change(local):
    def spec(*indents):
        points = ("a clerk may", "view", "a manager may", "refund")
        lines = "".join(f"\n  {' ' * n}- {point}" for n, point in zip(indents, points, strict=True))
        return spec_text(2, changes={2: f"The system shall enforce that:{lines}"})

    local.run(spec(0, 2, 0, 2))
    assert local.is_idle(spec(0, 4, 0, 4))
    assert local.run(spec(0, 2, 0, 0)).exit_status == 0 and local.requests > 0


@pytest.mark.parametrize("heading", ["{} Day Refunds", "{} Dias para devolver", "2.{} Percent Fee"])
def test_a_quantity_that_opens_a_heading_is_not_its_number(local, heading):
    before, after = (SHOP.replace("1. Refunds within 30 days", heading.format(n)) for n in (30, 14))
    local.squad = Squad(spelling_out)
    local.run(before)
    local.run(after)
    assert heading.format(14) in local.squad.asked(Stage.STORIES)[-1].as_text()


@pytest.mark.parametrize(
    ("glossary", "used"),
    [
        ("- **Dia útil**: vai até as {} horas.", "dias úteis"),
        ("- **Item**: pesa até {} quilos.", "itens"),
        ("- **Perfil**: vale por {} dias.", "perfis"),
        ("- **Valores**: até {} reais.", "valor"),
        ("- **Class**: up to {} pupils.", "classes"),
        ("Dia útil é o que vai até as {} horas.", "dia útil"),
        ('1.1 "Working day" means any day until {}.', "working day"),
        ("| # | Termo | Definição |\n|---|---|---|\n| 1 | Prazo | {} dias |", "prazo"),
        ("- Elegível: o que está no prazo.\n- Prazo: {} dias.", "elegível"),
    ],
)
def test_a_term_is_followed_however_it_is_defined_and_used(local, glossary, used):
    def spec(n):
        return spec_text(2, changes={2: f"O sistema deve listar {used}."}) + (
            f"\n## Glossário\n\n{glossary.format(n)}\n"
        )

    local.run(spec(17))
    local.squad = Squad()
    assert local.run(spec(12)).exit_status == 0
    revised = [key for b in local.squad.asked(Stage.STORIES) for group in b.groups for key in group.revise]
    assert revised == [local.story("RF02").key]


@pytest.mark.parametrize("previewed", [False, True])
def test_a_closed_story_does_not_cover_a_rule_that_now_refers_to_another(local, previewed):
    before, after = (spec_text(3, changes={3: f"Late parcels shall follow RF0{n}."}) for n in (1, 2))
    local.run(before)
    local.people.close(local.story("RF03").id)
    if previewed:
        local.plan(after)
    assert local.run(after).counts()["created"] == 5
    assert "shall follow RF02" in plain(local.story("RF03").criteria)
    local.change_machine()
    assert local.is_idle(after)


def test_a_closed_story_still_covers_a_rule_whose_reference_was_only_renumbered(local):
    spec = spec_text(3, changes={3: "Late parcels shall follow RF01."})
    local.run(spec)
    local.people.close(local.story("RF03").id)
    assert (local.run(spec.replace("RF01", "RF07")).counts()["created"], local.requests) == (0, 0)


@pytest.mark.parametrize(
    "how", ["headings renumbered", "sections reordered", "rules reordered", "unused term"]
)
def test_what_changes_no_meaning_costs_nothing(local, how):
    title, refunds, manager, anyone, glossary = SHOP.split("\n## ")
    spec = {
        "headings renumbered": SHOP.replace("## 3.", "## 4.2")
        .replace("## 2.", "## 4.1")
        .replace("## 1. ", "## "),
        "sections reordered": "\n## ".join([title, glossary, "1" + anyone[1:], manager, "3" + refunds[1:]]),
        "rules reordered": SHOP.replace(PRICE, "").replace("catalogue.\n", f"catalogue.\n{PRICE}"),
        "unused term": SHOP.replace("is worth money", "gives a discount"),
    }[how]
    local.run(SHOP)
    assert spec != SHOP and local.is_idle(spec)


@pytest.mark.parametrize("keep", [False, True], ids=["new work", "kept"])
@pytest.mark.parametrize("what", ["moved", "glossary"])
def test_givaldo_says_whether_a_change_around_a_closed_story_is_new_work(local, what, keep):
    spec, [rule], words = SURROUNDINGS[what]
    local.squad = Squad(spelling_out)
    local.run(SHOP)
    local.people.close(local.story(rule).id)
    closed = local.story(rule)
    if keep:
        answer = {"items": [], "keep": [closed.key]}
        local.squad = Squad(lambda brief, reply, attempt: answer if brief.stage is Stage.STORIES else reply)
    result = local.run(spec)
    assert (result.exit_status, result.counts()["created"]) == (0, 0 if keep else 5)
    assert local.requests > 0 and local.people.item(closed.id) == closed
    assert keep or words in plain(local.story(rule).criteria)
    local.change_machine()
    assert local.is_idle(spec)


@pytest.mark.parametrize(("gone", "stays"), [("Customers", "Products"), ("Products", "Customers")])
def test_of_two_equal_sentences_the_one_that_was_removed_becomes_obsolete(team, gone, stays):
    def spec(*headings):
        own = {"Customers": "A customer must have an email address.", "Products": "Prices must include tax."}
        same = "- The user must be able to export the list as CSV.\n"
        return "# Shop\n" + "".join(f"\n## {h}\n\n- {own[h]}\n{same * (h in headings)}" for h in own)

    def story(heading):
        [card] = [c for c in team.people.items("story") if f"{heading}: The user must" in plain(c.criteria)]
        return card

    team.squad = Squad(spelling_out)
    team.run(spec(gone, stays))
    assert team.rerun(spec(stays)).exit_status == 0
    assert ("obsolete" in story(gone).tags, "obsolete" in story(stays).tags) == (True, False)
    assert team.run(spec(gone, stays)).counts()["created"] == 0
    assert "obsolete" not in story(gone).tags + story(stays).tags


@pytest.mark.parametrize("ids", [True, False], ids=["ids", "no ids"])
def test_equal_sentences_are_told_apart_although_their_headings_are_renumbered(local, ids):
    def spec(*headings):
        rule = "The user must be able to export the list as CSV."
        sections = (f"\n## {n}. {h}\n\n- {f'RF0{n}: ' * ids}{rule}\n" for n, h in enumerate(headings, 1))
        return "# Shop\n" + "".join(sections)

    local.squad = Squad(spelling_out)
    local.run(spec("Customers", "Products", "Orders"))
    assert (local.run(spec("Products", "Orders")).exit_status, local.requests) == (0, 0)
    [obsolete] = [card for card in local.people.items("story") if "obsolete" in card.tags]
    assert "Customers:" in obsolete.criteria


def test_rules_that_differ_in_one_sign_may_swap_their_ids_for_nothing(local):
    plus, minus = (f"The total shall be subtotal {sign} discount." for sign in "+-")
    local.run(spec_text(2, changes={1: plus, 2: minus}))
    story = local.story("RF01")
    local.run(spec_text(2, changes={1: minus, 2: plus}))
    assert (local.requests, local.story("RF02").id) == (0, story.id)


@pytest.mark.parametrize("what", ["heading", "glossary"])
def test_a_preview_of_another_version_costs_the_published_spec_nothing(local, what):
    local.squad = Squad(spelling_out)
    local.run(SHOP)
    local.plan(SURROUNDINGS[what][0])
    assert local.is_idle(SHOP)


@pytest.mark.parametrize("how", ["delete", "remove"])
@pytest.mark.parametrize("between", [SPEC, spec_text(3, changes={2: None})], ids=["at once", "after a gap"])
def test_a_different_rule_under_the_id_of_a_deleted_story_is_written(team, how, between):
    team.run(SPEC)
    getattr(team.people, how)(team.story("RF02").id)
    team.run(between)
    result = team.rerun(spec_text(3, changes={2: UNRELATED}))
    story = team.story("RF02")
    assert (result.exit_status, result.backlog.coverage().missing) == (0, ())
    assert UNRELATED in plain(story.criteria) and story.state == "New" and len(team.tasks(story)) == 4


def test_a_different_rule_is_written_although_the_whole_feature_of_its_id_was_deleted(local):
    local.run(SPEC)
    story = local.story("RF02")
    for id_ in (*story.children, story.id, story.parent):
        local.people.delete(id_)
    assert local.run(spec_text(3, changes={2: UNRELATED})).counts()["created"] == 6


def test_a_deletion_follows_its_rule_to_another_id(local):
    local.run(SPEC)
    local.people.delete(local.story("RF02").id)
    result = local.run(spec_text(3, changes={2: UNRELATED, 3: rule_text(2)}) + f"- RF04: {rule_text(3)}\n")
    assert result.backlog.coverage().missing == ("RF03",) and UNRELATED in plain(local.story("RF02").criteria)


@pytest.mark.parametrize("touch", ["description", "criteria", "start"])
def test_a_story_in_a_persons_hands_is_told_its_new_id_once(team, touch):
    team.run(SPEC)
    story, untouched = team.story("RF02"), team.story("RF01")
    if touch == "start":
        team.people.start(story.id)
    else:
        team.people.edit(story.id, touch, "<p>RF02, as agreed with the courier.</p>")
    assert (team.rerun(ROTATED).exit_status, team.requests) == (0, 0)
    now = team.people.item(story.id)
    assert touch == "start" or plain(getattr(now, touch)) == "RF02, as agreed with the courier."
    assert len(now.comments) == 1 and "RF02 → RF03" in plain(now.comments[0])
    assert team.people.comments(untouched.id) == []
    team.change_machine()
    assert team.is_idle(ROTATED)


def test_an_edited_story_is_told_of_a_second_renumbering_too(local):
    local.run(SPEC)
    story = local.story("RF02")
    local.people.edit(story.id, "description", "RF02, as agreed with the courier.")
    local.run(ROTATED)
    local.run(ROTATED.replace("RF03", "RF09"))
    assert ["→ RF09" in plain(comment) for comment in local.people.comments(story.id)] == [False, True]


def test_a_closed_story_whose_id_now_means_something_else_is_named(team):
    team.run(SPEC)
    team.people.close(team.story("RF02").id)
    closed = team.story("RF02")
    result = team.rerun(ROTATED)
    assert (result.exit_status, result.counts()["created"], team.people.item(closed.id)) == (0, 0, closed)
    assert any(f"#{closed.id}" in warning for warning in result.warnings)


@pytest.mark.parametrize(
    "changed", [CHANGED, spec_text(3, changes={2: UNRELATED})], ids=["reworded", "replaced"]
)
def test_a_change_to_finished_work_that_is_taken_back_names_the_closed_story(local, changed):
    local.run(SPEC)
    closed = local.story("RF02").id
    local.people.close(closed)

    def naming_it(spec):
        return [warning for warning in local.run(spec).warnings if f"RF02 (#{closed})" in warning]

    assert not naming_it(changed)
    stories = len(local.people.items("story"))
    assert naming_it(spec_text(3, changes={3: rule_text(3) + " Twice."}))
    assert len(local.people.items("story")) == stories
    assert not naming_it(SPEC)


def test_an_old_copy_of_the_spec_is_announced_with_its_date_and_then_followed(team):
    assert not team.run(SPEC).warnings and not team.run(CHANGED).warnings
    result = team.rerun(SPEC)
    assert result.exit_status == 0 and len(dated(result.warnings)) == 1
    assert "48 hours" not in team.story("RF02").description
    assert not team.run(SPEC).warnings


@pytest.mark.parametrize("answer", [True, False])
@pytest.mark.parametrize("risk", ["old copy", "much is obsolete"])
def test_a_terminal_is_asked_before_anything_is_spent_or_written(team, risk, answer):
    def confirm(question):
        asked.append((question, team.requests, team.writes))
        return answer

    asked = []
    team.run(SPEC, confirm=confirm)
    team.run(CHANGED, confirm=confirm)
    before = team.board()
    spec = SPEC if risk == "old copy" else spec_text(1, changes={1: rule_text(1) + " Twice."})
    result = team.rerun(spec, name="Parcel lockers", confirm=confirm)
    assert [spent for _, *spent in asked] == [[0, 0]]
    if answer:
        assert result.exit_status == 0 and team.board() != before
    else:
        assert (result.exit_status, team.requests, team.writes, team.board()) == (3, 0, 0, before)


def test_after_a_no_the_result_shows_the_board_and_not_the_spec_that_was_turned_down(local):
    local.run(spec_text(6))
    backlog = local.run(spec_text(2), confirm=lambda question: False).backlog
    assert {item.status for item in backlog.items} == {"active"} and backlog.coverage().covered == 6


@pytest.mark.parametrize(
    "old", [SPEC.replace(" at the ", "\n  at the "), SPEC.replace("\n", "\r\n")], ids=["reflowed", "CRLF"]
)
def test_a_copy_from_several_versions_ago_is_known_however_it_was_saved(local, old):
    for spec in (SPEC, CHANGED, spec_text(4), spec_text(5)):
        local.run(spec)
    local.change_machine()
    assert dated(local.run(old).warnings)


def test_the_earlier_spec_is_no_old_copy_once_the_sync_is_undone(local):
    local.run(SPEC)
    local.run(CHANGED)
    local.undo()
    assert not local.run(SPEC).warnings


def test_a_plan_of_an_old_copy_says_so(local):
    local.run(SPEC)
    local.run(CHANGED)
    assert dated(local.plan(SPEC).result.warnings)


@pytest.mark.parametrize(("left", "warned"), [(4, False), (3, True)])
def test_over_a_third_of_the_stories_becoming_obsolete_is_announced(local, left, warned):
    local.run(spec_text(6))
    assert len(local.people.items("story")) == 6
    result = local.run(spec_text(left))
    assert (result.exit_status, any("obsolete" in warning for warning in result.warnings)) == (0, warned)
    assert not local.run(spec_text(left)).warnings


@pytest.mark.parametrize(("limit", "status"), [(0, 2), (24, 2), (25, 0)])
def test_max_obsolete_forbids_more_than_that_share(local, limit, status):
    local.run(spec_text(4))
    before = local.board()
    assert local.run(CHANGED, max_obsolete=limit).exit_status == status
    assert (local.writes == 0 and local.board() == before) == (status == 2)


def test_the_command_line_shows_warnings_and_takes_max_obsolete(program):
    program(stdin=spec_text(6))
    refused = program("--max-obsolete", "30", stdin=SPEC)
    assert refused.status == 2 and "--max-obsolete 30" in refused.err
    [warning] = program("plan", "-o", "plan.json", "--json", stdin=SPEC).json["warnings"]
    shown = program(stdin=SPEC)
    assert shown.status == 0 and warning in " ".join((shown.out + shown.err).split())


@pytest.mark.parametrize("since", ["untouched", "edited", "deleted"])
def test_apply_warns_when_the_spec_file_changed_after_the_plan(program, since):
    assert program("plan", program.write("spec.md", SPEC), "-o", "plan.json").status == 0
    if since == "edited":
        program.write("spec.md", CHANGED)
    if since == "deleted":
        (program.folder / "spec.md").unlink()
    applied = program("apply", "plan.json", "--json")
    assert applied.status == 0 and applied.json["changes"]["created"] > 0
    assert ["spec.md" in warning for warning in applied.json["warnings"]] == [True] * (since == "edited")


def test_apply_names_the_changed_spec_from_where_the_user_is(program):
    (program.folder / "plans").mkdir()
    program("plan", program.write("spec.md", SPEC), "-o", "plans/plan.json")
    program.write("spec.md", CHANGED)
    [warning] = program("apply", "plans/plan.json", "--json").json["warnings"]
    assert warning.startswith("spec.md has changed")
