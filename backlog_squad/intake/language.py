"""Which language a spec is in, and the reasons for setting text aside in that language."""

import re
from collections import Counter

from backlog_squad.core.spec import GLOSSARY_REASONS
from backlog_squad.intake.vocabulary import Part

_COMMON_WORDS = {
    "en": "the and of to is are with shall must should be that for can when by from each",
    "pt": "o os do da dos das em no na um uma com ao é deve deverá pode pelo pela seu usuário e cadastrar",
    "es": "el los las del en y un una con al es debe deberá puede su sus usuario la lo",
}
_SPELLINGS = {"pt": re.compile("[ãõçê]|dade$|ório"), "es": re.compile("ñ|ión$|dad$|ciones$")}
_REASONS = {
    Part.OUT_OF_SCOPE: ("Out of scope", "Fora do escopo", "Fuera del alcance"),
    Part.FUTURE: ("Left for later", "Deixado para depois", "Dejado para más adelante"),
    Part.GLOSSARY: GLOSSARY_REASONS,
    Part.HISTORY: ("Document history", "Histórico do documento", "Historial del documento"),
    Part.CONTENTS: ("Table of contents", "Sumário", "Índice"),
    Part.REFERENCES: ("References", "Referências", "Referencias"),
    Part.TRACEABILITY: ("Traceability", "Rastreabilidade", "Trazabilidad"),
    Part.BACKGROUND: ("Background", "Contexto", "Contexto"),
    Part.PEOPLE: ("Audience and stakeholders", "Público e interessados", "Público e interesados"),
    Part.QUESTIONS: ("Open question", "Questão em aberto", "Pregunta abierta"),
    Part.RISKS: ("Risks", "Riscos", "Riesgos"),
    Part.SCHEDULE: ("Schedule", "Cronograma", "Cronograma"),
    Part.TITLE_BLOCK: ("Title block", "Identificação do documento", "Identificación del documento"),
    Part.LAYOUT: (
        "Lead-in, caption or layout",
        "Chamada, legenda ou diagramação",
        "Entrada, rótulo o maquetación",
    ),
    Part.COMMENT: ("Comment or page margin", "Comentário ou margem", "Comentario o margen"),
    Part.IMAGE: ("Image, not read", "Imagem, não lida", "Imagen, no leída"),
    Part.STRUCK: ("Struck out", "Texto riscado", "Texto tachado"),
    Part.REPEAT: (
        "Repeats or cites a requirement",
        "Repete ou cita um requisito",
        "Repite o cita un requisito",
    ),
}


def language_of(text: str) -> str:
    """English when nothing speaks for another."""
    counts = Counter(word[0] for word in re.finditer(r"\w+", text.lower()))
    votes = {code: sum(counts[word] for word in common.split()) for code, common in _COMMON_WORDS.items()}
    for code, spelling in _SPELLINGS.items():
        votes[code] += sum(count for word, count in counts.items() if spelling.search(word))
    return max(votes, key=votes.__getitem__)


def reason(part: Part, section: str, language: str) -> str:
    phrase = _REASONS[part][list(_COMMON_WORDS).index(language)]
    return phrase if section in ("", phrase) else f"{phrase}: {section}"
