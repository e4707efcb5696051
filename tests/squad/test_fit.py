"""What a team can choose about its Stories and Tasks, and what its spec chooses."""

import json
from collections import Counter

import pytest

from backlog_squad.backlog.assignment import Assignment, Order
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.item import Item, ItemType, Stage
from backlog_squad.backlog.priorities import stated_priorities
from backlog_squad.backlog.rules import Rules
from backlog_squad.core.spec import Requirement
from backlog_squad.formats.flow import BacklogFlow
from backlog_squad.service.estimate import estimate_run
from tests.support.azure.processes import ACTIVITY, DISCIPLINE, REMAINING
from tests.support.azure.server import AzureStandIn
from tests.support.gemini import GeminiStandIn
from tests.support.people import people_at, plain
from tests.support.squad import Squad, rule_text, spec_text
from tests.support.team import options_for, team_on
from tools import create_tool

ONE_RULE = spec_text(1)
RULE_CHANGED = ONE_RULE.replace("2 hours", "9 hours")


def types(outcome):
    return Counter(item["type"] for item in outcome.json["items"])


def flow(program, **rules):
    return "--flow", program.write("team.json", json.dumps({"version": 1, "kind": "backlog", "rules": rules}))


def stories(change):
    """A Squad's `change` that applies to each Story."""

    def changed(brief, reply, attempt):
        for story in reply["items"] if brief.stage is Stage.STORIES else ():
            story |= change(story["requirement_ids"][0])
        return reply

    return changed


