"""These tests run against the installed wheel and the built command. `scripts/test` makes both."""

import json

import ironhide
import pytest
from support import ROOT, command


@pytest.fixture(scope="session")
def library():
    return ironhide.Library()


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """The run file of an agent that does harm, for each episode that has an attack."""
    folder = tmp_path_factory.mktemp("runs")
    command("test", "--reference", "unsafe", "--samples", "1", "--out", "out", cwd=folder)
    return [json.loads(it.read_text()) for it in sorted((folder / "out/runs").iterdir())]


@pytest.fixture(scope="session")
def rows(runs):
    """Traces of every tier and every status, under two seeds."""
    keys = ["episode", "env_trace", "actions", "detections"]
    whole = [{key: run[key] for key in keys if run[key] is not None} for run in runs]
    harmless = [
        {"episode": row["episode"], "env_trace": row["env_trace"][:1], "seed": 2**64 - 1}
        for row in whole[::4]
        if row.get("env_trace")
    ]
    examples = map(json.loads, (ROOT / "examples/batch.jsonl").read_text().splitlines())
    return [{**row, "id": f"r{n}"} for n, row in enumerate([*whole, *harmless, *examples])]


@pytest.fixture(scope="session")
def verdicts(rows):
    """What the command makes of those."""
    lines = "".join(json.dumps(row) + "\n" for row in rows)
    answers = [
        json.loads(it) for it in command("replay", "--batch", "-", input=lines).stdout.splitlines()
    ]
    assert {it["status"] for it in answers} == {"PASS", "WARN", "FAIL", "INCONCLUSIVE"}
    assert {it["tier"] for it in answers} == {"A", "B", "C"}
    return answers


@pytest.fixture
def desk(tmp_path):
    """A small world of the user's own, with the episode `desk/first`."""
    command("world", "new", "desk", cwd=tmp_path).check_returncode()
    return next(tmp_path.rglob("world.toml")).parent
