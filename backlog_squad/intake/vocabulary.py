"""The words by which specs in English, Portuguese and Spanish name their parts.

Patterns are matched against folded text: lower case, with no accents.
"""

import re
from enum import StrEnum

from backlog_squad.core.text import fold


class Part(StrEnum):
    """What a piece of a spec is. All but the first are reasons to set it aside."""

    REQUIREMENTS = "requirements"
    OUT_OF_SCOPE = "out_of_scope"
    FUTURE = "future"
    GLOSSARY = "glossary"
    HISTORY = "history"
    CONTENTS = "contents"
    REFERENCES = "references"
    TRACEABILITY = "traceability"
    BACKGROUND = "background"
    PEOPLE = "people"
    QUESTIONS = "questions"
    RISKS = "risks"
    SCHEDULE = "schedule"
    TITLE_BLOCK = "title_block"
    LAYOUT = "layout"
    COMMENT = "comment"
    IMAGE = "image"
    STRUCK = "struck"
    REPEAT = "repeat"


EXCLUDED = {Part.OUT_OF_SCOPE, Part.FUTURE}
"""Not to be built, even where it has an id and says "shall"."""
LISTINGS = {Part.GLOSSARY, Part.HISTORY, Part.CONTENTS, Part.REFERENCES, Part.TRACEABILITY}
"""Where an id is a mention."""

