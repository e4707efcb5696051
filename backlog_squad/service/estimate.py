"""What a run is likely to cost, worked out from what it has left to do. No model is called."""

import math
from dataclasses import dataclass

from backlog_squad.core.assignment import assignments
from backlog_squad.core.backlog import Backlog
from backlog_squad.core.item import AGENT, STAGE_OF, ItemType
from backlog_squad.core.result import Usage
from backlog_squad.core.rules import Rules
from backlog_squad.llm import schedule
from backlog_squad.llm.names import parse_model
from backlog_squad.llm.schedule import ITEM_TOKENS, NOTE_TOKENS, Load, Pace
from backlog_squad.service.crew import Crew
from backlog_squad.service.options import Options, draft_key, starting_point
from backlog_squad.service.run import open_board, open_store
from backlog_squad.service.setup import DEFAULT_MODEL, Context
from backlog_squad.service.usage import priced, total
from backlog_squad.store.store import scope_of
from backlog_squad.sync.identity import confirm_identity
from backlog_squad.sync.survey import Site, survey

_CHARACTERS_PER_TOKEN = 4
_SHARED_INPUT = {"bic": 700, "mimi": 2200, "givaldo": 3200, "jaiminho": 1900}
"""Tokens in each of an agent's requests whatever its batch: the prompt, the tool and the note."""
_TOKENS_AROUND_REQUIREMENT = 20


@dataclass(frozen=True)
class Estimate:
    models: tuple[str, ...]
    usage: Usage
    seconds: float


@dataclass(frozen=True)
class _Phase:
    agent: str
    load: Load
    input_tokens: int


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

    pace = crew.pace("givaldo")
    phases = [phase for phase in _phases(backlog, options, pace) if not crew.is_outline(phase.agent)]
    cuts, seconds = schedule.best_cuts([phase.load for phase in phases], pace)
    usage = total(
        priced(
            context.setup,
            crew.models(phase.agent)[0],
            requests,
            phase.input_tokens + requests * _SHARED_INPUT[phase.agent],
            phase.load.tokens,
        )
        for phase, requests in zip(phases, cuts, strict=True)
    )
    return Estimate(tuple(dict.fromkeys(str(crew.models(a)[0]) for a in AGENT.values())), usage, seconds)


def _phases(backlog: Backlog, options: Options, pace: Pace) -> list[_Phase]:
    rules = options.flow.rules
    characters = sum(len(requirement.text) + len(requirement.section) for requirement in backlog.requirements)
    each = characters / _CHARACTERS_PER_TOKEN / max(len(backlog.requirements), 1) + _TOKENS_AROUND_REQUIREMENT
    phases = []
    if not backlog.note:
        phases.append(_Phase("bic", Load(NOTE_TOKENS, 1), len(options.spec.text) // _CHARACTERS_PER_TOKEN))
    new = assignments(backlog, ItemType.FEATURE, rules)
    if new and new[0].count:
        features, reading = new[0].count[1], math.ceil(each * len(new[0].cover))
        writing = Load(features * ITEM_TOKENS[ItemType.FEATURE], 1)
        if schedule.groups_first(new[0], pace):
            phases.append(_Phase("mimi", schedule.grouping_load(new[0]), reading))
            writing = Load(writing.tokens, features)
        stories, tasks = schedule.loads_below(ItemType.FEATURE, features, len(new[0].cover), rules)
        return [
            *phases,
            _Phase("mimi", writing, reading),
            _Phase("givaldo", stories, reading + writing.tokens),
            _Phase("jaiminho", tasks, reading + writing.tokens + stories.tokens),
        ]
    return phases + _later_phases(backlog, rules, each)


def _later_phases(backlog: Backlog, rules: Rules, tokens_per_requirement: float) -> list[_Phase]:
    """For a backlog that exists: its own outstanding work, and what that brings to the stages below."""
    phases = []
    coming = 0
    for kind in ItemType:
        work = assignments(backlog, kind, rules)
        load = schedule.load_of(work, kind, rules, revising=any(each.revise for each in work))
        load = Load(load.tokens + coming * ITEM_TOKENS[kind], load.pieces + coming // 4, load.smallest)
        if load.tokens:
            reading = load.tokens // ITEM_TOKENS[kind] * 3 * tokens_per_requirement
            phases.append(_Phase(AGENT[STAGE_OF[kind]], load, load.tokens + math.ceil(reading)))
        if kind is ItemType.FEATURE:
            coming = sum(len(each.cover) for each in work)
        else:
            coming = load.tokens // ITEM_TOKENS[kind] * len(backlog.themes)
    return phases
