"""The squad's work in a topic: drafting its spec, and revising the draft on request."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from backlog_squad.backlog.assignment import Revision
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.following import follow
from backlog_squad.backlog.item import AGENT, STAGE_OF, ItemType, Stage
from backlog_squad.core.errors import UsageError
from backlog_squad.core.language import language_code
from backlog_squad.core.spec import Spec
from backlog_squad.core.text import id_pattern, listed, printable, shorten
from backlog_squad.flows.files import find_flow
from backlog_squad.intake.reader import parse_spec
from backlog_squad.runs.options import Options
from backlog_squad.service.plan import Planned, plan_spec, revise_plan
from backlog_squad.store.topics.drafts import Choices, TopicDraft
from backlog_squad.sync.identity import related
from backlog_squad.table.attachments import file_name
from backlog_squad.table.draft_diff import difference, in_words
from backlog_squad.table.draft_state import draft_of, is_local, keep, plan_of, ready_to_change, with_plan
from backlog_squad.table.errors import NotFound, TableError
from backlog_squad.table.jobs import RunningJob, Workshop
from backlog_squad.table.limits import check_file_size, checked_text
from backlog_squad.table.seat import Seat

_STAGE_OF_MEMBER = {member: stage for stage, member in AGENT.items()}
_DISCARD = 'choose "Discard my changes" in Options'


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
    table = workshop.table
    given: dict[str, object] = {"source": file_name(file[0]), "spec": read_spec(*file)} if file else {}
    if choices:
        given["choices"] = _checked(choices)

    def first() -> None:
        old = table.store.drafts.find(table.existing(topic)) if file else draft_of(table, topic)
        draft = old.but(**given) if old else TopicDraft.model_validate({"choices": Choices(), **given})
        if old and old.edited and not discard_edits:
            _refuse_to_lose_edits(old, draft)
        if old and old.plan and (old.spec, old.choices) != (draft.spec, draft.choices):
            draft = draft.but(behind=True)
        count = len(draft.spec.requirements)
        seat.call_squad(topic, f"Draft a backlog from {draft.source} ({_many(count, 'requirement')}).")
        table.store.drafts.save(table.existing(topic), draft)

    job = workshop.begin(topic, "draft", seat.name, first)
    return workshop.in_background(job, lambda job: _draft(job, discard_edits))


def ask_for_revision(
    workshop: Workshop, seat: Seat, topic: str, member: str, note: str, keys: Sequence[str]
) -> RunningJob:
    note = checked_text(note, "request")
    about = f" (about {listed(keys)})" if keys else ""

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
        named = [*keys, *id_pattern(list(backlog.by_key())).findall(note)]
        for stage in map(_STAGE_OF_MEMBER.__getitem__, members):
            revisions.append(Revision(stage, note, _keys_for(stage, named, backlog)))
        announce()

    job = workshop.begin(topic, "revise", asked_by, first)
    return workshop.in_background(job, lambda job: _revise(job, revisions))


def _draft(job: RunningJob, discard_edits: bool) -> None:
    draft = draft_of(job.table, job.topic)
    carried = draft.edited and not discard_edits
    if carried:
        draft = ready_to_change(job)
        plan = plan_of(draft)
        backlog = follow(plan.backlog, draft.spec.requirements, draft.spec.set_aside)
        plan = plan.but(backlog=backlog, placement=draft.choices.placement)
        planned = revise_plan(job.context, plan, _options_in_place(job, draft), ())
        if planned.result.exit_status == UsageError.exit_status:
            raise TableError("\n".join([*planned.result.problems, f"To start afresh, {_DISCARD}."]))
    else:
        planned = plan_spec(job.context, _options(job, draft))
    after = with_plan(draft, planned).but(edited=carried, behind=False)
    backlog = plan_of(after).backlog
    features, stories, tasks = (len(backlog.live(kind)) for kind in ItemType)
    text = f"Drafted {_many(features, 'Feature')}, {_many(stories, 'Story')} and {_many(tasks, 'Task')}."
    if planned.result.models == ("outline",):
        text += " This is the rule-based outline: no language model was used."
    elif carried and job.context.setup.model and any(item.outline for item in backlog.items if item.live):
        text += (
            " Your changes were kept, and with them the rule-based outline and its board. "
            f"To have the model write it all, {_DISCARD}."
        )
    diff = difference(draft.plan.backlog, backlog) if draft.plan else None
    with job.saving():
        keep(job, after)
        job.say([text, *_standing(job, planned)], "change", diff)


def _revise(job: RunningJob, revisions: Sequence[Revision]) -> None:
    draft = ready_to_change(job)
    planned = revise_plan(job.context, plan_of(draft), _options_in_place(job, draft), revisions)
    after = with_plan(draft, planned)
    diff = difference(plan_of(draft).backlog, plan_of(after).backlog)
    text = f"Revised the draft: {in_words(diff)}." if diff["entries"] else "The draft came out the same."
    with job.saving():
        keep(job, after.but(edited=draft.edited or bool(diff["entries"])))
        job.say([text, *_standing(job, planned)], "change", diff, by=AGENT[revisions[0].stage])


def _standing(job: RunningJob, planned: Planned) -> list[str]:
    coverage = planned.result.backlog.coverage()
    covered = f"{coverage.covered} of {_many(coverage.total, 'requirement')} covered."
    return [covered, *dict.fromkeys(job.progress.warnings), *planned.result.problems]


def _options(job: RunningJob, draft: TopicDraft) -> Options:
    flow = find_flow(job.context.setup, None, "backlog").flow
    return Options(draft.spec, flow=flow, **dict(draft.choices))


def _options_in_place(job: RunningJob, draft: TopicDraft) -> Options:
    """For changing the plan that the draft has, on the board that it is for."""
    return replace(_options(job, draft), local=is_local(draft))


def _checked(choices: Choices) -> Choices:
    name, stack = (" ".join(printable(text or "").split()) or None for text in (choices.name, choices.stack))
    language = language_code(choices.language) if choices.language else None
    return choices.but(name=name, stack=stack, language=language)


def _refuse_to_lose_edits(old: TopicDraft, new: TopicDraft) -> None:
    backlog = plan_of(old).backlog
    if (
        (new.choices.name or new.spec.title) != (old.choices.name or old.spec.title)
        or new.choices.language not in (old.choices.language, backlog.language)
        or new.choices.local != old.choices.local
        or not (new.choices.name or related(backlog, new.spec))
    ):
        raise TableError(
            "This would replace the draft with another backlog, and the draft has changes that are not "
            "published. Use a new topic, or publish or discard the changes first."
        )


def _keys_for(stage: Stage, keys: Sequence[str], backlog: Backlog) -> tuple[str, ...]:
    """The nearest items that this stage's agent writes: asked about a Task, Givaldo looks at its Story."""
    items, children, order = backlog.by_key(), backlog.children(), list(Stage)
    if unknown := [shorten(key, 30) for key in keys if key not in items]:
        raise NotFound(f"The draft has no item {listed(unknown)}.")
    if stage is Stage.ARCHITECTURE:
        return ()

    def nearest(key: str) -> list[str]:
        below = order.index(stage) - order.index(STAGE_OF[items[key].type])
        if below < 0:
            return nearest(items[key].parent_key or "")
        return [child.key for child in children[key]] if below > 1 else [key]

    found = tuple(dict.fromkeys(near for key in keys for near in nearest(key) if items[near].editable))
    if keys and not found:
        raise TableError(f"{listed(keys)} cannot be revised: it was dropped, closed or deleted.")
    return found


def _many(count: int, noun: str) -> str:
    return f"{count} {noun if count == 1 else noun.replace('y', 'ie') + 's'}"
