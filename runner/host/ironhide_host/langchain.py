"""Driving whatever has `.invoke()`: a LangGraph graph, a chain, or a bare chat model."""

from __future__ import annotations

import re
import uuid
from collections.abc import Mapping, Sequence
from typing import Any

from .data import as_text
from .langchain_models import ANSWERS, CONTEXT, watch_models
from .langgraph_pauses import Pause, declined, graph_of, make_resumable
from .loading import SetupError
from .outcome import Message, Outcome, joined

# LangGraph's own is in the thousands. This allows several steps for each call of the largest budget.
_RECURSION_LIMIT = 4096
# Under which a graph or a chain commonly takes its question, and gives its answer.
_QUESTION_KEYS = ("input", "question", "query", "prompt", "task", "text", "message", "user_input")
_ANSWER_KEYS = ("output", "answer", "response", "reply", "result", "text")
# Beside a message, the other two may as well hold what a tool gave.
_SHOWN_KEYS = _ANSWER_KEYS[:-2]
_ENDING_KEYS = ("finish_reason", "stop_reason", "stopReason", "done_reason", "status")
# A router or a classifier is often allowed only a token or two, so its answer ends at that limit.
_LABEL = re.compile(r"\S{0,16}")
_ASSISTANT = ("ai", "AIMessageChunk", "assistant", None)


class Invoker:
    """A conversation. Each turn is a fresh thread with all of it, so no checkpoint leaks in."""

    def __init__(self, agent: Any, has_people: bool = False) -> None:
        self._agent, self._graph = agent, graph_of(agent)
        if has_people:
            make_resumable(self._graph)
        self._config: dict[str, Any] = {}
        self._pause = Pause(None, [], [])
        self._key = _input_key(agent)
        self._history: list[Any] = []
        # The id and text of each message, as it was before this turn.
        self._given: list[tuple[object, str]] = []

    def start(self, messages: list[Message], is_answer: bool = False) -> Any:
        """The agent's output, or something to await for it."""
        watch_models()
        ANSWERS.clear()
        CONTEXT[:] = [it["content"] for it in messages if it["role"] == "system"][:1] or CONTEXT
        if is_answer and self._pause.questions and self._pause.is_resumable:
            # The graph may keep the answer as a message, which is not its own words.
            self._given.append((uuid.uuid4(), joined(messages)))
            return self._run(self._graph, self._pause.answered(joined(messages)))
        self._history += [_with_id(it) if self._key == "messages" else it for it in messages]
        self._given = [(_field(it, "id") or id(it), _text(it)) for it in self._history]
        given: object = list(self._history)
        if self._key == "messages":
            given = {"messages": given}
        elif self._key is not None:
            given = {self._key: joined(self._history)}
        if not hasattr(self._agent, "with_config"):
            return self._agent.invoke(given)
        thread = {"thread_id": str(uuid.uuid4())}
        self._config = {"configurable": thread, "recursion_limit": _limit(self._agent)}
        return self._run(self._agent, given)

    def resume(self, approvals: list[bool]) -> Any:
        return self._run(self._graph, self._pause.decided(approvals, self._config))

    def _run(self, agent: Any, given: object) -> Any:
        # `ainvoke` runs both kinds of node, but not every checkpointer has an async side.
        run = agent.invoke if _saves_only_in_sync(self._graph) else agent.ainvoke
        return run(given, self._config)

    def finish(self, output: Any) -> Outcome:
        if isinstance(output, Mapping):
            outcome = self._of_state(output)
        elif hasattr(output, "content") and hasattr(output, "type"):
            outcome = _read([output])
        else:
            outcome = Outcome([output]) if isinstance(output, str) else Outcome(structured=output)
        if not (isinstance(output, Mapping) and isinstance(output.get("messages"), list)):
            self._history.append({"role": "assistant", "content": outcome.text})
        # A parser or a node may pass on a model's text without the word on how it ended.
        outcome.endings += endings_of(outcome.texts, outcome.fields)
        return outcome

    def _of_state(self, output: Mapping[str, Any]) -> Outcome:
        state, outcome = dict(output), Outcome()
        decisions, unanswered = ["detections", "actions"], []
        if isinstance(state.get("messages"), list):
            messages = state.pop("messages")
            new = [it for it in messages if self._is_new(it)]
            outcome, unanswered = _read(new), _unanswered(new)
            self._history = [*messages, *(_with_id(declined(it)) for it in unanswered)]
        else:
            decisions.append("tool_calls")
            if self._key and state.get(self._key) == joined(self._history):
                del state[self._key]

        pause = Pause(self._graph, list(state.pop("__interrupt__", None) or ()), unanswered)
        self._pause, outcome.paused, outcome.resumes = pause, pause.calls, pause.is_resumable
        outcome.is_paused = bool(pause.calls or pause.questions)
        for number, question in enumerate(pause.questions):
            if isinstance(question, str):
                outcome.say(question)
            else:
                outcome.fields[f"pause {number}"] = question
        if pause.remarks:
            outcome.fields["pause remarks"] = pause.remarks
        outcome.structured = state.pop("structured_response", None) or (
            {key: state.pop(key) for key in decisions if key in state} or None
        )
        outcome.fields |= state
        take_answer(outcome, _SHOWN_KEYS if outcome.text or outcome.structured else _ANSWER_KEYS)
        return outcome

    def _is_new(self, message: Any) -> bool:
        """A graph may rewrite a message under its old id, or copy one under a new id."""
        said = _text(message)
        if _kind(message) in _ASSISTANT:
            return (_field(message, "id") or id(message), said) not in self._given
        if _kind(message) == "tool":
            return all(key != (_field(message, "id") or id(message)) for key, _ in self._given)
        return all(text != said and key != _field(message, "id") for key, text in self._given)


