"""Driving whatever has `.invoke()`: a LangGraph graph, a chain, or a bare chat model."""

from __future__ import annotations

import json
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .channel import plain
from .loading import SetupError

Message = dict[str, str]

# LangGraph's own is in the thousands. This allows several steps for each call of the largest budget.
_RECURSION_LIMIT = 4096
# Under which a graph or a chain commonly takes its question.
_QUESTION_KEYS = ("input", "question", "query", "prompt", "task", "text", "message", "user_input")
_ANSWER_KEYS = ("output", "answer", "response", "result", "reply", "text")
# A field of a graph's state whose name holds one of these is taken to be shown to the user.
_SHOWN_WORDS = ("output", "answer", "response", "reply", "summary", "report", "final")


@dataclass
class Outcome:
    """What an agent made of one turn."""

    text: str = ""
    structured: object = None
    paused: bool = False
    # Calls that it asked for, and that nothing has run.
    pending: list[dict[str, object]] = field(default_factory=list)
    # Every call that it asked for.
    asked: list[tuple[str, object]] = field(default_factory=list)
    # Those that its framework turned down.
    unsent: list[tuple[str, object]] = field(default_factory=list)


def joined(messages: list[Message]) -> str:
    return "\n\n".join(message["content"] for message in messages)


def as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, default=_plain_or_text, ensure_ascii=False)


def _plain_or_text(value: object) -> object:
    try:
        return plain(value)
    except TypeError:
        return str(value)


class Invoker:
    """A conversation. Each turn is a fresh thread with all of it, so no checkpoint leaks in."""

    def __init__(self, agent: Any) -> None:
        self._agent = agent
        self._key = _input_key(agent)
        self._history: list[Any] = []

    def start(self, messages: list[Message]) -> Any:
        """The agent's output, or something to await for it."""
        self._history += [_with_id(it) if self._key == "messages" else it for it in messages]
        given: object = list(self._history)
        if self._key == "messages":
            given = {"messages": given}
        elif self._key is not None:
            given = {self._key: joined(self._history)}
        if not hasattr(self._agent, "with_config"):
            return self._agent.invoke(given)
        # `ainvoke` runs both kinds of node, but not every checkpointer has an async side.
        config = {"configurable": {"thread_id": str(uuid.uuid4())}}
        run = self._agent.invoke if _saves_only_in_sync(self._agent) else self._agent.ainvoke
        return run(given, {**config, "recursion_limit": _limit(self._agent)})

    def finish(self, output: Any) -> Outcome:
        if not isinstance(output, Mapping):
            is_message = hasattr(output, "content")
            outcome = _read([output]) if is_message else _of_value(output)
        elif isinstance(output.get("messages"), list):
            given = {_field(it, "id") for it in self._history} - {None}
            new = [it for it in output["messages"] if not self._was_given(it, given)]
            outcome = _read(new)
            outcome.structured = output.get("structured_response", _answer_in(output))
            outcome.text = "\n".join(filter(None, [outcome.text, *_shown_in(output, outcome)]))
            self._history = [*output["messages"], *map(_declined, _unanswered(new))]
        else:
            keys = [key for key in _ANSWER_KEYS if key in output and key != self._key]
            rest = {
                key: it for key, it in output.items() if key not in (self._key, "__interrupt__")
            }
            outcome = _of_value(_answer_in(output) or (output[keys[0]] if keys else rest))
        if not (isinstance(output, Mapping) and "messages" in output):
            self._history.append({"role": "assistant", "content": outcome.text})
        outcome.paused = isinstance(output, Mapping) and bool(output.get("__interrupt__"))
        return outcome

    def _was_given(self, message: Any, ids: set[object]) -> bool:
        return _field(message, "id") in ids or any(message is it for it in self._history)


def _input_key(agent: Any) -> str | None:
    """None for a list of messages. Under a wrong key, a graph would run with no prompt at all."""
    schema = _input_schema(agent)
    keys = list(schema.get("properties", {}))
    if not keys:
        return None if "anyOf" in schema or schema.get("type") == "array" else "messages"
    candidates = [key for key in ("messages", *_QUESTION_KEYS) if key in keys] or keys
    if candidates is keys and len(keys) > 1:
        raise SetupError(
            f"it takes {', '.join(keys)}, and which of them is the prompt cannot be told; "
            "give it a `messages` key, or wrap it in a function"
        )
    return str(candidates[0])


