"""What a spec would change, as Markdown for a pull request. Others' text stays text."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote

from backlog_squad.backlog.impact import RequirementEdit
from backlog_squad.backlog.item import ItemType
from backlog_squad.backlog.passage_names import name_of, place_of, with_names
from backlog_squad.formats.check import Affected, CheckResult
from backlog_squad.reports.markdown import inline, listing
from backlog_squad.reports.markup import is_web_address
from backlog_squad.reports.wording import labels_in

Labels = dict[str, Any]


def impact_document(result: CheckResult) -> str:
    return "\n\n".join(_document(result, labels_in(result.backlog.language))) + "\n"


def _document(result: CheckResult, say: Labels) -> Iterator[str]:
    check = say["check"]
    yield f"# {check['title']}: {inline(result.backlog.name)}"
    if not result.would_change:
        yield check["nothing"]
    if not result.published:
        yield check["unpublished"]
    if result.refusal:
        yield f"> **{check['refused']}** {inline(result.refusal)}"
    if kinds := Counter(edit.kind for edit in result.edits):
        yield " · ".join(f"{say['check_kind'][kind]}: {count}" for kind, count in kinds.items())
    yield from listing(say["warnings"], map(inline, result.warnings))
    if result.edits:
        yield f"## {say['requirements']}"
    for edit in result.edits:
        yield from _requirement(edit, say)
    if result.affected:
        yield f"## {check['items']}"
        yield "\n".join(_table(result.affected, say))
    requirements = {requirement.id: requirement for requirement in result.backlog.requirements}
    decisions = (f"{with_names(each.subject, requirements)}: {each.signed}" for each in result.in_doubt)
    yield from listing(say["progress"]["in_doubt"], map(inline, decisions))
    yield from listing(check["unfinished"], map(inline, result.unfinished))


def _requirement(edit: RequirementEdit, say: Labels) -> Iterator[str]:
    names = dict.fromkeys(place_of(side) for side in (edit.old, edit.new) if side)
    yield f"### {say['check_kind'][edit.kind]}: {inline(' → '.join(names))}"
    if not any(each.part in ("words", "citation") for each in edit.parts):
        yield _quoted(edit.latest.text)
    for each in edit.parts:
        yield say["check_part"][each.part]
        for label, text in (("before", each.old), ("after", each.new)):
            yield f"> **{say['check'][label]}**  \n{_quoted(text or '—')}"


def _table(affected: Iterable[Affected], say: Labels) -> Iterator[str]:
    """A Task has a row only if somebody has touched it. The others are counted with their Story."""
    check = say["check"]
    yield f"| {check['item']} | {say['requirements']} | {check['effect']} | {check['notes']} |"
    yield "| --- | --- | --- | --- |"
    rows: list[Affected] = []
    tasks: Counter[str | None] = Counter()
    for each in affected:
        if each.change.item.type is ItemType.TASK and not each.marks:
            tasks[each.change.item.parent_key] += 1
        else:
            rows.append(each)
    for each in rows:
        item, found = each.change.item, each.on_board
        name = f"{say['type'][item.type]} #{found.id}"
        link = f"[{name}]({quote(found.url, safe=':/?=&%#')})" if is_web_address(found.url) else name
        cells = (
            f"{link} {inline(each.title)}",
            inline(", ".join(name_of(edit.latest) for edit in each.change.edits)),
            say["check_outcome"][each.change.effect]
            + (f" ({say['tasks']}: {tasks[item.key]})" if tasks[item.key] else ""),
            ", ".join(f"**{say['check_mark'][mark]}**" for mark in each.marks),
        )
        yield f"| {' | '.join(cells)} |"


def _quoted(text: str) -> str:
    """Lines and indents are kept, since an edit may only move a point under another."""
    lines = (line.expandtabs(4) for line in text.splitlines() if line.strip())
    return "  \n".join(f"> {'&nbsp;' * (len(line) - len(line.lstrip()))}{inline(line)}" for line in lines)