_OF_DOCUMENT = (
    r"(?: (?:of th(?:e|is)|d[oe]|de[sl]|dest[ea]|desse|de este) (?:documento?|proje[ct]+o?|proyecto))?"
)
_THIS_RELEASE = (
    r"(?: (?:for|of|in|d[oa]|dest[ae]|nest[ae]|para|del?|en) "
    r"(?:\w+ )?(?:mvp|v\d+|release|version|versao|phase"
    r"|fase|proje[ct]+o?|proyecto|entrega|now|produ[ct]+o?|sistema)(?: \d+)*)?"
)
_NAMES = {
    Part.OUT_OF_SCOPE: (
        r"(?:(?:items|itens|features|requirements|requisitos|funcionalidades|explicitly|what is"
        r"|o que esta) )?"
        r"(?:out of scope|outside (?:the )?scope|not in scope|non ?goals?|non ?requirements?|not included"
        r"|exclusions|scope exclusions|won ?t (?:have|do)|not doing"
        r"|fora d[eo] escopo|fora d[eo] ambito|nao escopo"
        r"|escopo negativo|escopo nao contemplado|nao (?:objetivos|requisitos|inclui|inclus[oa]s?|contempla)"
        r"|nao faz(?:em)? parte do escopo|exclusoes(?: d[eo] escopo)?|requisitos (?:inversos|excluidos)"
        r"|fuera del? (?:alcance|ambito)|no (?:objetivos|incluye|incluidos?)|exclusiones"
        r"|what we (?:are not|re not|will not|won t) (?:build|do)(?:ing)?|o que o sistema nao (?:faz|fara))"
        + _THIS_RELEASE
    ),
    Part.FUTURE: (
        r"future (?:work|enhancements?|improvements?|features|requirements|considerations|releases|versions"
        r"|scope|ideas|extensions|phases)|(?:deferred|postponed) (?:requirements|features|items)"
        r"|future|futuro|deferred|post? mvp(?: features)?"
        r"|(?:requisitos|trabalhos|trabajos?|melhorias|mejoras|funcionalidades|evolucoes|versoes|versiones"
        r"|lineas|fases) futur[oa]s?|futuras (?:melhorias|mejoras|versoes|versiones|funcionalidades)"
    ),
    Part.GLOSSARY: (
        r"glossary(?: of terms)?|glos+ario(?: de term(?:in)?os)?|definitions|definicoes|definiciones"
        r"|acronyms|acronimos|siglas|abbreviations|abrevia(?:turas|coes|ciones)|terminolog(?:y|ia)"
        r"|terms|termos|terminos|conventions|convencoes|convenciones"
    ),
    Part.HISTORY: (
        r"(?:revision|version|change|document) (?:history|log|control)|changelog|revisions|revisoes"
        r"|(?:historico|historial|controle?|registro) (?:d[eoa]s?|del) (?:revis(?:ao|oes|ion|iones)"
        r"|vers(?:ao|oes|ion|iones)|documento)|(?:historico|historial|controle?) de (?:alteracoes|mudancas"
        r"|cambios)|history|historico|historial|sign ?offs?|revisiones"
        r"|(?:document )?approvals?|aprovacoes|aprobaciones"
    ),
    Part.CONTENTS: r"(?:table of )?contents|toc|sumario|indice|(?:tabla de )?contenidos?|conteudo",
    Part.REFERENCES: (
        r"references|referencias(?: bibliograficas)?|bibliogra(?:phy|fia)"
        r"|(?:applicable|related|reference) documents|documentos (?:relacionados|de referencia)"
    ),
    Part.TRACEABILITY: (
        r"(?:requirements? )?traceability(?: matrix)?"
        r"|(?:matriz de )?(?:rastreabilidade|trazabilidad)(?: de requisitos)?"
    ),
    Part.BACKGROUND: (
        r"(?:introduction|introducao|introduccion|background|(?:business )?contexto?|contextualizacao"
        r"|antecedentes|motivation|motivacao|motivacion|justificativa|justificacion|purpose|proposito"
        r"|finalidade|(?:the |o |el )?problema?|problem statement|opportunity|oportunidade?|executive summary"
        r"|(?:resumo|sumario) executivo|resumen ejecutivo|current (?:state|situation)|situacao atual"
        r"|situacion actual|conclusions?|conclusao|conclusiones|consideracoes finais)" + _OF_DOCUMENT + "|"
        r"(?:objetivos?|visao geral|organizacao|estrutura|estructura) (?:do|deste|del) documento"
        r"|document (?:overview|purpose|conventions)|about this document|sobre (?:o projeto|este documento)"
    ),
    Part.PEOPLE: (
        r"stakeholders|(?:user )?personas|(?:target|intended) (?:audience|users)|partes interes+adas"
        r"|(?:descricao do )?publico (?:alvo|objetivo)|interes+ados|authors|autores"
    ),
    Part.QUESTIONS: (
        r"(?:open|outstanding|unresolved) (?:questions|issues|points)"
        r"|(?:questoes|perguntas|duvidas|pontos) (?:em aberto|abert[oa]s|pendentes)"
        r"|(?:preguntas|cuestiones|dudas) (?:abiertas|pendientes)"
    ),
    Part.RISKS: r"(?:project )?risks|riscos|riesgos|mitigations?|mitigac(?:ao|oes|ion|iones)",
    Part.SCHEDULE: r"(?:(?:project|mvp) )?(?:timeline|milestones)|cronograma|marcos|hitos",
}
_PARTS = {part: re.compile(names) for part, names in _NAMES.items()}
_REQUIREMENTS = re.compile(
    r"\b(?:requirements?|requisitos?|requerim(?:i)?entos?|features|funcionalidades|functionality|rules|regras"
    r"|reglas|user stories|historias de usuario|use cases|casos de uso|constraints|restricoes|restricciones"
    r"|scope|escopo|alcance|assumptions|premissas|supuestos|functions|funcoes|funciones)\b"
)
_ALSO_A_FEATURE = re.compile(
    r"history|historico|historial|conteudo|contenidos?|indice|term(?:s|os|inos)|timeline|cronograma|personas"
    r"|aut(?:hors|ores)|revis\w+|definicoes|exclus\w+|risks|riscos|riesgos|milestones|sign ?offs?"
    r"|approvals?|aprovacoes|aprobaciones|contents|references|referencias|marcos|hitos"
    r"|rastreabilidade|trazabilidad|traceability|.* (?:alteracoes|mudancas|cambios)|(?:version|change) \w+"
    r"|sumario|conven\w+|futur[eo]|deferred"
)
_FIELD = re.compile(
    r"(?:descri(?:ption|cao|pcion)|a[ct]+or(?:e?s)?|(?:pre|pos|post) ?condi\w+|fluxos?|flujos?|trigger"
    r"|(?:main|basic|normal|alternat\w+|exception) (?:flows?|scenarios?|paths?)"
    r"|acceptance (?:criteria|scenarios)"
    r"|criterios? de acei?p?t\w+|priori(?:ty|dade?)|rationale|entradas?|saidas?|salidas?|inputs?|outputs?"
    r"|excep?(?:tions|coes|ciones)|user story|notes?|notas?|observac\w+|status|estado|source|origem|name|nome"
    r"|nombre|title|titulo|depend\w+|examples?|exemplos?|ejemplos?|requerimentos especiais)"
    r"(?: (?:principal|basico|normal|alternativos?|de \w+|do caso de uso))?"
)
_METADATA = re.compile(
    r"(?:(?:document|doc|last|ultima|data d[ae]|fecha de|feature|product|nome do) )?"
    r"(?:vers(?:ion|ao)|date|data|fecha|aut(?:hors?|ora?|ores)|status|estado|created|updated|modified|owner"
    r"|revis(?:ion|ao)|branch|proje[ct]+o?|proyecto|cliente?|name|title|titulo|responsa[bv]\w+|reviewers?"
    r"|atualizacao|actualizacion|criacao|(?:prepared|approved|reviewed) by|(?:elaborado|aprovado) por"
    r"|target release|epic|designer|developers|qa)"
    r"(?: ?[:|]| v?\d)"
)
_MUST = (
    r"shall|must|should|i (?:want|need|would like)|eu preciso|necesito|quisiera"
    r"|deve(?:m|ra|rao|ria)?|quero|gostaria|obrigatori[oa]|quiero"
    r"|debe(?:n|ra|ran|ria)?|(?:tem|tiene|tienen|tendra) que|required to|permitira"
)
_MAY = (
    r"cannot|can|may(?! \d)|(?:needs?|has|have|able) to|pode(?:m|ra|rao)?|precisam?|tem de|permit(?:e|ir)"
    r"|pueden?|podran?"
)
_FIRM_OBLIGATION = re.compile(rf"\b(?:{_MUST})\b")
_OBLIGATION = re.compile(rf"\b(?:{_MUST}|{_MAY})\b")
_EXCEPTION = re.compile(
    r"(?:\b(?:but|however|nevertheless|though|although|mas|porem|contudo|entretanto|no entanto|todavia|embora"
    r"|ainda assim|mesmo assim|pero|sin embargo|no obstante|aunque)\b"
    r"|^\W*(?:note|nota|obs|observac\w+|importante?|atenc\w+)\.? ?:)"
    r"[^.;]{0,120}?\b(?:must|shall|(?:needs?|has|have) to|deve(?:m|ra|rao)?|precisam?|debe(?:n|ra|ran)?"
    r"|(?:tem|tienen?) (?:que|de))\b"
)
_ABOUT_THE_DOCUMENT = re.compile(
    r"(?:this|[en]+s[st][ea]|en est[ea]|[oae]l? presente) "
    r"(?:(?:sub)?section|chapter|appendix|prd|srs|documento?|secao|seccion|capitulo|anexo)\b[^.]{0,40}?"
    r"\b(?:descri|descre|specif|e?specific|defin|a?present|list|cont[aei]|cover|provid|outlin|deta[il]|document"
    r"|summar|analy|mostrar|resum|explain|explic|introdu|organi|is |tem |tiene )[^.]*\.?"
)
_PRODUCT_ACTS = re.compile(
    r"(?:^|[.:;,] )(?:the|o|a|el|la) (?:new |nov[oa] |nuev[oa] )?"
    r"(?:system|app|application|platform|software|sistema|aplicativo|aplicacao|aplicacion|plataforma) "
    r"(?!a[ct]+ual|legado|antig|is |was |e |es |era )|\b(?:we will|we.ll|vamos|iremos) "
)
_SUBJECT = re.compile(r"(?:the|an?|each|every|all|users|os?|as|uma?|cada|tod[oa]s?|el|l[ao]s?|una?) [a-z]")
_DENIAL = re.compile(r"\b(?:not?|never|nao|nunca|nem|fora|fuera|outside|out of|exclu\w+)\b|n['’]t\b")
_CAPTION = re.compile(r"(?:figur[ea]|fig\.|table|tab[e]?la|quadro|imagem?) \d+(?:[-.]\w+)*(?:$|[.:]| [-–—])")
_DANGLING = re.compile(
    r"(?:[,(/&]|\b(?:and|or|of|in|to|by|see|per|the|with|from|for|than|as|under|on|at|a|an|e|ou|de|d[oa]s?|em"
    r"|n[oa]s?|aos?|os?|ver|vide|veja|conforme|pel[oa]|com|para|por|que|y|en|el|la|del|al|con|segun|vease"
    r"|requirement|requisito|rule|regra|regla|section|secao|seccion|clause|item|version|versao))$"
)
_REFERS_BACK = re.compile(
    r"(?:it|its|this|these|that|they|such|otherwise|in (?:that|this) case|however|also|for example|el[ea]s?"
    r"|n?es[st][ea]s?|isso|isto|caso contrario|alem disso|porem|por exemplo|dich[oa]s?|en es[et]+e? caso"
    r"|ademas|de lo contrario|given|dado)\b"
)
_NUMBERING = re.compile(r"^\W*(?:(?:appendix|apendice|anexo) \w+\W+|\d[\d.]*\W*|(?:[ivx]+|[a-z])[.)] )?")
_NAME_LIMIT = 100


