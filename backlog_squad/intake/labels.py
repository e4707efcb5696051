"""How documents spell the id of a requirement. Whether one defines anything is for `definitions`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from backlog_squad.intake.blocks import Block
from backlog_squad.intake.inline import plain
from backlog_squad.intake.vocabulary import dangles

CLAUSE = "§"
"""The family of bare numbers such as 3.2.1, and A.2 in an appendix."""
USUAL = re.compile(r"RN?F|RN|RNG|REQ|N?FR|BR|SRS|UR|US|HU|UC|CU|.*(?:REQUI|REQUER|RULE|REG[RL]A).*")
"""The families that are ids wherever they stand."""
ID_FIELD = (
    r"(?i:(?:(?:(?:req(?:uirement|\.)?|story|use case) )?"
    r"id(?:entifier|entificador|entifica[cç](?:[aã]o|i[oó]n))?"
    r"|c[oó]d(?:igo|e|\.)|ref\.?|n[uú]mero(?= d))"
    r"(?: d[eoa]l? (?:requisito|requerimi?ento|caso de uso|hist[oó]ria|reg[rl]a))?)"
)

_NUMBER = r"\d{1,5}(?:[._-]\d{1,4}){0,6}"
_CODE = (
    r"(?:[a-z]?[A-Z]{1,12}|[Rr]eq|[Rr]n?f|[Rr]n|n?fr)"
    r"(?:[-_.][A-Z][A-Za-z0-9]{0,15}(?=[-_.][A-Z\d])|[-_.][A-Z]{1,12}){0,4}"
    rf"(?:[-–_.# ]| [-–] (?=0)|(?<=[RN]F) [-–] (?=\d{{1,3}} ?[-–:])|(?<=\.[A-Z])\. )?"
    rf"{_NUMBER}(?:[a-z]|[A-Z]|\.[a-z])?"
)
_WORDED = (
    r"(?i:(?:(?:non-)?functional |business )?(?:requirement|rule)|(?:user )?story|use case|caso de uso"
    r"|(?:requisito|requerimi?ento)(?: (?:n[aã]o[- ]|no )?funcional)?|reg[rl]a(?: de neg[oó]cio)?"
    rf"|hist[oó]ria(?: de usu[aá]rio)?) (?:#|n[º°o]\.? ?)?{_NUMBER}"
)
_END = r"(?![\w/%]|[.,]\d|-(?!(?:[oa]s?|el|la|the) )[a-z\d])"
_LABEL = re.compile(
    r"[^\w\[(`\"“'<~]{0,4}"
    rf"(?:(?P<field>{ID_FIELD}) ?[:=]\s*|(?:\d[\d.]{{0,12}}\s(?:[-–—] )?)?"
    r"(?:(?i:requisito|requirement|regra|regla) )?)"
    rf"(?P<open>[\[(`])?(?P<id>{_WORDED}|{_CODE}){_END}(?(open)[\])`])"
    r"(?P<separator>\s?(?:[:|–—]|-+|[.)](?!\S)))?\s*"
)
_CLAUSE = re.compile(
    r"(?P<id>[1-9]\d?(?:\.\d{1,2}|\.0\d\d){1,8})[.):]?"
    r"(?:\s+(?:[-–—] )?(?=[A-ZÀ-Ý¿\"“])(?![KMGT](?:i?B|bps|bit|Hz|Wh?)\b|[VW]\b)|$)"
)
_TRAILING = re.compile(rf"\s[\[(](?P<id>{_CODE})[\])]\.?$")
_ANYWHERE = re.compile(rf"(?<![\w-]){_CODE}{_END}")
_MORE_IDS = re.compile(rf"(?:[,/&]|(?:and|or|to|e|ou|a|y|o|até)\s)\s*\[?{_CODE}{_END}")
_ID_LINE = re.compile(rf"{ID_FIELD} ?(?::\s|\n){_CODE}(?:\n|$)")
_NAME_LINE = re.compile(r"(?i)(?:name|nome|nombre|t[ií]tulo|title) ?(?::\s|\n).+")
_PLACES = re.compile(r"\n|(?<=[.;!?]) ")
_STANDARDS = re.compile(
    "ISO|IEC|IEEE|RFC|NBR|ABNT|ANSI|ITU|NIST|FIPS|PCI|SOC|WCAG|OWASP|CVE|CWE|ECMA|DIN|UNE|SHA|MD|AES|RSA|CRC"
    "|TLS|SSL|HTTP|HTTPS|UTF|ASCII|HTML|CSS|USB|COVID|EAN|SAML|JDK|USD|EUR|BRL|GMT|UTC|ADR"
)


@dataclass(frozen=True, slots=True)
class Label:
    id: str
    rest: str
    """The text around it."""
    marked: bool
    """Set off by brackets or punctuation, as a definition is."""
    as_field: bool = False
    trailing: bool = False

    @property
    def family(self) -> str:
        """What the ids of one series share: RF for RF-01, and for RF-AUT-02."""
        undotted = re.sub(r"^R\.(N\.)?F", lambda found: found[0].replace(".", ""), self.id)
        letters = re.match(r"[^\W\d_]+(?: [^\W\d_]{2,})*", undotted)
        return letters[0].upper() if letters and not re.match(r"[A-Z]\.\d", self.id) else CLAUSE

    @property
    def firm(self) -> bool:
        """False for "RF01 applies here too", which more likely talks about RF01."""
        return not self.trailing and (self.marked or not self.rest[:1].islower())


def label_at(text: str) -> Label | None:
    """The id that a text starts with."""
    if found := _LABEL.match(text):
        rest = text[found.end() :]
        marked = bool(found["open"] or found["separator"] or found["field"])
        label = Label(found["id"], rest, marked, as_field=bool(found["field"]))
        listed = not found["separator"] and _MORE_IDS.match(rest)
        if (
            not listed
            and not rest.startswith((",", ";", ")", "'s"))
            and not _STANDARDS.fullmatch(label.family)
        ):
            return label
    if found := _CLAUSE.match(text):
        return Label(found["id"], text[found.end() :], marked=True)
    return None


def label_after(text: str) -> Label | None:
    """The id that a text ends with, as in "Sign in (RF01)"."""
    found = _TRAILING.search(text, max(0, len(text) - 80))
    label = Label(found["id"], text[: found.start()], marked=True, trailing=True) if found else None
    return label if label and not _STANDARDS.fullmatch(label.family) else None


def without_ids(text: str) -> str:
    return _ANYWHERE.sub("", text)


def split_at_labels(block: Block) -> Iterator[Block]:
    """Requirements typed one under another share a paragraph, and after reflowing even a line."""
    if block.kind == "code" and _lists_requirements(block.text):
        block = replace(block, kind="paragraph", text=plain(block.text))
    if block.kind not in ("paragraph", "item") or block.aside:
        yield block
        return
    text, start = block.text, 0
    current = label_at(text[:200])
    for place in _PLACES.finditer(text):
        label = label_at(text[place.end() : place.end() + 200])
        if not label or label.family == CLAUSE:
            continue
        if _starts_anew(label, current, text[max(0, place.start() - 20) : place.start()], place[0] == "\n"):
            yield replace(block, text=text[start : place.start()], bold=False)
            start, current = place.end(), label
            block = replace(block, marker=block.marker and "-")
    yield replace(block, text=text[start:], bold=False) if start else block


def _lists_requirements(code: str) -> bool:
    """Some authors fence their list only to keep its line breaks."""
    labels = [label_at(line) for line in code.split("\n") if line[:1].strip()]
    return len(labels) > 1 and all(
        label and label.marked and USUAL.fullmatch(label.family) for label in labels
    )


def put_ids_first(blocks: list[Block]) -> None:
    """In a form that goes "Name: ...", "ID: ...", the name belongs to the id below it."""
    fields = [at for at, block in enumerate(blocks) if _ID_LINE.match(block.text)]
    if fields and all(at and _NAME_LINE.fullmatch(blocks[at - 1].text) for at in fields):
        for at in fields:
            name, form = blocks[at - 1 : at + 1]
            id_line, _, rest = form.text.partition("\n")
            if form.kind == "row":
                blocks[at - 1 : at + 1] = form, name
            else:
                name.text, form.text = id_line, f"{name.text}\n{rest}".strip()


def _starts_anew(label: Label, current: Label | None, before: str, on_new_line: bool) -> bool:
    if dangles(before) or before.lower().endswith(("e.g.", "i.e.", "cf.", "ex.")):
        return False
    same_series = current is not None and current.family == label.family
    if label.marked and not label.rest[:1].islower():
        return on_new_line or bool(label.rest)
    if label.marked:
        return same_series or (on_new_line and before[-1:] in ".:;")
    if same_series and current and not current.marked:
        return on_new_line or label.firm
    return on_new_line and label.firm and (same_series or before[-1:] in ".:;")
