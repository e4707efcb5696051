"""The words of a text that carry its meaning, in English, Portuguese and Spanish."""

import re
from collections import Counter
from functools import cache

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.core.text import words


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


FILLER = word_set("""
    a able all allow allows also an and any are as at be been being but by can could do does each every
    for from given has have i if in into is it its may me must my no not of on only or other others our
    shall should so such system than that the their them then there these they this those to user users
    want was we were what when where which while who will with within would
    ao aos apenas ate cada com como da dada dadas dado dados das de deve devem devera deverao dos e ela
    ele em entao entre essa esse esta estar este eu foi for ja mais mas meu meus minha minhas na nao nas
    nos o os ou outra outras outro outros para pela pelo permitir pode podem poder por possa possivel
    quando que quero se seja sem ser sera seu seus sistema sua suas tem ter toda todas todo todos um uma
    usuario usuarios
    al con cuando debe deben debera del el en entonces es la las lo los mi mis otros pero podra pueda
    puede quiero sin su sus un una y
""")

_TELLTALES = {
    "en": word_set("the and of with shall must should when"),
    "pt": word_set("o os e do da dos das ao em com nao um uma deve devera"),
    "es": word_set("el los las y del al con una debe debera cuando"),
}
_SYNONYMS = (
    "create add register criar cadastrar adicionar registrar crear añadir agregar",
    "edit update change modify editar atualizar alterar modificar actualizar",
    "delete remove excluir remover apagar deletar eliminar borrar",
    "view see read show display ver vê visualizar exibir mostrar",
)
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|_")


def content_words(text: str) -> list[str]:
    """Folded, with `orderId` and `order_id` taken apart."""
    return [word for word in words(_JOINT.sub(" ", text)) if word not in FILLER]


def stems(text: str) -> set[str]:
    """Cut so short that "criar" meets "criação". Too many meetings only make a check more lenient."""
    return {word.removesuffix("s")[:4] for word in content_words(text) if len(word) > 1}


def is_translation(backlog: Backlog) -> bool:
    """Whether the backlog is in another language than its spec, so that they share few words."""
    seen = Counter(word for requirement in backlog.requirements[:200] for word in words(requirement.text))
    scores = {language: sum(seen[word] for word in telltales) for language, telltales in _TELLTALES.items()}
    best = max(scores.values())
    return best > max(2, seen.total() / 20) and best > 2 * scores.get(backlog.language.partition("-")[0], 0)


def with_synonyms(found: set[str]) -> set[str]:
    """Adds the everyday synonyms of these stems: a Story may say "remove" for the spec's "delete"."""
    return found.union(*(group for group in _synonym_stems() if not group.isdisjoint(found)))


@cache
def _synonym_stems() -> list[set[str]]:
    return [stems(group) for group in _SYNONYMS]
