"""A flow's critique, consolidation and review steps, and what the draft remembers of each.

A step is awaited from the moment that its subject is about to change. It then reads whatever differs
from that moment, so a sync pays for its changes and an unchanged backlog for nothing.
"""

from collections.abc import Iterator, Mapping, Sequence

from backlog_squad.backlog.assignment import Revision
from backlog_squad.backlog.backlog import Remark, Review
from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.item import AGENT, STAGE_OF, Stage
from backlog_squad.core.errors import BadReply
from backlog_squad.core.events import Notice, StepFinished, StepStarted
from backlog_squad.core.messages import tr
from backlog_squad.core.text import digest, shorten
from backlog_squad.drafting.job import Job
from backlog_squad.flows.review_material import NOTE, fingerprint, stages_read, subjects
from backlog_squad.formats.flow import ReviewStep

_ORDER = list(Stage)
_CONSOLIDATE = "A colleague's critique follows. Act on the points that are right, and leave the others."


class Reviews:
    def __init__(self, steps: Sequence[ReviewStep]) -> None:
        self._steps = steps
        self._job: Job | None = None
        self._passed: set[str] = set()

    def expect(self, job: Job, stage: Stage) -> None:
        self._join(job)
        reviews = {}
        for step in self._steps:
            if stage not in stages_read(step) or step.name in self._passed or self._is_skipped(job, step):
                continue
            so_far = job.draft.head.reviews.get(step.name, Review())
            # A resumed run may bring new work while earlier findings are still owed. That is read too.
            if so_far.seen is None and not _follows_from(so_far, stage):
                seen = None if step.type == "consolidate" else subjects(job.draft, step)
                reviews[step.name] = so_far.but(seen=seen)
        if reviews:
            _save(job.draft, reviews)

    def after(self, job: Job, stage: Stage) -> Iterator[Sequence[Revision]]:
        self._join(job)
        for step in (step for step in self._steps if step.after is stage):
            # The revisions that a step causes are not read again by it, or there would be no end.
            self._passed.add(step.name)
            if step.name not in job.draft.head.awaiting:
                continue
            if self._is_skipped(job, step):
                _save(job.draft, {step.name: None})
            elif step.type == "critique":
                self._critique(job, step)
            else:
                yield from self._revise(job, step)

    def _join(self, job: Job) -> None:
        """Start afresh for each job. A run has a second job when the board changed during the first."""
        if job is self._job:
            return
        self._job, self._passed = job, set()
        if skipped := [step.name for step in self._steps if self._is_skipped(job, step)]:
            text = tr(
                "Skipped {steps}: the outline can neither review nor take a review. That needs a model.",
                steps=", ".join(skipped),
            )
            job.listener(Notice(text, warning=True))

    def _is_skipped(self, job: Job, step: ReviewStep) -> bool:
        roles = [*(AGENT[stage] for stage in stages_read(step)), *filter(None, [step.role])]
        return any(map(job.crew.is_outline, roles))

    def _critique(self, job: Job, step: ReviewStep) -> None:
        """One save ends the critique and gives its remarks to the consolidation, so a crash loses none."""
        job.listener(StepStarted(step.name, step.role or ""))
        remarks = _read(job, step)
        later = self._steps[self._steps.index(step) :]
        consolidation = next(
            each.name for each in later if each.type == "consolidate" and each.after is step.after
        )
        inherited = job.draft.head.reviews.get(consolidation, Review()).remarks
        _save(job.draft, {step.name: None, consolidation: Review(remarks=(*inherited, *remarks))})
        text = "\n\n".join(remark.text for remark in remarks)
        job.listener(StepFinished(step.name, text or tr("Nothing changed, so there was nothing to read.")))

    def _revise(self, job: Job, step: ReviewStep) -> Iterator[Sequence[Revision]]:
        job.listener(StepStarted(step.name, step.role or AGENT[step.after]))
        remarks = _read(job, step)
        if step.type == "review":
            job.listener(Notice("  " + tr("Findings: {count}", count=len(remarks) or tr("none"))))
        lead = f"{_CONSOLIDATE} {step.instructions}".strip() + "\n\n" if step.type == "consolidate" else ""
        for stage in Stage:
            yield from _send(job, step, stage, lead)
        _save(job.draft, {step.name: None})
        note = job.draft.head.note if step.after is Stage.ARCHITECTURE else ""
        job.listener(StepFinished(step.name, note if lead else _findings(job.draft, remarks)))


