"""Reads a date in folded text: 2027-03-31, 31/03/2027, "31 de marco", "March 31"."""

import re
from contextlib import suppress
from datetime import date

_MONTHS = {
    name: number
    for names in (
        "january february march april may june july august september october november december",
        "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    )
    for number, name in enumerate(names.split(), 1)
}
_SHORT = {name[:3]: number for name, number in _MONTHS.items()}
_BEFORE_A_YEAR = r"(?=(?: \d\d?\w*)?,? (?:de )?\d{4})"
# Three letters are a month only before a year, since "may", "set", "out" and "dez" are words too.
_MONTH = rf"(?:{'|'.join(sorted(_MONTHS.keys() - _SHORT))}|(?:{'|'.join(_SHORT)})\.?{_BEFORE_A_YEAR})"
_DAY = r"\d\d?(?:st|nd|rd|th|o)?"
DATE = re.compile(
    r"\b(?:(?P<iso>\d{4}-\d\d-\d\d)(?:t[\d:.]+z?)?|(?P<slashed>\d\d?/\d\d?/\d{2,4}|\d\d/\d\d(?!/))"
    rf"|(?P<in_words>{_DAY} (?:do mes )?(?:de |of )?{_MONTH}|{_MONTH} {_DAY})(?:,? (?:de )?\d{{4}})?)\b"
)


def days_and_months(match: re.Match[str]) -> set[tuple[int, int]]:
    """Two where the order is not known, as in 03/04/2027."""
    numbers = [int(digits) for digits in re.findall(r"\d+", match[0])]
    if match["iso"]:
        return {(numbers[2], numbers[1])}
    if match["slashed"]:
        return {(numbers[0], numbers[1]), (numbers[1], numbers[0])}
    return {(numbers[0], _SHORT[word]) for word in re.findall(r"\b[a-z]{3}", match[0]) if word in _SHORT}


def year_of(match: re.Match[str]) -> str:
    return next(iter(re.findall(r"\b\d{4}\b", match[0])), "")


def day_of_year(day: int, month: int) -> int | None:
    """In a common year, where 29 February shares 1 March's number. None if there is no such day."""
    with suppress(ValueError):
        return date(2000, month, day).timetuple().tm_yday - (month > 2)
    return None
