"""A label is a short token with a counter. Whether one is the id of a requirement is for `ids` to say."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from backlog_squad.intake.vocabulary import DOUBTFUL_PREFIXES, USUAL_PREFIXES, reads

Prior = Literal["usual", "story", "neutral", "doubtful", "clause"]

_NUMBER = r"\d{1,5}(?:[._-]\d{1,4}){0,6}(?:[A-Za-z]|\.[a-z])?"
_STEM = r"(?:[-_.][A-Za-z][A-Za-z0-9]{0,15}(?=[-_.][A-Za-z\d])|[-_.][A-Z]{1,12}){0,4}"
_END = r"(?![\w/%]|[.,]\d|-(?![a-z]{1,3} )[a-z\d])"
_CODE = (
    rf"[A-Za-z]{{1,12}}{_STEM}(?:[-–_.# ]|(?<=[A-Z]) [-–] (?=0|\d{{1,3}} ?[-–:] )|(?<=\.[A-Z])\. )?{_NUMBER}"
)
_WORDED = rf"[^\W\d_]{{2,15}}(?:[- '’][^\W\d_]{{1,15}}){{0,3}}? (?:#|[Nn][º°o]\.? ?)?{_NUMBER}"
_IN_CODE, _IN_WORDS = (
    re.compile(
        r"[^\w\[(`\"“'<~]{0,4}(?:\d[\d.]{0,12}\s(?:[-–—] )?)?"
        rf"(?P<before>[^\W\d][^\d:=\n]{{0,40}}?{gap})??(?P<open>[\[(`/])?(?P<id>{id_})(?(open)[\])`/]|{_END})"
        r"(?P<separator>\s?(?:[:|–—]|-+|[.)](?!\S)))?\s*"
    )
    for id_, gap in ((_CODE, r"(?:[:=]\s*| )"), (_WORDED, r"[:=]\s*"))
)
_CLAUSE = re.compile(
    r"(?P<id>[1-9]\d?(?:\.\d{1,2}|\.0\d\d){1,8}(?:\.?[a-z]|\([a-z]\))?)[.):]?"
    r"(?:\s+(?:[-–—] )?(?=[A-ZÀ-Ý¿\"“])(?![KMGT](?:i?B|bps|bit|Hz|Wh?)\b|[VW]\b)|$)"
)
_TRAILING = re.compile(rf"\s_?[\[(](?P<id>{_CODE})[\])][._]?$")
_ANYWHERE = re.compile(rf"(?<![\w-])(?=[a-z]?[A-Z]{{2}}|[A-Z][^a-z]){_CODE}{_END}")
_LETTERS = re.compile(r"(?:[^\W\d_]\.){2,}|[^\W\d_]\.[^\W\d_](?=\d)|[^\W\d_]+(?:[ '’][^\W\d_]+(?= ))*")


@dataclass(frozen=True, slots=True)
class Label:
    id: str
    rest: str
    """The text around it."""
    marked: bool
    """Set off by brackets or punctuation, as a definition is."""
    family: str = ""
    """What the ids of one series share: RF for RF-01, and for RF-AUT-02. Nothing for 3.2.1, or A.2."""
    prior: Prior = "clause"
    """What its letters alone suggest."""
    as_field: bool = False
    trailing: bool = False

    @property
    def firm(self) -> bool:
        """False for "RF01 applies here too", which more likely talks about RF01."""
        return not self.trailing and (self.marked or not self.rest[:1].islower())


def _label(id_: str, rest: str, marked: bool) -> Label:
    found = _LETTERS.match(id_)
    if not found or (id_[1] == "." and id_[2].isdigit()):
        return Label(id_, rest, marked)
    letters = found[0].replace(".", "")
    family, name = letters.upper(), id_.rpartition(" ")[0].removesuffix(" nº") or letters
    prior: Prior = "neutral" if letters[1:].isupper() or letters.isupper() else "doubtful"
    if family in USUAL_PREFIXES and (prior == "neutral" or len(family) > 2 or family[0] in "RF"):
        prior = "usual"
    elif reads("<requirement>", name) or reads("<story>", name):
        prior = "story" if reads("<story>", name) else "usual"
    elif family in DOUBTFUL_PREFIXES and (len(family) > 1 or (id_[1].isdigit() and id_[1] != "0")):
        prior = "doubtful"
    return Label(id_, rest, marked, family, prior)


def names_an_id(name: str) -> bool:
    """As "ID", "Requirement ID" and "Código do requisito" do."""
    return reads(r"<requirement|story>?<id>(?:(?:d\w{1,2} )?<requirement|story>)?", name)


def label_at(text: str) -> Label | None:
    """The label that a text starts with."""
    start = text[:120]
    for pattern in (_IN_CODE, _IN_WORDS) if any(map(str.isdigit, start)) else ():
        if not (found := pattern.match(start)):
            continue
        before, rest = (found["before"] or "").strip(), text[found.end() :].lstrip()
        as_field = before.endswith((":", "=")) and names_an_id(before)
        label = _label(found["id"], rest, bool(found["open"] or found["separator"] or as_field))
        if before and not as_field and (label.prior == "doubtful" or not reads("<requirement>", before)):
            continue
        if pattern is _IN_WORDS and label.prior not in ("usual", "story"):
            continue
        if label.prior == "doubtful" and not (label.marked or not rest):
            continue
        # "RF01 and RF02 apply" and "RF01, too" talk about ids.
        joined = _ANYWHERE.search(rest[:30]) if not found["separator"] else None
        joiner = rest[: joined.start()].strip(" [(") if joined else ""
        if not rest.startswith((",", ";", ")", "'s")) and not (0 < len(joiner) < 4 and not joiner.istitle()):
            return replace(label, as_field=as_field)
    found = _CLAUSE.match(text)
    return Label(found["id"], text[found.end() :], marked=True) if found else None


def code_at(text: str) -> Label | None:
    """A label that looks like an id before any evidence is in: not "3.2", "Phase 1" or "ISO 8601"."""
    label = label_at(text)
    return label if label and label.prior not in ("clause", "doubtful") else None


def label_after(text: str) -> Label | None:
    """The label that a text ends with, as in "Sign in (RF01)"."""
    found = _TRAILING.search(text, max(0, len(text) - 80))
    label = _label(found["id"], text[: found.start()], marked=True) if found else None
    return replace(label, trailing=True) if label and label.prior != "doubtful" else None


def without_ids(text: str) -> str:
    return _ANYWHERE.sub("", text)
