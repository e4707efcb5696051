"""Gives each requirement an id that is unique in its spec, without losing any of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count

from backlog_squad.backlog.versions import meaning
from backlog_squad.core.spec import Requirement, wording
from backlog_squad.core.text import digest, words
from backlog_squad.intake.bodies import Body
from backlog_squad.intake.inline import is_struck
from backlog_squad.intake.labels import without_ids
from backlog_squad.intake.passages import Passage
from backlog_squad.intake.vocabulary import Part, obliges

Placed = tuple[int, Requirement | Passage]
"""A position in the document, and a requirement or else a passage that is set aside."""

_DIGITS = 6


def name_bodies(bodies: dict[int, Body]) -> Iterator[Placed]:
    """An id that is defined twice is a repeat, a summary with its detail, or a second requirement."""
    texts = {at: body.text for at, body in bodies.items()}
    places: dict[str, list[int]] = defaultdict(list)
    for at, body in bodies.items():
        if is_struck(texts[at]):
            yield at, Passage(f"{body.label.id} {texts[at]}", body.section, Part.STRUCK)
        else:
            places[body.label.id].append(at)
    for id_, same in places.items():
        kept = _without_repeats(same, bodies, texts) if len(same) > 1 else same
        for at in set(same).difference(kept[: len(kept) if texts[kept[0]] else 0]):
            aside = Part.REPEAT if texts[kept[0]] else Part.LAYOUT
            yield at, Passage(f"{id_} {texts[at]}".strip(), bodies[at].section, aside)
        if len({_form(bodies[at]) for at in kept}) == len(kept) > 1:
            main, *others = sorted(kept, key=lambda at: (bodies[at].head.kind == "row", _form(bodies[at])))
            said = set(texts[main].split("\n"))
            more = (line for at in others for line in texts[at].split("\n") if line not in said)
            texts[main] = "\n".join([texts[main], *more])
            yield from ((at, Passage(id_, bodies[at].section, Part.REPEAT)) for at in others)
            kept = [main]
        spare = (name for number in count(2) if (name := f"{id_}-{number}") not in places)
        for at in filter(texts.get, kept):
            name = id_ if at == kept[0] else next(spare)
            yield at, Requirement(id=name, text=texts[at], section=bodies[at].section)


def _form(body: Body) -> tuple[str, ...]:
    return body.head.kind, *body.head.columns


def _without_repeats(same: list[int], bodies: dict[int, Body], texts: dict[int, str]) -> list[int]:
    main = max(same, key=lambda at: (obliges(texts[at]), not _is_matrix_row(bodies[at]), len(texts[at])))
    said = " ".join(words(texts[main]))
    seen = {meaning(texts[main])}
    kept = []
    for at in same:
        body, text = bodies[at], texts[at]
        # Only a name can be a repeat by being part of the main text: a shorter rule is another rule.
        name = " ".join(words(without_ids(text)))
        cites = not obliges(text) and f"{said} ".startswith(f"{name} ".lstrip())
        traces = _is_matrix_row(body) and _form(body) != _form(bodies[main]) and without_ids(text) != text
        if at == main or not (meaning(text) in seen or cites or traces):
            kept.append(at)
            seen.add(meaning(text))
    return kept


def _is_matrix_row(body: Body) -> bool:
    head = body.head
    terse = all(len(words(without_ids(cell))) <= 4 for cell in head.cells)
    return head.kind == "row" and not body.blocks and terse and not obliges(head.text)


def name_passages(passages: list[tuple[int, Passage]]) -> Iterator[Placed]:
    """An id comes from the wording alone. The section counts only where two passages say the same."""
    said = [(wording(passage.text), _unnumbered(passage)) for _, passage in passages]
    first: dict[str, str] = {}
    for (says, where), (_, passage) in zip(said, passages, strict=True):
        if not passage.aside:
            first[says] = min(first.get(says, where), where)
    keys = [says if first.get(says) == where else digest(says, where) for says, where in said]
    # `wording` cannot tell a + b from a - b, and such passages are no repeats of each other.
    meanings: dict[str, str] = {}
    for n, (key, (_, passage)) in enumerate(zip(keys, passages, strict=True)):
        if not passage.aside and meanings.setdefault(key, exact := meaning(passage.text)) != exact:
            keys[n] = digest(key, exact)
    live = {key for key, (_, passage) in zip(keys, passages, strict=True) if not passage.aside}
    clashes = Counter(key[:_DIGITS] for key in live)
    for key, (at, passage) in zip(keys, passages, strict=True):
        if passage.aside or key not in live:
            yield at, Passage(passage.text, passage.section, passage.aside or Part.REPEAT)
            continue
        live.remove(key)
        id_ = f"P-{key if clashes[key[:_DIGITS]] > 1 else key[:_DIGITS]}"
        yield at, Requirement(id=id_, text=passage.text, section=passage.section, labelled=False)


def _unnumbered(passage: Passage) -> str:
    return " ".join(word for word in words(passage.section) if not word.isdigit())
