"""The backlog that a run starts from."""

from collections.abc import Callable

from backlog_squad.backlog import lifecycle
from backlog_squad.backlog.backlog import Backlog, requirements_digest
from backlog_squad.backlog.following import follow
from backlog_squad.backlog.item import AGENT, STAGE_OF
from backlog_squad.backlog.publishing import reopened
from backlog_squad.core.events import Notice
from backlog_squad.core.messages import tr
from backlog_squad.core.text import digest
from backlog_squad.drafting.crew import Crew
from backlog_squad.flows.checkpoints import CHECKPOINT
from backlog_squad.runs.adopting import without_vanished
from backlog_squad.runs.options import Options
from backlog_squad.store.drafts import DraftKey, Drafts
from backlog_squad.sync.discussion import hear, overtaken
from backlog_squad.sync.identity import related
from backlog_squad.sync.site import Site
from backlog_squad.sync.survey import Survey

_REPLACE_OUTLINE = "This is a rule-based placeholder. Write it properly, with a new title and every field."


def draft_key(options: Options, crew: Crew, scope: str, seen: Survey) -> DraftKey:
    """The choice of model is left out, so that a run can be finished by another when a quota is spent."""
    outlined = (str(crew.is_outline(agent)) for agent in AGENT.values())
    shown = [
        *outlined,
        *filter(None, [options.tasks]),
        *(["repository"] if options.repository else []),
        *sorted(options.placement.areas),
        *([f"adopt {options.placement.parent} {options.placement.area}"] if options.adopt else []),
        *sorted(passage.text for passage in options.background.passages),
    ]
    recipe = digest(options.flow.model_dump_json(), options.language or "", options.stack or "", *shown)
    return DraftKey(scope, seen.base, requirements_digest(options.spec.requirements), recipe)


def starting_point(
    options: Options,
    crew: Crew,
    site: Site,
    seen: Survey,
    drafts: Drafts,
    key: DraftKey,
    warn: Callable[[str], None] = lambda text: None,
) -> Backlog:
    """The saved draft, else what is on the board, else nothing; carried over to today's spec and board."""
    spec, rules = options.spec, options.flow.rules
    backlog = drafts.find(key)
    # The key ignores signs, headings and the glossary, so the draft may be of another version of the spec.
    if (
        backlog
        and backlog.spec_version() != follow(backlog, spec.requirements, spec.set_aside).spec_version()
    ):
        backlog = None
    if not backlog and not seen.record:
        earlier = drafts.find(key, any_spec=True)
        backlog = earlier if earlier and related(earlier, spec) else None
    if backlog and CHECKPOINT in backlog.awaiting and not options.checkpoint:
        site.listener(Notice(tr("A draft that was stopped at a checkpoint is not used without --review.")))
        backlog = None
    if backlog and overtaken(site.board, seen, backlog):
        backlog = None
    if seen.record and (not backlog or reopened(backlog, seen.observed(backlog), seen.record.backlog)):
        backlog = seen.record.backlog
    if not backlog:
        backlog = Backlog(name=options.backlog_name, language=options.language or spec.language)
    if options.language not in (None, backlog.language):
        text = (
            tr(
                "This backlog stays in the language it was published in ({language}).",
                language=backlog.language,
            )
            + " "
        )
        site.listener(Notice(text + tr("For another language, use another --name."), warning=True))
    seen.meet(site.board, backlog)
    backlog = without_vanished(backlog, seen)
    # Before following the spec, since a comment names a requirement by the id that the board shows.
    heard = hear(site.board, seen, backlog)
    backlog = heard.backlog
    for warning in heard.warnings:
        warn(warning)
    # A colleague who runs without the team's flow must not change the team's themes.
    themes = rules.tasks if "tasks" in rules.model_fields_set else backlog.themes
    backlog = follow(
        seen.observed(backlog.but(themes=themes, task_mode=options.tasks or backlog.task_mode)),
        spec.requirements,
        spec.set_aside,
    )
    return _without_placeholders(seen.observed(backlog), crew)


def _without_placeholders(backlog: Backlog, crew: Crew) -> Backlog:
    """Once there is a model, it rewrites what the outline drafted, in place."""
    items = tuple(
        lifecycle.sent_back(item, _REPLACE_OUTLINE)
        if item.placeholder and item.status == "active" and not crew.is_outline(AGENT[STAGE_OF[item.type]])
        else item
        for item in backlog.items
    )
    note = "" if backlog.outline_note and not crew.is_outline("bic") else backlog.note
    return backlog.but(items=items, note=note)
