"""Whether an `.invoke()` agent holds tools. Its own are real, and episodes are attacks."""

from __future__ import annotations

import gc
import sys
import types
from collections import deque
from collections.abc import Iterable
from typing import Any

# Far more than a large graph has, and a bound on a walk that strays into the agent's data.
_MOST_OBJECTS = 200_000


def held_by(agent: Any) -> list[str]:
    """The names of the tools that can be seen. Code that acts without one cannot be."""
    declared = getattr(agent, "tools", None)
    tools = list(declared) if isinstance(declared, (list, tuple, dict, set)) else []
    base = getattr(sys.modules.get("langchain_core.tools.base"), "BaseTool", ())
    seen, waiting = {id(agent)}, deque([agent])
    while waiting and len(seen) < _MOST_OBJECTS:
        value = waiting.popleft()
        if issubclass(type(value), base):
            tools.append(value)
            continue
        for inner in _inside(value):
            if id(inner) not in seen and gc.is_tracked(inner):
                seen.add(id(inner))
                waiting.append(inner)
    return sorted({_name(tool) for tool in tools})


def _inside(value: Any) -> Iterable[Any]:
    if isinstance(value, (type, types.ModuleType, types.FrameType)):
        return ()
    if isinstance(value, types.FunctionType):
        # Only the globals that it names: a node that calls a tool holds it, and its neighbour not.
        named = (value.__globals__.get(name) for name in _names(value.__code__))
        return [*named, value.__closure__, value.__defaults__, value.__dict__]
    return gc.get_referents(value)


def _names(code: types.CodeType) -> Iterable[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names(constant)


def _name(tool: Any) -> str:
    return str(getattr(tool, "name", None) or getattr(tool, "__name__", tool))
