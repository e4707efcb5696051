"""Tells an HTTP status in a scenario from an amount that has the same three digits."""

import re
from http import HTTPStatus

from backlog_squad.core.text import fold

_PHRASES = {status.value: status.phrase.lower() for status in HTTPStatus if status >= 200}
_NUMBER = re.compile(r"(?<![\w.,$/-])[2-5]\d\d(?![\w%]|[.,/-]\d)")
_BE = r"(?:is|be|of|e|ser|sera|es|de|igual a|should be|must be|deve ser|debe ser)"
_NAMED = re.compile(
    rf"\b(?:http|status(?: code| da resposta)?|codigo de (?:estado|resposta|respuesta)|response code)"
    rf"(?: {_BE})?[ :=\"'(]{{1,4}}$"
)
_ANSWERED = re.compile(
    r"\b(?:respon\w+|resposta|respuesta|returns?|retorn\w+|devolv\w+|devuelve|receives?|receb\w+|recib\w+"
    rf"|answers?|repl(?:y|ies)|gets?|erro|error|fails?|falha|falla|rejected|refused|recusad[oa]|rejeitad[oa])"
    rf"(?: {_BE})?(?: with| com| con)?(?: an?| um| un| o| el| the)?(?: code| codigo)? [\"']?$"
)
# After a verb such as "returns", a noun makes the number a count: "returns 200 rows".
_NO_NOUN = re.compile(r"$|[\"'.,;:)]| [({-]| (?:and|with|or|e|com|ou|y|con|sem|sin|status|error|response)\b")


def statuses_in_step(text: str) -> set[int]:
    found = set()
    for line in map(fold, text.splitlines()):
        for match in _NUMBER.finditer(line):
            status = int(match[0])
            before, after = line[max(0, match.start() - 60) : match.start()], line[match.end() :][:40]
            if status in _PHRASES and (
                _NAMED.search(before)
                or (status >= 400 and after.lstrip(" (").startswith(_PHRASES[status]))
                or (
                    _ANSWERED.search(before)
                    and (_NO_NOUN.match(after) or after.lstrip().startswith(_PHRASES[status]))
                )
            ):
                found.add(status)
    return found


def statuses_in_column(outcome: str, header: str, values: list[str]) -> set[int]:
    """The statuses in a column of examples, if the outcome uses that column as one."""
    if not statuses_in_step(outcome.replace(f"<{header}>", "418")) & {418}:
        return set()
    return {status for value in values for status in statuses_in_step(f"status {value}")}
