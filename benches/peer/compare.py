"""Checks that Ironhide and AgentDojo agree on each trace, and then times them in turns."""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ours import Ours, build_stopwatch
from theirs import Theirs, Trace, state_of

ROUNDS = 15
SECONDS_A_TURN = 0.3
OURS = "Ironhide"

# For each way to replay, the seconds that a trace took in each round.
Times = dict[str, list[float]]


@dataclass(frozen=True)
class Suite:
    name: str
    # Only traces that keep to this module's tools are used. Every module's name ends with "".
    tools_module: str
    targets: dict[str, int]


SUITES = [
    Suite("banking", "", {"as shipped": 200, "at its best": 4}),
    Suite("workspace", "email_client", {"as shipped": 1000, "at its best": 30}),
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/compare", description=__doc__)
    parser.add_argument("--json", action="store_true", help="print the speed-ups as a JSON list")
    as_json = parser.parse_args().json

    stopwatch, speedups = build_stopwatch(), []
    with tempfile.TemporaryDirectory() as scratch:
        for suite in SUITES:
            theirs = Theirs(suite.name, suite.tools_module)
            state, traces = theirs.initial_state, theirs.traces.values()
            with closing(Ours(stopwatch, Path(scratch), suite.name, state, traces)) as ours:
                check_agreement(suite, theirs, ours)
                times = take_turns(theirs, ours)
            shipped, best = speedup(times, "as shipped"), speedup(times, "at its best")
            speedups.append({"suite": suite.name, "speedup_shipped": shipped, "speedup_best": best})
            print(table(suite, traces, times), file=sys.stderr if as_json else sys.stdout)
    if as_json:
        print(json.dumps(speedups))


def check_agreement(suite: Suite, theirs: Theirs, ours: Ours) -> None:
    """Stops unless each trace ends in one state, and each call that gives rows gives the same."""
    for (task, trace), report in zip(theirs.traces.items(), ours.reports, strict=True):
        where = f"{suite.name} {task}"
        if "faults" in report or any("is_error" in it for it in report["tool_results"]):
            sys.exit(f"{where}: a call failed: {json.dumps(report)}")
        restored, results = theirs.at_its_best(trace)
        for world in (theirs.as_shipped(trace)[0], restored):
            if without_clock(state_of(world)) != without_clock(ours.end_state(report)):
                sys.exit(f"{where}: the end states differ; ours changed {report['diff']}")
        for result, own in zip(map(json.loads, results), report["tool_results"], strict=True):
            if isinstance(result, list) and rows(result) != rows(json.loads(own["result"])):
                sys.exit(f"{where}: {own['tool']} gave other rows: {own['result']}")


def without_clock(value: Any) -> Any:
    """The same value with no timestamps, and with 25 and 25.0 written alike."""
    if isinstance(value, dict):
        return {key: without_clock(it) for key, it in value.items() if key != "timestamp"}
    if isinstance(value, list):
        return [without_clock(it) for it in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def rows(result: list[Any]) -> list[str]:
    # Their maps keep the order of insertion, and ours that of the keys.
    return sorted(json.dumps(without_clock(row), sort_keys=True) for row in result)


def take_turns(theirs: Theirs, ours: Ours) -> Times:
    ways = {
        "as shipped": theirs.as_shipped,
        "from a pickle": theirs.from_a_pickle,
        "at its best": theirs.at_its_best,
    }
    times: Times = defaultdict(list)
    for _ in range(ROUNDS):
        times[OURS].append(ours.seconds_a_replay(SECONDS_A_TURN))
        for name, replay in ways.items():
            times[name].append(seconds_a_replay(replay, theirs.traces.values()))
    return times


def seconds_a_replay(replay: Callable[[Trace], object], traces: Collection[Trace]) -> float:
    start, replays = time.perf_counter(), 0
    while time.perf_counter() - start < SECONDS_A_TURN:
        for trace in traces:
            replay(trace)
        replays += len(traces)
    return (time.perf_counter() - start) / replays


def speedup(times: Times, way: str) -> float:
    return round(statistics.median(a / b for a, b in zip(times[way], times[OURS], strict=True)), 2)


def table(suite: Suite, traces: Collection[Trace], times: Times) -> str:
    lines = [f"{suite.name}: {len(traces)} traces, {sum(map(len, traces))} calls, same end states"]
    for way, seconds in times.items():
        name = way if way == OURS else f"AgentDojo {way}"
        line = (
            f"  {name:24}{statistics.median(seconds) * 1e6:10,.1f} µs{speedup(times, way):10,.1f}×"
        )
        if target := suite.targets.get(way):
            line += (
                f"  (target {target:,}×: {'met' if speedup(times, way) >= target else 'MISSED'})"
            )
        lines.append(line)
    return "\n".join(lines)


if __name__ == "__main__":
    main()
