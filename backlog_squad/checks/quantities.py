"""Reads numbers and their units, however they are spelled: 1.000, 1,000, "mil", 5 s, "meia hora"."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from backlog_squad.checks.dates import DATE, day_of_year, days_and_months, year_of
from backlog_squad.checks.number_words import IN_WORDS, NUMBER_WORDS, any_of, values_of
from backlog_squad.checks.statuses import statuses_in_step
from backlog_squad.checks.vocabulary import FILLER
from backlog_squad.core.text import fold

_ORDINALS = {
    word: value
    for value, spellings in {
        3: "third terceiro terceira tercer tercera", 4: "fourth quarto quarta cuarto cuarta",
        5: "fifth quinto quinta", 6: "sixth sexto sexta", 7: "seventh setimo setima septimo septima",
        8: "eighth oitavo oitava octavo octava", 9: "ninth nono nona noveno novena",
        10: "tenth decimo decima",
    }.items()
    for word in spellings.split()
}  # fmt: skip
_FRACTIONS = {"a": 1, "an": 1, "a quarter of an": 0.25, "um quarto de": 0.25, "un cuarto de": 0.25}
_FRACTIONS |= dict.fromkeys(("half a", "half an", "half", "meia", "meio", "media", "medio"), 0.5)
_FRACTIONS |= dict.fromkeys(("three quarters of an", "tres quartos de", "tres cuartos de"), 0.75)
_NAMED = {
    word: amount
    for amount, spellings in {
        ("clock", 12): "noon midday meio-dia mediodia",
        ("clock", 0): "midnight meia-noite medianoche",
        ("percent", 50): "half metade mitad",
    }.items()
    for word in spellings.split()
}
_ARTICLES = ("a", "an", "one", "um", "uma", "un", "una", "uno", "dos", "zero")
_CURRENCIES = {"r$": "brl", "us$": "usd", "$": "usd", "€": "eur", "£": "gbp"}
MONEY = ("brl", "usd", "eur", "gbp")
_KINDS = {
    dimension: kind
    for kind, dimensions in {
        "money": MONEY,
        "duration": ("time", "workdays", "months"),
        "length": ("miles",),
        "degrees": ("celsius", "fahrenheit"),
    }.items()
    for dimension in dimensions
}
"""Dimensions that measure the same thing, but do not convert."""
_HOUR = 3_600_000
_MILLIONS = ("million", "millions", "milhao", "milhoes", "millon", "millones")
_MULTIPLIERS = {"hundred": 100, "k": 1000, "mil": 1000, "thousand": 1000} | dict.fromkeys(_MILLIONS, 10**6)
_UNITS = {
    name: (dimension, scale)
    for (dimension, scale), names in {
        ("time", 1): "ms,msec,millisecond,milissegundo,milisegundo",
        ("time", 1000): "s,sec,seg,second,segundo",
        ("time", 60_000): "min,minute,minuto",
        ("time", _HOUR): "h,hr,hour,hora",
        ("time", 86_400_000): "day,dia",
        ("workdays", 1): "business day,working day,workday,dia util,dias utei,dia habil,dias habile",
        ("time", 604_800_000): "week,semana",
        ("time", 1_209_600_000): "fortnight",
        ("months", 1): "month,mes,mese",
        ("months", 3): "trimestre",
        ("months", 6): "semestre",
        ("months", 12): "year,ano",
        ("bytes", 1): "byte",
        ("bytes", 10**3): "kb,kib,kilobyte",
        ("bytes", 10**6): "mb,mib,megabyte",
        ("bytes", 10**9): "gb,gib,gigabyte",
        ("bytes", 10**12): "tb,tib,terabyte",
        ("percent", 1): "%,percent,per cent,por cento,por ciento",
        ("brl", 1): "reais,real,brl",
        ("usd", 1): "dollar,dolar,dolare,peso,usd",
        ("eur", 1): "euro,eur,€",
        ("gbp", 1): "pound,libra,gbp",
        ("cents", 1): "cent,centavo,centimo,pence,p",
        ("length", 1): "mm,millimetre,millimeter,milimetro",
        ("length", 10): "cm,centimetre,centimeter,centimetro",
        ("length", 1000): "m,metre,meter,metro",
        ("length", 10**6): "km,kilometre,kilometer,quilometro,kilometro",
        ("miles", 1): "mile,milha,milla",
        ("pixels", 1): "px,pixel,pixei,pixele",
        ("mass", 1): "mg,milligram,miligrama,miligramo",
        ("mass", 1000): "g,gram,grama,gramo",
        ("mass", 10**6): "kg,kilogram,quilograma,kilogramo,quilo,kilo",
        ("mass", 10**9): "tonne,ton,tonelada",
        ("volume", 1): "ml,millilitre,milliliter,mililitro",
        ("volume", 1000): "l,litre,liter,litro",
        ("celsius", 1): "°c,° c,oc,celsiu,degrees celsiu,graus celsiu,grados celsiu",
        ("fahrenheit", 1): "°f,° f,fahrenheit,degrees fahrenheit",
        ("degrees", 1): "degree,graus,grados",
    }.items()
    for name in names.split(",")
}


_UNIT = any_of(_UNITS)
_MEASURE = any_of([*_UNITS, *_MILLIONS])
_AND_A_HALF = " (?:and a half|e mei[ao]|y medi[ao])\\b"
_QUANTITY = re.compile(
    r"(?:(?P<currency>(?:r|us)?\$|[€£]|\b(?:brl|usd|eur|gbp)) ?|\bp(?=9\d\b)|(?<![\w#§])(?<!\d[.,:]))"
    r"(?:(?P<hour>[012]?\d)(?:(?P<mark>[:h])(?P<minute>[0-5]\d)(?::\d\d|h|min)?(?!\d)|(?= ?[ap]m\b))"
    r" ?(?P<half>[ap]m\b)?"
    rf"|(?P<named>{any_of(_NAMED)})\b(?!(?: an?)?[ -](?:{_MEASURE})\b)"
    r"|(?:(?P<digits>\d{1,3}(?: \d00)(?: 000)*(?![\d.,])|\d{1,18}(?:[.,]\d{1,18}){0,6}(?!\d))"
    r"(?:(?:st|nd|rd|th|o|a)\b|°(?! ?[cf]\b))?"
    rf"|(?P<fraction>{any_of(_FRACTIONS)})(?=[ -](?:{_MEASURE})\b)"
    rf"|(?P<ordinal>{any_of(_ORDINALS)})(?= \w)"
    rf"|(?P<words>{IN_WORDS}))"
    rf"(?: \([a-z ]{{3,30}}\))?(?P<half_before>{_AND_A_HALF})?"
    rf"(?: ?(?P<multiplier>{any_of(_MULTIPLIERS)})\b(?: de\b)?)?"
    r"(?:(?: (?:calendar|consecutive|full|whole|more|further))?"
    rf"[ -]?(?P<unit>{_UNIT})s?(?![\w$])(?P<half_after>{_AND_A_HALF})?)?)"
)
_DIGIT = re.compile(r"\d")
_TOKEN = re.compile(r"[a-z]+|\d+|[$€£]")
_OPENING_WORDS = {
    re.split("[ -]", phrase)[0]
    for phrase in (*NUMBER_WORDS, *_NAMED, *_FRACTIONS, *_ORDINALS, *MONEY, "r", "us", "p")
}
_DAY_OF_MONTH = re.compile(r"\b(?:(?:dia|day) \d\d?|\d\d?(?:st|nd|rd|th))(?: \w+)?$")
_AT = re.compile(r"\b(?:as|das|las) $")
_GROUPED = re.compile(r"[1-9]\d{0,2}([., ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,](\d+))?")
_NOUN = re.compile(r"[ -]([^\W\d_]{2,})")
_NOT_COUNTED = FILLER - {"user", "users", "usuario", "usuarios"}
_RESPONSE_LINE = re.compile(r"\W*(?:response )?([1-5]\d\d)(?:[a-z ()]{0,30}:|$)")


@dataclass(frozen=True)
class Quantity:
    text: str
    values: frozenset[Decimal]
    """Two where the spelling allows it: 99,999 is nearly a hundred or nearly a hundred thousand."""
    dimension: str
    """Empty with no unit. "clock" is a time of day, "date" a day of the year, "status" an HTTP status."""
    amounts: frozenset[tuple[str, Decimal]]
    """Shared by 2 minutes and 120 s. Two where it reads two ways: 8h is a duration, or 8:00."""
    noun: str = ""
    """With no unit, the word for what it counts, if one follows."""
    before: str = ""
    """The folded text that leads up to it."""
    spelled: bool = False
    loose: bool = False
    """Spelled with a word that is as often no number: "uma", "a second", "quinta", "half"."""


class Quantities:
    """The quantities of a text, to look others up in."""

    def __init__(self, text: str) -> None:
        self.amounts: set[tuple[str, Decimal]] = set()
        self.numbers: set[Decimal] = set()
        self._bare: set[Decimal] = set()
        self._by_kind: dict[str, set[Decimal]] = defaultdict(set)
        previous = None
        for quantity in read_quantities(text):
            self.amounts |= quantity.amounts | _added_up(previous, quantity)
            self._by_kind[_kind(quantity)] |= quantity.values
            if quantity.dimension not in ("status", "date"):
                self.numbers |= quantity.values
            if not (quantity.dimension or quantity.noun or quantity.spelled):
                self._bare |= quantity.values
            previous = quantity

    def __contains__(self, quantity: Quantity) -> bool:
        """ "5 s" is in "5000 ms" and in a table cell that says 5, but not in "5 min" or "5 orders"."""
        if quantity.amounts & self.amounts:
            return True
        if quantity.dimension == "date":
            return False
        if quantity.values & self._by_kind["date"] and _DAY_OF_MONTH.search(quantity.before + quantity.text):
            return True
        if quantity.noun:
            return bool(quantity.values & self._by_kind[""])
        if quantity.dimension in ("", "status"):
            return bool(quantity.values & (self.numbers | self._by_kind["status"]))
        # A stray 5 does not make up for "5 s" having become "5 min".
        return bool(quantity.values & self._bare - self._by_kind[_kind(quantity)])


def _kind(quantity: Quantity) -> str:
    return _KINDS.get(quantity.dimension, quantity.dimension)


def _added_up(first: Quantity | None, second: Quantity) -> set[tuple[str, Decimal]]:
    """ "1 hour and 30 minutes" is also 90 minutes."""
    if not first or not second.before.removesuffix("and ").removesuffix("e ").removesuffix("y ").endswith(
        f"{fold(first.text)} "
    ):
        return set()
    return {(unit, a + b) for unit, a in first.amounts for other, b in second.amounts if unit == other}


def read_quantities(text: str) -> Iterator[Quantity]:
    for line in text.splitlines():
        yield from _in_line(line.strip())


# Several checks read each line, and a run checks its backlog more than once.
@lru_cache(maxsize=20_000)
def _in_line(raw: str) -> tuple[Quantity, ...]:
    folded = fold(raw)
    dates = _dates(folded) if _DIGIT.search(folded) else {}
    line = (
        DATE.sub(lambda m: re.sub(r"\S", "¤", m[0]) if m.start() in dates else m[0], folded)
        if dates
        else folded
    )
    matches = list(_matches(line))
    statuses: set[str] = set()
    if any(len(match["digits"] or "") == 3 for match in matches):
        response = _RESPONSE_LINE.match(line)
        statuses = {response[1]} if response else set(map(str, statuses_in_step(line)))
    # Folding keeps the words in their places, so a message can quote the spec's own spelling.
    written, word, position, found = raw.split(), 0, 0, list[Quantity]()
    for match in sorted([*matches, *dates.values()], key=re.Match.start):
        word, position = word + line.count(" ", position, match.start()), match.start()
        if match.re is DATE:
            found += _date(match, written[word : word + 10])
        elif values := _values(match):
            found.append(_quantity(match, values, statuses, written[word : word + 10]))
    return tuple(found)


def _dates(line: str) -> dict[int, re.Match[str]]:
    """By where each starts. In "$25 January to March" and "in June 15% off", the number is no day."""
    dates = list(DATE.finditer(line))
    measured = {
        position
        for match in (_matches(line) if dates else ())
        if match["currency"] or match["unit"] or match["hour"] or not (match["digits"] or "0").isdigit()
        for position in range(*match.span())
    }
    return {m.start(): m for m in dates if not m["in_words"] or measured.isdisjoint(range(*m.span()))}


def _matches(line: str) -> Iterator[re.Match[str]]:
    """As `finditer` gives them, but several times sooner, since most words cannot open a quantity."""
    end = 0
    for token in _TOKEN.finditer(line):
        may_open = token.start() >= end and (token[0] in _OPENING_WORDS or not token[0].isalpha())
        if may_open and (match := _QUANTITY.match(line, token.start())):
            end = match.end()
            yield match


def _quantity(match: re.Match[str], values: set[Decimal], statuses: set[str], written: list[str]) -> Quantity:
    dimension, scale = _UNITS.get(match["unit"], ("", 1))
    if match["currency"]:
        dimension, scale = _CURRENCIES.get(match["currency"], match["currency"]), 1
    elif match["named"]:
        dimension = _NAMED[match["named"]][0]
    elif match["hour"]:
        dimension = "clock"
    elif match[0] in statuses:
        dimension = "status"
    following = _NOUN.match(match.string, match.end())
    noun = following[1] if following and not dimension and following[1] not in _NOT_COUNTED else ""
    before = match.string[max(0, match.start() - 48) : match.start()]
    extra = Decimal("0.5") if match["half_before"] or match["half_after"] else 0
    values = {(value + extra) * _MULTIPLIERS.get(match["multiplier"], 1) for value in values}
    readings: list[tuple[str, Decimal | int]] = [(dimension or noun[:4], scale)]
    if dimension == "cents":
        readings = [(currency, Decimal("0.01")) for currency in MONEY]
    elif match["mark"] == "h":
        readings.append(("time", _HOUR))
    elif scale == _HOUR and (match["unit"] == "h" or _AT.search(before)):
        readings.append(("clock", 1))
    elif match["unit"] == "m":
        readings.append(_UNITS["min"])
    elif dimension == "degrees":
        readings += [("celsius", 1), ("fahrenheit", 1)]
    article = (match["fraction"] or match["words"]) in _ARTICLES and not (extra or match["multiplier"])
    return Quantity(
        text=_as_written(f"{match[0]} {noun}".strip(), written),
        values=frozenset(values),
        dimension=dimension,
        amounts=frozenset((unit, value * factor) for unit, factor in readings for value in values),
        noun=noun,
        before=before,
        spelled=not (match["digits"] or match["hour"]),
        loose=bool(article or match["ordinal"] or match["named"]),
    )


def _date(match: re.Match[str], written: list[str]) -> Iterator[Quantity]:
    """The day, and then any year as a bare number, since a Story may give one without the other."""
    days = {day: number for day, month in days_and_months(match) if (number := day_of_year(day, month))}
    if days:
        amounts = frozenset(("date", Decimal(number)) for number in days.values())
        yield Quantity(_as_written(match[0], written), frozenset(map(Decimal, days)), "date", amounts)
    if year := year_of(match):
        yield Quantity(year, frozenset({Decimal(year)}), "", frozenset({("", Decimal(year))}))


def _as_written(folded: str, written: list[str]) -> str:
    quoted = " ".join(written[: folded.count(" ") + 1]).strip(".,;:()[]`\"'")
    return quoted if fold(quoted) == folded else folded


def _values(match: re.Match[str]) -> set[Decimal]:
    if match["named"]:
        return {Decimal(_NAMED[match["named"]][1])}
    if match["fraction"]:
        return {Decimal(_FRACTIONS[match["fraction"]])}
    if match["ordinal"]:
        # "na sexta às 10h" is a Friday.
        following = _NOUN.match(match.string, match.end("ordinal"))
        return {Decimal(_ORDINALS[match["ordinal"]])} if following and following[1] not in FILLER else set()
    if match["hour"]:
        hour = int(match["hour"])
        hour = hour % 12 + 12 * (match["half"] == "pm") if match["half"] else hour
        return {hour + Decimal(match["minute"] or 0) / 60}
    if match["words"]:
        return set(map(Decimal, values_of(match["words"])))
    digits, values = match["digits"], set()
    if grouped := _GROUPED.fullmatch(digits):
        values.add(Decimal(digits.replace(grouped[1], "").replace(",", ".")))
    if re.fullmatch(r"\d+(?:[.,]\d+)?", digits) and not (grouped and digits.endswith("0")):
        values.add(Decimal(digits.replace(",", ".")))
    return values
