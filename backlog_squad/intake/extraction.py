"""From a document's text to its Spec."""

from dataclasses import replace

from backlog_squad.core.spec import Requirement, SetAside, Spec
from backlog_squad.intake.blocks import read_blocks
from backlog_squad.intake.bodies import gather
from backlog_squad.intake.definitions import find_definitions
from backlog_squad.intake.labels import split_at_labels
from backlog_squad.intake.language import language_of, reason
from backlog_squad.intake.naming import name_bodies, name_passages
from backlog_squad.intake.outline import find_headings, find_sections, take_title
from backlog_squad.intake.passages import Passage, cut
from backlog_squad.intake.vocabulary import Part


def extract(text: str) -> Spec:
    blocks = [piece for block in read_blocks(text) for piece in split_at_labels(block)]
    find_headings(blocks)
    title = take_title(blocks)
    sections = find_sections(blocks)
    bodies, taken = gather(blocks, sections, find_definitions(blocks, sections))
    passages = list(cut(blocks, sections, taken))
    if not bodies and all(passage.aside for _, passage in passages):
        # A spec that is all introduction says what it wants there.
        passages = [(at, replace(p, aside=None) if p.aside is Part.BACKGROUND else p) for at, p in passages]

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
            if isinstance(found, Passage) and found.aside and found.text != title
        ),
    )
