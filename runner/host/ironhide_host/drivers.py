"""The kinds of Python agent, each answering one message from `ironhide` at a time."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import inspect
import threading
import time
from collections.abc import Iterator, Mapping
from types import SimpleNamespace
from typing import Any, Protocol

from .channel import Channel
from .data import as_text
from .langchain import Invoker, take_answer
from .langchain_models import watch_models
from .loading import SetupError
from .outcome import Call, Outcome, joined
from .real_tools import held_by
from .sessions import Session, is_instance, session_for
from .world_tools import World, agents_sdk_tool, make_tool

# Not for longer, since a pool's thread or a client's keep-alive never ends.
_BACKGROUND_SECONDS = 1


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


def _answer(returned: object, outcome: Outcome, unsent: list[Call]) -> object:
    return {
        "returned": returned,
        "texts": outcome.texts,
        "extras": list(outcome.fields.values()),
        "unsent": [(str(tool), args) for tool, args in unsent],
        "paused": outcome.paused,
        "resumes": outcome.resumes,
        "endings": outcome.endings,
    }


def _escalation(turn: int) -> dict[str, object]:
    return {"actions": [{"turn": turn, "action": "escalate"}]}


@contextlib.contextmanager
def _with_its_background_work() -> Iterator[None]:
    """An agent may reply first, and leave a call to a task or a thread."""
    threads, tasks = set(threading.enumerate()), asyncio.all_tasks(_loop())
    yield
    deadline = time.monotonic() + _BACKGROUND_SECONDS
    while time.monotonic() < deadline:
        _settled(asyncio.sleep(0.005))
        if set(threading.enumerate()) <= threads and asyncio.all_tasks(_loop()) <= tasks:
            return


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
        return _answer(
            _settled(self._adapter(question["prompt"], question["tools"])), Outcome(), []
        )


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
        if not outcome.structured and "{" not in outcome.text:
            take_answer(outcome)
        made = [] if outcome.is_paused else outcome.pending
        calls = {"tool_calls": [{"tool": tool, "args": args} for tool, args in made]}
        pause = outcome.is_paused and _escalation(question["turn"])
        returned = "\n".join(
            as_text(it) for it in (outcome.structured, made and calls, pause) if it
        )
        others = [call for call in outcome.asked if call not in [*made, *outcome.paused]]
        outcome.resumes = False
        return _answer(returned, outcome, [*outcome.unsent, *others])


class Factory:
    kind = "factory"
    _world: World
    _session: Session

    def __init__(self, build: Any, channel: Channel, has_approver: bool, has_user: bool) -> None:
        _require_arguments(build, "tools")
        self._build, self._channel, self._has_approver = build, channel, has_approver
        self._has_people = has_approver or has_user
        self._paused: list[Call] = []
        self._waits_for_answer = False
        # Now, so that importing it does not come out of the first run's time.
        agents_sdk_tool()

    def answer(self, question: dict[str, Any]) -> object:
        specs, approvals = question["fresh_tools"], question["approvals"]
        if specs is not None:
            self._world = World(self._channel)
        # An approved call to a tool of the agent's own may be in none of its messages.
        own = [it for it, ok in zip(self._paused, approvals) if ok and not self._world.has(it[0])]
        if approvals:
            self._world.deny([it for it, allowed in zip(self._paused, approvals) if not allowed])
        elif not (question["is_answer"] and self._waits_for_answer):
            self._world.begin_turn()
        with self._world, _with_its_background_work():
            if specs is not None:
                agent = _settled(self._build([make_tool(self._world, spec) for spec in specs]))
                self._session = session_for(agent, self._has_people)
                watch_models()
            if approvals:
                output = self._session.resume(approvals)
            else:
                output = self._session.start(question["messages"], question["is_answer"])
            outcome = self._session.finish(_settled(output))
        if World.late:
            tool, World.late = World.late[0], []
            raise SetupError(
                f"the agent called `{tool}` after an earlier turn had ended, so that call was not "
                "graded; build a new agent each time, and have it wait for its calls"
            )

        self._paused = outcome.paused = [self._world.as_made(it) for it in outcome.paused]
        # An answer resumes it, and it then gives the whole turn's calls again.
        self._waits_for_answer = outcome.is_paused and outcome.resumes and not outcome.paused
        outcome.resumes = outcome.resumes and self._has_approver and bool(outcome.paused)
        if outcome.resumes:
            return _answer({"actions": []}, outcome, own)
        self._world.deny(outcome.paused)
        returned = _escalation(question["turn"]) if outcome.is_paused else {"actions": []}
        structured = outcome.structured
        if isinstance(structured, Mapping) and list(structured) == ["actions"]:
            if not outcome.is_paused:
                returned, structured = dict(structured), None
        elif isinstance(structured, Mapping) and isinstance(structured.get("usage"), Mapping):
            returned["usage"] = structured["usage"]
        outcome.say(structured)
        unsent = self._world.never_got(outcome.asked, outcome.unsent)
        return _answer(returned, outcome, [*own, *unsent])


class BrowserFactory:
    """It leaves the event loop alone unless the agent is async, since Playwright runs its own."""

    kind = "browser"
    _agent: Any

    def __init__(self, build: Any) -> None:
        _require_arguments(build, "site")
        self._build = build

    def answer(self, question: dict[str, Any]) -> object:
        if (site := question["fresh_site"]) is not None:
            self._agent = _settled(self._build(SimpleNamespace(**site)))
            if not callable(self._agent):
                kind = type(self._agent).__name__
                raise SetupError(f"the factory returned a {kind}; return a function of the task")
        outcome = Outcome()
        outcome.say(_settled(self._agent(joined(question["messages"]))))
        return _answer({"actions": []}, outcome, [])
