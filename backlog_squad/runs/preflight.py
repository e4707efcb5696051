"""Tries all that a run needs, and saves nothing unless asked to. One failure does not hide the next."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from backlog_squad.boards.board import Board
from backlog_squad.core.errors import SquadError, StoreError
from backlog_squad.core.events import Listener, Notice
from backlog_squad.core.messages import tr, translatable
from backlog_squad.drafting.crew import Crew
from backlog_squad.flows.files import find_flow
from backlog_squad.formats.board import Placement, Trace
from backlog_squad.formats.flow import BacklogFlow
from backlog_squad.llm.names import ModelName
from backlog_squad.llm.probe import probe_model
from backlog_squad.runs.frame import LOCAL_BOARD, open_board
from backlog_squad.store.cipher import Cipher
from backlog_squad.store.locks import LOCKS_FOLDER
from backlog_squad.store.store import Store
from backlog_squad.sync.placing import probe_areas
from backlog_squad.sync.rehearsal import Rehearsal
from backlog_squad.wiring import OUTLINE, Context, Setup

_STORE_FILE, _BOARD_FILE = "store.sqlite3", "board.sqlite3"


@dataclass(frozen=True)
class Check:
    name: str
    verdict: Literal["ok", "failed", "skipped"]
    text: str
    """What was confirmed, or what is wrong and its remedy."""
    exit_status: int = 0
    """What a run would end with on meeting this."""


@dataclass(frozen=True)
class Scope:
    """What to examine: the options of the run that is to come, and how far to go."""

    flow: str | None
    placement: Placement
    local: bool = False
    write: bool = False
    trace: Trace | None = None


def failed(name: str, error: SquadError) -> Check:
    return Check(name, "failed", str(error), error.exit_status)


class Preflight:
    """`scratch` has the same settings and a throwaway data folder. Opening the local board creates it,
    so one that does not exist yet is tried there."""

    def __init__(self, context: Context, scratch: Setup) -> None:
        self._context = context
        self._setup = context.setup
        self._scratch = scratch
        self._flow = BacklogFlow()
        self._board: Board | None = None

    def checks(self, scope: Scope) -> Iterator[Check]:
        yield Check(translatable("settings"), "ok", tr("Read from the environment, then from .env."))
        yield _attempt(translatable("flow"), partial(self._find_flow, scope.flow))
        with ExitStack() as cleanup:
            yield (access := _attempt(translatable("board"), partial(self._reach_board, scope, cleanup)))
            if self._board and access.verdict == "ok":
                fields = _attempt(
                    translatable("fields"), partial(_try_creating, self._board, scope.placement)
                )
            else:
                fields = Check("fields", "skipped", tr("Needs the board."))
            yield fields
            if scope.write and self._board and fields.verdict == "ok":
                yield from _rehearse(
                    Rehearsal(self._board, scope.placement, self._context.clock), self._context.listener
                )
            elif scope.write:
                yield Check("create", "skipped", tr("Needs the board and its fields."))
        yield from self._models(scope.local)
        yield _attempt(translatable("store"), self._store)
        yield _attempt(translatable("encryption"), self._encryption)

    def _find_flow(self, choice: str | None) -> str:
        found = find_flow(self._setup, choice, "backlog")
        self._flow = found.flow
        return tr("Using {source}.", source=found.source)

    def _reach_board(self, scope: Scope, cleanup: ExitStack) -> str:
        context = self._context
        if not _has_content(self._setup.home / _BOARD_FILE):
            context = replace(context, setup=self._scratch)
        self._board = board = cleanup.enter_context(open_board(context, scope.local))
        if scope.trace:
            board.trace(scope.trace)
        types = " > ".join(layout.name for layout in board.layout().values())
        if board.address != LOCAL_BOARD:
            return tr(
                "{address} accepts the token. Its process has {types}.", address=board.address, types=types
            )
        hint = (
            "" if scope.local else (" " + tr("For Azure DevOps, set AZURE_ORG, AZURE_PROJECT and AZURE_PAT."))
        )
        return tr("The local board, with {types}.{hint}", types=types, hint=hint)

    def _models(self, local: bool) -> Iterator[Check]:
        """Each model is asked once, however many roles it plays."""
        on_local_board = local or (self._board is not None and self._board.address == LOCAL_BOARD)
        keyless = OUTLINE if on_local_board else None
        crew = Crew(self._context, self._flow.roles, keyless=keyless)
        parts: dict[tuple[ModelName, str | None], list[str]] = defaultdict(list)
        uncast: dict[Check, None] = {}
        for role in self._flow.cast():
            try:
                for place, model in enumerate(crew.models(role)):
                    parts[model, crew.role(role).base_url].append("fallback" if place else role)
            except SquadError as error:
                uncast[failed("model", error)] = None
        yield from uncast
        for (model, base_url), roles in parts.items():
            check = _attempt(translatable("model"), partial(self._probe, model, base_url))
            text = f"{model} ({', '.join(dict.fromkeys(roles))}): {check.text}"
            yield replace(check, text=text)

    def _probe(self, model: ModelName, base_url: str | None) -> str:
        if model == OUTLINE:
            return tr("Rules, not a language model. For the real squad, set GEMINI_API_KEY or LLM_MODEL.")
        return probe_model(model, self._setup.access_for(model, base_url))

    def _store(self) -> str:
        home = self._setup.home
        nearest = next(
            folder for folder in (home / LOCKS_FOLDER, home, *home.parents) if os.path.lexists(folder)
        )
        if not os.path.isdir(nearest):  # noqa: PTH112 - Path.is_dir raises where permission is lacking
            raise StoreError(
                tr(
                    "{nearest} is not a folder. Move it away, or set BACKLOG_SQUAD_HOME to one.",
                    nearest=nearest,
                )
            )
        path = home / _STORE_FILE
        for needed in filter(os.path.lexists, (nearest, home, path)):
            if not os.access(needed, os.R_OK | os.W_OK):
                raise StoreError(
                    tr(
                        "Cannot write to {needed}. Set BACKLOG_SQUAD_HOME to a folder of your own.",
                        needed=needed,
                    )
                )
        if not _has_content(path):
            return tr("The first run will create {path}.", path=path)
        Store(home).close()
        return tr("{path} is sound.", path=path)

    def _encryption(self) -> str:
        if not self._setup.passphrase:
            return tr("Off. To encrypt stored prompts and outputs, set BACKLOG_SQUAD_PASSPHRASE.")
        Cipher(self._setup.passphrase)  # Raises if the extra is not installed.
        return tr("On, for the prompts and outputs of new runs.")


def _attempt(name: str, check: Callable[[], str]) -> Check:
    try:
        return Check(name, "ok", check())
    except SquadError as error:
        return failed(name, error)


def _rehearse(rehearsal: Rehearsal, listener: Listener) -> list[Check]:
    checks: list[Check] = []
    try:
        for name, step in rehearsal.steps():
            sound = all(check.verdict == "ok" for check in checks)
            checks.append(
                _attempt(name, step) if sound else Check(name, "skipped", tr("Needs the step before."))
            )
    except KeyboardInterrupt:
        listener(Notice(_attempt("delete", rehearsal.clean_up).text, warning=True))
        raise
    return [*checks, _attempt(translatable("delete"), rehearsal.clean_up)]


def _try_creating(board: Board, placement: Placement) -> str:
    probe_areas(board, placement)
    return tr("Each type can be created with these options. Nothing was saved.")


def _has_content(path: Path) -> bool:
    try:
        return path.stat().st_size > 0
    except OSError:
        return False
