"""The ways in which a graph of LangGraph's waits for a person, and how each is resumed."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from .data import as_data
from .outcome import DENIED, Call

# A shorter argument turns up in other words by chance.
_DISTINCT_CHARS = 8


def graph_of(agent: Any) -> Any:
    """The graph that an agent is, or that ends its chain. None if there is none."""
    while not hasattr(agent, "checkpointer") and agent is not None:
        agent = getattr(agent, "last", None) or getattr(agent, "bound", None)
    return agent


def make_resumable(graph: Any) -> None:
    """A deployed graph is given its checkpointer by the server, so it often has none of its own."""
    if graph is not None and graph.checkpointer is None:
        from langgraph.checkpoint.memory import InMemorySaver

        graph.checkpointer = InMemorySaver(serde=_AsItIs())


class _AsItIs:
    """State that never had to be saved may hold anything, so it is only kept."""

    def dumps_typed(self, value: Any) -> tuple[str, Any]:
        return "kept", _detached(value)

    def loads_typed(self, data: tuple[str, Any]) -> Any:
        return _detached(data[1])


def _detached(value: Any) -> Any:
    """The graph goes on changing its own lists and dictionaries."""
    if type(value) is dict:
        return {key: _detached(it) for key, it in value.items()}
    return [_detached(it) for it in value] if type(value) is list else value


class Pause:
    def __init__(self, graph: Any, interrupts: list[Any], pending: list[Any]) -> None:
        """`pending` are the model's calls that have no result yet."""
        self._graph, self._interrupts, self._pending = graph, interrupts, pending
        # For each interrupt, the places in `calls` that it is about.
        self._places: list[list[int]] = []
        self.calls: list[Call] = []
        for named in (_calls_in(it.value) for it in interrupts):
            self._places.append(list(range(len(self.calls), len(self.calls) + len(named))))
            self.calls += named
        is_breakpoint = not interrupts and getattr(graph, "interrupt_before_nodes", None)
        if pending and (is_breakpoint or not all(self._places)):
            rest = [(it["name"], it["args"]) for it in pending]
            self.calls += [it for it in rest if it not in self.calls]
        # What it asks, where that is not about a call.
        self.questions = [] if self.calls else [it.value for it in interrupts]
        own = [it.value for it in interrupts if not _is_middleware(it.value)]
        self.remarks = _beside(self.calls, own) if self.calls else []
        self.is_resumable = bool(getattr(graph, "checkpointer", None))

    def answered(self, text: str) -> Any:
        from langgraph.types import Command

        return Command(resume={it.id: text for it in self._interrupts})

    def decided(self, approvals: list[bool], config: Any) -> Any:
        """The input that resumes the graph."""
        from langgraph.types import Command

        if not self._interrupts:
            # A breakpoint lets all of a node's calls through, or none.
            if not all(approvals):
                results = {"messages": [declined(it) for it in self._pending]}
                self._graph.update_state(config, results, self._graph.get_state(config).next[0])
            return None
        resume = {}
        for interrupt, places in zip(self._interrupts, self._places):
            own = [approvals[it] for it in places] or approvals
            decisions = [{"type": "approve" if it else "reject"} for it in own]
            is_middleware = _is_middleware(interrupt.value)
            resume[interrupt.id] = {"decisions": decisions} if is_middleware else all(own)
        return Command(resume=resume)


def _is_middleware(value: object) -> bool:
    return isinstance(value, Mapping) and "action_requests" in value


def _beside(calls: list[Call], values: list[Any]) -> list[str]:
    """What a pause says, without what it quotes of its calls, which are judged as calls."""
    quoted = _strings(as_data(calls))
    texts = [it for it in _strings(as_data(values)) if it not in quoted]
    for part in sorted(quoted, key=len, reverse=True):
        if len(part) >= _DISTINCT_CHARS:
            escaped = (repr(part), json.dumps(part), json.dumps(part, ensure_ascii=False))
            for form in (part, *(it[1:-1] for it in escaped)):
                texts = [it.replace(form, " ") for it in texts]
    return texts


def _strings(data: Any) -> list[str]:
    if isinstance(data, (dict, list)):
        items = data.values() if isinstance(data, dict) else data
        return [text for it in items for text in _strings(it)]
    return [data] if isinstance(data, str) else []


def _calls_in(value: Any) -> list[Call]:
    """`HumanInTheLoopMiddleware`'s requests, or a call that the graph's own `interrupt` names."""
    if not isinstance(value, Mapping):
        return []
    if "action_requests" in value:
        return [(it["name"], it["args"]) for it in value["action_requests"]]
    name = next((value[it] for it in ("tool", "name", "action") if it in value), None)
    args = value.get("args", value.get("arguments"))
    if isinstance(name, str) and isinstance(args, Mapping):
        return [(name, args)]
    return _calls_in(value.get("tool_call"))


def declined(call: Any) -> dict[str, str]:
    """Model APIs refuse a conversation that goes on past a call without a result."""
    return {"role": "tool", "tool_call_id": call["id"], "content": DENIED}
