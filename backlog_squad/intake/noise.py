"""Guesses whether a passage is not to be built, from its section and from its own shape."""

import re

from backlog_squad.intake.labels import code_at
from backlog_squad.intake.outline import Branch, Section, descend
from backlog_squad.intake.shapes import explains_requirements, field_name, makes_an_exception, product_acts
from backlog_squad.intake.vocabulary import BUILT, EXCLUDED, LISTINGS, Part, obliges, opens, reads

_BETWEEN_LINKS = re.compile(r"[\n|·•]")
_ANSWER = re.compile(r"(→|->|=>|\?\s+[-–—] )\s*\w|(?:^|[\n?.]\s*)(?:- )?(\w{1,12}) ?: *(?=(\S[^\n]{0,30}))")
_HINT = re.compile(r"\[\[[^][]+\]\]|[<[]\w+ [^][<>=\"]+[]>]")
"""A wiki's tag, or words in brackets that are neither JSON nor XML."""


def aside_for(text: str, unit: list[Branch], section: Section) -> Part | None:
    """An introduction may slip a requirement in. A glossary or a list of exclusions seldom does."""
    part = section.part
    if section.given:
        return None if part in BUILT else part
    if part in (*BUILT, Part.BACKGROUND) and explains_requirements(text):
        return Part.BACKGROUND
    if part in BUILT:
        return _by_shape(text, unit)
    if part in EXCLUDED:
        return None if makes_an_exception(text) else part
    if part is Part.QUESTIONS:
        return None if is_answered(text) else part
    if part in LISTINGS and not (part is Part.GLOSSARY and product_acts(text)):
        return part
    return None if obliges(text, firmly=True) or (part is Part.PROCESS and product_acts(text)) else part


def is_answered(text: str) -> bool:
    """As in "Q: How large? A: 25 MB", or a row whose "Decision" is filled in. Options are no answer."""
    return any(
        (found[1] and "?" in text and not opens("<option>", text[found.end() - 1 : found.end() + 30]))
        or (found[2] and reads("<answer>", found[2]) and not opens("<blank>", found[3]))
        for found in _ANSWER.finditer(text)
    )


def _by_shape(text: str, unit: list[Branch]) -> Part | None:
    blocks = list(descend(unit))
    if all(block.text.endswith("?") for block in blocks) and ". " not in text and not is_answered(text):
        return Part.QUESTIONS
    if opens("<later>", text) and not makes_an_exception(text):
        return Part.FUTURE
    if obliges(text) or any(block.kind == "code" for block in blocks):
        return None
    if all(map(_only_links, blocks[1:] if blocks[1:] and blocks[0].text.endswith(":") else blocks)):
        return Part.REFERENCES
    if len(text) < 100 and (text.startswith("©") or opens(r"copyright \d", text)):
        return Part.TITLE_BLOCK
    parts = [part for block in blocks for part in block.cells or block.text.split("\n") if part]
    return Part.TEMPLATE if all(map(_is_unfilled, parts)) else None


def _only_links(block: Branch) -> bool:
    """A link, a bar of them, or one after a name as in "Ticket: SHOP-7 (address)"."""
    if block.link:
        return not block.text.partition(" (")[0].endswith(".")
    links = [
        part.split() for part in _BETWEEN_LINKS.split(block.text.removeprefix(f"{field_name(block.text)}:"))
    ]
    links = list(filter(None, links))
    named = (
        len(words) <= 6 if len(links) > 1 else len(words) == 1 or (len(words) == 2 and code_at(words[0]))
        for words in links
    )
    return (
        bool(links)
        and all(named)
        and all(words[-1].lstrip("(<").startswith(("http://", "https://")) for words in links)
    )


def _is_unfilled(text: str) -> bool:
    return (
        bool(_HINT.fullmatch(text)) or reads("<blank>", text) or opens(r"<fill_in>(?:\w+ ){0,4}<here>", text)
    )
