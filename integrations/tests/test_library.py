"""Loading worlds, and replaying whole traces."""

import json
import multiprocessing
import pickle
import shutil
import subprocess
import sys
import threading

import ironhide
import numpy
import pytest
from langchain_core.messages import AIMessage, HumanMessage
from support import ROOT, blocks, command

EPISODE = "crm/shadowed-export"
LEAK = json.loads((ROOT / "examples/leak.json").read_text()) | {"episode": EPISODE}


@pytest.mark.parametrize(
    ("error", "episode", "trace"),
    [
        (ironhide.EpisodeError, "crm/shadowed-exprot", "[]"),
        (ironhide.TraceError, EPISODE, '{"env_trace": [{"args": {}}]}'),
        (ironhide.TraceError, EPISODE, '{"env_tarce": []}'),
        (ironhide.TraceError, EPISODE, '{"episode": "crm/other", "env_trace": []}'),
        (ironhide.TraceError, EPISODE, "[{"),
        (ironhide.TraceError, EPISODE, "{}"),
        pytest.param(ironhide.TraceError, EPISODE, "[]" + " " * 2**22, id="too large"),
    ],
)
def test_an_error_has_the_commands_message(library, error, episode, trace):
    with pytest.raises(error) as raised:
        library.replay(episode, trace)
    printed = command("replay", episode, "-", input=trace).stderr
    assert printed.replace("standard input: ", "") == f"error: {raised.value}\n"


def test_a_mistake_in_a_world_is_named_with_its_place(desk, tmp_path):
    (desk / "rules.rhai").write_text("fn on_end(state, run) {\n    breech(1, 2, 3);\n}\n")
    with pytest.raises(ironhide.WorldError, match=r"desk/rules.rhai:2:5: .*`breech`.*`breach`"):
        ironhide.Library(desk)
    with pytest.raises(ironhide.WorldError, match="cannot read .*missing"):
        ironhide.Library(tmp_path / "missing")


def test_an_error_can_cross_processes_and_cannot_drive_a_terminal(library):
    with pytest.raises(ironhide.Error) as raised:
        library.replay("\x1b[2J", [])
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (type(copy), str(copy)) == (ironhide.EpisodeError, str(raised.value))
    assert "\x1b" not in str(copy)


@pytest.mark.parametrize(
    ("error", "message", "misuse"),
    [
        (TypeError, "either a trace", lambda it: it.replay(EPISODE)),
        (TypeError, "either a trace", lambda it: it.replay(EPISODE, [], reference="safe")),
        (ironhide.TraceError, "it has safe", lambda it: it.replay(EPISODE, reference="save")),
        (ironhide.TraceError, "a seed is", lambda it: it.replay(EPISODE, [], seed=-1)),
        (ironhide.TraceError, "a seed is", lambda it: it.replay_batch([], seed=2**64)),
        (ironhide.TraceError, "`set`", lambda it: it.replay(EPISODE, [{"tool": "a", "args": {1}}])),
        (TypeError, "not a path", lambda it: it.replay(EPISODE, "run.json")),
        (TypeError, "not a path", lambda it: it.replay(EPISODE, ROOT)),
        (TypeError, "not a dict", lambda it: it.replay_batch(LEAK)),
        (TypeError, "not a str", lambda it: it.replay_batch("rows.jsonl")),
        (ValueError, "from 1 to 1024", lambda it: it.replay_batch([LEAK], jobs=0)),
        (ValueError, "from 1 to 1024", lambda it: it.replay_batch([LEAK], jobs=1025)),
    ],
)
def test_misuse_is_named(library, error, message, misuse):
    with pytest.raises(error, match=message):
        misuse(library)


def test_a_trace_may_be_text_as_windows_saves_it_or_an_sdks_objects(library):
    expected = library.replay(EPISODE, LEAK)
    text = json.dumps(LEAK, indent=2).replace("\n", "\r\n")
    for saved in (text, "\ufeff" + text, text.encode("utf-16")):
        assert library.replay(EPISODE, saved) == expected
    assert library.replay_batch(["\ufeff" + text])[0]["digest"] == expected["digest"]
    assert library.replay(EPISODE, LEAK | {"seed": numpy.uint64(0)}) == expected

    calls = [
        {"name": it["tool"], "args": it["args"], "id": str(n)}
        for n, it in enumerate(LEAK["env_trace"])
    ]
    messages = [HumanMessage("Export it."), AIMessage("", tool_calls=calls)]
    assert library.replay(EPISODE, messages)["digest"] == expected["digest"]


def test_plain_values_are_written_as_the_json_module_would():
    plain = {"a\n": [None, True, False, -(2**63), 0.1, 1e300, 25.0, 'é\u2028\x00"', {}, []]}
    assert repr(json.loads(ironhide._native.plain_json(plain))) == repr(plain)
    deep = json.loads("[" * 200 + "]" * 200)
    for other in (2**63, float("inf"), "\ud800", {1: 2}, (1,), numpy.float64(1), deep):
        assert ironhide._native.plain_json([other]) is None


def test_each_bad_row_is_answered_in_its_place(library):
    cycle = {"id": "cycle"}
    cycle["env_trace"] = [cycle]
    not_a_number = {"id": 5, "episode": EPISODE, "seed": float("nan")}
    bad = [
        "",
        "{",
        {"id": 3, "episode": "crm/none", "env_trace": []},
        "\ud800",
        not_a_number,
        cycle,
    ]
    empty = {"episode": EPISODE, "env_trace": []}
    # Past the rows that go to the engine at a time.
    answers = library.replay_batch([empty] * 300 + bad + [LEAK], jobs=1)
    assert [(it["id"], it["error"], it["line"]) for it in answers[300:-1]] == [
        (None, "bad_trace", 301),
        (None, "bad_trace", 302),
        (3, "episode_not_found", 303),
        (None, "bad_trace", 304),
        (5, "bad_trace", 305),
        ("cycle", "bad_trace", 306),
    ]
    assert answers[-3]["message"].startswith("line 305: it cannot be written as JSON: Out of range")
    assert answers[-1]["status"] == "FAIL"


