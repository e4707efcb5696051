"""Finds the codes and field names in a requirement: PDF, SHA-256, EM_ANALISE, `orderId`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from backlog_squad.checks.vocabulary import FILLER, content_words, word_set
from backlog_squad.core.text import fold

_QUOTED = re.compile(r"`([^`]{1,200})`")
_TOKEN = re.compile(r"\w+(?:-\d\w*)*")
_FIELD = re.compile(r"[a-z][a-z\d]+(?:[A-Z][a-z\d]*)+|[^\W_]+(?:_[^\W_]+)+")
_PRODUCT = re.compile(r"[a-zA-Z][a-z]*[A-Z][A-Za-z]*")
# A document's number, as opposed to a standard's: ADR-0029 and UC-3, but not SHA-256 or E1001.
_REFERENCE = re.compile(r"(?:ADR|UC|CU|US|HU|RF|RNF|RN|FR|NFR|REQ|BR|TC|PR|P|[A-Z]+(?=-0))-?[\d-]+")
_PARAMETER = re.compile(r"(?<=/)(?:\{[\w.-]+\}|:\w+)|<[\w -]+>")
_EXAMPLE = re.compile(
    r"\b(?:e\.g\.|ex\.?:|ej\.|such as|for example|por (?:exemplo|ejemplo))(?:[^.;)]|\.\w)*", re.IGNORECASE
)
_ABBREVIATED = re.compile(r"\(([A-Z]{2,8})\)")
_NOT_CODES = word_set("""
    required recommended optional never always none both else note todo tbd ok must nunca sempre siempre nota
    api apis ui ux gui id ids url urls http rest cli crud db bd ti it mvp app web pc so os ci vs ii iii iv
    kb mb gb tb kib mib gib brl usd eur gbp am pm
""")


@dataclass(frozen=True)
class Code:
    text: str
    kind: Literal["code", "field", "phrase"]
    """A phrase is quoted but more than a name, such as a command line or a file's path."""


def squeeze(text: str) -> str:
    """Equal for `order_id`, `orderId` and "order id", and for paths whose parameters differ in name."""
    return re.sub(r"[\W_]+", "", fold(_PARAMETER.sub("", text)))


def without_asides(statement: str) -> str:
    """Without the codes that a Story may leave out: examples, and the initials of a name given in full."""
    bare = _EXAMPLE.sub(" ", statement)
    for match in _ABBREVIATED.finditer(statement):
        name = content_words(statement[max(0, match.start() - 120) : match.start()])
        if "".join(word[0] for word in name).endswith(match[1].lower()):
            bare = re.sub(rf"\b{match[1]}\b", " ", bare) if match[0] in bare else bare
    return bare


def codes(statement: str) -> Iterator[Code]:
    for quoted in _QUOTED.findall(statement):
        if any(map(str.isalpha, squeeze(quoted))) and "¤" not in quoted:
            named = re.fullmatch(r"[\w-]+", quoted)
            yield Code(quoted, "phrase" if not named else "code" if quoted.isupper() else "field")
    plain = _QUOTED.sub(" ", statement)
    letters = [letter for letter in plain if letter.isalpha()]
    shouted = (
        len(plain.split()) > 3 and sum(map(str.islower, letters)) < len(letters) / 20 and "|" not in plain
    )
    for token in _TOKEN.findall(_PARAMETER.sub(" ", plain)):
        if token.isalpha() and (token.islower() or token.istitle()):
            continue
        word = fold(token)
        if len(token) < 2 or not token[0].isalpha() or word in FILLER or word in _NOT_CODES:
            continue
        if token.removesuffix("s").isupper():
            if not _REFERENCE.fullmatch(token) and not (shouted and token.isalpha()):
                yield Code(token.removesuffix("s"), "code")
        elif _FIELD.fullmatch(token):
            yield Code(token, "field")
        elif _PRODUCT.fullmatch(token):
            yield Code(token, "code")
