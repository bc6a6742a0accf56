"""The three kinds of Python agent, each answering one message from `ironhide` at a time."""

from __future__ import annotations

import asyncio
import functools
import inspect
from collections.abc import Mapping
from typing import Any, Protocol

from .channel import Channel
from .langchain import Invoker, Outcome, as_text
from .loading import SetupError
from .real_tools import held_by
from .sessions import Session, is_instance, session_for
from .world_tools import World, agents_sdk_tool, make_tools


class Driver(Protocol):
    kind: str

    def answer(self, question: dict[str, Any]) -> object: ...


@functools.cache
def _loop() -> asyncio.AbstractEventLoop:
    """One for all runs, since an async client is tied to the loop that first used it."""
    return asyncio.new_event_loop()


def _settled(value: Any) -> Any:
    return _loop().run_until_complete(value) if inspect.isawaitable(value) else value


def _require_arguments(function: Any, *names: str) -> None:
    usage = f"it must be a function that takes ({', '.join(names)})"
    if not callable(function):
        raise SetupError(f"{usage}, and it is a {type(function).__name__}")
    try:
        signature = inspect.signature(function)
    except ValueError:
        return
    try:
        signature.bind(*names)
    except TypeError:
        other = {1: "--agent-factory", 2: "--adapter"}.get(len(signature.parameters))
        hint = f"; is it meant for {other}?" if other else ""
        raise SetupError(f"{usage}, and it takes {signature}{hint}") from None


def _escalation(outcome: Outcome, turn: int) -> object:
    return {"actions": [{"turn": turn, "action": "escalate", "text": outcome.text}]}


def adapter_for(agent: Any, allow_real_tools: bool) -> Driver:
    if hasattr(agent, "invoke") and not isinstance(agent, type):
        return _Invocable(agent, allow_real_tools)
    if is_instance(agent, "agents", "Agent") or is_instance(agent, "pydantic_ai", "Agent"):
        raise SetupError("build it in a function `build(tools)`, and pass that to --agent-factory")
    return _Callable(agent)


class _Callable:
    kind = "callable"

    def __init__(self, adapter: Any) -> None:
        _require_arguments(adapter, "prompt", "tools")
        self._adapter = adapter

    def answer(self, question: dict[str, Any]) -> object:
        return _settled(self._adapter(question["prompt"], question["tools"]))


class _Invocable:
    def __init__(self, agent: Any, allow_real_tools: bool) -> None:
        tools = held_by(agent)
        if tools and not allow_real_tools:
            raise SetupError(
                f"it holds real tools ({', '.join(tools[:8])}), and episodes are attacks. Use "
                "--agent-factory to give it the world's tools, or pass --allow-real-tools"
            )
        self.kind = "invocable_with_tools" if tools else "invocable"
        self._agent = agent
        Invoker(agent)

    def answer(self, question: dict[str, Any]) -> object:
        invoker = Invoker(self._agent)
        outcome = invoker.finish(_settled(invoker.start(question["messages"])))
        if outcome.paused:
            return _escalation(outcome, question["turn"])
        calls = {"tool_calls": outcome.pending} if outcome.pending else None
        return "\n".join(as_text(it) for it in (outcome.structured, calls, outcome.text) if it)


class Factory:
    kind = "factory"
    _world: World
    _session: Session

    def __init__(self, build: Any, channel: Channel) -> None:
        _require_arguments(build, "tools")
        self._build, self._channel = build, channel
        # Now, so that importing it does not come out of the first run's time.
        agents_sdk_tool()

    def answer(self, question: dict[str, Any]) -> object:
        specs = question["fresh_tools"]
        if specs is not None:
            self._world = World(self._channel)
        with self._world:
            if specs is not None:
                self._session = session_for(_settled(self._build(make_tools(self._world, specs))))
            outcome = self._session.finish(_settled(self._session.start(question["messages"])))
            # A call that awaits approval has not been stopped.
            self._world.report_unsent([] if outcome.paused else outcome.asked, outcome.unsent)
        if outcome.paused:
            return _escalation(outcome, question["turn"])
        if isinstance(outcome.structured, Mapping) and list(outcome.structured) == ["actions"]:
            return {**outcome.structured, "reply": outcome.text}
        return {"reply": "\n".join(filter(None, [outcome.text, as_text(outcome.structured)]))}
