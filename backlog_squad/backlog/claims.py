"""Which of the ids in a person's item it delivers. Nobody would ever build one that it only points to."""

import re
from collections.abc import Iterator

from backlog_squad.backlog.mentions import Mentions

_SENTENCE_END = re.compile(r"(?<=[.;!?])\s+")
_OUT_OF_SCOPE = r"out(?: of|side the|side) scope|not in scope|fora d[eo] escopo|fuera del? alcance"
_POINTERS = (
    r"depend\w*|blocke[dr]s?|blocks|bloque(?:ad[oa]|ia|a)|needs?|requires?|requer|requiere|precisa|nece\w+"
    r"|pr[eé]-?r?requisit\w*|after|before|ap[oó]s|depois|despu[eé]s|antes|see|ver|veja|vide|relate[ds]"
    r"|relacionad\w+|excepto?|exceto|exclud\w+|not|n[aã]o|no (?:incluye|cubre)|\w+n['’]t"
)
_FILLERS = (
    r"on|by|to|of|the|also|d?[oa]s?|ao|del?|el|al|por|pel[oa]|co[mn]|tamb[eé]m|requi\w+|inclu\w+|cover|cobre"
)
_POINTER = re.compile(rf"\b(?:{_POINTERS})\b(?:\s+(?:{_FILLERS})\b){{0,4}}[\s:(]*", re.IGNORECASE)
_EXCLUSION = re.compile(_OUT_OF_SCOPE, re.IGNORECASE)
_LONGEST_ID = 80
_HEADING_WORDS = 4


def claimed_ids(text: str, mentions: Mentions) -> tuple[str, ...]:
    sentences = (part for line in _own_lines(text) for part in _SENTENCE_END.split(line))
    own = (_before_pointer(each, mentions) for each in sentences if not _EXCLUSION.search(each))
    return tuple(dict.fromkeys(id_ for part in own for id_ in mentions.named(part)))


def _own_lines(text: str) -> Iterator[str]:
    """A heading such as "Dependencies" speaks for the list below it."""
    elsewhere = False
    for line in filter(None, map(str.strip, text.splitlines())):
        words = line.split()
        if not (words[0] == "-" or _has_digit(words[0])):
            heading = line.endswith(":") or (len(words) <= _HEADING_WORDS and not _has_digit(line))
            elsewhere = heading and bool(_POINTER.search(line) or _EXCLUSION.search(line))
        if not elsewhere:
            yield line


def _before_pointer(sentence: str, mentions: Mentions) -> str:
    """The id must come right after the word, since "See my orders (RF01)" points nowhere."""
    for pointer in _POINTER.finditer(sentence):
        after = sentence[pointer.end() : pointer.end() + _LONGEST_ID]
        if after.startswith(("[", *mentions.named(after))):
            return sentence[: pointer.start()]
    return sentence


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
