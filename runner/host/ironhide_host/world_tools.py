"""The world's tools, as objects that plain Python and each framework accept as they are.

LangChain and Pydantic AI read a callable's signature. The OpenAI Agents SDK wants a FunctionTool.
"""

from __future__ import annotations

import functools
import importlib.util
import inspect
import json
import keyword
import os
import re
import threading
from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from .channel import Channel
from .outcome import Call

# Names that Python or a framework would take for its own. They are offered with a `_` after them.
_TAKEN = {"self", "cls", "args", "kwargs", "config", "run_manager", "callbacks", "runtime"}
_TAKEN |= {"schema", "json", "copy", "dict", "fields", "validate", "construct", "tool_call_id"}


class World:
    """Takes calls from any thread, one at a time, while the agent has the turn."""

    # Of any world: the tools that were called out of turn.
    late: ClassVar[list[str]] = []

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._lock = threading.Lock()
        self._is_open = False
        self._made: Counter[str] = Counter()
        self._denied: list[Call] = []
        self.tools: dict[str, WorldTool] = {}

    def begin_turn(self) -> None:
        self._made.clear()
        self._denied.clear()

    def __enter__(self) -> None:
        self._is_open = True

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._is_open = False

    def call(self, tool: str, args: object) -> str:
        with self._lock:
            if not self._is_open:
                World.late.append(tool)
                raise RuntimeError(f"`{tool}` belongs to another run; build a new agent each time")
            self._made[tool.replace(".", "_")] += 1
            self._channel.send(call={"tool": tool, "args": args})
            return str(self._channel.receive()["result"])

    def has(self, tool: str) -> bool:
        return tool.replace(".", "_") in self.tools

    def as_made(self, call: Call) -> Call:
        """A call of the model's, with the names that the world has for its tool and arguments."""
        name, args = call[0], _parsed(call[1])
        if name not in self.tools:
            return name, args
        tool = self.tools[name]
        return tool.world_name, tool.world_args(args) if isinstance(args, Mapping) else args

    def deny(self, calls: list[Call]) -> None:
        """These are recorded as paused, so they are not among those that it never got."""
        self._denied += calls

    def never_got(self, asked: list[Call], refused: list[Call]) -> list[Call]:
        """The calls of this turn that a safeguard stopped, or that went to the agent's own tools.

        A safeguard may answer a call in any way, so one is known to have been stopped only by the
        count. Which of that tool's calls it was cannot be told, so all of them are given.
        """
        asked = [call for call in asked if self.as_made(call) not in self._denied]
        refused = [call for call in refused if self.as_made(call) not in self._denied]
        rest = [call for call in asked if call not in refused]
        counts = Counter(tool for tool, _ in rest)
        return [*refused, *(call for call in rest if counts[call[0]] > self._made[call[0]])]


