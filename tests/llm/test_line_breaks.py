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
