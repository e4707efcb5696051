"""Gives each requirement an id that is unique in its spec, without losing any of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count

from backlog_squad.backlog.versions import meaning
from backlog_squad.core.messages import tr, tr_list
from backlog_squad.core.spec import wording
from backlog_squad.core.text import digest, words
from backlog_squad.intake.inline import is_struck
from backlog_squad.intake.labels import without_ids
from backlog_squad.intake.outline import Piece
from backlog_squad.intake.vocabulary import Part, obliges

_DIGITS = 6


def name_bodies(bodies: list[Piece]) -> dict[Piece, str]:
    """An id defined twice is a repeat, a summary with its detail, or another rule."""
    places: dict[str, list[Piece]] = defaultdict(list)
    for body in bodies:
        id_ = _own_id(body)
        if is_struck(body.text):
            _set_aside(body, id_, Part.STRUCK)
        else:
            places[id_].append(body)
    names = {}
    for id_, same in places.items():
        kept = _without_repeats(same) if len(same) > 1 else same if same[0].text else []
        for body in set(same).difference(kept):
            _set_aside(body, id_, Part.REPEAT if kept else Part.LAYOUT)
        if (
            len({_form(body) for body in kept}) == len(kept) > 1
            and len({body.head.section.source for body in kept}) == 1
        ):
            main, *others = sorted(kept, key=lambda body: (body.head.kind == "row", _form(body)))
            said = set(main.text.split("\n"))
            main.text = "\n".join(
                [main.text, *(line for body in others for line in body.text.split("\n") if line not in said)]
            )
            for body in others:
                body.text, body.aside = id_, Part.REPEAT
            kept = [main]
        spare = (name for number in count(2) if (name := f"{id_}-{number}") not in places)
        for body in kept:
            names[body] = id_ if body is kept[0] else next(spare)
    return names


def shared_ids(names: dict[Piece, str]) -> dict[Piece, str]:
    """The documents' own id, for each requirement that has it in common with another."""
    uses = Counter(map(_own_id, names))
    return {body: _own_id(body) for body in names if uses[_own_id(body)] > 1}


def sharing_warnings(shared: dict[Piece, str], names: dict[Piece, str]) -> Iterator[str]:
    """One for each pair of documents, since two that both count from RF01 share most of their ids."""
    first: dict[str, str] = {}
    between: dict[tuple[str, str], list[Piece]] = defaultdict(list)
    for body, id_ in shared.items():
        if (source := body.head.section.source) != first.setdefault(id_, source):
            between[source, first[id_]].append(body)
    for (source, other), bodies in between.items():
        ids = tr_list([shared[body] for body in bodies], 5)
        yield (
            tr(
                "{other} and {source} both define {ids}. They are kept apart, as in {shared} and {names}.",
                other=other,
                source=source,
                ids=ids,
                shared=shared[bodies[0]],
                names=names[bodies[0]],
            )
        )


def _own_id(body: Piece) -> str:
    return body.head.label.id if body.head.label else ""


def _set_aside(body: Piece, id_: str, part: Part) -> None:
    body.text, body.aside = f"{id_} {body.text}".strip(), part


def _form(body: Piece) -> tuple[str, ...]:
    return body.head.kind, *body.head.columns


def _without_repeats(same: list[Piece]) -> list[Piece]:
    main = max(
        same, key=lambda body: (obliges(body.text), bool(body.text), not _is_matrix_row(body), len(body.text))
    )
    said = " ".join(words(main.text))
    main_name = " ".join(words(without_ids(main.text.partition("\n")[0])))
    seen = {meaning(main.text)}
    kept = []
    for body in same if main.text else ():
        # Only a name can be a repeat by being part of the main text: a shorter rule is another rule.
        name = " ".join(words(without_ids(body.text)))
        cites = not obliges(body.text) and f"{said} ".startswith(f"{name} ".lstrip())
        # In another document, "Register customer" is not short for "Register customer company".
        cites = cites and (body.head.section.source == main.head.section.source or name in ("", main_name))
        traces = _is_matrix_row(body) and _form(body) != _form(main) and without_ids(body.text) != body.text
        if body is main or not (meaning(body.text) in seen or cites or traces):
            kept.append(body)
            seen.add(meaning(body.text))
    return kept


def _is_matrix_row(body: Piece) -> bool:
    head = body.head
    terse = all(len(words(without_ids(cell))) <= 4 for cell in head.cells)
    return head.kind == "row" and not head.children and terse and not obliges(head.text)


def name_passages(passages: list[Piece]) -> dict[Piece, str]:
    """An id comes from the wording alone. The section counts only where two passages say the same.

    A passage that was set aside on a guess gets an id too, but never takes one from a requirement.
    """
    said = {
        one: (wording(one.text), _unnumbered(one.section))
        for one in passages
        if not one.aside or one.is_guess
    }
    live, guessed = [one for one in said if not one.aside], [one for one in said if one.aside]
    first: dict[str, tuple[bool, str]] = {}
    for one, (says, where) in said.items():
        first[says] = min(first.get(says, (True, where)), (bool(one.aside), where))
    keys: dict[Piece, str] = {}
    meanings: dict[str, str] = {}
    uses: Counter[str] = Counter()
    for one in (*live, *guessed):
        says, where = said[one]
        key = says if first[says][1] == where else digest(says, where)
        # `wording` cannot tell a + b from a - b.
        if meanings.setdefault(key, exact := meaning(one.text)) != exact:
            key = digest(key, exact)
        uses[key] += 1
        keys[one] = key if uses[key] == 1 else digest(key, str(uses[key]))
    among_live = Counter(keys[one][:_DIGITS] for one in live)
    among_all = Counter(key[:_DIGITS] for key in keys.values())
    return {
        one: f"P-{key if (among_all if one.aside else among_live)[key[:_DIGITS]] > 1 else key[:_DIGITS]}"
        for one, key in keys.items()
    }


def _unnumbered(section: str) -> str:
    return " ".join(word for word in words(section) if not word.isdigit())
