"""The few words that code, and not a model, puts on a board."""

_LANGUAGES = ("en", "pt", "es")
_PHRASES = {
    "title": ("Title", "Título", "Título"),
    "description": ("Description", "Descrição", "Descripción"),
    "criteria": ("Acceptance criteria", "Critérios de aceite", "Criterios de aceptación"),
    "estimate": ("Estimate", "Estimativa", "Estimación"),
    "priority": ("Priority", "Prioridade", "Prioridad"),
    "parent": ("Parent", "Item pai", "Elemento padre"),
    "predecessors": ("Predecessors", "Predecessores", "Predecesores"),
    "contract": ("Contract", "Contrato", "Contrato"),
    "files": ("Files to change", "Arquivos a alterar", "Archivos a modificar"),
    "new_files": ("Files to add", "Arquivos a criar", "Archivos a crear"),
    "done": ("Definition of done", "Definição de pronto", "Definición de terminado"),
    "assumptions": ("Assumptions", "Premissas", "Supuestos"),
    "questions": ("Open questions", "Questões em aberto", "Preguntas abiertas"),
    "how_to_answer": (
        'To answer, leave a comment such as "Answer {id}: your decision".',
        'Para responder, deixe um comentário como "Resposta {id}: sua decisão".',
        'Para responder, deja un comentario como "Respuesta {id}: tu decisión".',
    ),
    "answer": ("Answer", "Resposta", "Respuesta"),
    "decision": ("Decision", "Decisão", "Decisión"),
    "decisions": ("Decisions", "Decisões", "Decisiones"),
    "in_doubt": (
        "The requirement has changed since, so look at this decision again.",
        "O requisito mudou depois disso, então revise esta decisão.",
        "El requisito cambió después, así que revisa esta decisión.",
    ),
    "sources": ("Source requirements", "Requisitos de origem", "Requisitos de origen"),
    "requirements": ("Requirements", "Requisitos", "Requisitos"),
    "architecture": ("Architecture", "Arquitetura", "Arquitectura"),
    "see_note": (
        "The architecture note is attached to this item as {file}.",
        "A nota de arquitetura está anexada a este item como {file}.",
        "La nota de arquitectura está adjunta a este elemento como {file}.",
    ),
    "conflict": (
        "a person's edit was kept, so this item was not fully updated. This is what would have been written.",
        "a edição de uma pessoa foi mantida, por isso este item não foi todo atualizado. "
        "Isto é o que teria sido escrito.",
        "se mantuvo la edición de una persona, así que este elemento no se actualizó del todo. "
        "Esto es lo que se habría escrito.",
    ),
    "kept": (
        "the conflict was resolved, and the person's edit stays.",
        "o conflito foi resolvido, e a edição da pessoa foi mantida.",
        "se resolvió el conflicto, y se mantiene la edición de la persona.",
    ),
    "replaced": (
        "the conflict was resolved by replacing the person's edit. This is what it said.",
        "o conflito foi resolvido com a substituição da edição da pessoa. Isto é o que ela dizia.",
        "se resolvió el conflicto reemplazando la edición de la persona. Esto es lo que decía.",
    ),
    "obsolete": (
        "this item is obsolete: the backlog of the current spec no longer has it. Nothing was deleted.",
        "este item está obsoleto: o backlog da especificação atual não o contém mais. Nada foi excluído.",
        "este elemento está obsoleto: el backlog de la especificación actual ya no lo contiene. "
        "No se eliminó nada.",
    ),
    "rewritten": (
        "this Story changed after work on it had started.",
        "esta história mudou depois de o trabalho ter começado.",
        "esta historia cambió después de empezar el trabajo.",
    ),
    "adopted_changed": (
        "a requirement that this item answers for has changed. Its text is yours, so it was left as it is.",
        "um requisito que este item atende mudou. O texto é de vocês, por isso ficou como está.",
        "cambió un requisito que este elemento atiende. El texto es de ustedes, así que quedó como está.",
    ),
    "before": ("Before", "Antes", "Antes"),
    "now": ("Now", "Agora", "Ahora"),
    "renumbered": (
        "the spec was renumbered, so an old id in this item may now mean another requirement.",
        "a especificação foi renumerada, e um id antigo neste item pode agora ser de outro requisito.",
        "la especificación se renumeró, y un id antiguo en este elemento puede ser ahora de otro requisito.",
    ),
    "undone": (
        "the last change to this Story was undone.",
        "a última alteração desta história foi desfeita.",
        "se deshizo el último cambio de esta historia.",
    ),
    "revived": (
        "this item is no longer obsolete.",
        "este item deixou de estar obsoleto.",
        "este elemento ya no está obsoleto.",
    ),
}


def phrase(name: str, language: str) -> str:
    return _PHRASES[name][_LANGUAGES.index(language) if language in _LANGUAGES else 0]


def comment(name: str, language: str) -> str:
    """The prefix is how people, and the boards, tell our comments from theirs."""
    return f"<p>backlog-squad: {phrase(name, language)}</p>"