def _follows_from(review: Review, stage: Stage) -> bool:
    """Whether this stage is working only because the step had an earlier stage revise something."""
    return any(remark.sent and _ORDER.index(remark.stage) < _ORDER.index(stage) for remark in review.remarks)


def _read(job: Job, step: ReviewStep) -> tuple[Remark, ...]:
    """Every reply is saved as it arrives, with the fingerprints of what it was about."""
    draft = job.draft
    if (seen := draft.head.reviews[step.name].seen) is not None:
        from backlog_squad.flows.review_reader import Reader

        now = subjects(draft, step)

        def on_read(keys: Sequence[str], remarks: Sequence[Remark]) -> None:
            with draft.lock:
                so_far = draft.head.reviews[step.name]
                read = (so_far.seen or {}) | {key: now[key] for key in keys}
                _save(draft, {step.name: Review(seen=read, remarks=(*so_far.remarks, *remarks))})

        Reader(job, step, on_read).read([key for key in now if seen.get(key) != now[key]])
        position = {key: number for number, key in enumerate(now)}
        in_order = sorted(draft.head.reviews[step.name].remarks, key=lambda r: position.get(r.keys[0], -1))
        _save(draft, {step.name: Review(remarks=tuple(in_order))})
    return draft.head.reviews[step.name].remarks


def _send(job: Job, step: ReviewStep, stage: Stage, lead: str) -> Iterator[Sequence[Revision]]:
    """After an interruption, work that has changed since its agent was asked is not asked for again."""
    draft, remarks = job.draft, job.draft.head.reviews[step.name].remarks
    others = tuple(remark for remark in remarks if remark.stage is not stage)
    owed = []
    for remark in (remark for remark in remarks if remark.stage is stage):
        now = {key: _state(draft, key, stage) for key in remark.keys}
        if keys := tuple(key for key in now if remark.sent.get(key, now[key]) == now[key]):
            owed.append(remark.but(keys=keys, sent=now))
    if not owed:
        return
    _save(draft, {step.name: Review(remarks=(*owed, *others))})
    known = len(job.difficulties)
    yield [Revision(stage, lead + remark.text, () if NOTE in remark.keys else remark.keys) for remark in owed]
    if failures := job.difficulties[known:]:
        raise BadReply(
            tr("What {name} asked for has not been done. {failures}", name=step.name, failures=failures[0])
        )
    _save(draft, {step.name: Review(remarks=others)})


def _state(draft: Draft, key: str, stage: Stage) -> str:
    """A fingerprint of what a remark is about: the note, an item, or a Feature that lacks a Story."""
    if not (item := draft.get(key)):
        return digest(draft.head.note)
    items = [item] if STAGE_OF[item.type] is stage else draft.children(key)
    return digest(*sorted(each.status + fingerprint(each) for each in items))


def _findings(draft: Draft, remarks: Sequence[Remark]) -> str:
    lines = []
    for remark in remarks:
        item = draft.get(remark.keys[0])
        about = f"{item.type.title()} “{shorten(item.title, 60)}”" if item else tr("The note")
        lines.append(
            tr(
                "- {about}, sent to {agent}: {split}",
                about=about,
                agent=AGENT[remark.stage].title(),
                split=" ".join(remark.text.split()),
            )
        )
    return "\n".join(lines) or tr("No findings.")


def _save(draft: Draft, changes: Mapping[str, Review | None]) -> None:
    """None finishes a step. `awaiting` lists the unfinished steps, so it is saved along with them."""
    with draft.lock:
        reviews = {
            name: state for name, state in {**draft.head.reviews, **changes}.items() if state is not None
        }
        others = [name for name in draft.head.awaiting if name not in draft.head.reviews]
        draft.put(reviews=reviews, awaiting=(*others, *reviews))
