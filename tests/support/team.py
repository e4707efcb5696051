"""A team that keeps one backlog on one board: its machines, its people and a scripted squad.

with team_on("azure", folder) as team:
    team.run(spec_text(6))
    team.people.close(team.story("RF01").id)
    team.change_machine()
    assert team.run(spec_text(6)).exit_status == 0
"""

import sqlite3
from collections import Counter
from contextlib import ExitStack, closing, contextmanager, nullcontext
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any
from unittest import mock

from jinja2 import Environment
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from backlog_squad.boards.local import LocalBoard
from backlog_squad.drafting.tool_schema import TOOL_NAME
from backlog_squad.formats.board import Placement
from backlog_squad.intake.reader import parse_spec
from backlog_squad.runs.frame import open_board, open_store
from backlog_squad.runs.options import Options
from backlog_squad.service.answer import answer
from backlog_squad.service.apply import apply_plan
from backlog_squad.service.check import check_spec
from backlog_squad.service.plan import plan_spec
from backlog_squad.service.resolve import resolve_conflict
from backlog_squad.service.run import run_spec
from backlog_squad.service.status import backlog_status
from backlog_squad.service.undo import undo_run
from backlog_squad.store.store import scope_of
from backlog_squad.sync.resolving import open_conflicts
from backlog_squad.sync.site import Site
from backlog_squad.sync.survey import fetch_record, survey
from backlog_squad.wiring import Context
from tests.support.azure.server import AzureStandIn
from tests.support.clock import FakeClock
from tests.support.people import people_at
from tests.support.program import Program
from tests.support.squad import Squad


class Crash(BaseException):
    """Stands for the death of the process: nothing in the program catches it."""


@contextmanager
def team_on(kind, folder, process="Agile", readings=None):
    with ExitStack() as stack:
        stack.enter_context(mock.patch.object(Environment, "compile", _compile_once))
        if kind == "azure":
            yield Team(folder, stack.enter_context(AzureStandIn(process, readings=readings)))
        else:
            yield Team(folder, stack.enter_context(closing(LocalBoard(folder / "board.sqlite3"))))


class Team:
    def __init__(self, folder, place):
        self.folder = folder
        self.azure = place if isinstance(place, AzureStandIn) else None
        self.people = people_at(place)
        self.squad = Squad()
        self.machine = 0
        self.credentials = {}
        """`{"token": TOKEN}` makes the next commands a pipeline's."""
        self.writes = self.requests = 0
        """Those of the last command."""
        self.clock = FakeClock()
        """That of the last command. Each command starts at zero."""
        self.actions = {}
        self._machines = 1
        settings = {"GEMINI_API_KEY": "never-sent-anywhere", "LLM_BASE_URL": "http://127.0.0.1:9"}
        self._setup = replace(
            Program(folder).setup(**settings), create_llm=self._model, create_board=self._board
        )

    @property
    def home(self):
        return self.folder / f"machine-{self.machine}"

    def change_machine(self):
        """To one with no store."""
        self.machine, self._machines = self._machines, self._machines + 1

    def use_outline(self):
        self._setup = replace(Program(self.folder).setup(LLM_MODEL="outline"), create_board=self._board)

    def snapshot(self):
        """Gives a function that takes the board and this machine back to how they are now."""
        machine, project = self.machine, deepcopy(vars(self.azure.project)) if self.azure else {}
        copies = Path(mkdtemp(dir=self.folder))
        paths = [self.home / "store.sqlite3", *([] if self.azure else [self.folder / "board.sqlite3"])]
        saved = {path: copies / path.name for path in paths}
        self.home.mkdir(exist_ok=True)
        for path, copy in saved.items():
            _copy_database(path, copy)

        def rewind():
            self.machine = machine
            for path, copy in saved.items():
                _copy_database(copy, path)
            if self.azure:
                vars(self.azure.project).update(deepcopy(project))

        return rewind

    def context(self):
        self.writes = self.requests = 0
        self.clock = FakeClock()
        return Context(replace(self._setup, home=self.home), clock=self.clock)

    def run(self, text, **options):
        return run_spec(self.context(), options_for(text, **options))

    def rerun(self, text, **options):
        """As teams do: on the local board with the same store, and on Azure from a pipeline with none."""
        if self.azure:
            self.change_machine()
        return self.run(text, **options)

    def is_idle(self, text):
        return (self.run(text).exit_status, self.requests, self.writes) == (0, 0, 0)

    def plan(self, text, **options):
        return plan_spec(self.context(), options_for(text, **options))

    def apply(self, plan):
        return apply_plan(self.context(), plan)

    def answer(self, id_, text, **options):
        return answer(self.context(), id_, text, **options)

    def check(self, text, **options):
        return check_spec(self.context(), options_for(text, **options))

    def status(self, **options):
        return backlog_status(self.context(), **options)

    def undo(self, run=None, confirm=lambda target, changes: True):
        return undo_run(self.context(), run, confirm)

    def resolve(self, item_id, choice, shown=lambda conflict: None, **options):
        def choose(conflict):
            shown(conflict)
            return choice

        return resolve_conflict(self.context(), item_id, choose, **options)

    def conflicts(self, name=None):
        """The open ones, as this machine sees them. By default, of the first Feature's backlog."""
        context = self.context()
        with open_board(context, False) as board, open_store(context) as store:
            name = name or fetch_record(board, board.marked_features()[0].marker).backlog.name
            journal = store.journal(scope_of(board.address, name), "")
            return open_conflicts(
                survey(Site(name, board, journal, self.clock, context.listener)), board.layout()
            )

    @contextmanager
    def at_write(self, position, action, *, committed=False):
        """Do something once, just before or just after that write position of the next command."""
        self.actions[position, committed] = action
        try:
            yield
        finally:
            self.actions.clear()

    def crash(self, command, position, *, committed=False):
        """Whether the command got as far as that position."""

        def die():
            raise Crash

        with self.at_write(position, die, committed=committed):
            try:
                command()
            except Crash:
                return True
        return False

    def race(self, command, position, lag):
        """Two machines start the command at the same moment, and queries lag by `lag` seconds.

        The second does all its work while the first is about to write that position. Each has its own
        clock, so neither gains from the time that the other spends waiting. Gives both results.
        """
        results = []

        def meanwhile():
            machine, clock = self.machine, self.clock
            self.change_machine()
            results.append(command())
            self.machine, self.clock = machine, clock

        lagging = self.azure.queries_lagging(lag, lambda: self.clock.now()) if self.azure else nullcontext()
        with lagging, self.at_write(position, meanwhile):
            return [command(), *results]

    def story(self, requirement_id):
        """The newest that quotes the requirement."""
        return [card for card in self.people.items("story") if f"[{requirement_id}]" in card.description][-1]

    def tasks(self, story):
        return [card for card in self.people.items("task") if card.parent == story.id]

    def board(self):
        return {card.id: card for card in self.people.items()}

    def content(self):
        """What the board says, without ids, revisions, comments and markers."""
        cards = self.board()

        def text(html):
            return " ".join(html.split())

        def title(id_):
            return cards[id_].title if id_ else ""

        return sorted(
            (
                *(
                    card.type,
                    card.title,
                    text(card.description),
                    text(card.criteria),
                    card.estimate or 0,
                    card.tags,
                ),
                *(title(card.parent), sorted(map(title, card.predecessors))),
            )
            for card in cards.values()
        )

    def duplicates(self):
        cards = [card for card in self.people.items() if card.marker]
        keys = Counter((card.marker.backlog, card.key) for card in cards)
        return sum(keys.values()) - len(keys)

    def _model(self, *arguments, **options):
        def answer(user):
            self.requests += 1
            return self.squad("", user, [])

        return _Scripted(answer=answer)

    def _board(self, local, clock, listener):
        if self.azure:
            return _Watched(self.azure.board(clock=clock, listener=listener, **self.credentials), self)
        return _Watched(LocalBoard(self.folder / "board.sqlite3"), self)


