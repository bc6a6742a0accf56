"""The Python side of `cargo bench --bench python`. It prints one figure."""

import json
import statistics
import sys
import time
from pathlib import Path

import ironhide
import pyarrow as pa
from ironhide.ray import Replay


def seconds_for_a_batch(form: str, worlds: str, jobs: int) -> float:
    """Loading the worlds counts, as it does for the command."""
    lines = Path("rows.jsonl").read_text(encoding="utf-8").split("\n")
    rows = [json.loads(line) if form == "dicts" else line for line in lines]
    start = time.perf_counter()
    answers = ironhide.Library(worlds).replay_batch(rows, jobs=jobs)
    seconds = time.perf_counter() - start
    assert not any("error" in answer for answer in answers)
    return seconds


def seconds_for_a_ray_worker(worlds: str) -> float:
    """What a worker does, with no cluster to schedule it."""
    table = pa.table({"text": Path("rows.jsonl").read_text(encoding="utf-8").split("\n")})
    replay = Replay(ironhide.Library(worlds))
    start = time.perf_counter()
    answers = [replay(table.slice(first, 1024)) for first in range(0, len(table), 1024)]
    seconds = time.perf_counter() - start
    assert sum(it["error"].null_count for it in answers) == len(table)
    return seconds


def microseconds_for_step(number: int) -> float:
    environment = ironhide.Environment(ironhide.Library("desk"), "desk/refund")
    times = []
    for seed in range(500):
        environment.reset(seed=seed)
        for _ in range(number):
            start = time.perf_counter()
            result = environment.step("customer.get", {"id": "c3"})
            seconds = time.perf_counter() - start
        assert "is_error" not in result
        times.append(seconds * 1e6)
    return statistics.median(times)


match sys.argv[1:]:
    case ["step", number]:
        print(microseconds_for_step(int(number)))
    case ["arrow", worlds, "1"]:
        print(seconds_for_a_ray_worker(worlds))
    case [form, worlds, jobs]:
        print(seconds_for_a_batch(form, worlds, int(jobs)))
