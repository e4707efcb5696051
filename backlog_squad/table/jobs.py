"""Work on a topic's draft: one job at a time in each topic, whichever process runs it.

A job holds a file lock while it lives. The system releases that when a process dies, which is how any
other process tells an interrupted job from a slow one.
"""

import logging
import secrets
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import replace
from pathlib import Path

from filelock import BaseFileLock

from backlog_squad.core.clock import Clock
from backlog_squad.core.errors import Interrupted, SquadError
from backlog_squad.core.events import Event
from backlog_squad.core.messages import current_language, tr, translatable
from backlog_squad.core.text import shorten
from backlog_squad.store.locks import LOCKS_FOLDER, try_lock
from backlog_squad.store.topics.jobs import JobKind, JobState, TopicJob
from backlog_squad.store.topics.records import Attachment, Payload
from backlog_squad.table.errors import TableError
from backlog_squad.table.job_progress import JobProgress
from backlog_squad.table.limits import MAX_TEXT
from backlog_squad.table.names import SQUAD_MAILBOX
from backlog_squad.table.page_words import in_page_words
from backlog_squad.table.squad import SquadMember
from backlog_squad.table.table import Table
from backlog_squad.wiring import Context, Setup

_WATCH_SECONDS = 0.2
_CLOSING_SECONDS = 5
_UNDER_WAY: dict[JobKind, str] = {
    "draft": translatable("Drafting is under way in #{topic}. Wait for it to end."),
    "revise": translatable("The revision is under way in #{topic}. Wait for it to end."),
    "edit": translatable("An edit is under way in #{topic}. Wait for it to end."),
    "compare": translatable("Comparing with the board is under way in #{topic}. Wait for it to end."),
    "publish": translatable("Publishing is under way in #{topic}. Wait for it to end."),
}
_AFTER_A_STOP: dict[JobKind, str] = {
    "draft": translatable("Draft again to continue."),
    "revise": translatable("The draft is as it was. Ask again to repeat it."),
    "publish": translatable("Publish again to write the rest: nothing will be written twice."),
}

log = logging.getLogger(__name__)


class Busy(TableError):
    """The topic already has a job."""


class RunningJob:
    """One job, in the process that runs it."""

    def __init__(self, table: Table, context: Context, topic: str, started_by: str) -> None:
        self.id = secrets.token_hex(8)
        self.table = table
        self.topic = topic
        self.audience = [started_by]
        """Who is told how it ends."""
        self.progress = JobProgress(context.setup.scrub)
        self.ended = threading.Event()
        lock = _try_job_lock(context.setup.home, self.id)
        assert lock, "The id is new, so nobody holds its lock."
        self.lock = lock

        def listener(event: Event) -> None:
            self.progress(event)
            context.listener(event)

        self.context = replace(context, listener=listener, clock=Clock())

    @contextmanager
    def saving(self) -> Iterator[None]:
        """One transaction, unless the topic was erased while the job ran."""
        with self.table.store.change():
            if self.table.store.jobs.running().get(self.topic) != self.id:
                raise Interrupted
            yield

    def say(
        self,
        lines: Sequence[str],
        kind: str,
        payload: Payload | None,
        by: str = SQUAD_MAILBOX,
        file: Attachment | None = None,
    ) -> None:
        text = in_page_words(self.context.setup.scrub("\n".join(lines)))[:MAX_TEXT]
        SquadMember(self.table, by).post(
            self.topic, text, to=self.audience, kind=kind, payload=payload, attachment=file
        )

    def watch(self, until: threading.Event) -> None:
        """Share the progress, and stop the job when any process asks for that or erases its topic."""
        store = self.table.store
        while not until.wait(_WATCH_SECONDS):
            if not store.jobs.may_go_on(self.id):
                self.context.clock.stop()
            elif news := self.progress.news():
                with store.change():
                    store.jobs.set_progress(self.id, news)


