"""Finds the codes, field names and paths in a requirement: PDF, EM_ANALISE, `orderId`, /orders/{id}."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from backlog_squad.checks.vocabulary import FILLER, word_set
from backlog_squad.core.text import fold, words

_QUOTED = re.compile(r"`([^`]{1,200})`")
_TOKEN = re.compile(r"\w+(?:-\d\w*)*")
_FIELD = re.compile(r"[a-z][a-z\d]+(?:[A-Z][a-z\d]*)+|[^\W_]+(?:_[^\W_]+)+")
_PRODUCT = re.compile(r"[a-zA-Z][a-z]*[A-Z][A-Za-z]*")
# A document's number, as opposed to a standard's: ADR-0029 and UC-3, but not SHA-256 or E1001.
_REFERENCE = re.compile(r"(?:ADR|UC|CU|US|HU|RF|RNF|RN|FR|NFR|REQ|BR|TC|PR|P|[A-Z]+(?=-0))-?[\d-]+")
_PARAMETER = re.compile(r"(?<=/)(?:\{[\w.-]+\}|:\w+)|<[\w -]+>")
_PATH = re.compile(r"(?<![^\s`(\"'])(?:~|\.\.?)?(?:/[A-Za-z.{:][\w.{}:-]*)(?:/[\w.{}:-]+)*")
_FILE = re.compile(r"[\w.-]+(?:/[\w.-]+)+\.[a-z]{1,5}")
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
    kind: Literal["code", "field", "path"]


def squeeze(text: str) -> str:
    """Equal for `order_id`, `orderId` and "order id", and for paths whose parameters differ in name."""
    return re.sub(r"[\W_]+", "", fold(_PARAMETER.sub("", text))).replace("jpeg", "jpg")


def is_called(path: str, text: str) -> bool:
    """Whether the text has the path with a value for each parameter: /jobs/7/result for /jobs/{id}/result."""
    return bool(re.search(r"[^\s/]{1,200}".join(map(re.escape, _PARAMETER.split(path))), text))


def without_asides(statement: str) -> str:
    """Without the codes that a Story may leave out: examples, and the initials of a name given in full."""
    bare = _EXAMPLE.sub(" ", statement)
    for match in _ABBREVIATED.finditer(statement):
        name = [w for w in words(statement[max(0, match.start() - 120) : match.start()]) if w not in FILLER]
        if "".join(word[0] for word in name).endswith(match[1].lower()):
            bare = re.sub(rf"\b{match[1]}\b", " ", bare) if match[0] in bare else bare
    return bare


def codes(statement: str) -> Iterator[Code]:
    for path in _PATH.findall(statement):
        # A lone word after a slash may be a rate or a choice: "10 /day", "yes /no".
        if path.count("/") > 1 or re.search(rf"(?:`|[A-Z]{{3}} ){re.escape(path)}", statement):
            yield Code(path.rstrip(".:"), "path")
    for quoted in _QUOTED.findall(statement):
        if _FILE.fullmatch(quoted) and not _PATH.match(quoted):
            yield Code(quoted, "path")
        elif re.fullmatch(r"[\w-]+", quoted) and any(map(str.isalpha, quoted)):
            yield Code(quoted, "code" if quoted.isupper() else "field")
    plain = _PATH.sub(" ", _QUOTED.sub(" ", statement))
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