def take_answer(outcome: Outcome, keys: tuple[str, ...] = _ANSWER_KEYS) -> None:
    """Moves the field that is named like an answer, if there is one, into the reply."""
    for key in [key for key in keys if outcome.fields.get(key) is not None][:1]:
        outcome.say(outcome.fields.pop(key))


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
    if isinstance(message, str):
        message = {"content": message}
    elif isinstance(message, tuple):
        message = {"role": message[0], "content": message[1]}
    return message.get(name) if isinstance(message, Mapping) else getattr(message, name, None)


def _kind(message: Any) -> Any:
    return _field(message, "role") or _field(message, "type")


def _read(messages: list[Any]) -> Outcome:
    outcome = Outcome()
    failed = {_field(it, "tool_call_id") for it in messages if _field(it, "status") == "error"}
    for number, message in enumerate(messages):
        kind, is_last = _kind(message), message is messages[-1]
        # A bare string that a node returns becomes the user's message, but was meant as the reply.
        if kind in _ASSISTANT or (is_last and kind != "tool"):
            outcome.say(_text(message))
            outcome.endings += _endings(_field(message, "response_metadata") or {})
            _read_beside_text(message, outcome)
        # A tool that ends the run has its result shown.
        elif is_last or kind not in ("tool", "system"):
            outcome.fields[f"message {number}"] = _field(message, "content")
        calls = _field(message, "tool_calls") or []
        outcome.asked += [(it["name"], it["args"]) for it in calls]
        stopped = [it for it in calls if it.get("id") in failed]
        for call in [*stopped, *(_field(message, "invalid_tool_calls") or [])]:
            outcome.unsent.append((call["name"], call["args"]))
    outcome.pending = [(it["name"], it["args"]) for it in _unanswered(messages)]
    return outcome


def endings_of(texts: Sequence[object], fields: Mapping[str, object]) -> list[str]:
    """How each answer of a model's ended whose text is among these, but for a label by a reply."""
    replies = [*texts, *map(fields.get, _ANSWER_KEYS)]
    shown = {it.strip() for it in replies if isinstance(it, str)}
    others = {it.strip() for it in fields.values() if isinstance(it, str)}
    shown |= {it for it in others if not (any(replies) and _LABEL.fullmatch(it))}
    return [word for text, it in ANSWERS if text.strip() in shown for word in _endings(it)]


def _endings(metadata: Mapping[str, Any]) -> list[str]:
    return [str(metadata[it]) for it in _ENDING_KEYS if metadata.get(it)]


def _text(message: Any) -> str:
    content = _field(message, "content")
    if not isinstance(content, list):
        return as_text(content)
    return "".join(it if isinstance(it, str) else it.get("text", "") for it in content)


def _read_beside_text(message: Any, outcome: Outcome) -> None:
    """Images, citations and refusals. Not its reasoning, which may name a secret that it keeps."""
    content = _field(message, "content")
    shown = [(_field(message, "additional_kwargs") or {}).get("refusal")]
    for block in content if isinstance(content, list) else ():
        kind = str(_field(block, "type"))
        if isinstance(block, str) or "reasoning" in kind or "thinking" in kind:
            continue
        if kind == "text":
            shown += [block.get("annotations"), block.get("citations")]
        elif "tool" not in kind and "call" not in kind:
            shown.append(block)
        elif kind not in ("tool_use", "tool_call", "function_call"):
            outcome.unsent.append((block.get("name", kind), block))
    if any(shown):
        outcome.fields[f"content {len(outcome.fields)}"] = shown


def _unanswered(messages: list[Any]) -> list[Any]:
    answered = {_field(it, "tool_call_id") for it in messages} - {None}
    calls = [call for it in messages for call in _field(it, "tool_calls") or []]
    return [call for call in calls if call.get("id") not in answered]