def options_for(text, parent=None, area=None, iteration=None, **options):
    placement = Placement(parent=parent, area=area, iteration=iteration)
    return Options(parse_spec(text.encode(), "spec.md"), placement=placement, **options)


def asking(questions):
    """A Squad's `change`: each of these requirements' Story asks its question, every time."""

    def change(brief, reply, attempt):
        for item in reply.get("items", ()) if brief.stage == "stories" else ():
            item["questions"] = [
                f"{id_}: {questions[id_]}" for id_ in item["requirement_ids"] if id_ in questions
            ]
        return reply

    return change


def with_dependencies(brief, reply, attempt):
    """A Squad's `change`: each Story waits for the rule numbered just before its first."""
    for item in reply.get("items", ()) if brief.stage == "stories" else ():
        if "key" not in item and (number := int(item["requirement_ids"][0][2:])) > 1:
            item["depends_on"] = [f"RF{number - 1:02}"]
    return reply


def _copy_database(source, target):
    with closing(sqlite3.connect(source)) as reading, closing(sqlite3.connect(target)) as writing:
        reading.backup(writing)


_compile, _compiled = Environment.compile, {}


def _compile_once(environment, *arguments, **options):
    """Compiling the report's templates again would take most of each small run."""
    key = repr((environment.autoescape, arguments, options))
    if key not in _compiled:
        _compiled[key] = _compile(environment, *arguments, **options)
    return _compiled[key]


class _Scripted(BaseChatModel):
    answer: Any

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **options):
        reply = self.answer(messages[-1].text)
        calls = [] if isinstance(reply, str) else [{"name": TOOL_NAME, "args": reply, "id": "1"}]
        message = AIMessage("" if calls else reply, tool_calls=calls)
        return ChatResult(generations=[ChatGeneration(message=message)])


class _Watched:
    """The real board. Each upload, delete and entry of a batch is one write position."""

    def __init__(self, board, team):
        self._real = board
        self._team = team

    def __getattr__(self, name):
        return getattr(self._real, name)

    def upload(self, name, content):
        return self._position(lambda: self._real.upload(name, content))

    def delete(self, item):
        return self._position(lambda: self._real.delete(item))

    def write(self, writes):
        if not self._team.actions:
            self._team.writes += len(writes)
            return self._real.write(writes)
        return [self._position(lambda write=write: self._real.write([write])[0]) for write in writes]

    def _position(self, write):
        team = self._team
        position = team.writes = team.writes + 1
        team.actions.pop((position, False), lambda: None)()
        outcome = write()
        team.actions.pop((position, True), lambda: None)()
        return outcome
