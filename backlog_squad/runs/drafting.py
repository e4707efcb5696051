"""Brings a run's backlog from what the board holds to a draft that is ready to publish."""

from collections.abc import Iterable

from backlog_squad.backlog.adoption import Candidate
from backlog_squad.backlog.assignment import gaps, has_work
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.item import Stage
from backlog_squad.backlog.publishing import publishable
from backlog_squad.core.errors import Aborted, BoardError
from backlog_squad.core.messages import tr
from backlog_squad.runs.adopting import (
    about_look_alikes,
    about_strangers,
    candidates_on,
    with_cited_items,
)
from backlog_squad.runs.frame import Run
from backlog_squad.runs.options import Options
from backlog_squad.runs.squad import crew_for, run_squad
from backlog_squad.runs.starting import draft_key, starting_point
from backlog_squad.runs.strictness import with_new_repairs
from backlog_squad.runs.supervisors import supervisors_for
from backlog_squad.runs.warnings import (
    check_obsolete_limit,
    drastic_changes,
    finished_before,
    renumbered_under_closed_stories,
)
from backlog_squad.sync.identity import confirm_identity
from backlog_squad.sync.placing import beside_the_features, probe_areas
from backlog_squad.sync.publish import Publisher
from backlog_squad.sync.survey import survey

_PASSES = 3
"""How often a run starts again from the board because the backlog changed while it was drafting."""


def prepare(run: Run, options: Options) -> Publisher | None:
    """None when the draft must be held back from the board."""
    return _Drafting(run, options).prepare()


class _Drafting:
    def __init__(self, run: Run, options: Options) -> None:
        self._run = run
        self._options = options
        self._crew = crew_for(run.context, options, run.site.board)
        self._supervisors = supervisors_for(options)
        self._probed = False
        self._looked_at = 0.0

    def prepare(self) -> Publisher | None:
        run, options = self._run, self._options
        for warning in (*options.spec.warnings, *options.background.warnings):
            run.warn(warning)
        run.site.board.layout()
        run.seen, self._looked_at = survey(run.site), run.context.clock.now()
        for _ in range(_PASSES):
            if not options.name:
                confirm_identity(options.spec, run.seen, run.site.board)
            drafted, finished = self._draft()
            if run.backlog.awaiting or (self._supervisors and gaps(run.backlog)):
                run.problems += [
                    *gaps(run.backlog),
                    tr("Nothing is written until the draft has passed its reviews."),
                ]
                return None
            if self._board_kept_still(drafted):
                break
            if not finished:
                return None
            run.problems.clear()
        else:
            raise BoardError(tr("The backlog keeps changing on the board. Run the same command again."))
        check_obsolete_limit(run.backlog, run.seen, options.max_obsolete)
        run.warnings += renumbered_under_closed_stories(run.backlog, run.seen)
        run.warnings += finished_before(run.backlog, run.seen)
        run.backlog = publishable(run.backlog, run.seen.ids)
        run.problems += gaps(run.backlog)
        publisher = run.publisher(options.placement)
        if publisher.creates():
            self._probe()
        return publisher

    def _draft(self) -> tuple[bool, bool]:
        """Whether the squad had anything to do, and whether it got to its end."""
        run, options, drafts = self._run, self._options, self._run.store.drafts
        key = draft_key(options, self._crew, run.scope, run.seen)
        backlog = starting_point(options, self._crew, run.site, run.seen, drafts, key, run.warn)
        self._stop_if_drastic(backlog)
        run.backlog = backlog
        candidates = self._look_at_peoples_items()
        backlog = run.backlog
        unpublished = backlog.content_digest() != run.seen.base
        if options.strict and not self._crew.is_outline("givaldo"):
            run.backlog = backlog = with_new_repairs(backlog, run.seen)
        work = any(has_work(backlog, stage, options.flow.rules) for stage in Stage)
        if not (work or backlog.awaiting or (options.checkpoint and unpublished)):
            return False, True
        self._probe()
        draft = Draft(backlog, drafts.start(key, backlog))
        return True, run_squad(run, options, self._crew, draft, self._supervisors, candidates)

    def _stop_if_drastic(self, backlog: Backlog) -> None:
        run, options = self._run, self._options
        if run.seen.record:
            # If the run stops here, its summary, report and export must show the board as it stays.
            run.backlog = run.seen.observed(run.seen.record.backlog)
        check_obsolete_limit(backlog, run.seen, options.max_obsolete)
        if self._refused(drastic_changes(backlog, run.seen), tr("Go on with this spec?")):
            raise Aborted(
                tr("Nothing was written. Run the current spec, or the same command to be asked again.")
            )

    def _refused(self, warnings: Iterable[str], question: str) -> bool:
        """Where there is nobody to ask, the run warns and goes on."""
        new = [warning for warning in warnings if warning not in self._run.warnings]
        for warning in new:
            self._run.warn(warning)
        return bool(new and self._options.confirm and not self._options.confirm(question))

    def _look_at_peoples_items(self) -> dict[int, Candidate]:
        """Adopts those that cite an id, and gives them all for the model to match. Or else only warns."""
        run, options = self._run, self._options
        first = not run.seen.record
        if first:
            self._probe()
        elif not options.adopt:
            return {}
        placement = beside_the_features(options.placement, run.backlog, run.seen)
        candidates = candidates_on(run.site.board, placement, run.seen, adopting=options.adopt)
        if options.adopt:
            if self._refused(about_strangers(run.backlog, candidates), tr("Adopt them anyway?")):
                raise Aborted(tr("Nothing was written."))
            run.backlog = with_cited_items(run.backlog, candidates)
            run.seen.meet(run.site.board, run.backlog)
        if first and (not options.adopt or self._crew.is_outline("givaldo")):
            alike = about_look_alikes(run.backlog, candidates, adopting=options.adopt)
            if self._refused(alike, tr("Write Stories for those requirements anyway?")):
                raise Aborted(tr("Nothing was written. Give the same command with --adopt and a model."))
        return candidates if options.adopt else {}

    def _board_kept_still(self, drafted: bool) -> bool:
        """Look again, since drafting takes minutes and since a query lags behind another run's writes."""
        run, site = self._run, self._run.site
        creating = any(item.editable and item.key not in run.seen.ids for item in run.backlog.items)
        if not drafted and not creating:
            return True
        if creating:
            site.let_queries_catch_up(self._looked_at)
        before, run.seen = run.seen, survey(site, run.backlog)
        return run.seen.base == before.base and _standings(run.seen.observed(run.backlog)) == _standings(
            run.backlog
        )

    def _probe(self) -> None:
        if not self._probed:
            run = self._run
            probe_areas(run.site.board, beside_the_features(self._options.placement, run.backlog, run.seen))
            self._probed = True


def _standings(backlog: Backlog) -> dict[str, object]:
    return {item.key: (item.standing, item.covers) for item in backlog.items}
