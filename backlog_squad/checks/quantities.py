"""Reads numbers and their units, however they are spelled: 1.000, 1,000, "mil", 5 s, "cinco segundos"."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from backlog_squad.checks.statuses import statuses_in_step
from backlog_squad.checks.vocabulary import FILLER
from backlog_squad.core.text import fold

_NUMBER_WORDS = {
    word: value
    for value, spellings in {
        0: "zero cero", 1: "one um uma un una uno", 2: "two dois duas dos twice", 3: "three tres",
        4: "four quatro cuatro", 5: "five cinco", 6: "six seis", 7: "seven sete siete",
        8: "eight oito ocho", 9: "nine nove nueve", 10: "ten dez diez", 11: "eleven onze",
        12: "twelve doze doce", 13: "thirteen treze trece", 14: "fourteen catorze quatorze catorce",
        15: "fifteen quinze quince", 16: "sixteen dezesseis dieciseis", 17: "seventeen dezessete diecisiete",
        18: "eighteen dezoito dieciocho", 19: "nineteen dezenove diecinueve", 20: "twenty vinte veinte",
        24: "veinticuatro", 25: "veinticinco", 30: "thirty trinta treinta", 40: "forty quarenta cuarenta",
        50: "fifty cinquenta cincuenta", 60: "sixty sessenta sesenta", 70: "seventy setenta",
        80: "eighty oitenta ochenta", 90: "ninety noventa", 100: "cem cien cento ciento",
        200: "duzentos duzentas doscientos", 300: "trezentos trezentas trescientos",
        500: "quinhentos quinhentas quinientos", 1000: "mil",
    }.items()
    for word in spellings.split()
}  # fmt: skip
_MULTIPLIERS = {"hundred": 100, "k": 1000, "mil": 1000, "thousand": 1000} | dict.fromkeys(
    ("million", "millions", "milhao", "milhoes", "millon", "millones"), 10**6
)
_UNITS = {
    name: (dimension, scale)
    for (dimension, scale), names in {
        ("time", 1): "ms,msec,millisecond,milissegundo,milisegundo",
        ("time", 1000): "s,sec,seg,second,segundo",
        ("time", 60_000): "min,minute,minuto",
        ("time", 3_600_000): "h,hr,hour,hora",
        ("time", 86_400_000): "day,dia,business day,working day,calendar day,consecutive day",
        ("time", 604_800_000): "week,semana",
        ("months", 1): "month,mes,mese",
        ("months", 12): "year,ano",
        ("bytes", 1): "byte",
        ("bytes", 10**3): "kb,kib,kilobyte",
        ("bytes", 10**6): "mb,mib,megabyte",
        ("bytes", 10**9): "gb,gib,gigabyte",
        ("bytes", 10**12): "tb,tib,terabyte",
        ("percent", 1): "%,percent,per cent,por cento,por ciento",
        ("money", 1): "reais,real,dollar,dolar,dolare,euro,pound,peso,brl,usd,eur,gbp,€",
        ("length", 1): "cm,centimetre,centimeter,centimetro",
        ("length", 100): "metre,meter,metro",
        ("length", 100_000): "km,kilometre,kilometer,quilometro,kilometro",
        ("pixels", 1): "px,pixel,pixei,pixele",
        ("mass", 1): "g,gram,grama,gramo",
        ("mass", 1000): "kg,kilogram,quilo,kilo",
    }.items()
    for name in names.split(",")
}


def _any_of(choices: Iterable[str]) -> str:
    return "|".join(sorted(choices, key=len, reverse=True))


_WORD = _any_of(_NUMBER_WORDS)
_QUANTITY = re.compile(
    r"(?:(?P<currency>(?:r|us)?\$|[€£]|\b(?:brl|usd|eur|gbp)) ?|\bp(?=9\d\b)|(?<![\w#§])(?<!\d[.,:]))"
    r"(?:(?P<hour>[012]?\d)(?:[:h](?P<minute>[0-5]\d)(?::\d\d|h|min)?(?!\d)|(?= ?[ap]m\b))"
    r" ?(?P<half>[ap]m\b)?"
    r"|(?:(?P<digits>\d{1,3}(?: \d00)(?: 000)*(?![\d.,])|\d{1,18}(?:[.,]\d{1,18}){0,6}(?!\d))"
    rf"|(?P<words>(?:{_WORD})(?:(?:-| e | y | (?!mil))(?:{_WORD})){{0,2}})\b)"
    r"(?: \([a-z ]{3,30}\))?"
    rf"(?: ?(?P<multiplier>{_any_of(_MULTIPLIERS)})\b(?: de\b)?)?"
    rf"(?:[ -]?(?P<unit>{_any_of(_UNITS)})s?(?![\w$]))?)"
)
_DATE = re.compile(r"\b(?:\d{4}-\d\d-\d\d(?:t[\d:.]+z?)?|\d\d?/\d\d?/\d{2,4})\b")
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
    """Empty with no unit. "clock" is a time of day, in hours, and "status" an HTTP status."""
    scale: int
    noun: str
    """With no unit, the word for what it counts, if one follows."""
    before: str
    """The folded text that leads up to it."""
    spelled: bool

    @property
    def amounts(self) -> set[tuple[str, Decimal]]:
        """Equal for 2 minutes and 120 s, or for "3 attempts" and "three attempts"."""
        return {(self.dimension or self.noun[:4], value * self.scale) for value in self.values}


class Quantities:
    """The quantities of a text, to look others up in."""

    def __init__(self, text: str) -> None:
        self.amounts: set[tuple[str, Decimal]] = set()
        self.numbers: set[Decimal] = set()
        self._bare: set[Decimal] = set()
        self._counts: set[Decimal] = set()
        self._statuses: set[Decimal] = set()
        for quantity in read_quantities(text):
            self.amounts |= quantity.amounts
            (self._statuses if quantity.dimension == "status" else self.numbers).update(quantity.values)
            if not quantity.dimension:
                self._counts |= quantity.values
            if not (quantity.dimension or quantity.noun or quantity.spelled):
                self._bare |= quantity.values

    def __contains__(self, quantity: Quantity) -> bool:
        """ "5 s" is in "5000 ms" and in a table cell that says 5, but not in "5 min" or "5 orders"."""
        if quantity.amounts & self.amounts:
            return True
        if quantity.dimension not in ("", "clock", "status"):
            return bool(quantity.values & self._bare)
        return bool(
            quantity.values & self.numbers or (not quantity.noun and quantity.values & self._statuses)
        )

    def only_measures(self, quantity: Quantity) -> bool:
        """Whether a count is here only as a measure: "5 minutes" hardly keeps "5 photos"."""
        return bool(quantity.noun) and quantity in self and not quantity.values & self._counts


def read_quantities(text: str) -> Iterator[Quantity]:
    for raw in text.splitlines():
        line = _DATE.sub("¤", fold(raw))
        matches = list(_QUANTITY.finditer(line))
        statuses: set[str] = set()
        if any(len(match["digits"] or "") == 3 for match in matches):
            response = _RESPONSE_LINE.match(line)
            statuses = {response[1]} if response else set(map(str, statuses_in_step(line)))
        # Folding keeps the words in their places, so a message can quote the spec's own spelling.
        written, word, position = raw.split(), 0, 0
        for match in matches:
            word, position = word + line.count(" ", position, match.start()), match.start()
            if values := _values(match):
                yield _quantity(match, values, statuses, written[word : word + 10])


def _quantity(match: re.Match[str], values: set[Decimal], statuses: set[str], written: list[str]) -> Quantity:
    dimension, scale = _UNITS.get(match["unit"], ("", 1))
    if match["currency"]:
        dimension, scale = "money", 1
    elif match["hour"]:
        dimension = "clock"
    elif match[0] in statuses:
        dimension = "status"
    following = _NOUN.match(match.string, match.end())
    noun = following[1] if following and not dimension and following[1] not in _NOT_COUNTED else ""
    folded = f"{match[0]} {noun}".strip()
    quoted = " ".join(written[: folded.count(" ") + 1]).strip(".,;:()[]`\"'")
    return Quantity(
        text=quoted if fold(quoted) == folded else folded,
        values=frozenset(value * _MULTIPLIERS.get(match["multiplier"], 1) for value in values),
        dimension=dimension,
        scale=scale,
        noun=noun,
        before=match.string[max(0, match.start() - 48) : match.start()],
        spelled=bool(match["words"]),
    )


def _values(match: re.Match[str]) -> set[Decimal]:
    if match["hour"]:
        hour = int(match["hour"])
        hour = hour % 12 + 12 * (match["half"] == "pm") if match["half"] else hour
        return {hour + Decimal(match["minute"] or 0) / 60}
    if match["words"]:
        parts = [_NUMBER_WORDS[word] for word in re.split("[ -]", match["words"]) if word in _NUMBER_WORDS]
        # "twenty-four" is one number, while "dois e três" is two.
        return {Decimal(sum(parts))} if parts[0] >= 20 else set(map(Decimal, parts))
    digits, values = match["digits"], set()
    if grouped := _GROUPED.fullmatch(digits):
        values.add(Decimal(digits.replace(grouped[1], "").replace(",", ".")))
    if re.fullmatch(r"\d+(?:[.,]\d+)?", digits) and not (grouped and digits.endswith("0")):
        values.add(Decimal(digits.replace(",", ".")))
    return values
