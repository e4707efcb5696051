"""Numbers in words, in English, Portuguese and Spanish: "a hundred and twenty", "dois mil e quinhentos"."""

import re
from collections.abc import Iterable

_VALUES = {
    word: value
    for value, spellings in {
        0: "zero cero", 1: "one um uma un una uno", 2: "two dois duas dos twice", 3: "three tres",
        4: "four quatro cuatro", 5: "five cinco", 6: "six seis", 7: "seven sete siete",
        8: "eight oito ocho", 9: "nine nove nueve", 10: "ten dez diez", 11: "eleven onze",
        12: "twelve doze doce", 13: "thirteen treze trece", 14: "fourteen catorze quatorze catorce",
        15: "fifteen quinze quince", 16: "sixteen dezesseis dieciseis", 17: "seventeen dezessete diecisiete",
        18: "eighteen dezoito dieciocho", 19: "nineteen dezenove diecinueve", 20: "twenty vinte veinte",
        21: "veintiun veintiuno veintiuna", 22: "veintidos", 23: "veintitres", 24: "veinticuatro",
        25: "veinticinco", 26: "veintiseis", 27: "veintisiete", 28: "veintiocho", 29: "veintinueve",
        30: "thirty trinta treinta", 40: "forty quarenta cuarenta", 50: "fifty cinquenta cincuenta",
        60: "sixty sessenta sesenta", 70: "seventy setenta", 80: "eighty oitenta ochenta",
        90: "ninety noventa", 100: "cem cien cento ciento",
    }.items()
    for word in spellings.split()
} | {
    stem + ending: value
    for value, stems in {
        200: "duzent doscient", 300: "trezent trescient", 400: "quatrocent cuatrocient",
        500: "quinhent quinient", 600: "seiscent seiscient", 700: "setecent setecient",
        800: "oitocent ochocient", 900: "novecent novecient",
    }.items()
    for stem in stems.split()
    for ending in ("os", "as")
}  # fmt: skip


def any_of(choices: Iterable[str]) -> str:
    return "|".join(sorted(choices, key=len, reverse=True))


def _among(values: range) -> str:
    return rf"(?:{any_of(word for word, value in _VALUES.items() if value in values)})\b"


_AND = "(?: and| e| y)? "
_DIGIT = _among(range(1, 10))
_BELOW_100 = f"(?:{_among(range(20, 100, 10))}(?:-|{_AND}){_DIGIT}|{_among(range(100))})"
# The lookaheads keep "between one hundred and two hundred" as two numbers.
_HUNDREDS = rf"(?:(?:a|{_DIGIT}) hundred\b|{_among(range(100, 1000))})(?:{_AND}{_BELOW_100}(?! hundred))?"
_BELOW_1000 = f"(?:{_HUNDREDS}|{_BELOW_100})"
_THOUSANDS = rf"(?:(?:a|{_BELOW_1000}) )?(?:thousand|mil)\b(?:{_AND}{_BELOW_1000}(?! (?:thousand|mil)\b))?"
_PAIR = f"{_DIGIT} (?:and|e|y) {_DIGIT}"

IN_WORDS = f"(?:{_THOUSANDS}|{_PAIR}|{_BELOW_1000})"
"""A pattern for folded text."""
NUMBER_WORDS = (*_VALUES, "a", "thousand", "mil")
"""What a number in words can start with."""


def values_of(phrase: str) -> set[int]:
    """Of what `IN_WORDS` matched. "Twenty-four" is one number, while "dois e três" is two."""
    said = re.split("[ -]", phrase)
    if re.fullmatch(_PAIR, phrase):
        return {_VALUES[said[0]], _VALUES[said[-1]]}
    thousands = rest = 0
    for word in said:
        if word in ("thousand", "mil"):
            thousands, rest = rest or 1, 0
        elif word == "hundred":
            rest = (rest or 1) * 100
        else:
            rest += _VALUES.get(word, 0)
    return {thousands * 1000 + rest}