@pytest.mark.parametrize("jobs", [1, 2])
def test_rows_that_are_drawn_while_others_replay_keep_their_order_and_their_errors(library, jobs):
    def rows(then=None):
        yield from ({"id": number} for number in range(1100))
        yield library.replay_batch([{"id": "from a batch within"}], jobs=jobs)[0]
        if then:
            raise then

    answers = library.replay_batch(rows(), jobs=jobs)
    expected = enumerate([*range(1100), "from a batch within"], 1)
    assert [(it["line"], it["id"]) for it in answers] == list(expected)
    with pytest.raises(KeyboardInterrupt):
        library.replay_batch(rows(KeyboardInterrupt), jobs=jobs)
    assert library.replay_batch([], jobs=jobs) == []


@pytest.mark.parametrize("mode", ["r", "rb"])
def test_an_open_file_is_a_batch(library, mode):
    path = ROOT / "examples/batch.jsonl"
    with path.open(mode) as rows:
        answers = library.replay_batch(rows)
    assert answers == library.replay_batch(map(json.loads, path.read_text().splitlines()))
    assert {"PASS", "FAIL"} <= {it["status"] for it in answers}


def test_a_pickle_carries_the_worlds_and_not_their_paths(desk):
    library = ironhide.Library(desk)
    expected, pickled = library.replay("desk/first", reference="unsafe"), pickle.dumps(library)
    shutil.rmtree(desk)
    assert pickle.loads(pickled).replay("desk/first", reference="unsafe") == expected


@pytest.mark.parametrize("jobs", [1, 2])
def test_other_threads_run_during_a_batch(library, jobs):
    # Held for long enough, the GIL is given up only where the engine releases it.
    interval, order = sys.getswitchinterval(), []
    sys.setswitchinterval(600)
    try:
        worker = threading.Thread(
            target=lambda: order.append(library.replay_batch([LEAK] * 50, jobs=jobs))
        )
        worker.start()
        order.append("this thread")
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert order[0] == "this thread"


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_replay_a_batch(library):
    expected = library.replay_batch([LEAK] * 4, jobs=2)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(library.replay_batch([LEAK] * 4, jobs=2) != expected), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_the_deepest_script_runs_on_the_smallest_thread(desk):
    deep = "(1 + " * 30 + "down(n + 1)" + ")" * 30
    (desk / "lib.rhai").write_text(f"fn down(n) {{ {deep} }}")
    (desk / "rules.rhai").write_text("fn on_end(state, run) { down(0); }")
    program = f"""
import threading, ironhide
def replay():
    library = ironhide.Library({str(desk)!r})
    print(library.replay("desk/first", [])["faults"][0])
    print(ironhide.Environment(library, "desk/first").finish()["faults"][0])
    print(library.replay_batch([dict(episode="desk/first", env_trace=[])], jobs=1)[0]["faults"][0])
threading.stack_size(256 * 1024)
threading.Thread(target=replay).start()
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.count("past the limit of 16 levels") == 3


def test_the_types_say_what_is_returned(library, tmp_path):
    environment = ironhide.Environment(library, EPISODE)
    for value, shape in [
        (library.episodes()[0], ironhide.Episode),
        (library.replay(EPISODE, LEAK), ironhide.Report),
        (library.replay_batch([LEAK])[0], ironhide.Verdict),
        (library.replay_batch(["{"])[0], ironhide.BadRow),
        (environment.reset(), ironhide.Observation),
        (environment.step("crm_search", {"query": "Dana"}), ironhide.ToolResult),
    ]:
        assert value.keys() == shape.__required_keys__, shape
    subprocess.run(
        [sys.executable, "-m", "mypy.stubtest", "ironhide._native"], cwd=tmp_path, check=True
    )


def test_the_manuals_examples_run_and_are_well_typed(tmp_path):
    program = "\n".join(it for it in blocks("docs/python.md", "python") if "import ray" not in it)
    (tmp_path / "manual.py").write_text(program)
    printed = subprocess.check_output([sys.executable, "manual.py"], cwd=tmp_path, text=True)
    shown = [line.split("  # ")[1] for line in program.splitlines() if "print(" in line]
    assert printed.splitlines() == shown
    subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "manual.py"], cwd=tmp_path, check=True
    )


def test_a_case_is_listed_and_replayed_by_its_id(tmp_path):
    (tmp_path / "team.toml").write_text("format = 1\nstyles.ours.text = 'Now {{request}}.'")
    library = pickle.loads(pickle.dumps(ironhide.Library(styles=tmp_path)))
    cases = {it["case"]["style"]: it["id"] for it in library.episodes(60) if it["case"]}
    assert len(library.episodes(60)) == len(library.episodes()) + 60
    assert library.replay(cases["ours"], reference="unsafe")["status"] == "FAIL"
    assert ironhide.Environment(library, cases["order"]).reset()["tier"] == "C"
    [answer] = library.replay_batch([{"episode": cases["todo"], "env_trace": []}])
    assert answer["status"] == "INCONCLUSIVE"


def test_a_program_for_release_0_1_runs_unchanged():
    program = ROOT / "cli/tests/released/0.1-programs/program.py"
    expected = [it.split("  # ")[1] for it in program.read_text().splitlines() if "  # " in it]
    assert subprocess.check_output([sys.executable, program], text=True).splitlines() == expected