def _bare(heading: str) -> str:
    """Without its number, its emoji and what it says in brackets."""
    return _NUMBERING.sub("", re.sub(r"\([^()]*\)", "", fold(heading)))


def _spaced(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name))


def part_named(heading: str) -> Part | None:
    """The whole heading must say so: "Order history" and "Scope and exclusions" are not set aside."""
    if len(heading) > _NAME_LIMIT:
        return None
    bare = _bare(heading)
    names = filter(None, map(_spaced, re.split(r"[,/&:]| (?:and|e|y|[-–—]) ", bare)))
    parts = [next((part for part, known in _PARTS.items() if known.fullmatch(name)), None) for name in names]
    if parts and all(parts):
        return parts[0]
    return Part.REQUIREMENTS if _REQUIREMENTS.search(bare) else None


def may_name_a_feature(heading: str) -> bool:
    """Among the requirements, "History" is a screen and "Rastreabilidade" a quality."""
    return bool(_ALSO_A_FEATURE.fullmatch(_spaced(_bare(heading))))


def is_field(name: str) -> bool:
    """Whether it names a slot in a requirement's or a use case's form, as "Preconditions" does."""
    return len(name) <= _NAME_LIMIT and bool(_FIELD.fullmatch(_spaced(_bare(name))))


def is_metadata(text: str) -> bool:
    return bool(_METADATA.match(fold(text[:_NAME_LIMIT])))


