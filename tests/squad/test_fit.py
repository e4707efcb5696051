"""What a team can choose about its Stories and Tasks, and what its spec chooses."""

import json
from collections import Counter

import pytest

from backlog_squad.backlog.item import Stage
from backlog_squad.backlog.priorities import stated_priorities
from backlog_squad.core.spec import Requirement
from tests.support.azure.processes import ACTIVITY, DISCIPLINE, REMAINING
from tests.support.azure.server import AzureStandIn
from tests.support.gemini import GeminiStandIn
from tests.support.people import people_at, plain
from tests.support.squad import Squad, rule_text, spec_text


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


def test_a_teams_forms_apply_to_new_stories_and_rewrite_no_old_one(program):
    flags = flow(program, story_template="Goal:\nRisk:", definition_of_done=["Reviewed by two people"])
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
