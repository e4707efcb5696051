"""The frame around every command that works on a board: its lock, its history and how it ends."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from backlog_squad.backlog.backlog import Backlog, backlog_id
from backlog_squad.boards.board import Board
from backlog_squad.checks.findings import findings_of
from backlog_squad.core.errors import BoardError, Interrupted, SquadError, UsageError
from backlog_squad.core.events import Event, ModelCalled, Notice
from backlog_squad.core.messages import tr, translatable
from backlog_squad.formats.board import Placement
from backlog_squad.formats.result import Change, RunResult, Status
from backlog_squad.reports.board_edits import as_on_board, edited_fields
from backlog_squad.reports.html import render_report
from backlog_squad.reports.view import View
from backlog_squad.runs.audit import Audit, audited
from backlog_squad.runs.strictness import strict_problems
from backlog_squad.runs.usage import Meter, total
from backlog_squad.runs.warnings import started_stories
from backlog_squad.store.database import write_private
from backlog_squad.store.store import Store, scope_of
from backlog_squad.sync.edits import placed
from backlog_squad.sync.publish import Publisher
from backlog_squad.sync.site import Site
from backlog_squad.sync.survey import Survey
from backlog_squad.wiring import Context

LOCAL_BOARD = "local board"
INTERRUPTED = 130
NOT_PUBLISHED = translatable(
    "The draft is kept on this machine, so the same command publishes the rest without asking "
    "the model again. `doctor --write` shows what the board refuses."
)
_REPORTS_KEPT = 100


@dataclass
class Run:
    """A command fills this in as it goes, so that it is true wherever the command stops."""

    id: str
    context: Context
    store: Store
    site: Site
    scope: str
    backlog: Backlog
    seen: Survey = field(default_factory=Survey)
    changes: Iterable[Change] = ()
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    progressed: bool = False
    """Something was drafted or written, so a failure from here on leaves the run incomplete."""
    late_problems: Callable[[], list[str]] = list
    """Those that the board shows only after a wait. It is called last, so that other work fills the wait."""

    def publish(self, publisher: Publisher) -> None:
        try:
            publisher.publish()
        except BoardError:
            self.problems.append(tr(NOT_PUBLISHED))
            raise
        finally:
            self.progressed |= publisher.writer.wrote
            done = publisher.changes
            self.changes = [done[item.key] for item in self.backlog.items if item.key in done]
        self.problems += publisher.problems()
        self.problems += [tr(NOT_PUBLISHED)] if publisher.refused else []
        self.late_problems = publisher.late_twins

    def warn(self, text: str) -> None:
        """Now, and again in the summary."""
        self.warnings.append(text)
        self.context.listener(Notice(text, warning=True))

    def publisher(self, placement: Placement, plan: str = "") -> Publisher:
        return Publisher(self.site, self.seen, self.backlog, placement, plan)


def open_board(context: Context, local: bool) -> "closing[Board]":
    return closing(context.setup.create_board(local, context.clock, context.listener))


def open_store(context: Context) -> "closing[Store]":
    return closing(Store(context.setup.home, context.setup.passphrase))


def execute(
    context: Context,
    board: Board,
    command: str,
    name: str,
    work: Callable[[Run], None],
    *,
    preview: bool = False,
    strict: bool = False,
) -> RunResult:
    """Once the run has started, its errors and interruptions are in the result, and are not raised."""
    meter, scope = Meter(context.setup), scope_of(board.address, name)
    with open_store(context) as store, store.exclusive(scope, name):
        id_ = store.runs.start(command, board.address, name)
        with audited(context, command, id_, board=board.address, backlog=backlog_id(name)) as audit:

            def listener(event: Event) -> None:
                audit(event)
                if isinstance(event, ModelCalled):
                    meter.add(event)
                    store.runs.add_request(id_, event)
                context.listener(event)

            site = Site(name, board, store.journal(scope, id_), context.clock, listener)
            empty = Backlog(name=name, language="en")
            run = Run(id_, replace(context, listener=listener), store, site, scope, empty)

            def concluded(exit_status: int) -> RunResult:
                result = _result(run, command, exit_status, meter, preview)
                return _with_report(_checked(result, strict), context) if _is_shown(exit_status) else result

            result, problems = concluded(_attempt(run, work, audit)), len(run.problems)
            exit_status = _attempt(run, lambda run: run.problems.extend(run.late_problems()), audit)
            if len(run.problems) > problems:
                result = concluded(exit_status)
            summary = {"changes": result.counts(), "usage": result.usage.model_dump()}
            audit.ending |= {"status": result.status, "exit_status": result.exit_status, **summary}
            audit.ending |= {"preview": preview, "items": _changed_ids(result)}
            kept = result if _is_shown(result.exit_status) else None
            store.runs.finish(id_, result.status, {**summary, "problems": result.problems}, kept)
    return result


def _attempt(run: Run, work: Callable[[Run], None], audit: Audit) -> int:
    try:
        work(run)
    except SquadError as error:
        audit.ending["error"] = type(error).__name__
        run.problems.insert(0, str(error))
        # Bad usage means that nothing was written, and that the same command would end the same way.
        return (
            3
            if run.progressed and not (isinstance(error, UsageError) and not run.changes)
            else error.exit_status
        )
    except (KeyboardInterrupt, Interrupted):
        run.context.clock.stop()
        run.problems.insert(0, tr("Interrupted. The same command continues from here."))
        return INTERRUPTED
    return 3 if run.problems else 0


def _is_shown(exit_status: int) -> bool:
    """Whether the run got far enough to be checked and to have a report."""
    return exit_status in (0, 3)


def _result(run: Run, command: str, exit_status: int, meter: Meter, preview: bool) -> RunResult:
    status: Status = "complete" if exit_status == 0 else "failed" if exit_status < 3 else "incomplete"
    return RunResult(
        run=run.id,
        command=command,
        status=status,
        exit_status=exit_status,
        board=run.site.board.address,
        preview=preview,
        backlog=run.backlog,
        placed=placed(run.backlog, run.seen),
        changes=tuple(run.changes),
        problems=tuple(dict.fromkeys(map(run.context.setup.scrub, run.problems))),
        warnings=(*run.warnings, *started_stories(run.backlog, run.seen, run.changes, preview)),
        models=tuple(meter.models),
        usage=total(meter.by_agent.values()),
        usage_by_agent=meter.by_agent,
    )


def _checked(result: RunResult, strict: bool) -> RunResult:
    findings = findings_of(result.backlog, result.backlog.language)
    if edited_fields(result) and any(finding.kind == "error" for finding in findings):
        # An error that a person has mended on the board is gone, although our own text still has it.
        left = {(f.code, f.keys, f.requirement_ids) for f in findings_of(as_on_board(result))}
        findings = [f for f in findings if f.kind != "error" or (f.code, f.keys, f.requirement_ids) in left]
    result = result.but(findings=tuple(findings))
    if strict and (problems := strict_problems(result)):
        result = result.but(status="incomplete", exit_status=3, problems=(*result.problems, *problems))
    return result.but(testing=View(result).testing)


def _changed_ids(result: RunResult) -> dict[str, list[int]]:
    """By action, for the items that are still on the board."""
    ids: dict[str, list[int]] = {}
    for change in () if result.preview else result.changes:
        if change.action != "unchanged" and (found := result.placed.get(change.key)):
            ids.setdefault(change.action, []).append(found.id)
    return ids


def reports_folder(home: Path) -> Path:
    return home / "reports"


def _with_report(result: RunResult, context: Context) -> RunResult:
    path = reports_folder(context.setup.home) / f"{result.run}.html"
    try:
        write_private(path, render_report(result).encode(errors="replace"))
        for old in sorted(path.parent.glob("[0-9]*.html"))[:-_REPORTS_KEPT]:
            old.unlink(missing_ok=True)
    except OSError as error:
        context.listener(Notice(tr("The report could not be saved: {error}", error=error), warning=True))
        return result
    # The local board has no pages of its own, so its items link to their place in the report.
    linked = {
        key: at if at.url else at.but(url=f"{path.as_uri()}#{key}") for key, at in result.placed.items()
    }
    return result.but(report=str(path), placed=linked)
