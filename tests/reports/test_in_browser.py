import io

import pytest
from pypdf import PdfReader

from backlog_squad.reports.html import render_report
from tests.reports.sample import edited, hostile, large, library, run_of
from tests.support.browser import chromium, find_chromium

PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    """Opens a backlog's report, and fails the test if the page logs an error or fetches anything."""
    pages, noise = [], []

    def show(backlog, anchor="", **options):
        path = tmp_path / "report.html"
        path.write_text(render_report(run_of(backlog)), encoding="utf-8")
        page = browser.new_page(**options)
        pages.append(page)
        page.on("pageerror", noise.append)
        page.on("console", lambda message: noise.append(message.text))
        page.on("request", lambda request: request.is_navigation_request() or noise.append(request.url))
        page.goto(path.as_uri() + anchor)
        return page

    yield show
    for page in pages:
        page.close()
    assert noise == []


def in_view(page, selector):
    """Whether it is what a reader sees at its place: not scrolled away, nor under the bar."""
    return page.locator(selector).evaluate(
        """element => {
            const box = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + 5));
        }"""
    )


@pytest.mark.parametrize("options", [{}, {"viewport": PHONE}], ids=["desktop", "phone"])
def test_a_link_to_a_key_opens_that_item_among_630(show, options):
    page = show(large(), "#T3-notify20", **options)
    assert page.locator("#T3-notify20 > .body").is_visible()
    assert in_view(page, "#T3-notify20 > summary")


def test_search_ignores_accents_and_puts_the_page_back(show):
    page = show(edited(library().but(language="pt"), "S-renew", title="Renovação do empréstimo"))
    page.keyboard.press("/")
    page.keyboard.type("RENOVACAO emprestimo")
    assert page.locator("#S-renew").is_visible()
    assert not page.locator("#S-borrow").is_visible()
    page.get_by_role("searchbox").fill("zzz")
    assert "Nada" in page.get_by_role("status").inner_text()
    page.get_by_role("searchbox").fill("")
    assert page.locator("#S-borrow").is_visible()


def test_a_link_reaches_an_item_that_the_search_hides(show):
    page = show(library())
    page.get_by_role("searchbox").fill("exports overdue")
    page.evaluate("location.hash = 'S-renew'")
    page.locator("#S-renew > .body").wait_for(timeout=5000)
    assert page.get_by_role("searchbox").input_value() == ""


def test_expand_and_collapse_all(show):
    page = show(library())
    page.get_by_role("button", name="Expand all").click()
    assert page.locator("#T0-renew > .body").is_visible()
    page.get_by_role("button", name="Collapse all").click()
    assert not page.locator("#S-renew").is_visible()


def test_hostile_text_is_shown_and_neither_runs_nor_widens_a_phone(show):
    page = show(hostile(), viewport=PHONE)
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    assert '<script>document.title="ran"</script>' in page.locator("h1").inner_text()
    assert page.locator("script").count() == 1
    assert page.locator("img, [onerror], a[href^='javascript']").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_the_contrast_that_wcag_aa_asks(show, scheme):
    page = show(library(), "#S-borrow", color_scheme=scheme)
    ground, lowest = page.evaluate(
        r"""() => {
            const linear = c => (c /= 255) <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4;
            const light = colour => {
                const [r, g, b] = colour.match(/\d+/g).map(linear);
                return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
            };
            const ground = element => {
                const colour = getComputedStyle(element).backgroundColor;
                return colour.startsWith("rgba") ? ground(element.parentElement) : light(colour);
            };
            const ratios = [...document.querySelectorAll("body *")]
                .filter(element => [...element.childNodes].some(node => node.data?.trim()))
                .map(element => light(getComputedStyle(element).color) / ground(element));
            return [ground(document.body), Math.min(...ratios.map(ratio => Math.max(ratio, 1 / ratio)))];
        }"""
    )
    assert (ground < 0.5) == (scheme == "dark")
    assert lowest >= 4.5


def test_print_holds_what_the_screen_folds_away(show):
    page = show(library())
    printed = " ".join(
        " ".join(sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf())).pages).split()
    )
    assert "NOT_RENEWABLE" in printed
    assert "Expand all" not in printed
    assert not page.locator("#S-renew > .body").is_visible()


def test_it_can_be_read_where_scripts_are_off(show):
    page = show(library(), java_script_enabled=False)
    page.locator("#S-renew > summary").click()
    assert page.locator("#S-renew > .body").is_visible()
    assert not page.get_by_role("searchbox").is_visible()


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip.Exception), ("true", pytest.fail.Exception)])
def test_without_chromium_tests_skip_except_in_ci(monkeypatch, tmp_path, ci, outcome):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CI", ci)
    monkeypatch.delenv("CHROMIUM", raising=False)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match="set CHROMIUM") as raised:
        find_chromium()
    assert raised.type is outcome
