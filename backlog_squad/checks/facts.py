"""The numbers, codes, field names and paths of a requirement survive in its Stories."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.coverage import covering
from backlog_squad.backlog.decision import decided_on, in_force
from backlog_squad.backlog.finding import Finding
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.backlog.mentions import Mentions
from backlog_squad.checks.codes import Code, codes, is_called, squeeze, without_asides
from backlog_squad.checks.limits import states_limit
from backlog_squad.checks.passages import statements
from backlog_squad.checks.quantities import Quantities, Quantity, read_quantities
from backlog_squad.checks.scenarios import read_criteria
from backlog_squad.checks.vocabulary import is_translation
from backlog_squad.checks.worked_examples import WorkedExamples
from backlog_squad.core.messages import tr, tr_list, tr_plural
from backlog_squad.core.text import fold, shorten, words

_POINTER = re.compile(
    r"\b(?:sections?|secao|seccao|seccion|chapter|capitulo|clause|clausula|item|items|itens|step|passo|paso"
    r"|figure|figura|fig|table|tabela|tabla|page|pagina|annex|anexo|appendix|requirements?|requisitos?|rule"
    r"|regra|regla|story|phase|fase|issue|see|ver|vide|art|artigo)\.? (?:[\d.]+(?:,| and| e| y| to| a) )*$"
    r"|\b(?:figur[ea]|table|tabela|tabla) \d+-$|§ ?$|[a-z¤][-_/]$"
)
_JSON_NAME = re.compile(r'"(\w+)"\s*:')
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
_LISTED = 12


@dataclass(frozen=True)
class Fact:
    text: str
    kept: bool
    firm: bool
    """Its absence is certainly a loss, and not perhaps a rewording."""


@dataclass(frozen=True)
class Source:
    """A requirement, or a decision on some."""

    name: str
    ids: tuple[str, ...]


Traced = tuple[Source, list[Item], list[Fact]]


def fact_retention(backlog: Backlog) -> tuple[int, int]:
    """How many facts reach a Story, and how many there are. A requirement with no Story keeps none."""
    kept = [fact.kept for _, _, facts in trace_facts(backlog) for fact in facts]
    return sum(kept), len(kept)


def check_facts(backlog: Backlog) -> Iterator[Finding]:
    for source, stories, facts in trace_facts(backlog):
        if not stories or not all(story.checkable for story in stories):
            continue
        for firm in (True, False):
            lost = [f'"{shorten(fact.text, 60)}"' for fact in facts if not fact.kept and fact.firm is firm]
            if lost:
                missing = tr_plural(
                    "{source} says {facts}, which is missing from the criteria, description and contract of "
                    "its Story.",
                    "{source} says {facts}, which is missing from the criteria, description and contract of "
                    "its Stories.",
                    len(stories),
                    source=source.name,
                    facts=tr_list(lost, _LISTED),
                )
                doubt = "" if firm else " " + tr("It may only have been worded another way.")
                yield Finding(
                    kind="error" if firm else "warning",
                    code="lost_fact",
                    message=missing + doubt,
                    keys=tuple(story.key for story in sorted(stories, key=lambda story: not story.editable)),
                    requirement_ids=source.ids,
                )


def trace_facts(backlog: Backlog) -> Iterator[Traced]:
    """Each requirement and decision, its Stories, and its facts as judged over all of those together."""
    spec = _SpecWords(backlog)
    citing = covering(backlog.items)
    texts = {story.key: _StoryText(story, spec) for story in backlog.live(ItemType.STORY)}
    decided = decided_on(backlog.decisions)

    def traced(source: Source, said: Sequence[str], overruled: Collection[str] = ()) -> Traced:
        stories = list({story.key: story for id_ in source.ids for story in citing[id_]}.values())
        facts: dict[str, Fact] = {}
        for fact in _facts(source, said, [texts[story.key] for story in stories], spec, overruled):
            facts.setdefault(fold(fact.text), fact)
        return source, stories, list(facts.values())

    for requirement in backlog.wanted():
        # "60 days" in a decision may stand in the place of the requirement's "30 days".
        overruled = {q.dimension for d in decided.get(requirement.id, ()) for q in read_quantities(d.text)}
        yield traced(Source(requirement.id, (requirement.id,)), spec.statements[requirement.id], overruled)
    for decision in in_force(backlog.decisions):
        if not decision.in_doubt:
            name = (
                tr("The answer to {id}", id=decision.subject)
                if decision.question
                else tr("The decision on {id}", id=decision.subject)
            )
            yield traced(
                Source(name, decision.requirement_ids), statements(spec.mentions.removed(decision.text))
            )


class _SpecWords:
    """What only the whole spec can tell about a word."""

    def __init__(self, backlog: Backlog) -> None:
        self.language = backlog.language
        self.translated = is_translation(backlog)
        self.mentions = Mentions(requirement.id for requirement in backlog.requirements)
        self.statements = {
            requirement.id: statements(self.mentions.removed(requirement.text))
            for requirement in backlog.requirements
        }
        self._uses = Counter(
            code
            for said in self.statements.values()
            for code in {code for statement in said for code in codes(statement)}
        )
        self._tokens = {token for r in backlog.requirements for token in re.findall(r"\w+", r.text)}

    def names_the_product(self, code: Code) -> bool:
        """As in "The ACME_App shall", which opens one requirement after another."""
        return self._uses[code] >= max(6, len(self.statements) / 3)

    def may_be_emphasis(self, code: Code) -> bool:
        return code.text.isalpha() and code.text.isupper() and code.text.lower() in self._tokens


class _StoryText:
    def __init__(self, story: Item, spec: _SpecWords) -> None:
        mentions = spec.mentions
        self._criteria, self._spec = story.criteria, spec
        self._prose = mentions.removed("\n".join([story.title, story.description, story.criteria]))
        self._text = f"{self._prose}\n{mentions.removed(story.contract)}"
        self.contract_fields = set(_JSON_NAME.findall(story.contract))

    @cached_property
    def quantities(self) -> Quantities:
        # Read both as written and as a requirement is, where "5" may end a line and "s" start the next.
        return Quantities("\n".join(dict.fromkeys([*self._text.splitlines(), *statements(self._prose)])))

    def scenarios_of(self, source: Source) -> Iterator[str]:
        mentions = self._spec.mentions
        for scenario in read_criteria(self._criteria, self._spec.language).scenarios:
            if not set(source.ids).isdisjoint(mentions.named(scenario.title, scenario.tags)):
                yield mentions.removed(scenario.steps)

    @cached_property
    def _words(self) -> set[str]:
        apart = _JOINT.sub(" ", self._text)
        return {squeeze(word).removesuffix("s") for word in {*words(self._text), *words(apart)}}

    @cached_property
    def _squeezed(self) -> str:
        return squeeze(self._text)

    def holds(self, code: Code) -> bool:
        if code.kind == "path" and is_called(code.text, self._text):
            return True
        squeezed = squeeze(code.text)
        # A short word turns up by chance inside others: "AA" in "para a aprovação".
        short = len(squeezed) < 5 and squeezed.isalpha() and code.text.isalpha()
        return squeezed.removesuffix("s") in self._words or (not short and squeezed in self._squeezed)


def _facts(
    source: Source, said: Sequence[str], texts: list[_StoryText], spec: _SpecWords, overruled: Collection[str]
) -> Iterator[Fact]:
    rule = "\n".join(said)
    examples = cache(lambda: WorkedExamples(rule, (s for text in texts for s in text.scenarios_of(source))))
    for quantity in filter(_is_fact, read_quantities(rule)):
        kept = any(quantity in text.quantities for text in texts) or examples().apply(quantity)
        yield Fact(quantity.text, kept, _is_firm(quantity) and quantity.dimension not in overruled)

    # A contract is in English whatever the spec's language, and code cannot translate its field names.
    in_english = spec.language.startswith("en") and not spec.translated
    fields_translated = not in_english and any(text.contract_fields for text in texts)
    for code in dict.fromkeys(code for statement in said for code in codes(without_asides(statement))):
        translated = {"field": fields_translated or spec.translated, "code": spec.translated, "path": False}
        # Two letters are often spelled out: "IA" becomes "inteligência artificial".
        reworded = translated[code.kind] or (len(code.text) == 2 and code.text.isalpha())
        if not (reworded or spec.may_be_emphasis(code) or spec.names_the_product(code)):
            yield Fact(code.text, any(text.holds(code) for text in texts), firm=True)


def _is_firm(quantity: Quantity) -> bool:
    # A Story may say "the end of the day" for midnight, and test a date by the days on each side of it.
    if quantity.dimension == "date" or (quantity.dimension == "clock" and quantity.loose):
        return False
    if quantity.loose and not states_limit(quantity):
        return False
    return bool(quantity.dimension or (quantity.noun and not quantity.spelled) or states_limit(quantity))


def _is_fact(quantity: Quantity) -> bool:
    if quantity.loose:
        # "One year" is an amount, while "a day" and "um dia" may be any day.
        meant = quantity.text.lower().startswith("one ") or states_limit(quantity)
        return quantity.dimension == "clock" or bool(quantity.dimension and meant)
    if quantity.spelled:
        counted = quantity.noun and max(quantity.values) > 1
        return bool(quantity.dimension or counted or states_limit(quantity))
    if quantity.dimension:
        return True
    return not _POINTER.search(quantity.before) and max(quantity.values) > 1
