"""Finds the lists in a requirement: "name, e-mail and phone", or a run of short bullets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, takewhile

from backlog_squad.checks.vocabulary import FILLER, content_words, word_set
from backlog_squad.core.text import fold, words

_CLAUSE_END = re.compile(r"([.!?](?= |$)|[;:()\[\]|—]| [-–] )")
_EG = re.compile(r"\be\.g\.,?")
_COMMA = re.compile(r",(?!\d)")
_CONJUNCTION = re.compile(r"(?:^| )(?:and/or|e/ou|y/o|and|or|e|ou|y) ")
_SPANISH_CONJUNCTION = re.compile(r"(?:^| )(?:y/o|y|e|o|u) ")
_EXAMPLES = re.compile(r"\b(?:such as|like|for example|etc|como|exemplos?|ejemplos?|ex|ej|entre o[u]?tr)\b")
_CLAUSE_WORDS = word_set("""
    shall must should will can may is are it they that which who then when if so not never but also
    deve devem devera pode podem que se quando entao nao mas sao debe deben debera puede cuando si etc
""")
_OPENERS = word_set("""
    if when while after before once on upon for in as given during
    se quando caso apos antes depois ao em no na para como durante si cuando tras al en
""")
_ARTICLES = word_set("the a an o os as um uma el la los las un una")
_OTHERS = re.compile(r"\b(?:others?|ou?tr[oa]s?|demais|demas)\b")
_ASIDE = re.compile(r"(?:in|with|by|for|em|com|por|para|en|con|\w{2,}(?:ing|ando|endo|indo)) \w")


@dataclass(frozen=True)
class Enumeration:
    members: tuple[str, ...]
    firm: bool
    """Plainly a list of names, and not of examples or of phrases that a Story may well reword."""


def enumerations(statements: list[str], language: str) -> Iterator[Enumeration]:
    for is_item, run in groupby(statements, key=lambda statement: statement.startswith("- ")):
        items = [statement[2:].strip(" .;,") for statement in run] if is_item else []
        short = [item for item in items if _is_short(item) and not re.search("[:,]", item)]
        if len(short) >= 2:
            yield Enumeration(tuple(short), len(short) == len(items) and _are_names(short))
    conjunction = _SPANISH_CONJUNCTION if language.startswith("es") else _CONJUNCTION
    for statement in statements:
        pieces = ["", *_CLAUSE_END.split(_EG.sub("such as", statement.removeprefix("- ")))]
        for opener, clause in zip(pieces[::2], pieces[1::2], strict=False):
            if "," in clause:
                yield from _inline(clause, conjunction, introduced=opener in (":", "("))


def _inline(clause: str, conjunction: re.Pattern[str], *, introduced: bool) -> Iterator[Enumeration]:
    segments = [segment.strip() for segment in _COMMA.split(clause)]
    binding = not _EXAMPLES.search(fold(clause))
    if introduced and len(segments) >= 3 and all(map(_is_short, segments)) and not conjunction.search(clause):
        yield Enumeration(tuple(segments), binding and _are_names(segments))
        return
    middle: list[str] = []
    first = segments[0]
    for segment in segments[1:]:
        left, *right = conjunction.split(segment, maxsplit=1)
        if not right and _is_short(segment):
            middle.append(segment)
            continue
        if right and (_is_short(left) or (middle and not left)):
            middle += filter(None, [left])
            # "If it fails, retry and alert" has the shape of a list of three.
            adverbial = len(middle) == 1 and not _OPENERS.isdisjoint(words(first)[:1])
            width = max(len(content_words(member)) for member in middle)
            # So has "photos, in JPG or PNG", and "closes it, giving a date and a reason".
            adverbial |= len(middle) == 1 and bool(_ASIDE.match(fold(middle[0])))
            head = " ".join(_head(first.split(), width))
            rest = right[0].split()
            whole = _leading(rest, len(rest))
            tail = " ".join(whole if len(whole) <= width + 1 else whole[:width])
            if head and tail:
                # "and any other factor" leaves the list open, and is no member of it.
                members = (
                    (head, *middle) if _OTHERS.search(fold(" ".join(rest[:2]))) else (head, *middle, tail)
                )
                yield Enumeration(members, binding and not adverbial and _are_names(middle))
        first, middle = segment, []


def _head(tokens: list[str], width: int) -> list[str]:
    """An article shows where the first member starts: "vê o estado atual" gives "estado atual"."""
    wider = _leading(tokens[::-1], width + 1)
    marked = fold("".join(tokens[: -len(wider)][-1:])) in _ARTICLES
    return (wider if marked else wider[:width])[::-1]


def _leading(tokens: list[str], width: int) -> list[str]:
    """Where a list meets its sentence, nothing marks the member's edge: take it as wide as the others."""
    if not tokens or not _CLAUSE_WORDS.isdisjoint(words(tokens[0])):
        return []
    start = next((n for n, token in enumerate(tokens[:2]) if fold(token) not in FILLER), len(tokens))
    return list(takewhile(lambda token: fold(token) not in FILLER, tokens[start : start + width]))


def _is_short(text: str) -> bool:
    said = words(text)
    # Folded, the verb "é" would be the conjunction "e".
    if "é" in text.split():
        return False
    return len(said) <= 5 and 1 <= len(content_words(text)) <= 3 and _CLAUSE_WORDS.isdisjoint(said)


def _are_names(members: list[str]) -> bool:
    return all(len(content_words(member)) <= 2 for member in members)
