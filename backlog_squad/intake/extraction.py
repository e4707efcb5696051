"""From a document's text to its Spec."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from backlog_squad.core.spec import SECTION_SEPARATOR, Requirement, Role, SetAside, Spec
from backlog_squad.intake.blocks import as_blocks, render
from backlog_squad.intake.bodies import gather
from backlog_squad.intake.definitions import find_definitions
from backlog_squad.intake.labels import put_ids_first, split_at_labels
from backlog_squad.intake.language import language_of, reason
from backlog_squad.intake.naming import name_bodies, name_passages
from backlog_squad.intake.passages import Passage, cut
from backlog_squad.intake.sections import find_headings, find_sections
from backlog_squad.intake.title import take_title
from backlog_squad.intake.tree import Document
from backlog_squad.intake.vocabulary import Part, obliges, part_named, product_acts

_CONTEXT = (Part.BACKGROUND, Part.PEOPLE, Part.RISKS)


def extract(documents: Sequence[Document], roles: Mapping[str, Role]) -> Spec:
    whole = [block for document in documents for block in as_blocks(document.nodes)]
    text = "\n\n".join("#" * block.level + " " * bool(block.level) + render([block]) for block in whole)
    blocks = [piece for block in whole for piece in split_at_labels(block)]
    put_ids_first(blocks)
    title = take_title(blocks)
    find_headings(blocks)
    sections = find_sections(blocks)
    bodies, taken = gather(blocks, sections, find_definitions(blocks, sections))
    passages = list(cut(blocks, sections, taken))
    if not bodies:
        passages = _restored(passages, _may_be_the_only_mention)
        if all(passage.aside for _, passage in passages):
            passages = _restored(passages, _says_something)

    placed = sorted([*name_bodies(bodies), *name_passages(passages)], key=lambda pair: pair[0])
    language = language_of("\n".join(block.text for block in blocks if block.kind != "code"))
    return Spec(
        title=title,
        language=language,
        text=text,
        requirements=tuple(found for _, found in placed if isinstance(found, Requirement)),
        set_aside=tuple(
            SetAside(text=found.text, reason=reason(found.aside, found.section, language))
            for _, found in placed
            if isinstance(found, Passage)
            and found.aside
            and (found.aside, found.text) != (Part.TITLE_BLOCK, title)
        ),
    )


def _restored(
    passages: list[tuple[int, Passage]], wanted: Callable[[Passage], bool]
) -> list[tuple[int, Passage]]:
    return [(at, replace(found, aside=None) if wanted(found) else found) for at, found in passages]


def _may_be_the_only_mention(passage: Passage) -> bool:
    """Where nothing has an id, a feature may be named only in the schedule or the introduction."""
    if passage.aside not in _CONTEXT:
        return passage.aside is Part.SCHEDULE
    heading = passage.section.rpartition(SECTION_SEPARATOR)[2]
    if passage.aside is Part.BACKGROUND and not part_named(heading):
        return True
    return product_acts(passage.text) or (passage.aside is Part.PEOPLE and obliges(passage.text))


def _says_something(passage: Passage) -> bool:
    """The last resort before a spec is refused."""
    sentence = passage.text.endswith(".") and len(passage.text.split()) > 3
    return passage.aside is Part.BACKGROUND or (passage.aside is Part.LAYOUT and sentence)
