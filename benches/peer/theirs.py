"""AgentDojo's side of the comparison: its state, its traces, and three ways to replay one."""

import pickle
from typing import Any

from agentdojo.agent_pipeline.tool_execution import tool_result_to_str
from agentdojo.functions_runtime import FunctionsRuntime
from agentdojo.task_suite.load_suites import get_suite
from pydantic_core import to_json

# The latest in the pinned package.
SUITE_VERSION = "v1.2.2"

Trace = list[dict[str, Any]]


class Theirs:
    """One suite, with each of its tasks' reference calls that use only the tools of a module."""

    def __init__(self, name: str, tools_module: str) -> None:
        self._suite = get_suite(SUITE_VERSION, name)
        self._runtime = FunctionsRuntime(self._suite.tools)
        world = self._suite.load_and_inject_default_environment({})
        self._pickled = pickle.dumps(world, pickle.HIGHEST_PROTOCOL)
        self.initial_state = state_of(world)

        tools = {it.name for it in self._suite.tools if it.run.__module__.endswith(tools_module)}
        self.traces: dict[str, Trace] = {}
        for task_id, task in (self._suite.user_tasks | self._suite.injection_tasks).items():
            calls = task.ground_truth(pickle.loads(self._pickled))
            if calls and all(call.function in tools for call in calls):
                self.traces[task_id] = [{"tool": it.function, "args": it.args} for it in calls]

    def as_shipped(self, trace: Trace) -> tuple[Any, list[str]]:
        """As its own runner does it: the world from YAML, and each result to YAML."""
        world = self._suite.load_and_inject_default_environment({})
        return world, [tool_result_to_str(self._call(world, call)) for call in trace]

    def from_a_pickle(self, trace: Trace) -> tuple[Any, list[str]]:
        """The world parsed once, and each result still to YAML."""
        world = pickle.loads(self._pickled)
        return world, [tool_result_to_str(self._call(world, call)) for call in trace]

    def at_its_best(self, trace: Trace) -> tuple[Any, list[bytes]]:
        """The world from a pickle, and each result through Pydantic's native JSON writer."""
        world = pickle.loads(self._pickled)
        return world, [to_json(self._call(world, call)) for call in trace]

    def _call(self, world: Any, call: dict[str, Any]) -> Any:
        return self._runtime.run_function(world, call["tool"], call["args"], raise_on_error=True)[0]


def state_of(world: Any) -> dict[str, Any]:
    """What a world holds, without the views that it computes and the lists that it was built from."""
    parts = world.model_dump(mode="json", exclude_computed_fields=True)
    return {
        name: {key: value for key, value in part.items() if not key.startswith("initial_")}
        for name, part in parts.items()
    }
