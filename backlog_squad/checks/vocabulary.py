"""The little words that are neither a code nor a thing counted, in English, Portuguese and Spanish."""

from collections import Counter

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.core.text import words


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


FILLER = word_set("""
    a able all allow allows also an and any are as at be been being but by can could do does each every
    for from given has have i if in into is it its may me must my no not of on only or other others our
    shall should so such system than that the their them then there these they this those to user users
    today want was we were what when where which while who will with within would
    ao aos apenas ate cada com como da dada dadas dado dados das de deve devem devera deverao dos e ela
    ele em entao entre essa esse esta estar este eu foi for ja mais mas meu meus minha minhas na nao nas
    nos o os ou outra outras outro outros para pela pelo permitir pode podem poder por possa possivel
    quando que quero se seja sem ser sera seu seus sistema sua suas tem ter toda todas todo todos um uma
    hoje usuario usuarios
    al con cuando debe deben debera del el en entonces es hoy la las lo los mi mis otros pero podra pueda
    puede quiero sin su sus un una y
""")

_TELLTALES = {
    "en": word_set("the and of with shall must should when"),
    "pt": word_set("o os e do da dos das ao em com nao um uma deve devera"),
    "es": word_set("el los las y del al con una debe debera cuando"),
}


def is_translation(backlog: Backlog) -> bool:
    """Whether the backlog is in another language than its spec, so that they share few words."""
    seen = Counter(word for requirement in backlog.requirements[:200] for word in words(requirement.text))
    scores = {language: sum(seen[word] for word in telltales) for language, telltales in _TELLTALES.items()}
    best = max(scores.values())
    return best > max(2, seen.total() / 20) and best > 2 * scores.get(backlog.language.partition("-")[0], 0)
