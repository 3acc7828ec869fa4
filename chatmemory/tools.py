"""Typed functions that the model may call."""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, get_type_hints

from pydantic import BaseModel, create_model

from chatmemory import recall
from chatmemory.chat import ChatRequest
from chatmemory.providers.base import ToolSpec
from chatmemory.threads import in_thread


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    function: Callable[..., Any]
    arguments: type[BaseModel]
    request_parameters: tuple[str, ...]

    async def run(self, request: ChatRequest, arguments: str) -> str:
        values = dict(self.arguments.model_validate_json(arguments or "{}"))
        values |= dict.fromkeys(self.request_parameters, request)
        if inspect.iscoroutinefunction(self.function):
            result = await self.function(**values)
        else:
            result = await in_thread(self.function, **values)
        return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=str)


def tool(function: Callable[..., Any]) -> Tool:
    """Describes a function to the model by its name, docstring and annotations.

    A parameter of type ChatRequest is filled in by the server and hidden from the model. It is how a tool
    learns its conversation, so the model can't point it at another.
    """
    hints = get_type_hints(function, include_extras=True)
    parameters = inspect.signature(function).parameters
    fields: dict[str, Any] = {
        name: (hints[name], ... if parameter.default is parameter.empty else parameter.default)
        for name, parameter in parameters.items()
        if hints[name] is not ChatRequest
    }
    arguments = create_model(function.__name__, **fields)
    spec = ToolSpec(function.__name__, inspect.getdoc(function) or "", arguments.model_json_schema())
    return Tool(spec, function, arguments, tuple(name for name in parameters if name not in fields))


@tool
async def get_current_time(request: ChatRequest) -> str:
    """The current date and time where the user is, in ISO 8601."""
    return datetime.now(request.time_zone).isoformat(timespec="seconds")


@tool
async def search_memory(request: ChatRequest, query: str) -> str:
    """Searches the older messages of this conversation. Use it when the user speaks of something you can't see."""
    return await recall.search(request, query)
