"""The squad's work in a topic: drafting its spec, and revising the draft on request."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import PurePath

from backlog_squad.backlog.assignment import Revision
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.following import follow
from backlog_squad.backlog.item import AGENT, STAGE_OF, ItemType, Stage
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr, tr_list, tr_plural
from backlog_squad.core.spec import Spec
from backlog_squad.core.text import listed, shorten
from backlog_squad.flows.files import find_flow
from backlog_squad.intake.reader import parse_spec
from backlog_squad.runs.options import Options
from backlog_squad.service.plan import Planned, plan_spec, revise_plan
from backlog_squad.store.topics.drafts import Choices, TopicDraft
from backlog_squad.table.attachments import file_name
from backlog_squad.table.choices import as_successor, checked_choices
from backlog_squad.table.draft_diff import difference, in_words
from backlog_squad.table.draft_state import draft_of, is_local, keep, plan_of, ready_to_change, with_plan
from backlog_squad.table.errors import NotFound, TableError
from backlog_squad.table.jobs import RunningJob, Workshop
from backlog_squad.table.limits import MAX_LINE, check_file_size, checked_text
from backlog_squad.table.names import PERSON, SQUAD_MAILBOX, as_spelled, topic_name
from backlog_squad.table.on_board import with_answers_heard
from backlog_squad.table.own_words import with_edits_restored
from backlog_squad.table.seat import Seat

_STAGE_OF_MEMBER = {member: stage for stage, member in AGENT.items()}
_WORD = re.compile(r"[\w-]+")


def read_spec(name: str, content: bytes) -> Spec:
    check_file_size(len(content))
    return parse_spec(content, file_name(name))


def start_draft(
    workshop: Workshop,
    seat: Seat,
    topic: str,
    file: tuple[str, bytes] | None = None,
    choices: Choices | None = None,
    *,
    discard_edits: bool = False,
) -> RunningJob:
    """Draft a spec, by default the topic's own. Edits and revisions are carried over to a new version."""
    given = _as_given(file[0], read_spec(*file)) if file else {}
    if choices:
        given["choices"] = checked_choices(choices)
    return _start_draft(workshop, seat, topic, given, discard_edits)


def _as_given(name: str, spec: Spec) -> dict[str, object]:
    return {"source": file_name(name), "spec": spec}


def _start_draft(
    workshop: Workshop, seat: Seat, topic: str, given: dict[str, object], discard_edits: bool = False
) -> RunningJob:
    table = workshop.table

    def first() -> None:
        old = table.store.drafts.find(table.existing(topic)) if "spec" in given else draft_of(table, topic)
        draft = old.but(**given) if old else TopicDraft.model_validate({"choices": Choices(), **given})
        if old and old.plan:
            draft = as_successor(old, draft, keeping_edits=old.edited and not discard_edits)
        if old and old.plan and (old.spec, old.choices) != (draft.spec, draft.choices):
            draft = draft.but(behind=True)
        total = len(draft.spec.requirements)
        seat.call_squad(
            topic,
            tr_plural(
                "Draft a backlog from {source} ({n} requirement).",
                "Draft a backlog from {source} ({n} requirements).",
                total,
                source=draft.source,
            ),
        )
        table.store.drafts.save(table.existing(topic), draft)

    job = workshop.begin(topic, "draft", seat.name, first)
    return workshop.in_background(job, lambda job: _draft(job, discard_edits))


def start_in_new_topic(workshop: Workshop, seat: Seat, file: tuple[str, bytes]) -> RunningJob:
    """The topic is named after the file, and is made only for a spec that can be read."""
    spec = read_spec(*file)
    stem = shorten(PurePath(file_name(file[0])).stem.replace("_", " "), MAX_LINE - 10)
    title = stem if topic_name(stem) else "spec"
    titles = chain([title], (f"{title} {number}" for number in count(2)))
    free = next(each for each in titles if not workshop.table.store.topics.exists(topic_name(each)))
    return _start_draft(workshop, seat, seat.create_topic(free).name, _as_given(file[0], spec))


def ask_for_revision(
    workshop: Workshop, seat: Seat, topic: str, member: str, note: str, keys: Sequence[str]
) -> RunningJob:
    note = checked_text(note, "request")
    about = f" ({listed(keys)})" if keys else ""

    def announce() -> None:
        seat.call_squad(topic, f"@{member} {note}{about}")

    return start_revision(workshop, topic, seat.name, [member], note, keys, announce)


def start_revision(
    workshop: Workshop,
    topic: str,
    asked_by: str,
    members: Sequence[str],
    note: str,
    keys: Sequence[str],
    announce: Callable[[], object],
) -> RunningJob:
    """The request is about `keys` and any keys in its text. With none, it is about the whole draft."""
    revisions: list[Revision] = []

    def first() -> None:
        backlog = plan_of(draft_of(workshop.table, topic)).backlog
        items = backlog.by_key()
        named = [
            *as_spelled(keys, items),
            *filter(items.__contains__, as_spelled(_WORD.findall(note), items)),
        ]
        for stage in map(_STAGE_OF_MEMBER.__getitem__, members):
            revisions.append(Revision(stage, note, _keys_for(stage, named, backlog)))
        announce()

    job = workshop.begin(topic, "revise", asked_by, first)
    return workshop.in_background(job, lambda job: _revise(job, revisions, asked_by))