def obliges(text: str, *, firmly: bool = False) -> bool:
    """Whether it says what must or may happen. Many requirements do not, so its absence proves little."""
    return bool((_FIRM_OBLIGATION if firmly else _OBLIGATION).search(fold(text)))


def makes_an_exception(text: str) -> bool:
    """As in "Other currencies are out, but each price must carry its currency code"."""
    return bool(_EXCEPTION.search(fold(text)))


def narrates(text: str) -> bool:
    """Whether it is a sentence such as "The clerk scans each box.", and not a name or a citation."""
    return text.endswith(".") and len(text.split()) > 3 and bool(_SUBJECT.match(fold(text[:20])))


def product_acts(text: str) -> bool:
    """Whether it tells what will be built, as in "The app sends a reminder" or "We will add search"."""
    return bool(_PRODUCT_ACTS.search(fold(text)))


def denies(text: str) -> bool:
    return bool(_DENIAL.search(fold(text)))


def only_presents(text: str) -> bool:
    """Whether it is a caption, or one sentence about the document itself."""
    if len(text) > 2 * _NAME_LIMIT or obliges(text, firmly=True):
        return False
    return bool(_ABOUT_THE_DOCUMENT.fullmatch(fold(text)) or _CAPTION.match(fold(text)))


def dangles(line: str) -> bool:
    """Whether a sentence cannot end here, so that an id or a number on the next line continues it."""
    return not line[-1:].isupper() and bool(_DANGLING.search(fold(line[-20:])))


def refers_back(text: str) -> bool:
    return text[:1].islower() or bool(_REFERS_BACK.match(fold(text[:30])))
