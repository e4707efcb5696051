"""What a run is likely to cost, worked out from what it has left to do. No model is called."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace

from backlog_squad.backlog.item import AGENT, Stage
from backlog_squad.context.library import Library, Passage
from backlog_squad.drafting import schedule, small_models
from backlog_squad.drafting.briefing import CODE_CHARACTERS, CONTEXT_CHARACTERS
from backlog_squad.drafting.crew import Crew
from backlog_squad.drafting.forecast import CHARACTERS_PER_TOKEN, loads_left
from backlog_squad.drafting.loads import Load
from backlog_squad.formats.result import Usage
from backlog_squad.llm.names import parse_model
from backlog_squad.runs.frame import open_board, open_store
from backlog_squad.runs.options import Options
from backlog_squad.runs.starting import draft_key, starting_point
from backlog_squad.runs.usage import priced, total
from backlog_squad.store.store import scope_of
from backlog_squad.sync.identity import confirm_identity
from backlog_squad.sync.site import Site
from backlog_squad.sync.survey import survey
from backlog_squad.wiring import DEFAULT_MODEL, Context

_STORIES_SAMPLED = 10


@dataclass(frozen=True)
class Sent:
    """Something that would leave the machine for a model."""

    what: str
    sources: tuple[str, ...]
    text: str = ""
    """Where it is made by us, so that the user has not seen it."""


@dataclass(frozen=True)
class Estimate:
    models: tuple[str, ...]
    usage: Usage
    seconds: float
    speeds: dict[str, float | None]
    """The output tokens a second that each model last showed. None for one that has not answered here."""
    sends: tuple[Sent, ...]


def estimate_run(context: Context, options: Options) -> Estimate:
    """With no model configured, it is the estimate for the default one."""
    crew = Crew(context, options.flow.roles, keyless=parse_model(DEFAULT_MODEL))
    name = options.backlog_name
    with open_board(context, options.local) as board, open_store(context) as store:
        scope = scope_of(board.address, name)
        with store.exclusive(scope, name):
            site = Site(name, board, store.journal(scope, ""), context.clock, context.listener)
            board.layout()
            seen = survey(site)
            if not options.name:
                confirm_identity(options.spec, seen, board)
            backlog = starting_point(
                options, crew, site, seen, store.drafts, draft_key(options, crew, scope, seen)
            )
        models = {agent: str(crew.models(agent)[0]) for agent in AGENT.values()}
        speeds = {
            model: store.runs.speed(model) for agent, model in models.items() if not crew.is_outline(agent)
        }

    pace = crew.pace("givaldo")
    rules = options.flow.rules
    if crew.is_small("givaldo"):
        rules = small_models.likely_rules(rules, len(backlog.requirements))
    ahead = loads_left(backlog, options.spec, rules, pace)
    loads = [load for load in ahead if not crew.is_outline(AGENT[load.stage])]
    cuts, _ = schedule.cuts(loads, pace)
    cuts = [
        small_models.requests_for(load) if crew.is_small(AGENT[load.stage]) else n
        for load, n in zip(loads, cuts, strict=True)
    ]
    loads = [
        replace(load, reading=load.reading + _added(options, load, n))
        for load, n in zip(loads, cuts, strict=True)
    ]
    seconds = schedule.duration(loads, cuts, pace, [speeds[models[AGENT[load.stage]]] for load in loads])
    usage = total(
        priced(context.setup, crew.models(AGENT[load.stage])[0], n, load.input_tokens(n), load.tokens)
        for load, n in zip(loads, cuts, strict=True)
    )
    return Estimate(
        tuple(dict.fromkeys(models.values())), usage, seconds, speeds, _sends(options) if loads else ()
    )


def _added(options: Options, load: Load, requests: int) -> int:
    """The input tokens that --context and --repo bring, going by the first request's requirements."""
    texts = [requirement.text for requirement in options.spec.requirements]
    subjects = texts[: max(len(texts) // requests, 1)]
    characters = requests * _size(Library(options.background.passages).about(subjects, CONTEXT_CHARACTERS))
    if (repository := options.repository) and load.stage is not Stage.FEATURES:
        characters += requests * len(repository.overview)
        if load.stage is Stage.TASKS:
            sample = texts[:: len(texts) // _STORIES_SAMPLED + 1]
            characters += (
                load.pieces * sum(_size(repository.files_about(text)) for text in sample) // len(sample)
            )
        else:
            characters += requests * _size(repository.about(subjects, CODE_CHARACTERS))
    return characters // CHARACTERS_PER_TOKEN


def _size(passages: Iterable[Passage]) -> int:
    return sum(len(str(asdict(passage))) for passage in passages)


def _sends(options: Options) -> tuple[Sent, ...]:
    sources = [each.source for each in options.spec.requirements]
    sources += [each.source for each in options.spec.set_aside]
    sends = [Sent("spec", tuple(filter(None, dict.fromkeys(sources))))]
    if options.background.files:
        sends.append(Sent("context", tuple(options.background.files)))
    if repository := options.repository:
        sends.append(Sent("repository", (str(repository.root),), repository.overview))
    return tuple(sends)