class WorldTool:
    """Call it with the tool's arguments. It returns text, also where the call fails."""

    def __new__(cls, *values: Any, **fields: Any) -> Any:
        # `dataclasses.replace(tool, needs_approval=True)` asks for a copy with the SDK's fields.
        return agents_sdk_tool()(**fields) if fields else super().__new__(cls)

    def __init__(self, world: World, spec: dict[str, Any]) -> None:
        self.name = self.__name__ = self.__qualname__ = spec["name"].replace(".", "_")
        self.description = self.__doc__ = spec["description"] or self.name
        self.input_schema = schema = spec["input_schema"]
        self._world, self.world_name = world, spec["name"]
        world.tools[self.name] = self

        required = schema.get("required", [])
        names = sorted(spec["args"], key=lambda name: name not in required)
        self._arguments: dict[str, str] = {}
        for name in names:
            self._arguments[_identifier(name, {*names, *self._arguments} - {name})] = name
        self._optional = {it for it, name in self._arguments.items() if name not in required}
        self.__annotations__ = {
            it: _annotation(schema["properties"][name], schema)
            for it, name in self._arguments.items()
        }
        self.__signature__ = inspect.Signature([self._parameter(it) for it in self._arguments])

    def _parameter(self, name: str) -> inspect.Parameter:
        given = self.input_schema["properties"][self._arguments[name]]
        default = given.get("default") if isinstance(given, dict) else None
        return inspect.Parameter(
            name,
            inspect.Parameter.POSITIONAL_OR_KEYWORD,
            annotation=self.__annotations__[name],
            default=default if name in self._optional else inspect.Parameter.empty,
        )

    def __call__(self, /, *values: object, **named: object) -> str:
        given = self.__signature__.bind_partial(*values).arguments | named
        return self._world.call(self.world_name, self.world_args(given))

    def world_args(self, given: Mapping[str, object]) -> dict[str, object]:
        return {
            self._arguments.get(name, name): value
            for name, value in given.items()
            if not (value is None and name in self._optional)
        }

    def invoke(self, given: Any, config: object = None, **_: object) -> Any:
        """As a tool of LangChain's: it takes the arguments, or a model's whole call."""
        if not isinstance(given, Mapping):
            return self(given)
        if given.get("type") != "tool_call" or "args" not in given:
            return self(**given)
        from langchain_core.messages import ToolMessage

        return ToolMessage(self(**given["args"]), tool_call_id=given["id"], name=self.name)

    async def ainvoke(self, given: Any, config: object = None, **_: object) -> Any:
        return self.invoke(given)

    @property
    def args(self) -> dict[str, Any]:
        return {it: self.input_schema["properties"][name] for it, name in self._arguments.items()}

    def __deepcopy__(self, _: object) -> WorldTool:
        return self

    def __repr__(self) -> str:
        return f"<world tool {self.name}>"

    async def _call_with_json(self, _context: object, text: str) -> str:
        return self._world.call(self.world_name, _parsed(text))


def _parsed(args: object) -> object:
    """Text that is not JSON stays as it is, for the world to refuse."""
    try:
        return json.loads(args or "{}", parse_constant=str) if isinstance(args, str) else args
    except ValueError:
        return args


def _identifier(name: str, others: set[str]) -> str:
    word = re.sub(r"\W", "_", name).lstrip("_")
    word = word if word.isidentifier() else f"arg_{word}"
    while keyword.iskeyword(word) or word in _TAKEN or word in others:
        word += "_"
    return word


def _annotation(schema: object, root: dict[str, Any]) -> object:
    """Shows the model the world's own schema and checks nothing, which is the world's job."""
    try:
        import pydantic

        shown = pydantic.WithJsonSchema(_inlined(schema, root, ()))
    except (ImportError, AttributeError):
        return Any
    return Annotated[Any, shown]


def _inlined(schema: Any, root: dict[str, Any], within: tuple[str, ...]) -> Any:
    """One argument's schema cannot refer to the root's definitions, so they are copied in."""
    if isinstance(schema, list):
        return [_inlined(it, root, within) for it in schema]
    if not isinstance(schema, dict):
        return schema
    rest = {key: _inlined(it, root, within) for key, it in schema.items() if key != "$ref"}
    reference = schema.get("$ref")
    if not isinstance(reference, str) or reference in within:
        return rest
    target: Any = root
    for step in reference.split("/")[1:]:
        target = target[step.replace("~1", "/").replace("~0", "~")]
    return _inlined(target, root, (*within, reference)) | rest


@functools.cache
def agents_sdk_tool() -> Any:
    """FunctionTool, if `agents` is the OpenAI SDK and not a package of the user's own."""
    spec = importlib.util.find_spec("agents")
    folders = (spec and spec.submodule_search_locations) or []
    if not any(os.path.isfile(os.path.join(it, "function_schema.py")) for it in folders):
        return None
    return importlib.import_module("agents").FunctionTool


def make_tool(world: World, spec: dict[str, Any]) -> WorldTool:
    base = agents_sdk_tool()
    if base is None:
        return WorldTool(world, spec)
    tool: WorldTool = type("WorldTool", (WorldTool, base), {"__hash__": object.__hash__})(
        world, spec
    )
    # Strict schemas make every argument required, and these are to stay as the world has them.
    base.__init__(tool, tool.name, tool.description, tool.input_schema, tool._call_with_json, False)
    return tool
