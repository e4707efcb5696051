"""The request in flight. Clients are shared, so this is how one reaches the run it is working for."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from backlog_squad.core.clock import Clock
from backlog_squad.core.errors import Interrupted

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    clock: Clock = field(default_factory=Clock)
    on_sent: Callable[[], None] = lambda: None
    on_output: Callable[[str], None] = lambda text: None
    abandoned: threading.Event = field(default_factory=threading.Event)
    """Set once nobody is waiting for the answer."""
    tidying: threading.Lock = field(default_factory=threading.Lock)
    """Held by a call while it has a process to end, so that our own exit cannot overtake it."""

    def run(self, call: Callable[[], T]) -> T:
        """Make the call as the current request, and abandon it if the clock is stopped.

        A blocked socket cannot be interrupted, so the call gets a thread that nobody need wait for.
        A new thread also inherits no LangChain callbacks, which would count every token twice.
        """
        outcome: Future[T] = Future()

        def work() -> None:
            _current.set(self)
            try:
                outcome.set_result(call())
            except (Exception, Interrupted) as error:
                outcome.set_exception(error)

        thread = threading.Thread(target=work, name="model-request", daemon=True)
        thread.start()
        try:
            while thread.is_alive():
                self.clock.check()
                thread.join(0.05)
        finally:
            self.abandoned.set()
            if self.tidying.acquire(timeout=1):
                self.tidying.release()
        return outcome.result(timeout=0)


_current: ContextVar[Request] = ContextVar("request")


def current_request() -> Request:
    return _current.get(Request())


def http_options() -> dict[str, Any]:
    """For every httpx client. A redirect would carry the key's header to whichever host it names."""
    return {"follow_redirects": False, "event_hooks": {"request": [_report_departure]}}


def _report_departure(http_request: Any) -> None:
    """An httpx request hook, so that a slot's minute starts after the connection was set up."""
    request = current_request()

    def trace(event: str, details: object) -> None:
        if event.endswith("send_request_body.complete"):
            request.on_sent()

    http_request.extensions["trace"] = trace
