"""Which language a spec is in, and the reasons for setting text aside in that language."""

import re
from collections import Counter

from backlog_squad.intake.vocabulary import Part

_COMMON_WORDS = {
    "en": "the and of to is are with shall must should be that for can when by from each",
    "pt": "o os do da dos das em no na não um uma com ao é deve deverá pode pelo pela seu sua usuário e",
    "es": "el los las del en y un una con al es debe deberá puede su sus usuario la lo",
}
_REASONS = {
    Part.OUT_OF_SCOPE: ("Out of scope", "Fora do escopo", "Fuera del alcance"),
    Part.FUTURE: ("Left for later", "Deixado para depois", "Dejado para más adelante"),
    Part.GLOSSARY: ("Glossary", "Glossário", "Glosario"),
    Part.HISTORY: ("Document history", "Histórico do documento", "Historial del documento"),
    Part.CONTENTS: ("Table of contents", "Sumário", "Índice"),
    Part.REFERENCES: ("References", "Referências", "Referencias"),
    Part.TRACEABILITY: ("Traceability", "Rastreabilidade", "Trazabilidad"),
    Part.BACKGROUND: ("Background", "Contexto", "Contexto"),
    Part.PEOPLE: ("Audience and stakeholders", "Público e interessados", "Público e interesados"),
    Part.QUESTIONS: ("Open question", "Questão em aberto", "Pregunta abierta"),
    Part.PLANNING: ("Project planning", "Planejamento do projeto", "Planificación del proyecto"),
    Part.TITLE_BLOCK: ("Title block", "Identificação do documento", "Identificación del documento"),
    Part.LAYOUT: ("Caption or page layout", "Legenda ou diagramação", "Rótulo o maquetación"),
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
    return max(_COMMON_WORDS, key=lambda code: sum(counts[word] for word in _COMMON_WORDS[code].split()))


def reason(part: Part, section: str, language: str) -> str:
    phrase = _REASONS[part][list(_COMMON_WORDS).index(language)]
    return phrase if section in ("", phrase) else f"{phrase}: {section}"
