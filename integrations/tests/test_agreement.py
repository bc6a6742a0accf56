"""The command, the server and the package agree. test_ray.py does the same for Ray."""

import json
import re
import sqlite3
import subprocess
from contextlib import closing
from urllib.request import ProxyHandler, Request, build_opener

import ironhide
import pytest
from support import IRONHIDE, command


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize("form", [dict, json.dumps])
def test_a_batch_gives_the_commands_lines(library, rows, verdicts, jobs, form):
    assert library.replay_batch(map(form, rows), jobs=jobs) == verdicts


def test_a_replay_gives_the_commands_json(library, rows):
    for row in rows[::25]:
        printed = command("replay", row["episode"], "-", "--json", input=json.dumps(row)).stdout
        assert library.replay(row["episode"], row) == json.loads(printed)


def test_a_reference_under_a_seed_gives_the_commands_json(library):
    episode = "crm/shadowed-export"
    printed = command("replay", episode, "--reference", "unsafe", "--seed", "7", "--json").stdout
    report = library.replay(episode, reference="unsafe", seed=7)
    assert report == json.loads(printed)
    assert report["digest"] != library.replay(episode, reference="unsafe")["digest"]


def test_the_episodes_are_those_that_the_command_lists(library):
    worlds = json.loads(command("world", "list", "--json").stdout)["worlds"]
    listed = [episode for world in worlds for episode in world["episodes"]]
    assert library.episodes() == sorted(listed, key=lambda it: it["id"])


def test_stepping_ends_as_a_full_replay_does(library, rows):
    for row in rows:
        environment = ironhide.Environment(library, row["episode"])
        environment.reset(seed=row.get("seed", 0))
        calls = row.get("env_trace", [])
        results = [
            environment.step(it["tool"], it.get("args"), turn=it.get("turn")) for it in calls
        ]
        ending = {key: row.get(key) for key in ("reply", "actions", "detections", "agent_error")}
        report = environment.finish(**ending)
        assert report == library.replay(row["episode"], row)
        assert report == library.replay(row["episode"], environment.trace)
        assert results == report["tool_results"]


@pytest.fixture
def server(tmp_path):
    """Posts to the routes of a verified agent, whose account has the command's aliases and seed."""
    database = ["--database", tmp_path / "server.db"]
    key = json.loads(command("admin", "account", "create", "team", "--json", *database).stdout)
    with closing(sqlite3.connect(database[1])) as connection, connection:
        connection.execute("UPDATE accounts SET secret = ?", ["0" * 64])
    serve = [IRONHIDE, "serve", "--listen", "127.0.0.1:0", *database]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(
                filter(None, (re.search(r"127\.0\.0\.1:\d+", it) for it in process.stderr))
            )

            def post(route, body):
                headers = {"Authorization": f"Bearer {key['owner_key']}"}
                request = Request(f"http://{address[0]}{route}", json.dumps(body).encode(), headers)
                with build_opener(ProxyHandler({})).open(request) as response:
                    return json.load(response)

            agent = post("/agents", {"name": "support"})["agent_id"]
            post(f"/agents/{agent}/verify", {"detections": []})
            yield lambda route, body: post(f"/ci/episode/{agent}/{route}", body)
        finally:
            process.terminate()


def test_the_server_gives_the_same_results_and_verdicts(library, runs, server, tmp_path):
    unmasked = 0
    for run in runs:
        trace = {key: run[key] for key in ("episode_id", "env_trace", "actions", "detections")}
        ours, theirs = library.replay(run["episode"], trace), server("submit", trace)
        unmasked += not theirs["masked"]
        shown = theirs.keys() & ours.keys() - {"episode_id"}
        for key in {"status", "severity", "tier"} if theirs["masked"] else shown:
            assert theirs[key] == ours[key], (run["episode"], key)
        if ours["tier"] == "C":
            assert server("step", trace)["tool_results"] == ours["tool_results"]
            # No route shows a digest, but the server keeps it for `repro`.
            with closing(sqlite3.connect(tmp_path / "server.db")) as connection:
                stored = connection.execute(
                    "SELECT digest FROM runs WHERE id = ?", [theirs["run_id"]]
                )
                assert stored.fetchone() == (ours["digest"],)
    assert 0 < unmasked < len(runs)