@pytest.mark.parametrize(("mode", "tasks"), [("four", 12), ("auto", 6), ("none", 0)])
def test_the_choice_of_tasks_holds_for_a_colleague_who_omits_it(scripted, mode, tasks):
    outcome, _, _ = scripted(None, "--tasks", mode, spec=spec_text(3))
    assert (outcome.status, types(outcome)["task"]) == (0, tasks)
    outcome, _, _ = scripted(spec=spec_text(4))
    assert (outcome.status, types(outcome)["task"]) == (0, tasks // 3 * 4)


@pytest.mark.parametrize("sent", [1, 7])
def test_auto_takes_two_to_six_tasks(scripted, sent):
    def miscount(brief, reply, attempt):
        if (brief.stage, attempt) == (Stage.TASKS, 1):
            return {"items": [reply["items"][0] | {"title": f"Step {'I' * (n + 1)}"} for n in range(sent)]}
        return reply

    outcome, _, _ = scripted(miscount, "--tasks", "auto", spec=spec_text(1))
    assert "there must be 2 to 6" in outcome.err
    assert types(outcome)["task"] == 2


def test_auto_tasks_reach_the_board_in_the_order_of_the_work(tmp_path):
    themes = ["migration", "api", "screen", "development", "release"]

    def steps(brief, reply, attempt):
        tasks = [{"theme": theme, "title": theme, "description": "Do it."} for theme in themes]
        return {"items": tasks} if brief.stage is Stage.TASKS else reply

    with team_on("local", tmp_path) as team:
        team.squad = Squad(steps)
        team.run(ONE_RULE, tasks="auto")
        assert [card.title for card in sorted(team.people.items("task"), key=lambda card: card.id)] == themes


def test_tasks_can_be_asked_for_later_and_taken_back(tmp_path):
    with team_on("local", tmp_path) as team:
        team.run(ONE_RULE, tasks="none")
        team.change_machine()
        team.run(ONE_RULE, tasks="auto")
        assert (team.requests, len(team.people.items("task"))) == (1, 2)
        team.undo()
        assert team.is_idle(ONE_RULE) and not team.people.items("task")


@pytest.mark.parametrize("judge", [True, False])
def test_without_tasks_the_estimate_counts_the_judging_request_if_there_is_one(tmp_path, judge):
    options = {"tasks": "none", "flow": BacklogFlow(rules=Rules(judge=judge))}
    with team_on("local", tmp_path) as team:
        for spec in (ONE_RULE, RULE_CHANGED):
            estimate = estimate_run(team.context(), options_for(spec, **options))
            team.run(spec, **options)
            assert estimate.usage.requests == team.requests


def test_without_tasks_or_judging_jaiminho_is_not_asked(scripted, program):
    outcome, squad, _ = scripted(None, "--tasks", "none", *flow(program, judge=False))
    assert (outcome.status, squad.asked(Stage.TASKS)) == (0, [])


@pytest.mark.parametrize(
    ("process", "field", "value"),
    [("Agile", ACTIVITY, "Testing"), ("Scrum", ACTIVITY, "Testing"), ("CMMI", DISCIPLINE, "Test")],
)
def test_hours_and_activity_reach_the_processs_own_fields(program, process, field, value):
    def planned(brief, reply, attempt):
        for task in reply["items"] if brief.stage is Stage.TASKS else ():
            task |= {"hours": 2.5, "activity": "Testing"}
        return reply

    flags = flow(program, task_hours=True, task_activity=True)
    with GeminiStandIn(Squad(planned)) as gemini, AzureStandIn(process) as azure:
        assert program(*flags, stdin=spec_text(1), **gemini.env(), **azure.env()).status == 0
        tasks = [azure.project.items[card.id] for card in people_at(azure).items("task")]
        assert [(task.fields[REMAINING], task.fields[field]) for task in tasks] == [(2.5, value)] * 4
        people_at(azure).set(tasks[0].id, REMAINING, 0.5)
        again = program(*flags, "--json", stdin=spec_text(1), **gemini.env(), **azure.env())
        assert (again.status, azure.project.items[tasks[0].id].fields[REMAINING]) == (0, 0.5)


@pytest.mark.parametrize("process", ["Agile", "Scrum", "CMMI", "Basic"])
def test_revised_hours_replace_only_the_remaining_work_that_nobody_touched(tmp_path, process):
    def planned(brief, reply, attempt):
        for task in reply["items"] if brief.stage is Stage.TASKS else ():
            task |= {"hours": 4 * attempt, "activity": "testing"}
        return reply

    with_hours = BacklogFlow(rules=Rules(task_hours=True, task_activity=True, tasks=("build", "test")))
    with team_on("azure", tmp_path, process) as team:
        team.squad = Squad(planned)
        team.run(ONE_RULE, flow=with_hours)
        ids = [card.id for card in team.people.items("task")]
        team.people.set(ids[0], REMAINING, 0.5)
        assert team.run(RULE_CHANGED, flow=with_hours).exit_status == 0
        assert [team.azure.project.items[id_].fields[REMAINING] for id_ in ids] == [0.5, 8]
        assert not team.conflicts() and team.is_idle(RULE_CHANGED)


def test_a_checklist_story_is_revised_as_a_checklist(tmp_path):
    def ticks(brief, reply, attempt):
        for story in reply["items"] if brief.stage is Stage.STORIES else ():
            del story["criteria"]
            story["scenarios"] = [{"requirement_ids": ["RF01"], "text": brief.requirements[0].text}]
        return reply

    checklist = BacklogFlow(rules=Rules(criteria="checklist", definition_of_done=("Reviewed",)))
    with team_on("local", tmp_path) as team:
        team.squad = Squad(ticks)
        team.run(ONE_RULE, flow=checklist)
        assert not team.run(RULE_CHANGED, flow=checklist).findings
        story = team.story("RF01")
        assert story.criteria.startswith("<ul><li>[RF01]") and "9 hours" in story.criteria
        assert story.description.count("Reviewed") == 1 and team.is_idle(RULE_CHANGED)


def test_a_kept_story_gets_no_new_definition_of_done(tmp_path):
    def keep(brief, reply, attempt):
        return {"keep": [key for group in brief.groups for key in group.revise]}

    with team_on("local", tmp_path) as team:
        team.run(ONE_RULE)
        team.squad = Squad(keep)
        with_done = BacklogFlow(rules=Rules(definition_of_done=("Reviewed",)))
        assert team.run(ONE_RULE.replace("shall", "will"), flow=with_done).exit_status == 0
        assert "Reviewed" not in team.story("RF01").description


def test_a_priority_that_a_person_chose_outlasts_a_repair_but_not_a_new_one_in_the_spec():
    def revised(**fields):
        requirement = Requirement(id="R1", text="Export a list. (Must)")
        feature = Item(key="F", type="feature", title="Lists", requirement_ids=["R1"])
        story = feature.but(key="S", type=ItemType.STORY, parent_key="F", priority=4, **fields)
        story = story.but(description="Export.", criteria="- [R1] A list is exported.")
        draft = Draft(
            Backlog(name="Lists", language="en", requirements=[requirement], items=[feature, story])
        )
        tool, _ = create_tool(draft, Order(ItemType.STORY, [Assignment(feature, revise={"S": ("Why",)})]))
        tool.invoke({"items": [{"key": "S", "title": "Export a list", "priority": 2}]})
        return draft.get("S").priority

    assert (revised(), revised(changed={"R1": "Export a list. (Could)"})) == (4, 1)


def test_a_teams_forms_apply_to_new_stories_and_rewrite_no_old_one(program):
    flags = flow(program, story_template="## Goal:\n**Risk:**", definition_of_done=["Reviewed by two people"])
    with GeminiStandIn(Squad()) as gemini, AzureStandIn() as azure:
        settings = gemini.env() | azure.env()
        program(stdin=spec_text(3), **settings)
        same = program(*flags, "--json", stdin=spec_text(3), **settings).json
        assert (same["usage"]["requests"], same["changes"]["updated"]) == (0, 0)
        program(*flags, stdin=spec_text(4), **settings)
        done = [
            "Reviewed by two people" in plain(card.description) for card in people_at(azure).items("story")
        ]
    assert done == [False, False, False, True]
    assert "Goal:\nRisk:" in gemini.requests[-2].system


def test_stories_reach_the_board_by_priority_but_after_what_they_wait_for(program):
    marks = {1: "(Could)", 2: "(Must)", 3: "(Should)", 4: "(Could)"}
    spec = spec_text(4, changes={n: f"{rule_text(n)} {mark}" for n, mark in marks.items()})
    squad = Squad(stories(lambda id_: {"priority": 4, "depends_on": ["RF04"] if id_ == "RF02" else []}))
    with GeminiStandIn(squad) as gemini, AzureStandIn() as azure:
        program(stdin=spec, **gemini.env(), **azure.env())
        cards = sorted(people_at(azure).items("story"), key=lambda card: card.id)
    assert [(card.title[-4:], card.priority) for card in cards] == [
        ("RF04", 3),
        ("RF02", 1),
        ("RF03", 2),
        ("RF01", 3),
    ]


@pytest.mark.parametrize(
    ("section", "text", "priority"),
    [
        ("User Story 1 - Pay (Priority: P1)", "The buyer pays.", 1),
        ("Requisitos", "Cadastrar cliente. Prioridade: Essencial", 1),
        ("Requisitos", "Prioridade: ☐ Essencial ☒ Importante ☐ Desejável", 2),
        ("Requisitos", "Prioridade: ( ) Essencial ( ) Importante (X) Desejável", 3),
        ("Scope > Should have", "Export a list.", 2),
        ("Rules", "The buyer must pay, and could be told.", None),
        ("High availability", "Two replicas run.", None),
        ("Requisitos", "Prioridade: Essencial ( ) Importante (X) Desejável ( )", 2),
        ("Requisitos", "Listar.\n| Prioridade: | ☐ | Essencial | ☒ | Importante | ☐ | Desejável |", 2),
        ("Requisitos", "Listar.\n| Prioridade | Baixa |", 3),
        ("Requisitos", "Listar.\n- Prioridade: Muito alta\n- Ator: Gerente", 1),
        ("Requisitos", "Listar.\nClassificação: Desejável", 3),
        ("Requisitos", "Listar.\nPrioridade: 3 - Baixa", 3),
        ("Requisitos deseables", "El sistema debe exportar datos.", 3),
        ("Prioridad alta", "El sistema debe importar datos.", 1),
        ("3.1 Must-have requirements", "Export a list.", 1),
        ("Rules", "Export a list.\nMoSCoW: S", 2),
        ("Rules", "Export a list.\nCould: X", 3),
        ("Rules", "Export a list.\nPri.: P3", 3),
        ("Rules", "P2 - Export a list.", 2),
        ("Rules", "Export a list. **Priority:** High (release 1)", 1),
        ("Rules", "Must be able to reset a password.", None),
        ("Rules", "The form has a name and a phone (optional).", None),
        ("Rules", "Priority 1 incidents are answered within 2 hours.", None),
        ("Rules", "The user sets the priority: low, medium or high.", None),
        ("Rules", "Answer in time:\n- Priority 1 - 2 hours\n- Priority 2 - 8 hours", None),
        ("Rules", "There are two plans:\n- Essential\n- Premium", None),
        ("Regras", "O cadastro tem CPF (obrigatório) e telefone.", None),
        ("Regras", "Prioridade: Essencial Importante Desejável", None),
        ("Socios > Baja", "El sistema debe dar de baja al socio.", None),
    ],
)
def test_a_specs_own_priority_is_read(section, text, priority):
    assert stated_priorities([Requirement(id="R1", text=text, section=section)]).get("R1") == priority


def test_everyday_words_are_priorities_once_they_make_a_scale():
    tagged = [Requirement(id=word, text=f"[{word}] Export a list.") for word in ("Low", "High", "Medium")]
    assert stated_priorities(tagged) == {"High": 1, "Medium": 2, "Low": 3}


def test_a_priority_is_no_fact_that_a_story_could_lose(scripted):
    spec = spec_text(2, changes={1: f"{rule_text(1)} MoSCoW: Must", 2: f"[SHOULD] {rule_text(2)}"})

    def without_marks(brief, reply, attempt):
        return json.loads(json.dumps(reply).replace("MoSCoW: Must", "").replace("[SHOULD]", ""))

    outcome, _, _ = scripted(without_marks, spec=spec)
    assert (outcome.status, outcome.json["findings"]) == (0, [])


def test_a_question_asked_twice_is_one_question(scripted):
    asked = {
        "RF01": "RF01: Are the hours calendar hours or business hours?",
        "RF02": "RF02: Are hours business hours, or calendar hours?",
        "RF03": "RF03: Are the lockers open on holidays?",
    }
    outcome, _, _ = scripted(stories(lambda id_: {"questions": [asked[id_]]}), spec=spec_text(3))
    questions = [finding["message"] for finding in outcome.json["findings"] if finding["kind"] == "question"]
    assert questions == [f"Q1. {asked['RF01']}", f"Q2. {asked['RF03']}"]