class Workshop:
    """The table, and the jobs that this process runs on it."""

    def __init__(self, context: Context, read_settings: Callable[[], Setup] | None = None) -> None:
        self.context = context
        self.language = current_language()
        """That of the page that was last heard from, for the work that no request of its own starts."""
        self._read_settings = read_settings
        self.table = Table(context.setup.home)
        self._store = self.table.store
        self._mine: set[RunningJob] = set()

    def _current_context(self) -> Context:
        """With the settings as they are now, so that a corrected .env needs no restart."""
        if self._read_settings:
            setup = replace(self._read_settings(), home=self.context.setup.home)
            self.context = replace(self.context, setup=setup)
        return self.context

    def interrupt(self) -> None:
        """Tell this process's jobs to stop."""
        for running in list(self._mine):
            running.context.clock.stop()

    def close(self) -> None:
        self.interrupt()
        deadline = time.monotonic() + _CLOSING_SECONDS
        for running in list(self._mine):
            if not running.ended.wait(max(0, deadline - time.monotonic())):
                self._end(running.topic, running.id, "interrupted", audience=running.audience)
        self.table.close()

    def job(self, topic: str) -> TopicJob | None:
        """The topic's latest job."""
        self.busy_topics()
        return self._store.jobs.find(self.table.existing(topic))

    def busy_topics(self) -> list[str]:
        """Also marks as interrupted the jobs whose process has died."""
        for topic, job_id in self._store.jobs.running().items():
            if lock := _try_job_lock(self.context.setup.home, job_id):
                self._end(topic, job_id, "interrupted")
                _discard(lock)
        return list(self._store.jobs.running())

    def stop(self, topic: str) -> None:
        with self._store.change():
            self._store.jobs.ask_to_stop(self.table.existing(topic))

    def begin(
        self, topic: str, kind: JobKind, started_by: str, first: Callable[[], object] = lambda: None
    ) -> RunningJob:
        """Take the topic, and do `first` in the same transaction. Follow with `doing` or `in_background`."""
        self.busy_topics()
        running = RunningJob(self.table, self._current_context(), self.table.existing(topic), started_by)
        try:
            with self._store.change():
                if (job := self._store.jobs.find(self.table.existing(topic))) and job.state == "running":
                    raise Busy(tr(_UNDER_WAY[job.kind], topic=job.topic))
                first()
                self._store.jobs.start(running.topic, running.id, kind, started_by)
        except BaseException:
            _discard(running.lock)
            raise
        self._mine.add(running)
        return running

    @contextmanager
    def doing(self, running: RunningJob) -> Iterator[RunningJob]:
        """The job lasts as long as the block, and ends the way that the block does."""
        over = threading.Event()
        watcher = threading.Thread(target=running.watch, args=(over,), daemon=True)
        watcher.start()
        state: JobState = "failed"
        problem = tr("An unexpected error stopped it. The terminal that runs the table has the details.")
        try:
            yield running
            state, problem = "done", ""
        except SquadError as error:
            problem = in_page_words(running.context.setup.scrub(str(error)))
            raise
        except (Interrupted, KeyboardInterrupt):
            state, problem = "interrupted", ""
            raise
        finally:
            over.set()
            try:
                watcher.join()
                self._end(running.topic, running.id, state, problem, running.audience)
            finally:
                _discard(running.lock)
                self._mine.discard(running)
                running.ended.set()

    def in_background(self, running: RunningJob, action: Callable[[RunningJob], object]) -> RunningJob:
        """How it ends is told in the topic."""

        def run() -> None:
            try:
                with suppress(SquadError, Interrupted), self.doing(running):
                    action(running)
            except Exception:
                log.error("%s", self.context.setup.scrub(traceback.format_exc()))

        # The copy carries the language of whoever asked.
        threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
        return running

    def _end(
        self, topic: str, job_id: str, state: JobState, problem: str = "", audience: Sequence[str] = ()
    ) -> None:
        with self._store.change():
            job = self._store.jobs.find(topic)
            if not job or job.id != job_id or job.state != "running":
                return
            if state == "interrupted":
                state = "stopped" if job.stopping else state
                ending = tr("The work was stopped.") if job.stopping else tr("The work was interrupted.")
                problem = f"{ending} {tr(_AFTER_A_STOP[job.kind])}" if job.kind in _AFTER_A_STOP else ending
            problem = problem if len(problem) < MAX_TEXT else shorten(problem, MAX_TEXT)
            self._store.jobs.end(job_id, state, problem)
            # The short jobs have a caller waiting, who is told directly.
            if problem and job.kind in _AFTER_A_STOP:
                SquadMember(self.table).post(topic, problem, to=[job.started_by, *audience], kind="problem")


def _try_job_lock(home: Path, job_id: str) -> BaseFileLock | None:
    return try_lock(home / LOCKS_FOLDER / f"job-{job_id}.lock")


def _discard(lock: BaseFileLock) -> None:
    lock.release()
    # On Windows, another process that is trying the lock keeps the file from being removed.
    with suppress(OSError):
        Path(lock.lock_file).unlink()
