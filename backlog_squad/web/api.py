"""Turns a plain function into a route: its arguments are validated, and its errors become sentences."""

import inspect
import json
from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import ValidationError, validate_call
from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from backlog_squad.core.errors import Interrupted, SquadError, UsageError
from backlog_squad.core.messages import tr, translatable
from backlog_squad.core.text import printable
from backlog_squad.formats.versioned import explain
from backlog_squad.table.errors import NotFound, OverLimit, TableError
from backlog_squad.table.limits import MAX_PAYLOAD, check_file_size

Function = TypeVar("Function", bound=Callable[..., Any])

_STATUSES = ((NotFound, 404), (OverLimit, 413), (UsageError, 400), (SquadError, 503))
_MUST = {
    "greater_than": translatable("It must be more than {gt}."),
    "greater_than_equal": translatable("It must be {ge} or more."),
    "less_than_equal": translatable("It must be {le} or less."),
    "string_too_long": translatable("It can have at most {max_length} characters."),
    "int_parsing": translatable("It must be a whole number."),
    "int_from_float": translatable("It must be a whole number."),
    "float_parsing": translatable("It must be a number."),
}


class Api:
    def __init__(self, scrub: Callable[[str], str]) -> None:
        self.routes: list[Route] = []
        self._scrub = scrub

    def route(self, method: str, path: str) -> Callable[[Function], Function]:
        """Arguments come from the path, the query and a JSON body. One named `content` takes the raw body."""

        def add(function: Function) -> Function:
            checked = validate_call(function)
            upload = "content" in inspect.signature(function).parameters

            async def endpoint(request: Request) -> Response:
                try:
                    arguments = {
                        **request.query_params,
                        **await _body(request, upload),
                        **request.path_params,
                    }
                    if inspect.iscoroutinefunction(function):
                        result = await checked(**arguments)
                    else:
                        result = await run_in_threadpool(lambda: checked(**arguments))
                except ValidationError as error:
                    return _invalid(error)
                except SquadError as error:
                    status = next(status for kind, status in _STATUSES if isinstance(error, kind))
                    return _error(status, self._scrub(str(error)))
                except (Interrupted, ClientDisconnect):
                    return _error(409, tr("It was stopped before it ended."))
                if isinstance(result, Response):
                    return result
                return Response(to_json(result), media_type="application/json")

            self.routes.append(Route(path, endpoint, methods=[method]))
            return function

        return add


def _error(status: int, text: str) -> Response:
    return JSONResponse({"error": printable(text)}, status)


def _invalid(error: ValidationError) -> Response:
    """The page knows each field's label, and puts the sentence beside it."""
    problem = error.errors()[0]
    if not (sentence := _MUST.get(problem["type"])):
        return _error(400, f"{explain(error)}.")
    field = next((part for part in reversed(problem["loc"]) if isinstance(part, str)), "")
    limits = {name: f"{limit:g}" for name, limit in problem.get("ctx", {}).items()}
    return JSONResponse({"error": tr(sentence, **limits), "field": field}, 400)


async def _body(request: Request, upload: bool) -> dict[str, Any]:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if upload:
            check_file_size(len(body))
        elif len(body) > MAX_PAYLOAD:
            raise OverLimit(tr("The request is too large."))
    if upload:
        return {"content": bytes(body)}
    try:
        arguments = json.loads(body or b"{}")
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        raise TableError(tr("The request's body must be a JSON object."))
    return arguments
