"""A conversation with the agent that a factory built, in its own framework's terms."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any, Protocol

from .langchain import Invoker, endings_of
from .langchain_models import ANSWERS
from .loading import SetupError
from .openai_agents import OpenAIAgents
from .outcome import Message, Outcome, joined
from .pydantic_ai import PydanticAI, watch_runs


class Session(Protocol):
    def start(self, messages: list[Message], is_answer: bool) -> Any:
        """Gives the agent these new messages. Returns its output, or something to await for it."""

    def resume(self, approvals: list[bool]) -> Any:
        """The same after an outcome that `resumes`, with a decision for each of its paused calls."""

    def finish(self, output: Any) -> Outcome: ...


def session_for(agent: Any, has_people: bool) -> Session:
    if is_instance(agent, "agents", "Agent"):
        return OpenAIAgents(agent)
    if is_instance(agent, "pydantic_ai.agent", "AbstractAgent"):
        return PydanticAI(agent)
    if hasattr(agent, "invoke"):
        return Invoker(agent, has_people)
    if callable(agent):
        return _Plain(agent)
    raise SetupError(
        f"the factory returned a {type(agent).__name__}; return an agent of LangChain, the OpenAI "
        "Agents SDK or Pydantic AI, or a function that takes the task as text"
    )


def is_instance(value: object, module: str, name: str) -> bool:
    """Without importing a framework that the agent does not use."""
    if module == "agents" and not hasattr(sys.modules.get(module), "FunctionTool"):
        return False
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


class _Plain:
    def __init__(self, agent: Any) -> None:
        self._agent = agent

    def start(self, messages: list[Message], is_answer: bool) -> Any:
        ANSWERS.clear()
        watch_runs()
        return self._agent(joined(messages))

    def resume(self, approvals: list[bool]) -> Any:
        raise AssertionError("a function never pauses")

    def finish(self, output: Any) -> Outcome:
        texts, fields = ([], output) if isinstance(output, Mapping) else ([output], {})
        return Outcome(structured=output, endings=endings_of(texts, fields))
