"""Turns what people and models wrote into HTML that can only be read, never run or fetched."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Literal

import nh3
from gherkin.dialect import DIALECTS, Dialect
from markdown_it import MarkdownIt
from markupsafe import Markup

from backlog_squad.core.language import dialect_name
from backlog_squad.core.text import printable

_TAGS = "a blockquote br code em h3 h4 h5 h6 hr li ol p pre s strong table tbody td th thead tr ul"

Block = tuple[Literal["code", "list", "paragraph"], list[str]]


@cache
def _renderer() -> tuple[MarkdownIt, nh3.Cleaner]:
    # With HTML off, `List<T>` and `<script>` are shown as written. With images off, one becomes a link.
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True})
    cleaner = nh3.Cleaner(
        tags=set(_TAGS.split()),
        attributes={"a": {"href"}, "ol": {"start"}},
        url_schemes={"http", "https", "mailto"},
        url_relative="deny",
    )
    return parser.enable(["table", "strikethrough"]).disable("image"), cleaner


def markdown_html(text: str) -> Markup:
    """Its headings rank below the page's own."""
    parser, cleaner = _renderer()
    tokens = parser.parse(printable(text))
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    top = min((int(token.tag[1]) for token in headings), default=1)
    for token in headings:
        token.tag = f"h{min(6, int(token.tag[1]) - top + 3)}"
    return Markup(cleaner.clean(parser.renderer.render(tokens, parser.options, {})))


def is_web_address(url: str) -> bool:
    return url.lower().startswith(("https://", "http://"))


def blocks(text: str) -> Iterator[Block]:
    """An item's plain text, in which only "- " lists and ``` fences mean anything."""
    fenced = False
    for is_fence, group in groupby(text.splitlines(), key=_is_fence):
        lines = list(group)
        if is_fence:
            fenced ^= len(lines) % 2 == 1
        elif fenced:
            yield "code", lines
        else:
            for start, run in groupby(map(str.strip, lines), key=lambda line: line and line[:2] == "- "):
                if start:
                    yield "list", [line[2:] for line in run]
                elif paragraph := list(filter(None, run)):
                    yield "paragraph", paragraph


def _is_fence(line: str) -> bool:
    return bool(re.fullmatch(r"```[\w+#-]*", line.strip()))


@cache
def _keyword(language: str) -> re.Pattern[str]:
    dialect = Dialect(DIALECTS[dialect_name(language)])
    titles = dialect.scenario_keywords + dialect.scenario_outline_keywords
    titles += dialect.background_keywords + dialect.examples_keywords + dialect.rule_keywords
    steps = dialect.given_keywords + dialect.when_keywords + dialect.then_keywords
    steps += dialect.and_keywords + dialect.but_keywords
    title, step = ("|".join(map(re.escape, words)) for words in (titles, steps))
    return re.compile(rf"(?P<heading>(?:{title}):.*)|(?P<keyword>{step})|(?P<tag>@.*)")


def gherkin_lines(text: str, language: str) -> Iterator[tuple[str, str, str]]:
    """Each line as the role of its opening (or ""), that opening, and the rest."""
    for line in filter(None, map(str.strip, text.splitlines())):
        match = _keyword(language).match(line)
        yield (match.lastgroup or "", match[0], line[match.end() :]) if match else ("", "", line)
