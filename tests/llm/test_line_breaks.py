"""Each text is written with ⏎ where the model sent a backslash and an n but meant a line break."""

import pytest

from tools import WorkItemInput


@pytest.mark.parametrize(
    "text",
    [
        "Validate the request.⏎Done when it passes.",
        "- Validar⏎- Gravar",
        "Rules: ⏎1. One⏎2. Two",
        "Como cliente,⏎quero estornar",
        "Como cliente⏎quero estornar⏎para reaver o valor",
        "Overview⏎⏎É simples.",
        "A real break\n- and then⏎- escaped ones",
        "Cenário: [RN-01] ok⏎  Dado um pedido⏎  | a | b |⏎⏎@failure⏎Cenário: falha",
        'Then the body is⏎"""⏎ok⏎"""',
        '{⏎  "separator": "\\n",⏎  "id": 1⏎}',
        "```json⏎{}⏎```",
        "Plano B:⏎- esperar",
        'A 5" screen⏎A 7" screen',
        r"- Save to C:\new\notes⏎- Split on \n and trim⏎- Join with `a\nB`",
        r"Read C:\temp⏎Write D:\n8n\nightly",
        r"Save to C:\new",
        r"Copy C:\new\notes to \\nas\news and .\node_modules\next",
        r"Open src\network\node.cs and docs\notes.md",
        r"Look in logs\new",
        r"Sign in as CORP\nuno",
        r"- Sign in as CORP\nuno or CORP\nadia⏎- Look in logs\new",
        r"- Install in C:\Program Files\nodejs⏎- Copy to C:\Program Files (x86)\nfe",
        r"Gravar em \\srv\Notas Fiscais\novas\nfe ou em entrada\nfe\novas",
        r"Copy $HOME\new to {root}\nfe or <raiz>\nfe",
        r"Match ^\d+\n$ in «a\nB»",
        "a) um⏎b) dois",
        "specversion: 1.0⏎type: refund⏎data:⏎  id: 1",
        "Dado um pedido⏎quando é pago⏎então fecha",
        "Steps:\n- Send Olá\\nMundo\n- The separator is \\n - never CR",
        "Run:\n\n    echo -e a\\nB",
        "```c#\nLog(a.\\nB);\n```\n~~~\na:\\n- b\n~~~",
        r"Use %TEMP%\new or ~\notes",
        r"Split on \n, never on \r\n.",
        r"Lines end in \n or \r\n (\n on Linux)",
        r"""Call Split('\n') and print("a\nB\n")""",
        r"Match [^\n]+ or /\n/ and keep a \\n",
        r'{"text": "a\nB\nC \"x\""}',
        "```c\nputs(a\\nB);\n```",
    ],
)
def test_line_breaks_are_mended_and_code_and_paths_are_not(text):
    given = WorkItemInput.model_validate({"description": text.replace("⏎", "\\n")})
    assert given.description == text.replace("⏎", "\n")


def test_what_else_was_escaped_twice_is_mended_with_them():
    given = WorkItemInput.model_validate(
        {"criteria": r"Given \"paid\"\r\nThen ok\n", "questions": r"Who?\nWhen?"}
    )
    assert (given.criteria, given.questions) == ('Given "paid"\nThen ok', ("Who?", "When?"))


def test_escaped_tabs_after_a_break_are_its_indent_and_each_entry_of_a_list_is_mended():
    given = WorkItemInput.model_validate({"criteria": [r"Scenario: a\n\tGiven b", r"Scenario: c\nGiven d"]})
    assert given.criteria == "Scenario: a\n  Given b\nScenario: c\nGiven d"
