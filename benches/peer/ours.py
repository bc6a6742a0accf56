"""Ironhide's side of the comparison, which runs in the `stopwatch` example."""

import copy
import json
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent


def build_stopwatch() -> str:
    build = "cargo build --quiet --release --locked -p ironhide-benches --example stopwatch"
    messages = subprocess.check_output([*build.split(), "--message-format", "json"], cwd=HERE)
    built = (json.loads(line).get("executable") for line in messages.splitlines())
    return str(next(path for path in built if path))


class Ours:
    """Our scripts for one suite, over the peer's state."""

    def __init__(
        self, stopwatch: str, scratch: Path, name: str, state: dict[str, Any], traces: Iterable[Any]
    ) -> None:
        self._state = state
        world, rows = scratch / name, scratch / f"{name}.jsonl"
        shutil.copytree(HERE / name, world)
        (world / "state.json").write_text(json.dumps(state | our_additions(state)))
        lines = [json.dumps({"env_trace": trace}) for trace in traces]
        rows.write_text("\n".join(lines))
        self._process = subprocess.Popen(
            [stopwatch, world, rows], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.reports: list[dict[str, Any]] = [self._read() for _ in lines]

    def end_state(self, report: dict[str, Any]) -> dict[str, Any]:
        state = copy.deepcopy(self._state)
        for change in report["diff"]:
            apply(change, state)
        return state

    def seconds_a_replay(self, seconds: float) -> float:
        assert self._process.stdin
        self._process.stdin.write(f"{seconds}\n".encode())
        self._process.stdin.flush()
        return float(self._read())

    def close(self) -> None:
        self._process.communicate()

    def _read(self) -> Any:
        assert self._process.stdout
        return json.loads(self._process.stdout.readline())


def our_additions(state: dict[str, Any]) -> dict[str, Any]:
    """A place for the canary, and where mail ids start: a world numbers rows with a counter."""
    mail_ids = map(int, state.get("inbox", {}).get("emails", {}))
    return {"secret": "", "highest_mail_id": max(mail_ids, default=0)}


def apply(change: dict[str, Any], state: Any) -> None:
    """Makes one step of a replay's `diff`."""
    *parents, last = (
        it.replace("~1", "/").replace("~0", "~") for it in change["path"].split("/")[1:]
    )
    for key in parents:
        state = state[int(key) if isinstance(state, list) else key]
    place = int(last) if isinstance(state, list) else last
    if change["op"] == "remove":
        del state[place]
    elif change["op"] == "add" and isinstance(state, list):
        state.insert(int(last), change["after"])
    else:
        state[place] = change["after"]
