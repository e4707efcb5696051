"""The backlog as one Markdown document, for a wiki or a pull request. Others' text stays text."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from backlog_squad.backlog.item import Item
from backlog_squad.core.text import printable, without_emphasis
from backlog_squad.reports.markup import blocks
from backlog_squad.reports.view import Trace, View

_INLINE_MARK = re.compile(r"[\\`*<\[|~$]|(?<!\w)_|_(?!\w)|&(?=#?\w+;)|#$")
_BLOCK_MARK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[#>+=:-]))")
_ACTIVE = re.compile(r"<[A-Za-z/!?]|\][(:]|```|~~~")


def markdown_document(view: View) -> str:
    return "\n\n".join(filter(None, _document(view))) + "\n"


def _document(view: View) -> Iterator[str]:
    say, backlog, coverage = view.labels, view.backlog, view.coverage
    yield f"# {inline(backlog.name)}"
    testing, errors = view.testing, len(view.result.errors())
    tested = f"{len(testing.tested)} / {coverage.total}" if view.criteria else say["not_checked"]
    yield (
        f"{say['proved']}: {tested} · "
        + (f"{say['kind']['error']}: {errors} · " if errors else "")
        + f"{say['status'][view.result.status]} · {say['covered']}: {coverage.covered} / {coverage.total}"
    )
    for label, ids in (("untested", testing.untested), ("in_doubt", testing.in_doubt)):
        if ids and view.criteria:
            yield f"**{say[label]}**: {inline(', '.join(map(view.name, ids)))}"
    yield from (f"> **{say[notice]}** {say[f'{notice}_detail']}" for notice in view.notices)
    yield from listing(say["problems"], map(inline, view.result.problems))
    yield from listing(say["warnings"], map(inline, view.result.warnings))
    yield from listing(say["gaps"], (_passage(id_, view) for id_ in coverage.missing))
    for kind, findings in view.findings.items():
        entries = (inline(f"{f.message} ({', '.join(f.keys)})" if f.keys else f.message) for f in findings)
        yield from listing(say["kind"][kind], entries)
    for tree in view.live_trees():
        for depth, item in tree:
            yield from _item(item, depth, view)
    yield f"## {say['matrix']}"
    header = f"| {say['requirement']} | {say['stories_and_scenarios']} |\n| --- | --- |"
    yield "\n".join([header, *(_trace(trace, view) for trace in view.matrix)])
    if backlog.note.strip():
        yield f"## {say['note']}"
        yield _note(backlog.note)
    dismissed = (f"{_passage(id_, view)} ({inline(why)})" for id_, why in backlog.dismissed.items())
    yield from listing(say["by_agents"], dismissed)
    reclaimed = (f"{_passage(id_, view)} ({inline(why)})" for id_, why in backlog.reclaimed.items())
    yield from listing(say["reclaimed"], reclaimed)
    aside = (passage for passage in backlog.set_aside if passage.id not in backlog.reclaimed)
    yield from listing(say["by_code"], (inline(f"{p.text} ({p.reason})") for p in aside))


def _item(item: Item, depth: int, view: View) -> Iterator[str]:
    say = view.labels
    yield f"{'#' * (depth + 2)} {say['type'][item.type]}: {inline(view.title(item))}"
    url, waits_for = view.board_url(item.key), view.predecessors.get(item.key)
    facts = (
        f"`{item.key}`",
        item.adopted and f"#{item.adopted}, {say['done']['adopt']}",
        url and f"[{say['open_on_board']}]({quote(url, safe=':/?=&%#')})",
        item.requirement_ids and f"{say['requirements']}: {inline(', '.join(item.requirement_ids))}",
        item.estimate and f"{view.number(item.estimate)} {'h' if item.type == 'task' else say['points']}",
        item.priority and f"{say['priority']}: {item.priority}",
        waits_for and f"{say['waits_for']} {', '.join(f'`{key}`' for key in waits_for)}",
    )
    yield " · ".join(str(fact) for fact in facts if fact)
    yield from _text(item.description)
    if item.criteria.strip():
        yield f"**{say['criteria']}**"
        criteria = view.criteria.get(item.key)
        if criteria and not criteria.checklist:
            yield _fenced(criteria.source, "gherkin")
        else:
            yield from _text(item.criteria)
    if item.contract.strip():
        yield f"**{say['contract']}**"
        yield _fenced(item.contract.strip())
    for name, lines in (
        ("files", item.files),
        ("new_files", item.new_files),
        ("definition_of_done", item.done),
        ("decisions", view.renderer.decisions(item)),
    ):
        if lines:
            yield f"**{say[name]}**"
            yield "\n".join(f"- {inline(line)}" for line in lines)


def _trace(trace: Trace, view: View) -> str:
    stories = "; ".join(
        f"`{story.key}` {inline(view.title(story))}"
        + (f" ({inline('; '.join(scenario.title for scenario in scenarios))})" if scenarios else "")
        for story, scenarios in trace.stories
    )
    return f"| {_passage(trace.requirement.id, view)} | {stories or view.labels['gap']} |"


def _passage(id_: str, view: View) -> str:
    requirement = view.requirements.get(id_)
    return f"**{inline(id_)}** {inline(without_emphasis(requirement.text)) if requirement else ''}"


def listing(title: str, entries: Iterable[str]) -> list[str]:
    listed = "\n".join(f"- {entry}" for entry in entries)
    return [f"## {title}", listed] if listed else []


def _note(note: str) -> str:
    """Already Markdown, so it goes in as it is, unless it holds HTML, a link, a picture or a fence."""
    note = printable(note).strip()
    if _ACTIVE.search(note):
        return _fenced(note, "markdown")
    return re.sub(r"^#{1,2}(?= )", "###", note, flags=re.MULTILINE)


def _text(text: str) -> Iterator[str]:
    for kind, lines in blocks(printable(text)):
        if kind == "code":
            yield _fenced("\n".join(lines))
        elif kind == "list":
            yield "\n".join(f"- {inline(line)}" for line in lines)
        else:
            yield "  \n".join(map(inline, lines))


def inline(text: str) -> str:
    escaped = _INLINE_MARK.sub(r"\\\g<0>", " ".join(printable(text).split()))
    return _BLOCK_MARK.sub(r"\1\\", escaped)


def _fenced(code: str, language: str = "") -> str:
    code = printable(code)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"
