"""What a user asks of a run, and the backlog that the run therefore starts from."""

from dataclasses import dataclass, field

from backlog_squad.backlog.backlog import Backlog, requirements_digest
from backlog_squad.backlog.following import follow
from backlog_squad.backlog.item import AGENT, STAGE_OF, ItemType
from backlog_squad.core.events import Notice
from backlog_squad.core.spec import Spec
from backlog_squad.core.text import digest
from backlog_squad.drafting.crew import Crew
from backlog_squad.flows.checkpoints import CHECKPOINT, Checkpoint
from backlog_squad.formats.board import Placement
from backlog_squad.formats.flow import BacklogFlow
from backlog_squad.store.drafts import DraftKey, Drafts
from backlog_squad.sync.compare import adopt, finished
from backlog_squad.sync.identity import related
from backlog_squad.sync.survey import Site, Survey

_REPLACE_OUTLINE = "This is a rule-based placeholder. Write it properly, with a new title and every field."


@dataclass(frozen=True)
class Options:
    spec: Spec
    name: str | None = None
    placement: Placement = field(default_factory=Placement)
    language: str | None = None
    """A code from `language_code`."""
    stack: str | None = None
    local: bool = False
    flow: BacklogFlow = field(default_factory=BacklogFlow)
    max_requests: int | None = None
    checkpoint: Checkpoint | None = None

    @property
    def backlog_name(self) -> str:
        return self.name or self.spec.title


def draft_key(options: Options, crew: Crew, scope: str, seen: Survey) -> DraftKey:
    """The choice of model is left out, so that a run can be finished by another when a quota is spent."""
    outlined = (str(crew.is_outline(agent)) for agent in AGENT.values())
    recipe = digest(options.flow.model_dump_json(), options.language or "", options.stack or "", *outlined)
    return DraftKey(scope, seen.base, requirements_digest(options.spec.requirements), recipe)


def starting_point(
    options: Options, crew: Crew, site: Site, seen: Survey, drafts: Drafts, key: DraftKey
) -> Backlog:
    """The saved draft, else what is on the board, else nothing; carried over to today's spec and board."""
    spec, rules = options.spec, options.flow.rules
    backlog = drafts.find(key)
    if not backlog and not seen.record:
        earlier = drafts.find(key, any_spec=True)
        backlog = earlier if earlier and related(earlier, spec) else None
    if backlog and CHECKPOINT in backlog.awaiting and not options.checkpoint:
        site.listener(Notice("A draft that was stopped at a checkpoint is not used without --review."))
        backlog = None
    if seen.record and (not backlog or _replaces_a_reopened_story(backlog, seen.record.backlog, seen)):
        backlog = seen.record.backlog
    if not backlog:
        backlog = Backlog(name=options.backlog_name, language=options.language or spec.language)
    if options.language not in (None, backlog.language):
        text = f"This backlog stays in the language it was published in ({backlog.language}). "
        site.listener(Notice(text + "For another language, use another --name.", warning=True))
    # A colleague who runs without the team's flow must not change the team's themes.
    themes = rules.tasks if "tasks" in rules.model_fields_set else backlog.themes
    backlog = adopt(backlog.but(themes=themes, set_aside=spec.set_aside), seen, site.board.layout())
    done = finished(backlog, seen, spec.requirements)
    return _without_placeholders(follow(backlog, spec.requirements, done), crew)


def _replaces_a_reopened_story(draft: Backlog, published: Backlog, seen: Survey) -> bool:
    """Whether the draft took requirements from a closed Story that can now be updated after all."""
    before, now = published.by_key(), seen.with_standing(draft).by_key()
    return any(
        len(item.requirement_ids) < len(before.get(item.key, item).requirement_ids)
        for item in draft.items
        if item.type is ItemType.STORY and (item.standing, now[item.key].standing) == ("closed", "open")
    )


def _without_placeholders(backlog: Backlog, crew: Crew) -> Backlog:
    """Once there is a model, it rewrites what the outline drafted, in place."""
    items = tuple(
        item.but(rework=_REPLACE_OUTLINE)
        if item.placeholder and item.status == "active" and not crew.is_outline(AGENT[STAGE_OF[item.type]])
        else item
        for item in backlog.items
    )
    note = "" if backlog.outline_note and not crew.is_outline("bic") else backlog.note
    return backlog.but(items=items, note=note)
