"""The part of a requirement that states something, without its layout, links and bookkeeping."""

import re
from functools import lru_cache

from backlog_squad.backlog.priorities import without_priority
from backlog_squad.core.text import fold

_BULLET = re.compile(r"(?:[-*+•–]|\(?\d{1,3}(?:\.\d{1,3})*[.)]|\(?[a-z]\)|#{1,6})\s+(?:\[[ xX]\] )?")
_CLAUSE_NUMBER = re.compile(r"\d{1,3}(?:\.\d{1,3})+ (?=[A-ZÀ-Ú][a-zà-ú ])")
_NUMBERED_CELL = re.compile(r"(?<=[|.:;] )\d{1,2}[.)] (?=[A-ZÀ-Ú])")
_LINK = re.compile(
    r"!?\[[^\[\]]{0,200}\]\([^()\s]{0,500}\)|\[\^?\d{1,3}\]|\bhttps?://\S+|\bwww\.\S+|</?(?:br|p|b|i|u|li|ul)/?>"
)
_EMPHASIS = re.compile(r"\*+|\\(?=\W|_)")
_BOOKKEEPING = re.compile(
    r"[|\W]*(?:priority|prioridade?|importanc[ei]a?|status|version|versao|author|autor|owner|source|fonte|fuente"
    r"|area|rationale|justificativa|justificacion|why this priority|depend\w+(?: on| de)?|related|see also"
    r"|references?|referencias?|requisitos (?:asociados|associados|relacionados)|traceability|rastreabilidade"
    r"|estimate|estimativa|frecuencia|change guidance|verification|(?:last )?updated|created|id) ?[:|]"
)


@lru_cache(maxsize=4096)
def statements(text: str) -> tuple[str, ...]:
    """One for each paragraph, table row or list item, with hard wraps undone. Items start with "- "."""
    found: list[list[str]] = []
    fenced = continues = False
    skipped_indent: int | None = None
    for raw in text.splitlines():
        line = " ".join(raw.split())
        indent = len(raw) - len(raw.lstrip())
        if line.startswith(("```", "~~~")):
            fenced, line = not fenced, ""
        if fenced or not line:
            continues = False
            continue
        if skipped_indent is not None and indent > skipped_indent:
            continue
        bullet = _BULLET.match(line) or _CLAUSE_NUMBER.match(line)
        line = _EMPHASIS.sub("", _LINK.sub("¤", line[bullet.end() if bullet else 0 :]))
        line = _NUMBERED_CELL.sub("", line)
        skipped_indent = indent if _is_bookkeeping(line) else None
        line = without_priority(line)
        if skipped_indent is not None:
            continues = False
        elif bullet or line.startswith("|") or not continues:
            found.append(["-", line] if bullet and not bullet[0].startswith("#") else [line])
            continues = not line.startswith("|")
        else:
            found[-1].append(line)
    return tuple(" ".join(lines) for lines in found)


def _is_bookkeeping(line: str) -> bool:
    """ "Status: draft" is about the requirement, while "Status: open, paid or void" is part of it."""
    label = _BOOKKEEPING.match(fold(line[:60]))
    return bool(label and not ("status" in label[0] and "," in line))
