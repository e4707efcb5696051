"""Takes a plan into a run, unless it is invalid or the board has moved on."""

import os
from collections.abc import Sequence
from pathlib import Path

from backlog_squad.backlog import lifecycle
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.publishing import publishable, reopened
from backlog_squad.backlog.tidy import tidy
from backlog_squad.backlog.validation import mistakes
from backlog_squad.boards.board import Board
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr, tr_list, translatable
from backlog_squad.core.text import digest, shorten
from backlog_squad.formats.board import shown_address
from backlog_squad.formats.plan import Plan, SpecFile, misplaced_edits
from backlog_squad.intake.source import from_file
from backlog_squad.runs.frame import LOCAL_BOARD, Run
from backlog_squad.sync.compare import state_fingerprint
from backlog_squad.sync.discussion import overtaken
from backlog_squad.sync.publish import Publisher
from backlog_squad.sync.survey import Survey, survey

_PLAN_AGAIN = translatable("Nothing was written. Make the plan again.")


def validate_plan(plan: Plan, board: Board) -> None:
    if plan.board != board.address:
        remedy = (
            tr("Pass --local")
            if plan.board == LOCAL_BOARD
            else tr("Set AZURE_ORG and AZURE_PROJECT to match")
        )
        raise UsageError(
            tr(
                "This plan is meant for {meant}, and the configured board is {board}. {remedy}, or make the "
                "plan again.",
                meant=shorten(shown_address(plan.board), 200),
                board=shown_address(board.address),
                remedy=remedy,
            )
        )
    if found := misplaced_edits(plan) + mistakes(plan.backlog, plan.seen):
        more = [tr("and {count} more", count=len(found) - 20)] if found[20:] else []
        raise UsageError("\n- ".join([tr("The plan cannot be applied:"), *found[:20], *more]))


def load_plan(run: Run, plan: Plan) -> bool:
    """Put the plan's backlog in the run. Gives whether the board has already begun to receive it."""
    run.site.board.layout()
    run.seen = seen = survey(run.site, plan.backlog)
    resuming = bool(seen.record and seen.record.plan == plan.fingerprint())
    if not resuming and seen.base != plan.base:
        raise UsageError(
            tr(
                "This plan is stale: another run has changed the backlog since. {plan_again}",
                plan_again=tr(_PLAN_AGAIN),
            )
        )
    adopted = (item for item in plan.backlog.items if item.adopted)
    if missing := [f"#{item.adopted}" for item in adopted if seen.ids.get(item.key) != item.adopted]:
        raise UsageError(
            tr(
                "The plan adopts {missing}, and the board has no such Feature or Story that is free "
                "to adopt. Nothing was written.",
                missing=tr_list(missing),
            )
        )
    run.backlog = publishable(seen.observed(tidy(_with_dropped(plan.backlog, seen))), seen.ids)
    return resuming


def _with_dropped(backlog: Backlog, seen: Survey) -> Backlog:
    """A published item that was taken out of the plan becomes obsolete. It is never forgotten."""
    planned = backlog.by_key()
    recorded = seen.record.backlog.items if seen.record else ()
    published = [item for item in recorded if item.key in seen.ids]
    if retyped := [item.key for item in published if planned.get(item.key, item).type is not item.type]:
        raise UsageError(
            tr(
                "The plan changes the type of {retyped}, which is fixed once published.",
                retyped=tr_list(retyped),
            )
        )
    if taken := [item.key for item in published if planned.get(item.key, item).adopted != item.adopted]:
        raise UsageError(
            tr('The plan changes "adopted" of {taken}, which is fixed once published.', taken=tr_list(taken))
        )
    dropped = (
        lifecycle.dropped(item) if item.status == "active" else item
        for item in recorded
        if item.key not in planned
    )
    # An id that people have seen is never given to another question.
    asked = (*(seen.record.backlog.questions if seen.record else ()), *backlog.questions)
    questions = {question.id: question for question in asked}
    return backlog.but(items=(*backlog.items, *dropped), questions=tuple(questions.values()), awaiting=())


def refuse_if_stale(run: Run, plan: Plan, publisher: Publisher) -> None:
    """Only the items that the plan writes make it stale, or the deletion of a parent of theirs."""
    items = plan.backlog.by_key() | run.backlog.by_key()
    changes = [*plan.changes, *(step.change for step in publisher.preview.values())]
    concerned = {
        change.key for change in changes if change.action != "unchanged"
    } & run.backlog.by_key().keys()
    now = {key: state_fingerprint(item) for key, item in run.seen.items.items()}
    # An adopted item's text is never written, so no edit of it can be lost.
    changed = {key for key in concerned if now.get(key) != plan.seen.get(key) and not items[key].adopted}
    changed |= {key for key in concerned if items[key].standing == "deleted"}
    changed.update(
        reopened(plan.backlog, run.seen.observed(plan.backlog), run.seen.record.backlog)
        if run.seen.record
        else ()
    )
    if changed:
        titles = tr_list([f'"{shorten(items[key].title, 40)}"' for key in sorted(changed)], 5)
        raise UsageError(
            tr(
                "This plan is stale: {titles} changed on the board since. {plan_again}",
                titles=titles,
                plan_again=tr(_PLAN_AGAIN),
            )
        )
    if answered := overtaken(run.site.board, run.seen, plan.backlog):
        raise UsageError(
            tr(
                "This plan is stale: {answered} got an answer since. {plan_again}",
                answered=tr_list(answered),
                plan_again=tr(_PLAN_AGAIN),
            )
        )


def spec_files(paths: Sequence[Path], folder: Path) -> tuple[SpecFile, ...]:
    """Named from the plan's folder, so that the two can move to another checkout."""
    folder = folder.resolve()
    return tuple(
        SpecFile(path=Path(os.path.relpath(path, folder)).as_posix(), content=_content(path))
        for path in map(Path.resolve, paths)
        if path.is_file() and path.anchor == folder.anchor
    )


def changed_specs(plan: Plan, folder: Path) -> list[str]:
    """A spec that is missing does not count, since a plan may be applied on another machine."""
    paths = ((folder / file.path, file.content) for file in plan.spec_files)
    return [os.path.normpath(path) for path, was in paths if path.is_file() and _content(path) != was]


def _content(path: Path) -> str:
    """Git changes line endings from one checkout to another."""
    return digest(from_file(path).data.replace(b"\r\n", b"\n").decode("latin-1"))
