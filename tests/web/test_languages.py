"""The page and the table's messages follow BACKLOG_SQUAD_LANG, else the browser."""

import pytest
import requests
from playwright.sync_api import expect

from backlog_squad.core.messages import speaking, tr
from backlog_squad.table.page_words import in_page_words
from tests.support.gemini import GeminiStandIn
from tests.support.program import EXAMPLE
from tests.support.squad import Squad
from tests.web.served import TOKEN, click, drop_file, shoot


@pytest.mark.parametrize(
    ("setting", "browser_says", "language"),
    [("", "fr-CH, es-MX;q=0.9, en;q=0.8", "es"), ("", "de", "en"), ("pt", "es", "pt")],
)
def test_the_setting_wins_over_the_browser(serve, setting, browser_says, language):
    url = serve(BACKLOG_SQUAD_LANG=setting).url
    headers = {"Accept-Language": browser_says, "Authorization": f"Bearer {TOKEN}"}
    assert requests.get(f"{url}/words.json", headers=headers, timeout=60).json()["language"] == language
    error = requests.post(f"{url}/api/topics", json={"title": "?"}, headers=headers, timeout=60).json()[
        "error"
    ]
    assert {"en": "a letter", "pt": "uma letra", "es": "una letra"}[language] in error


@pytest.mark.parametrize(
    ("language", "advice"), [("en", "Try again"), ("pt", "Tente de novo"), ("es", "Inténtalo de nuevo")]
)
def test_a_spent_quota_is_explained_with_no_command(language, advice):
    spent = "The daily quota for {name} is spent. Run the same command {when}, or {another}."
    with speaking(language):
        assert advice in in_page_words(tr(spent, name="a model", when="", another=""))


def test_a_portuguese_browser_from_a_refused_key_to_the_board(browser, serve, program):
    with browser.new_context(locale="pt-BR") as context, GeminiStandIn(Squad()) as gemini:
        settings = gemini.env()
        key = settings.pop("GEMINI_API_KEY")
        program.write(".env", "GEMINI_API_KEY=a-mistyped-key\n")
        page, served = context.new_page(), serve(**settings)
        page.goto(f"{served.url}/#token={TOKEN}")
        expect(page.get_by_role("button", name="Novo tópico")).to_be_visible()
        expect(page.locator("#welcome")).to_contain_text("Transforme uma especificação")
        drop_file(page, "estorno.md", EXAMPLE.read_text(encoding="utf-8"))
        click(page, "Gerar o rascunho")
        expect(page.locator("#job")).to_contain_text("A chave")
        shoot(page, "pt-key")
        program.write(".env", f"GEMINI_API_KEY={key}\n")
        click(page, "Gerar de novo")
        expect(page.locator("#messages")).to_contain_text("requisitos cobertos")
        page.keyboard.press("b")
        page.keyboard.press("ArrowDown")
        page.keyboard.press("m")
        page.keyboard.type("@givaldo cite o turno da noite\n")
        expect(page.locator("#messages")).to_contain_text("Rascunho revisado")
        shoot(page, "pt-draft")
        click(page, "Publicar…")
        click(page, "Aprovar e publicar")
        expect(page.locator("#messages")).to_contain_text("Publicado em quadro local")
