"""What `--strict` does about the errors that outlived their repairs."""

from collections import defaultdict

from backlog_squad.backlog import lifecycle
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.finding import Finding
from backlog_squad.backlog.item import Item
from backlog_squad.checks.findings import findings_of
from backlog_squad.core.messages import tr, tr_list, tr_plural
from backlog_squad.core.text import shorten
from backlog_squad.formats.result import Placed, RunResult
from backlog_squad.sync.edits import placed
from backlog_squad.sync.render import HTML
from backlog_squad.sync.survey import Survey


def with_new_repairs(backlog: Backlog, seen: Survey) -> Backlog:
    """Each Story that has an error gets its repair rounds again, unless it is closed or a person's."""
    errors: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings_of(backlog):
        if finding.kind == "error":
            errors[finding.keys[0]].append(finding)
    if not errors:
        return backlog
    again = errors.keys() & _repairable(backlog, placed(backlog, seen))
    items = (_for_repair(item, errors[item.key]) if item.key in again else item for item in backlog.items)
    return backlog.but(items=tuple(items))


def _for_repair(story: Item, errors: list[Finding]) -> Item:
    if objections := [error.message for error in errors if error.code == "mismatch"]:
        story = lifecycle.to_judge_again(story, objections)
    return lifecycle.to_check_again(story)


def strict_problems(result: RunResult) -> tuple[str, ...]:
    """Why the run is not complete under `--strict`. Empty when no error remains."""
    errors = result.errors()
    if not errors:
        return ()
    found = tr_plural(
        "The checks still find {n} error, and --strict allows none.",
        "The checks still find {n} errors, and --strict allows none.",
        len(errors),
    )
    if result.command == "apply":
        return (
            tr(
                "{found} apply uses no model, so the same command will not help: run the spec with --strict.",
                found=found,
            ),
        )
    faulty = {finding.keys[0] for finding in errors}
    ours = faulty & _repairable(result.backlog, result.placed)
    titles = [f'"{shorten(item.title, 50)}"' for item in result.backlog.items if item.key in faulty - ours]
    problems = [tr("{found} Give the same command for a new repair.", found=found) if ours else found]
    if titles:
        problems.append(
            tr(
                "A person edited or closed {titles}, so the same command leaves that text alone. "
                "Mend it by hand.",
                titles=tr_list(titles, 5),
            )
        )
    return tuple(problems)


def _repairable(backlog: Backlog, on_board: dict[str, Placed]) -> set[str]:
    # A new title or estimate is no obstacle: publishing keeps those as the person wrote them.
    edited = {key for key, found in on_board.items() if not found.edited.keys().isdisjoint(HTML)}
    return {item.key for item in backlog.items if item.editable and not item.reworded} - edited
