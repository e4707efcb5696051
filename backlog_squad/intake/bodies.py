"""How far the text of a requirement runs on after its id."""

from collections import Counter
from dataclasses import dataclass, field, replace

from backlog_squad.intake.blocks import FIELD, Block, looks_like_title, render, unwrap
from backlog_squad.intake.labels import Label
from backlog_squad.intake.sections import Section
from backlog_squad.intake.vocabulary import EXCLUDED, Part, is_field, obliges, part_named, refers_back


@dataclass(slots=True, eq=False)
class Body:
    label: Label
    head: Block
    section: str
    titled: bool
    """Its first block only names it, so the statement is still to come."""
    blocks: list[Block] = field(default_factory=list)

    @property
    def text(self) -> str:
        if self.head.kind == "row":
            return f"{self.label.rest}\n{render(map(_as_field, self.blocks))}".strip()
        head = replace(self.head, kind="paragraph", text=self.label.rest)
        return render([head, *map(_as_field, self.blocks)])


def _as_field(block: Block) -> Block:
    """A row of a form reads better as "Actor: Clerk"."""
    one_cell = sum(map(bool, block.cells)) == 1 and not block.cells[0]
    if block.kind != "row" or block.is_header or ((block.columns or len(block.cells) > 2) and not one_cell):
        return block
    return replace(block, kind="paragraph", text=": ".join(cell.rstrip(":") for cell in block.cells if cell))


def gather(
    blocks: list[Block], sections: list[Section], labels: dict[int, Label]
) -> tuple[dict[int, Body], set[int]]:
    """The body that starts at each position, and the positions of all that is in a body."""
    labels = _lifted(blocks, labels)
    per_table = Counter(blocks[at].table for at in labels)
    of_rules = {block.table for block in blocks if block.table and obliges(block.text, firmly=True)}
    bodies: dict[int, Body] = {}
    taken: set[int] = set()
    stack: list[Body] = []
    for at, (block, section) in enumerate(zip(blocks, sections, strict=True)):
        if block.aside and block.aside is not Part.CONTENTS:
            continue
        label = labels.get(at)
        introduces = at + 1 in labels and (block.is_header or block.text.endswith(":"))
        if block.is_header and block.table in of_rules and not blocks[at - 1].text.endswith(":"):
            introduces = introduces or not (stack and stack[-1].titled and stack[-1].head.kind != "item")
        while stack and not _continues(stack[-1], block, section, bool(label) or introduces):
            stack.pop()
        if label and label.id:
            path = section.above if block.kind == "heading" else section.path
            form = block.kind == "row" and (
                label.as_field or (per_table[block.table] == 1 and not block.columns)
            )
            titled = form or (
                block.kind != "row" and (not label.rest or label.as_field or _is_name(label.rest))
            )
            bodies[at] = Body(label, block, path, titled)
            stack.append(bodies[at])
        elif stack:
            stack[-1].blocks.append(replace(block, text=label.rest, kind="paragraph") if label else block)
        else:
            continue
        taken.add(at)
    return bodies, taken


def _is_name(text: str) -> bool:
    return looks_like_title(unwrap(text).split("\n")[0].rstrip(":"))


def _lifted(blocks: list[Block], labels: dict[int, Label]) -> dict[int, Label]:
    """A lone "ID: RF01" near the top of a section names all of it. It stays behind with no id."""
    owners: dict[int, list[int]] = {}
    owner = None
    for at, block in enumerate(blocks):
        if block.kind == "heading":
            owner = at
        elif at in labels and owner is not None and block.kind != "row":
            owners.setdefault(owner, []).append(at)
    lifted = dict(labels)
    for owner, (at, *others) in owners.items():
        label, heading = labels[at], blocks[owner]
        if (
            label.as_field
            and not others
            and at - owner <= 3
            and owner not in labels
            and not part_named(heading.text)
        ):
            lifted[owner] = replace(label, rest=heading.text)
            lifted[at] = replace(label, id="")
    return lifted


def _continues(body: Body, block: Block, section: Section, starts_another: bool) -> bool:
    head = body.head
    last = body.blocks[-1] if body.blocks else head
    if head.kind == "heading":
        return block.kind != "heading" or block.level > head.level
    if head.holds(block):
        return True
    if block.kind == "heading" or starts_another or section.part in EXCLUDED:
        return False
    if head.kind == "row":
        named = bool(block.cells) and (not block.cells[0] or is_field(block.cells[0]))
        runs_on = named and (not block.columns or block.text[:1].islower())
        return block.table == head.table and (body.titled or runs_on)
    field_name = FIELD.match(block.text)
    if head.kind == "item" and block.kind == "item":
        return bool(field_name) and (body.label.as_field or is_field(field_name[1] if field_name else ""))
    if block.kind != "paragraph":
        return True
    if head.kind == "item":
        return bool(field_name and is_field(field_name[1])) or (body.titled and last is head)
    if body.titled or block.depth or last.text.endswith(":") or field_name or refers_back(block.text):
        return True
    return not obliges(block.text)
