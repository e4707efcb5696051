"""Links in the manual, and the pages that source and messages send people to."""

import re
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.support.program import ROOT

PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("skills/*/*.md")])


def parsed(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    inline = (child for token in parsed(page) for child in token.children or ())
    return [target for child in inline if (target := child.attrGet("href") or child.attrGet("src"))]


def anchors(page):
    """As GitHub makes them: lower case, no punctuation, and a hyphen for each space."""
    tokens = parsed(page)
    headings = (tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    address = urlsplit(link)
    target = page.parent / address.path if address.path else page
    return target.exists() and (not address.fragment or address.fragment in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_and_anchor_resolves(page):
    assert [link for link in links(page) if not urlsplit(link).scheme and not resolves(page, link)] == []


def test_every_page_that_the_source_names_exists():
    files = [ROOT / ".env.example", *ROOT.glob("*.py")]
    files += [file for folder in ("backlog_squad", "benchmarks") for file in (ROOT / folder).rglob("*.py")]
    named = {page for file in files for page in re.findall(r"docs/[\w-]+\.md", file.read_text("utf-8"))}
    assert "docs/reference.md" in named
    assert [page for page in named if not (ROOT / page).exists()] == []
