"""From documents to their Spec, in steps that are blind to the format."""

from collections.abc import Iterator, Mapping, Sequence

from backlog_squad.core.language_detection import language_of
from backlog_squad.core.spec import SECTION_SEPARATOR, Requirement, Role, SectionRole, SetAside, Spec
from backlog_squad.intake.bodies import bodies, gather, take_asides
from backlog_squad.intake.contents import mark_contents
from backlog_squad.intake.ids import find_ids, lift_ids
from backlog_squad.intake.naming import name_bodies, name_passages, shared_ids, sharing_warnings
from backlog_squad.intake.outline import Branch, Piece, descend, lines
from backlog_squad.intake.passages import mitigations, passages
from backlog_squad.intake.roles import Roles, role_of
from backlog_squad.intake.shapes import product_acts
from backlog_squad.intake.structure import nest
from backlog_squad.intake.tidying import branches_of, tidy
from backlog_squad.intake.title import take_title
from backlog_squad.intake.tree import Document
from backlog_squad.intake.vocabulary import BUILT, Part, obliges, part_named, reason


def extract(documents: Sequence[Document], roles: Mapping[str, Role]) -> Spec:
    sections = Roles(roles)
    roots: list[Branch] = []
    titles: list[str] = []
    markdown: list[str] = []
    for document in documents:
        branches = branches_of(document.nodes)
        _number(branches)
        branches = tidy(branches)
        mark_contents(branches)
        titles.append(take_title(branches, document.title, is_first=not roots))
        root = nest(branches)
        root.text = document.title if roots else ""
        sections.assign(root, document.source, titles[-1])
        roots.append(root)
        markdown += _as_markdown(document, root)
    sections.check()
    _number(roots)
    prose = (block for block in descend(roots) if block.kind != "code" and not block.section.is_ignored)
    language = language_of("\n".join(block.text for block in prose))
    title = titles[0] if titles else ""

    find_ids(roots)
    labelled, others = _cut(roots)
    if not labelled:
        _keep_only_mentions(others, roots)
    names = name_bodies(labelled)
    shared = shared_ids(names)
    names |= name_passages(others)
    pieces = sorted([*labelled, *others], key=lambda piece: piece.head.order)
    return Spec(
        title=title,
        language=language,
        text="\n\n".join(markdown),
        requirements=tuple(
            Requirement(
                id=names[piece],
                text=piece.text,
                section=piece.section,
                labelled=bool(piece.head.label),
                source=piece.head.section.source,
                shared_id=shared.get(piece, ""),
            )
            for piece in pieces
            if not piece.aside
        ),
        set_aside=tuple(
            SetAside(
                text=piece.text,
                reason=reason(piece.aside, piece.section, language),
                section=piece.section,
                source=piece.head.section.source,
                id=names.get(piece, ""),
                is_context=role_of(piece.aside) == "context" and not piece.head.section.is_ignored,
            )
            for piece in pieces
            if piece.aside and (piece.aside, piece.text, piece.section) != (Part.TITLE_BLOCK, title, "")
        ),
        sections=tuple(dict.fromkeys(_section_roles(roots, language))),
        warnings=tuple(sharing_warnings(shared, names)),
    )


def _number(branches: list[Branch]) -> None:
    for order, block in enumerate(descend(branches), 1):
        block.order = order


def _as_markdown(document: Document, root: Branch) -> Iterator[str]:
    """As it was written, without what is hidden or what the user said to ignore.

    The tree has been rearranged, so its blocks are found in the document by the numbers that they had there.
    """
    ignored = {block.order for block in descend(root.children) if block.section.is_ignored} - {0}

    def shown(branches: list[Branch]) -> list[Branch]:
        for branch in branches:
            branch.children = shown(branch.children)
        return [one for one in branches if one.order not in ignored and (one.text or one.children)]

    written = branches_of(document.nodes)
    _number(written)
    if document.title and not root.section.is_ignored:
        yield f"# {document.title}"
    for branch in shown(written):
        if branch.aside is not Part.HIDDEN:
            yield f"{'#' * branch.level} ".lstrip() + "\n".join(lines([branch]))


def _cut(roots: list[Branch]) -> tuple[list[Piece], list[Piece]]:
    """The requirements that have ids, and everything else."""
    labelled: list[Piece] = []
    others: list[Piece] = []
    for root in roots:
        others += take_asides(root, in_bodies=True)
        lift_ids(root)
        gather(root)
        labelled += bodies(root)
        others += take_asides(root, in_bodies=False)
        others += passages(root)
    return labelled, others


def _keep_only_mentions(pieces: list[Piece], roots: list[Branch]) -> None:
    """Where nothing has an id, a feature may be named only in the schedule or the introduction."""
    answers = set().union(*map(mitigations, roots))
    for piece in pieces:
        heading = piece.section.rpartition(SECTION_SEPARATOR)[2]
        subsection = (
            piece.aside is Part.BACKGROUND and heading and not part_named(heading) and heading[-1] != "?"
        )
        acts = piece.aside in (Part.BACKGROUND, Part.PEOPLE, Part.RISKS) and product_acts(piece.text)
        may = piece.aside is Part.PEOPLE and obliges(piece.text)
        if piece.is_guess and (
            piece.aside is Part.SCHEDULE or subsection or acts or may or piece.head in answers
        ):
            piece.aside = None
    # The last resort before a spec is refused.
    for piece in pieces if all(piece.aside for piece in pieces) else ():
        sentence = piece.aside is Part.LAYOUT and piece.text.endswith(".") and len(piece.text.split()) > 3
        if (sentence or piece.aside is Part.BACKGROUND) and not piece.head.section.is_closed:
            piece.aside = None


def _section_roles(branches: list[Branch], language: str, in_body: bool = False) -> Iterator[SectionRole]:
    """A requirement and its parts are no sections, unless the user has named them."""
    for branch in branches:
        section, inside = branch.section, in_body or bool(branch.label)
        is_page = branch.kind == "heading" and branch.text and not branch.level
        if (branch.names_section or is_page) and (section.given or not inside):
            yield SectionRole(
                section=section.path,
                source=section.source,
                role=role_of(section.part),
                reason=reason(section.part, "", language)
                if section.part and section.part not in BUILT
                else "",
                given=bool(section.given),
            )
        yield from _section_roles(branch.children, language, inside)
