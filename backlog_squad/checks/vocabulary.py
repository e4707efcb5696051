"""The little words that are neither a code nor a thing counted, in English, Portuguese and Spanish."""

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.core.language_detection import language_of


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


FILLER = word_set("""
    a able all allow allows also an and any are as at be been being but by can could do does each every
    for from given has have i if in into is it its may me must my no not of on only or other others our
    shall should so such system than that the their them then there these they this those to user users
    today want was we were what when where which while who will with within would
    after before once otherwise unless until antes apos caso depois senao despues hasta
    ao aos apenas ate cada com como da dada dadas dado dados das de deve devem devera deverao dos e ela
    ele em entao entre essa esse esta estar este eu foi for ja mais mas meu meus minha minhas na nao nas
    nos o os ou outra outras outro outros para pela pelo permitir pode podem poder por possa possivel
    quando que quero se seja sem ser sera seu seus sistema sua suas tem ter toda todas todo todos um uma
    hoje usuario usuarios
    al con cuando debe deben debera del el en entonces es hoy la las lo los mi mis otros pero podra pueda
    puede quiero sin su sus un una y
""")

_FEWEST_TELLING_WORDS = 8


def is_translation(backlog: Backlog) -> bool:
    """Whether the backlog is in another language than its spec, so that they share few words."""
    text = "\n".join(requirement.text for requirement in backlog.requirements[:200])
    language = backlog.language.partition("-")[0]
    return len(text.split()) >= _FEWEST_TELLING_WORDS and language_of(text, also=language) != language
