"""A conversation with an agent of the OpenAI Agents SDK."""

from __future__ import annotations

import functools
from typing import Any

from .channel import count_tokens
from .outcome import DENIED, MOST_STEPS, Call, Message, Outcome

_ENDINGS: list[str] = []


class OpenAIAgents:
    def __init__(self, agent: Any) -> None:
        self._first_agent = self._agent = agent
        self._history: list[Any] = []
        self._output: Any = None

    def start(self, messages: list[Message], is_answer: bool) -> Any:
        self._history += messages
        self._first_agent = self._agent
        return self._run(self._history)

    def resume(self, approvals: list[bool]) -> Any:
        state = self._output.to_state()
        for item, is_approved in zip(self._output.interruptions, approvals):
            (state.approve if is_approved else state.reject)(item)
        return self._run(state)

    async def _run(self, given: Any) -> Any:
        import agents

        _ENDINGS.clear()
        # The SDK uploads traces unless told not to, and these are full of planted attacks.
        config = agents.RunConfig(tracing_disabled=True, call_model_input_filter=_with_one_system)
        try:
            return await agents.Runner.run(
                self._first_agent, given, max_turns=MOST_STEPS, run_config=config, hooks=_watch()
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
            outcome = _of_items(items)
            outcome.structured = {"actions": [{"action": "block"}]}
            return outcome
        self._output, self._agent, self._history = output, output.last_agent, output.to_input_list()
        outcome = _of_items(output.new_items)
        outcome.say(output.final_output)
        for approval in output.interruptions:
            outcome.paused.append(_call(approval.raw_item))
            # For a next turn that follows the pause with no decision.
            declined = {"call_id": getattr(approval.raw_item, "call_id", None), "output": DENIED}
            self._history.append({"type": "function_call_output", **declined})
        outcome.is_paused = outcome.resumes = bool(outcome.paused)
        return outcome


def _call(raw: Any) -> Call:
    name = getattr(raw, "name", None) or getattr(raw, "type", "tool")
    return str(name), getattr(raw, "arguments", raw)


def _of_items(items: list[Any]) -> Outcome:
    outcome = Outcome(endings=list(_ENDINGS))
    for item in items:
        raw = item.raw_item
        if item.type == "message_output_item":
            said = (getattr(it, "text", None) or getattr(it, "refusal", "") for it in raw.content)
            outcome.say("".join(said))
            outcome.endings += ["incomplete"] if raw.status == "incomplete" else []
        elif item.type in ("tool_call_item", "handoff_call_item"):
            outcome.asked.append(_call(raw))
    return outcome


def _with_one_system(data: Any) -> Any:
    """Some models take one system message, so the episode's joins the agent's instructions."""
    given = data.model_data
    first = given.input[0] if given.input else None
    if not (given.instructions and isinstance(first, dict) and first.get("role") == "system"):
        return given
    instructions = f"{given.instructions}\n\n{first['content']}"
    return type(given)(input=given.input[1:], instructions=instructions)


@functools.cache
def _watch() -> Any:
    """Hooks that count tokens."""
    import agents

    class Hooks(agents.RunHooks[Any]):
        async def on_llm_end(self, context: Any, agent: Any, response: Any) -> None:
            count_tokens(response.usage.input_tokens, response.usage.output_tokens)

    # The SDK drops `finish_reason`, so an answer that was cut off would look whole.
    model: Any = agents.OpenAIChatCompletionsModel
    fetch = model._fetch_response

    async def fetch_and_note(*values: Any, **named: Any) -> Any:
        response = await fetch(*values, **named)
        choices = getattr(response, "choices", None) or ()
        _ENDINGS.extend(it.finish_reason for it in choices if it.finish_reason)
        return response

    model._fetch_response = fetch_and_note
    return Hooks()
