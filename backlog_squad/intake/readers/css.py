"""The little of CSS that changes what a text says: whether it is shown, struck or raised."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from backlog_squad.intake.readers.reading import Reading
from backlog_squad.intake.readers.runs import Look

_PROPERTIES = re.compile(r"(?i)display|visibility|mso-hide|text-decoration|vertical-align|font-weight")
_MOST_RULES = 1000
"""Each rule is a pass over the page. Rules for classes that the page does not use are not counted."""
_COUNTS_SIBLINGS = re.compile(r"~(?!=)|:nth-|-of-type|:has\(")
"""Matching these takes time quadratic in the length of a page."""
_INLINE = (1000, 0, 0)

Weight = tuple[bool, tuple[int, int, int]]
"""Whether a declaration is important, and how specific its selector is."""


class Styles:
    def __init__(self, page: LexborHTMLParser, reading: Reading) -> None:
        self._declared: dict[int, dict[str, tuple[Weight, str]]] = defaultdict(dict)
        classes = {name for tag in page.css("[class]") for name in (tag.attrs["class"] or "").split()}
        rules = [
            (selector, declarations)
            for sheet in page.css("style")
            if _on_screen(sheet.attrs.get("media") or "")
            for selector, declarations in _rules(tinycss2.parse_stylesheet(sheet.text(), True, True))
            if classes.issuperset(_classes(selector))
        ]
        for number, (selector, declarations) in enumerate(rules):
            written = tinycss2.serialize(selector)
            if number >= _MOST_RULES or _COUNTS_SIBLINGS.search(written):
                look = styled(Look(), {name: value for name, (_, value) in declarations.items()})
                if look.hidden or look.struck:
                    reading.skip("style")
                continue
            try:
                tags = page.css(written)
            except SelectolaxError:  # A browser too drops a selector that it does not know.
                continue
            specificity = _specificity(selector)
            for tag in tags:
                self._declare(tag, declarations, specificity)
        for tag in page.css("[style]"):
            if _PROPERTIES.search(style := tag.attrs["style"] or ""):
                self._declare(tag, _declarations(style), _INLINE)

    def of(self, tag: LexborNode) -> dict[str, str]:
        return {name: value for name, (_, value) in self._declared.get(tag.mem_id, {}).items()}

    def _declare(
        self, tag: LexborNode, declarations: dict[str, tuple[bool, str]], specificity: tuple[int, int, int]
    ) -> None:
        declared = self._declared[tag.mem_id]
        for name, (important, value) in declarations.items():
            if name not in declared or declared[name][0] <= (important, specificity):
                declared[name] = ((important, specificity), value)


def styled(look: Look, style: dict[str, str]) -> Look:
    if style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse"):
        look = look._replace(hidden=True)
    if style.get("mso-hide") == "all":
        look = look._replace(hidden=True)
    if "line-through" in style.get("text-decoration", ""):
        look = look._replace(struck=True)
    if (align := style.get("vertical-align")) in ("super", "sub"):
        look = look._replace(shift="raised" if align == "super" else "lowered")
    # Google Docs wraps all that is copied from it in a <b> of normal weight.
    if style.get("font-weight") in ("normal", "400"):
        look = look._replace(bold=False)
    return look


def _on_screen(media: str) -> bool:
    """A rule for print or for some widths only does not say what the document is."""
    return not {"", "all", "screen"}.isdisjoint(query.strip() for query in media.lower().split(","))


def _rules(sheet: list[Any]) -> Iterator[tuple[list[Any], dict[str, tuple[bool, str]]]]:
    for rule in sheet:
        if rule.type == "at-rule" and rule.lower_at_keyword == "media" and rule.content:
            if _on_screen(tinycss2.serialize(rule.prelude)):
                yield from _rules(tinycss2.parse_rule_list(rule.content, True, True))
        elif rule.type == "qualified-rule" and (declarations := _declarations(rule.content)):
            commas = [at for at, token in enumerate(rule.prelude) if token == ","]
            for start, end in pairwise([-1, *commas, len(rule.prelude)]):
                yield rule.prelude[start + 1 : end], declarations


def _declarations(block: str | list[Any]) -> dict[str, tuple[bool, str]]:
    return {
        found.lower_name.removesuffix("-line"): (
            found.important,
            tinycss2.serialize(found.value).strip().lower(),
        )
        for found in tinycss2.parse_blocks_contents(block, True, True)
        if found.type == "declaration" and _PROPERTIES.fullmatch(found.lower_name.removesuffix("-line"))
    }


def _classes(selector: list[Any]) -> list[str]:
    return [name.value for dot, name in pairwise(selector) if dot == "." and name.type == "ident"]


def _specificity(selector: list[Any]) -> tuple[int, int, int]:
    ids = sum(token.type == "hash" for token in selector)
    classes = sum(token in (".", ":") or token.type == "[] block" for token in selector)
    names = (
        before for before, token in zip(["", *selector], selector, strict=False) if token.type == "ident"
    )
    return ids, classes, sum(before not in (".", ":") for before in names)
