"""Turns a plain function into a tool, and names the arguments that many tools share."""

import inspect
from collections.abc import Awaitable, Callable
from functools import partial, wraps
from typing import Annotated, Any, TypeVar

import anyio.to_thread
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from backlog_squad.core.errors import SquadError

Function = TypeVar("Function", bound=Callable[..., Any])

AgentId = Annotated[str, Field(description="The id that you gave to register_agent.")]
TopicName = Annotated[str, Field(description="A topic's name, with or without the #.")]
TopicOrCurrent = Annotated[str | None, Field(description="A topic's name. By default, your current topic.")]
AuthorizationId = Annotated[int, Field(description="The id of a request that you made.")]


class Toolbox:
    def __init__(self, server: MCPServer[Any]) -> None:
        self._server = server

    def tool(self, *, read_only: bool = False, destructive: bool = False) -> Callable[[Function], Function]:
        """The docstring is the description. A SquadError reaches the agent as the tool's error text."""

        def add(function: Function) -> Function:
            self._server.add_tool(
                _explaining(function),
                description=inspect.getdoc(function),
                annotations=ToolAnnotations(read_only_hint=read_only, destructive_hint=destructive),
            )
            return function

        return add


def _explaining(function: Callable[..., Any]) -> Callable[..., Awaitable[Any]]:
    @wraps(function)
    async def call(**arguments: Any) -> Any:
        try:
            if inspect.iscoroutinefunction(function):
                return await function(**arguments)
            return await anyio.to_thread.run_sync(partial(function, **arguments))
        except SquadError as error:
            # The SDK hides the text of any other exception.
            raise ToolError(str(error)) from error

    return call