def catch_up(job: RunningJob) -> None:
    """Have the squad do what the draft owes, and say what that changed."""
    _revise(job, (), PERSON)


def _draft(job: RunningJob, discard_edits: bool) -> None:
    draft = draft_of(job.table, job.topic)
    carried = draft.edited and not discard_edits
    if carried:
        draft = ready_to_change(job)
        backlog = follow(with_answers_heard(job, draft), draft.spec.requirements, draft.spec.set_aside)
        plan = plan_of(draft).but(backlog=backlog, placement=draft.choices.placement)
        planned = revise_plan(job.context, plan, _options_in_place(job, draft), ())
        if planned.result.exit_status == UsageError.exit_status:
            raise TableError(
                "\n".join(
                    [*planned.result.problems, tr('To start afresh, choose "Discard my changes" in Options.')]
                )
            )
    else:
        planned = plan_spec(job.context, _options(job, draft))
    after = with_plan(draft, planned).but(edited=carried, behind=False)
    notes: list[str] = []
    if discard_edits:
        after = after.but(by_hand={}, offered={})
    elif draft.plan:
        followed = follow(draft.plan.backlog, draft.spec.requirements, draft.spec.set_aside)
        after, notes = with_edits_restored(after, followed)
    backlog = plan_of(after).backlog
    lines = [_drafted(backlog)]
    if planned.result.models == ("outline",):
        lines += [tr("This is the rule-based outline: no language model was used.")]
    elif carried and job.context.setup.model and any(item.outline for item in backlog.items if item.live):
        lines += [
            tr("Your changes were kept, and with them the rule-based outline and its board."),
            tr('To have the model write it all, choose "Discard my changes" in Options.'),
        ]
    diff = difference(draft.plan.backlog, backlog) if draft.plan else None
    with job.saving():
        keep(job, after)
        job.say([*lines, *notes, *_standing(job, planned)], "change", diff)


def _revise(job: RunningJob, revisions: Sequence[Revision], asked_by: str) -> None:
    draft = ready_to_change(job)
    planned = revise_plan(job.context, plan_of(draft), _options_in_place(job, draft), revisions)
    named = {key for revision in revisions for key in revision.keys if asked_by == PERSON}
    after, notes = with_edits_restored(with_plan(draft, planned), plan_of(draft).backlog, but=named)
    diff = difference(plan_of(draft).backlog, plan_of(after).backlog)
    text = (
        tr("Revised the draft: {changes}.", changes=in_words(diff))
        if diff["entries"]
        else tr("The draft came out the same.")
    )
    with job.saving():
        keep(job, after.but(edited=after.edited or bool(diff["entries"])))
        by = AGENT[revisions[0].stage] if revisions else SQUAD_MAILBOX
        job.say([text, *notes, *_standing(job, planned)], "change", diff, by=by)


def _drafted(backlog: Backlog) -> str:
    features, stories, tasks = (len(backlog.live(kind)) for kind in ItemType)
    return tr(
        "Drafted {features}, {stories} and {tasks}.",
        features=tr_plural("{n} Feature", "{n} Features", features),
        stories=tr_plural("{n} Story", "{n} Stories", stories),
        tasks=tr_plural("{n} Task", "{n} Tasks", tasks),
    )


def _standing(job: RunningJob, planned: Planned) -> list[str]:
    coverage = planned.result.backlog.coverage()
    covered = tr_plural(
        "{covered} of {n} requirement covered.",
        "{covered} of {n} requirements covered.",
        coverage.total,
        covered=coverage.covered,
    )
    return [covered, *dict.fromkeys(job.progress.warnings), *planned.result.problems]


def _options(job: RunningJob, draft: TopicDraft) -> Options:
    flow = find_flow(job.context.setup, None, "backlog").flow
    return Options(draft.spec, flow=flow, **dict(draft.choices))


def _options_in_place(job: RunningJob, draft: TopicDraft) -> Options:
    """For changing the plan that the draft has, on the board that it is for."""
    return replace(_options(job, draft), local=is_local(draft))


def _keys_for(stage: Stage, keys: Sequence[str], backlog: Backlog) -> tuple[str, ...]:
    """The nearest items that this stage's agent writes: asked about a Task, Givaldo looks at its Story."""
    items, children, order = backlog.by_key(), backlog.children(), list(Stage)
    if unknown := [shorten(key, 30) for key in keys if key not in items]:
        raise NotFound(tr("The draft has no item {names}.", names=tr_list(unknown)))
    if stage is Stage.ARCHITECTURE:
        return ()

    def nearest(key: str) -> list[str]:
        below = order.index(stage) - order.index(STAGE_OF[items[key].type])
        if below < 0:
            parent = items[key].parent_key
            return nearest(parent) if parent else []
        return [child.key for child in children[key]] if below > 1 else [key]

    found = tuple(dict.fromkeys(near for key in keys for near in nearest(key) if items[near].editable))
    if keys and not found:
        raise TableError(
            tr("{names} cannot be revised: it is adopted, dropped, closed or deleted.", names=tr_list(keys))
        )
    return found