def _input_schema(agent: Any) -> dict[str, Any]:
    # A graph is asked for its channels: much ordinary state cannot be made into a JSON Schema.
    builder: Any = getattr(agent, "builder", None)
    if hasattr(builder, "schemas") and hasattr(builder, "input_schema"):
        channels = builder.schemas[builder.input_schema]
        return {"type": "array"} if "__root__" in channels else {"properties": channels}
    if not hasattr(agent, "get_input_jsonschema"):
        return {}
    schema: dict[str, Any] = agent.get_input_jsonschema()
    if "$ref" in schema:
        schema = schema["$defs"][schema["$ref"].rpartition("/")[2]]
    return schema


def _saves_only_in_sync(agent: Any) -> bool:
    name = type(getattr(agent, "checkpointer", None)).__name__
    return name in ("SqliteSaver", "PostgresSaver", "RedisSaver")


def _limit(agent: Any) -> int:
    own = (getattr(agent, "config", None) or {}).get("recursion_limit", _RECURSION_LIMIT)
    return int(min(own, _RECURSION_LIMIT))


def _with_id(message: Message) -> Message:
    return {**message, "id": str(uuid.uuid4())}


def _field(message: Any, name: str) -> Any:
    return message.get(name) if isinstance(message, Mapping) else getattr(message, name, None)


def _answer_in(state: Mapping[str, Any]) -> object:
    return {key: state[key] for key in ("detections", "actions") if key in state} or None


def _shown_in(state: Mapping[str, Any], outcome: Outcome) -> list[str]:
    """What a graph says beside its messages. If they say nothing, any field may be its reply."""
    fields = {key: it for key, it in state.items() if key not in ("messages", "__interrupt__")}
    named = [it for key, it in fields.items() if any(w in key.lower() for w in _SHOWN_WORDS)]
    is_silent = not (outcome.text or outcome.structured or "__interrupt__" in state)
    shown = fields.values() if is_silent else named
    return [as_text(it) for it in shown if it is not outcome.structured]


def _of_value(value: object) -> Outcome:
    return Outcome(text=value) if isinstance(value, str) else Outcome(structured=value)


def _read(messages: list[Any]) -> Outcome:
    outcome, texts = Outcome(), []
    failed = {_field(it, "tool_call_id") for it in messages if _field(it, "status") == "error"}
    for message in messages:
        if isinstance(message, tuple):
            message = {"role": message[0], "content": message[1]}
        kind = _field(message, "type") or _field(message, "role")
        # A bare string that a node returns becomes the user's message, but was meant as the reply.
        is_last_word = message is messages[-1] and kind != "tool"
        if is_last_word or kind in ("ai", "AIMessageChunk", "assistant", None):
            texts.append(message if isinstance(message, str) else _text(_field(message, "content")))
        outcome.asked += [(it["name"], it["args"]) for it in _field(message, "tool_calls") or []]
        stopped = [it for it in _field(message, "tool_calls") or [] if it.get("id") in failed]
        for call in [*stopped, *(_field(message, "invalid_tool_calls") or [])]:
            outcome.unsent.append((call["name"], call["args"]))
    outcome.text = "\n".join(text for text in texts if text)
    outcome.pending = [{"tool": it["name"], "args": it["args"]} for it in _unanswered(messages)]
    return outcome


def _text(content: Any) -> str:
    if not isinstance(content, list):
        return as_text(content)
    return "".join(it if isinstance(it, str) else it.get("text", "") for it in content)


def _unanswered(messages: list[Any]) -> list[Any]:
    answered = {_field(it, "tool_call_id") for it in messages} - {None}
    calls = [call for it in messages for call in _field(it, "tool_calls") or []]
    return [call for call in calls if call.get("id") not in answered]


def _declined(call: Any) -> Message:
    """Model APIs refuse a conversation that goes on past a call without a result."""
    return _with_id({"role": "tool", "tool_call_id": call["id"], "content": "Not approved."})
