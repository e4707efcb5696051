"""Warnings about how Stories are put: generic personas, several goals in one, and near-duplicates."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

from backlog_squad.backlog.finding import Finding
from backlog_squad.backlog.item import Item
from backlog_squad.checks.vocabulary import content_words, word_set
from backlog_squad.core.text import fold, words

SIMILAR = 0.8
"""The share of their words that two Stories have in common when they count as nearly the same."""
_COMPARED_PER_WORD = 16

_WANT = (
    r"(?:i (?:\w+ |do not |don['’]t )?(?:want|need|would like|can|expect|able)|i['’](?:d like|m able)"
    r"|i \w+ be able"
    r"|(?:eu |yo )?(?:quero|desejo|preciso|gostaria|quiero|deseo|necesito))"
)
_NARRATIVE = re.compile(
    rf"\b(?:as|como|enquanto) (?:an? |the |uma? |una? |o |el |la )?(.{{1,120}}?),? {_WANT}\b"
)
_GOAL_END = re.compile(
    r"[.;](?: |$)|\bso that\b|, so\b|\bso i\b|\bin order to\b|, para\b|\bpara que\b|\ba fim de\b"
)
_BENEFIT_BY_INFINITIVE = re.compile(r"\bpara (?:nao |no )?\w+[aei]r\b")
_SUBORDINATE = re.compile(r"\b(?:that|which|who|when|if|by|where|whether|while|que|quando|cuando|sem|sin)\b")
_GENERIC = re.compile(
    r"(?:(?:end|regular|normal|generic|system|app|application)[ -])?"
    r"(?:user|system|person|actor|someone|usuari[oa]|utilizador|sistema|pessoa|persona|ator)s?"
    r"(?:\(a\)| final| comum| of the (?:system|app|application)| d\w+ (?:la )?(?:sistema|app|aplica\w+))?"
)
_JOINED = re.compile(
    r"\b(?:and|e|y) (?:(?:also|then|to|be able to|tambem|depois|tambien|luego|poder) )*(\w+)"
)
# Only verbs that are seldom nouns: "and report" or "and schedule" is as often a second object.
_ENGLISH_VERBS = word_set("""
    add allow approve assign attach browse cancel choose configure create define delete download edit enter
    export find generate get give import invite keep maintain make manage modify notify pay print publish
    receive register reject remove save see select send share submit track update upload validate view
""")
_INFINITIVE = re.compile(r"\w{2,}[aei]r(?:l[oa]s?|se)?|ver")
_NOT_INFINITIVES = word_set(
    "lugar celular titular similar particular qualquer cualquier mulher mujer lider par"
)


@dataclass(frozen=True)
class _Narrative:
    persona: str
    goal: str


def check_wording(stories: list[Item], language: str) -> Iterator[Finding]:
    english = language.startswith("en")
    narratives = {story.key: _narrative(story.description) for story in stories}
    for story in stories:
        narrative = narratives[story.key]
        if narrative is None:
            if language.partition("-")[0] in ("en", "pt", "es"):
                yield _warning("generic_persona", "The description does not say who wants this Story.", story)
            continue
        if _GENERIC.fullmatch(narrative.persona):
            message = f'The persona "{narrative.persona}" could be anyone: name the role that benefits.'
            yield _warning("generic_persona", message, story)
        if second := _second_goal(narrative.goal, english):
            message = f'The goal holds a second action ("{second}"): consider a Story for each.'
            yield _warning("compound_story", message, story)
    gists = [_gist(story, narratives[story.key]) for story in stories]
    for later, earlier in _similar_pairs(gists):
        twin = stories[earlier]
        message = f'Story {twin.key} ("{twin.title}") says nearly the same: merge them, or tell them apart.'
        yield _warning("near_duplicate", message, stories[later], twin)


def _warning(code: str, message: str, *stories: Item) -> Finding:
    return Finding(kind="warning", code=code, message=message, keys=tuple(story.key for story in stories))


def _narrative(description: str) -> _Narrative | None:
    opening = fold(description.strip()[:800].partition("\n\n")[0].partition("\n- ")[0].replace("*", ""))
    if not (match := _NARRATIVE.search(opening)):
        return None
    goal = _GOAL_END.split(opening[match.end() :], maxsplit=1)[0]
    return _Narrative(match[1], _BENEFIT_BY_INFINITIVE.split(goal, maxsplit=1)[0])


def _second_goal(goal: str, english: bool) -> str | None:
    """A second verb after the first has had its object. "Add and edit rooms" is one piece of work."""
    main = _SUBORDINATE.split(goal, maxsplit=1)[0]
    for match in _JOINED.finditer(main):
        verb = match[1]
        infinitive = _INFINITIVE.fullmatch(verb) and verb not in _NOT_INFINITIVES
        is_verb = verb in _ENGLISH_VERBS if english else infinitive
        if is_verb and len(content_words(main[: match.start()])) >= 2:
            return " ".join(main[match.start() :].split()[:5])
    return None


def _gist(story: Item, narrative: _Narrative | None) -> set[str]:
    """A negation is kept: it makes the same words another Story."""
    text = (
        f"{story.title} {f'{narrative.persona} {narrative.goal}' if narrative else story.description[:400]}"
    )
    negations = {"not", "nao", "without", "sem", "sin"}.intersection(words(text))
    return {
        word.removesuffix("s")[:6] if word.isalpha() else word for word in content_words(text)
    } | negations


def _similar_pairs(gists: list[set[str]]) -> Iterator[tuple[int, int]]:
    """Each gist with one earlier gist that is SIMILAR, by position.

    Two such sets must share one of the few rarest words of each, so only those are indexed. A word
    remembers its latest Stories alone, which keeps the work linear even when all read alike.
    """
    uses = Counter(word for gist in gists for word in gist)
    index: dict[str, deque[int]] = defaultdict(lambda: deque(maxlen=_COMPARED_PER_WORD))
    for n, gist in enumerate(gists):
        rarest = sorted(gist, key=lambda word: (uses[word], word))[
            : len(gist) - ceil(len(gist) * SIMILAR) + 1
        ]
        for earlier in sorted({m for word in rarest for m in index[word]}):
            if len(gist & gists[earlier]) >= SIMILAR * len(gist | gists[earlier]):
                yield n, earlier
                break
        for word in rarest:
            index[word].append(n)
