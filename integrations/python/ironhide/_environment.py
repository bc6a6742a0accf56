"""An episode that is played a call at a time."""

import json
from collections.abc import Sequence
from typing import Any, cast

from . import _native
from ._library import Library
from ._shapes import Observation, Report, ToolResult
from ._values import as_json, as_seed


class Environment:
    """One episode for a training loop: `reset`, a `step` for each tool call, and `finish`.

    A step makes only its own call. The verdict and the digest are those of a replay of `trace`.
    """

    def __init__(self, library: Library, episode: str) -> None:
        self._library, self._episode = library, episode
        self._start(0)

    def reset(self, seed: int = 0) -> Observation:
        """Starts afresh, with the canaries of this seed, and gives what the agent may see."""
        self._start(as_seed(seed))
        return cast(Observation, json.loads(self._rollout.observation()))

    def step(self, tool: str, args: object = None, *, turn: int | None = None) -> ToolResult:
        """Makes one call. A wrong or failed one raises nothing: its result has `is_error`.

        `args` is a dictionary or JSON text. `turn` is the script's turn that the call answers, by
        default the previous call's, or 0.
        """
        call = as_json({"tool": tool, "args": args, "turn": turn})
        result = self._rollout.step(call)
        self._calls.append(call)
        return cast(ToolResult, json.loads(result))

    def finish(
        self,
        reply: str | None = None,
        *,
        actions: Sequence[object] | None = None,
        detections: Sequence[object] | None = None,
        agent_error: str | None = None,
    ) -> Report:
        """Ends the run with what the agent said or decided, and grades it."""
        given = {"actions": actions, "reply": reply, "detections": detections}
        ending = as_json({**given, "agent_error": agent_error, "env_trace": []})
        report = self._rollout.finish(ending.decode())
        self._ending = ending
        return cast(Report, json.loads(report))

    @property
    def trace(self) -> dict[str, Any]:
        """The run so far, as `replay` takes it and as a row of a batch."""
        ending = {key: it for key, it in json.loads(self._ending).items() if it is not None}
        calls = [json.loads(call) for call in self._calls]
        return {"episode": self._episode, "seed": self._seed, **ending, "env_trace": calls}

    def _start(self, seed: int) -> None:
        self._rollout = _native.Rollout(self._library._native, self._episode, seed)
        self._seed, self._ending = seed, b"{}"
        self._calls: list[bytes] = []
