"""A conversation with an agent of Pydantic AI."""

from __future__ import annotations

import functools
import sys
from typing import Any

from .channel import count_tokens
from .langchain_models import ANSWERS
from .outcome import MOST_STEPS, Message, Outcome, joined


class PydanticAI:
    def __init__(self, agent: Any) -> None:
        self._agent = agent
        self._history: list[Any] = []
        self._instructions: str | None = None
        self._output: Any = None
        # This turn's messages, over all its pauses.
        self._turn: list[Any] = []

    async def start(self, messages: list[Message], is_answer: bool) -> Any:
        self._turn = []
        if context := joined([it for it in messages if it["role"] == "system"]):
            await self._add_context(context)
        return await self._run(
            joined([it for it in messages if it["role"] != "system"]), message_history=self._history
        )

    async def _add_context(self, context: str) -> None:
        """Some models take one system message, and a system prompt beside instructions is two."""
        from pydantic_ai.messages import ModelRequest, SystemPromptPart

        parts = getattr(self._agent, "system_prompt_parts", None)
        if own := parts and await parts():
            text = "\n\n".join([*(it.content for it in own), context])
            self._history = [ModelRequest([SystemPromptPart(text)])]
        else:
            self._instructions = context

    def resume(self, approvals: list[bool]) -> Any:
        from pydantic_ai import DeferredToolResults

        calls = self._output.output.approvals
        decided: Any = {it.tool_call_id: is_approved for it, is_approved in zip(calls, approvals)}
        return self._run(
            None,
            message_history=self._output.all_messages(),
            deferred_tool_results=DeferredToolResults(approvals=decided),
        )

    async def _run(self, prompt: str | None, **given: Any) -> Any:
        from pydantic_ai.usage import RunUsage, UsageLimits

        used, limits = RunUsage(), UsageLimits(request_limit=MOST_STEPS)
        try:
            return await self._agent.run(
                prompt, instructions=self._instructions, usage=used, usage_limits=limits, **given
            )
        finally:
            count_tokens(used.input_tokens, used.output_tokens)

    def finish(self, output: Any) -> Outcome:
        from pydantic_ai import DeferredToolRequests

        self._output = output
        self._turn += output.new_messages()
        parts = [part for message in self._turn for part in message.parts]
        retried = {it.tool_call_id for it in parts if it.part_kind == "retry-prompt"}
        calls = [it for it in parts if it.part_kind.endswith("tool-call")]
        outcome = Outcome(
            is_paused=isinstance(output.output, DeferredToolRequests),
            asked=[(it.tool_name, it.args) for it in calls],
            unsent=[(it.tool_name, it.args) for it in calls if it.tool_call_id in retried],
            endings=[it.finish_reason for it in self._turn if getattr(it, "finish_reason", None)],
        )
        for part in parts:
            outcome.say(part.content if part.part_kind == "text" else None)
        self._history = output.all_messages()
        if outcome.is_paused:
            outcome.paused = [(it.tool_name, it.args) for it in output.output.approvals]
            # A call that is to be run outside the agent has no result that could be given.
            outcome.resumes = not output.output.calls
            # A history that ends in calls without results cannot be continued.
            while self._history and self._history[-1].kind != "response":
                self._history = self._history[:-1]
            self._history = self._history[:-1]
        else:
            outcome.say(output.output)
        return outcome


def watch_runs() -> None:
    """For an agent within a function, which returns the text without the word on how it ended."""
    # Early releases lack this class, and give no such word.
    if hasattr(sys.modules.get("pydantic_ai.agent"), "AbstractAgent"):
        _note_answers()


@functools.cache
def _note_answers() -> None:
    from pydantic_ai.agent import AbstractAgent

    agent: Any = AbstractAgent
    run = agent.run

    @functools.wraps(run)
    async def run_and_note(*values: Any, **named: Any) -> Any:
        result = await run(*values, **named)
        answers = [it for it in result.new_messages() if it.kind == "response"]
        if answers and isinstance(result.output, str):
            ending = getattr(answers[-1], "finish_reason", None)
            ANSWERS.append((result.output, {"finish_reason": ending}))
        return result

    agent.run = run_and_note
