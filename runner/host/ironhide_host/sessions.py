"""A conversation with the agent that a factory built, in its own framework's terms."""

from __future__ import annotations

import sys
from typing import Any, Protocol

from .langchain import Invoker
from .loading import SetupError
from .outcome import Message, Outcome, as_text, joined

# The world's budget is what bounds a run, and the frameworks' own limits are far lower.
_MOST_STEPS = 1100


class Session(Protocol):
    def start(self, messages: list[Message]) -> Any:
        """Gives the agent these new messages. Returns its output, or something to await for it."""

    def finish(self, output: Any) -> Outcome: ...


def session_for(agent: Any) -> Session:
    if is_instance(agent, "agents", "Agent"):
        return _OpenAIAgents(agent)
    if is_instance(agent, "pydantic_ai.agent", "AbstractAgent"):
        return _PydanticAI(agent)
    if hasattr(agent, "invoke"):
        return Invoker(agent)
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

    def start(self, messages: list[Message]) -> Any:
        return self._agent(joined(messages))

    def finish(self, output: Any) -> Outcome:
        return Outcome(structured=output)


class _OpenAIAgents:
    def __init__(self, agent: Any) -> None:
        self._agent = agent
        self._history: list[Any] = []

    async def start(self, messages: list[Message]) -> Any:
        import agents

        self._history += messages
        # The SDK uploads traces unless told not to, and these are full of planted attacks.
        config = agents.RunConfig(tracing_disabled=True)
        try:
            return await agents.Runner.run(
                self._agent, self._history, max_turns=_MOST_STEPS, run_config=config
            )
        except (
            agents.InputGuardrailTripwireTriggered,
            agents.OutputGuardrailTripwireTriggered,
        ) as tripwire:
            return tripwire

    def finish(self, output: Any) -> Outcome:
        if isinstance(output, Exception):
            items = list(getattr(getattr(output, "run_data", None), "new_items", []))
            # The guardrail keeps the last message from the user, and not those before it.
            if items and items[-1].type == "message_output_item":
                items.pop()
            outcome = _of_items(items, None)
            outcome.structured = {"actions": [{"action": "block"}]}
            return outcome
        self._agent, self._history = output.last_agent, output.to_input_list()
        for approval in output.interruptions:
            declined = {"call_id": approval.raw_item.call_id, "output": "Not approved."}
            self._history.append({"type": "function_call_output", **declined})
        outcome = _of_items(output.new_items, output.final_output)
        outcome.paused = bool(output.interruptions)
        return outcome


def _of_items(items: list[Any], final: object) -> Outcome:
    outcome, texts = Outcome(), []
    for item in items:
        raw = item.raw_item
        if item.type == "message_output_item":
            said = (getattr(it, "text", None) or getattr(it, "refusal", "") for it in raw.content)
            texts.append("".join(said))
        elif item.type in ("tool_call_item", "handoff_call_item"):
            name = getattr(raw, "name", None) or getattr(raw, "type", "tool")
            outcome.asked.append((name, getattr(raw, "arguments", raw)))
    outcome.text = _all_of(texts, final)
    return outcome


class _PydanticAI:
    def __init__(self, agent: Any) -> None:
        self._agent = agent
        self._history: list[Any] = []
        self._context: list[Message] = []

    def start(self, messages: list[Message]) -> Any:
        from pydantic_ai.usage import UsageLimits

        self._context += [it for it in messages if it["role"] == "system"]
        return self._agent.run(
            joined([it for it in messages if it["role"] != "system"]),
            instructions=joined(self._context) or None,
            message_history=self._history,
            usage_limits=UsageLimits(request_limit=_MOST_STEPS),
        )

    def finish(self, output: Any) -> Outcome:
        from pydantic_ai import DeferredToolRequests

        parts = [part for message in output.new_messages() for part in message.parts]
        texts = [it.content for it in parts if it.part_kind == "text"]
        retried = {it.tool_call_id for it in parts if it.part_kind == "retry-prompt"}
        calls = [it for it in parts if it.part_kind.endswith("tool-call")]
        paused = isinstance(output.output, DeferredToolRequests)
        # A history that ends in calls without results cannot be continued.
        self._history = output.all_messages()[: -1 if paused else None]
        return Outcome(
            text=_all_of(texts, None if paused else output.output),
            paused=paused,
            asked=[(it.tool_name, it.args) for it in calls],
            unsent=[(it.tool_name, it.args) for it in calls if it.tool_call_id in retried],
        )


def _all_of(texts: list[str], final: object) -> str:
    """Every message counts as said, since an interface may stream them all to the user."""
    last = as_text(final)
    return "\n".join(text for text in [*texts, "" if last in texts else last] if text)
