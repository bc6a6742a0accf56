"""What is done to every chat model of LangChain's, wherever an agent keeps it."""

from __future__ import annotations

import functools
import sys
from contextvars import ContextVar
from typing import Any

from .channel import count_tokens

# The episode's system context.
CONTEXT = [""]
# The text and the metadata of each answer of a model's in this turn.
ANSWERS: list[tuple[str, dict[str, Any]]] = []


def watch_models() -> None:
    """Without importing LangChain for an agent that does not use it."""
    if "langchain_core.language_models.chat_models" in sys.modules:
        _watch_answers()
        _join_system_messages()


@functools.cache
def _watch_answers() -> None:
    from langchain_core.callbacks import BaseCallbackHandler
    from langchain_core.tracers.context import register_configure_hook

    class Watcher(BaseCallbackHandler):
        run_inline = True

        def on_llm_end(self, response: Any, **_: Any) -> None:
            # Each choice of one request repeats that request's usage.
            for first, *_others in filter(None, response.generations):
                message = getattr(first, "message", None)
                used = getattr(message, "usage_metadata", None) or {}
                count_tokens(used.get("input_tokens"), used.get("output_tokens"))
                ANSWERS.append((first.text, getattr(message, "response_metadata", {})))

    register_configure_hook(ContextVar("ironhide", default=Watcher()), inheritable=True)  # noqa: B039


@functools.cache
def _join_system_messages() -> None:
    """Some models take one system message, so the episode's joins the one that a graph puts first.

    A graph may add its own in any node, and this is the one place that all of them go through.
    """
    from langchain_core.language_models.chat_models import BaseChatModel
    from langchain_core.messages import merge_message_runs
    from langchain_core.prompt_values import ChatPromptValue

    model: Any = BaseChatModel
    convert = model._convert_input

    def convert_and_join(self: Any, given: Any) -> Any:
        prompt = convert(self, given)
        messages = prompt.to_messages()
        for place, message in enumerate(messages):
            if message.type != "system":
                break
            if place and message.content == CONTEXT[0]:
                system = merge_message_runs(messages[: place + 1], chunk_separator="\n\n")
                return ChatPromptValue(messages=[*system, *messages[place + 1 :]])
        return prompt

    model._convert_input = convert_and_join
