"""`--check`: what a spec would change, with no model and only reads of the board."""

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.decision import in_force
from backlog_squad.backlog.following import followed
from backlog_squad.backlog.impact import item_effects, requirement_edits
from backlog_squad.core.errors import UsageError
from backlog_squad.formats.check import CheckResult
from backlog_squad.runs.frame import open_board
from backlog_squad.runs.options import Options
from backlog_squad.runs.published import look_at
from backlog_squad.runs.warnings import check_obsolete_limit, drastic_changes
from backlog_squad.sync.checking import affected, unfinished
from backlog_squad.sync.identity import confirm_identity
from backlog_squad.sync.survey import Survey
from backlog_squad.wiring import Context


def check_spec(context: Context, options: Options) -> CheckResult:
    """Comments are not read: an answer that waits in one is not the spec's doing."""
    spec = options.spec
    with open_board(context, options.local) as board:
        seen = look_at(context, board, options.backlog_name)
        if not options.name:
            confirm_identity(spec, seen, board)
        if seen.record:
            before = seen.observed(seen.record.backlog)
        else:
            before = Backlog(name=options.backlog_name, language=options.language or spec.language)
        change = followed(before, spec.requirements, spec.set_aside)
        edits = requirement_edits(change)
        decisions = zip(before.decisions, change.after.decisions, strict=True)
        settled = [now for was, now in decisions if not was.in_doubt]
        return CheckResult(
            backlog=change.after,
            published=bool(seen.record),
            edits=edits,
            affected=list(affected(item_effects(change, edits), before, seen, board)),
            in_doubt=[each for each in in_force(change.after.decisions) if each.in_doubt and each in settled],
            unfinished=unfinished(before, seen, board) if seen.record else [],
            warnings=[*spec.warnings, *(drastic_changes(change.after, seen) if edits else ())],
            refusal=_refusal(change.after, seen, options.max_obsolete),
        )


def _refusal(backlog: Backlog, seen: Survey, max_obsolete: float | None) -> str:
    """It is not raised, since the reviewer needs to see which Stories would go."""
    try:
        check_obsolete_limit(backlog, seen, max_obsolete)
    except UsageError as error:
        return str(error)
    return ""
