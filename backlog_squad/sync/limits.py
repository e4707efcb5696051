"""Finds what Azure DevOps would refuse for its size, so that a publication does not stop half-way."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.capacity import LINK_LIMIT, TEXT_LIMIT
from backlog_squad.backlog.item import Item, utf16_length
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr, tr_list
from backlog_squad.core.spec import Requirement
from backlog_squad.core.text import shorten
from backlog_squad.formats.board import BoardItem
from backlog_squad.formats.marker import Field
from backlog_squad.sync.compare import Comparison, Step
from backlog_squad.sync.markup import text_html
from backlog_squad.sync.render import HTML, LINKS
from backlog_squad.sync.survey import Survey

_BORN_WITH = 3
"""The marker and two files. Azure's docs do not say whether they count as links, so here they do."""


def refuse_long_requirements(requirements: Iterable[Requirement]) -> None:
    """A Story quotes its requirements, so one that is too long by itself can never be published."""
    for requirement in requirements:
        if (length := utf16_length(text_html(requirement.text))) > TEXT_LIMIT:
            raise UsageError(
                tr(
                    "{id} takes {length:,} characters on the board, and Azure DevOps allows "
                    "{text_limit:,} in a field. Shorten it, or split it into several requirements.",
                    id=requirement.id,
                    length=length,
                    text_limit=TEXT_LIMIT,
                )
            )


def excesses(backlog: Backlog, seen: Survey, comparison: Comparison, steps: Mapping[str, Step]) -> list[str]:
    """A sentence for each field, comment or item that these steps would take past a limit."""
    items, keys = backlog.by_key(), seen.keys()
    linkable = seen.items.keys() | steps.keys()
    found: list[str] = []
    # Only additions count, since a link may be added before the one that it replaces is removed.
    added: Counter[str] = Counter()
    for key, step in steps.items():
        item, there = items[key], seen.items.get(key)
        values = step.values if there else comparison.wanted(item, linkable)
        texts = {"comment": step.comment} | {name.value: values.get(name, "") for name in HTML}
        found += _long_texts(item, texts)
        for name in LINKS:
            for other in set(values.get(name, "").split(",")) - _linked(there, name, keys) - {""}:
                added.update((key, other))
    for key, more in added.items():
        links = more + (seen.items[key].links if key in seen.items else _BORN_WITH)
        if links > LINK_LIMIT:
            found.append(
                tr(
                    "{named} would have {links:,} links, and Azure DevOps allows {link_limit:,}. "
                    "Remove some of its links on the board, or move some of its items elsewhere in a "
                    "plan.",
                    named=_named(items[key]),
                    links=links,
                    link_limit=LINK_LIMIT,
                )
            )
    return found


def parent_excess(parent: BoardItem | None, new_features: int) -> list[str]:
    if not parent or (links := parent.links + new_features) <= LINK_LIMIT:
        return []
    return [
        tr(
            "--parent {id} would have {links:,} links, and Azure DevOps allows {link_limit:,}. Name another.",
            id=parent.id,
            links=links,
            link_limit=LINK_LIMIT,
        )
    ]


def _long_texts(item: Item, texts: Mapping[str, str]) -> Iterator[str]:
    for name, text in texts.items():
        if (length := utf16_length(text)) > TEXT_LIMIT:
            yield (
                tr(
                    "The {name} of {named} would have {length:,} characters, and Azure DevOps allows "
                    "{text_limit:,}. Shorten {requirement_ids} in the spec, or the item in a plan.",
                    name=name,
                    named=_named(item),
                    length=length,
                    text_limit=TEXT_LIMIT,
                    requirement_ids=tr_list(item.requirement_ids),
                )
            )


def _linked(item: BoardItem | None, name: Field, keys: Mapping[str, str]) -> set[str]:
    return {keys.get(id_, "") for id_ in item.values.get(name, "").split(",")} if item else set()


def _named(item: Item) -> str:
    return f'{item.key} "{shorten(item.title, 50)}"'
