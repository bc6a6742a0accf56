"""Bulk replay on a cluster of two nodes, both on loopback."""

import json
import os
import shutil
import signal
from collections import Counter

# Ray reads these when it is imported. The second keeps every node on 127.0.0.1.
os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}

import ironhide
import pyarrow
import pyarrow.parquet
import pytest
import ray
from ironhide.ray import Replay
from ray._private.node import Node
from ray.cluster_utils import Cluster
from support import ROOT, blocks


@pytest.fixture(scope="module")
def cluster():
    with pytest.MonkeyPatch.context() as patch:
        # That process asks cloud metadata services where it runs, even with reporting off.
        patch.setattr(Node, "start_api_server", lambda *_, **__: None)
        cluster = Cluster()
        for _ in range(2):
            cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1", include_dashboard=False)
    try:
        ray.init(address=cluster.address, log_to_driver=False)
        ray.data.DataContext.get_current().enable_progress_bars = False
        yield
    finally:
        ray.shutdown()
        cluster.shutdown()


def test_each_row_comes_out_once_as_the_command_gives_it_though_a_worker_is_killed(
    cluster, library, rows, verdicts, tmp_path
):
    replay, killed = Replay(library), tmp_path / "killed"

    def replay_or_die(batch):
        answers = replay(batch)
        # With work done that it has not handed back, and while other batches are finished.
        if "r60" in answers["id"].to_pylist() and not killed.exists():
            killed.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        node = ray.get_runtime_context().get_node_id()
        loads = ironhide.ray._load.cache_info().misses
        return answers.append_column("worker", [[f"{node} {loads}"] * len(answers)])

    texts = [{"text": json.dumps(row)} for row in rows] + [{"text": '{"id": "cut", "env_tr'}]
    dataset = ray.data.from_items(texts, override_num_blocks=8)
    answers = dataset.map_batches(replay_or_die, batch_size=8).take_all()

    assert killed.exists()
    assert Counter(it["id"] for it in answers) == Counter([*(it["id"] for it in rows), "cut"])
    nodes, loads = zip(*(it["worker"].split() for it in answers), strict=True)
    assert (len(set(nodes)), set(loads)) == (2, {"1"})
    by_id = {it["id"]: it for it in answers}
    for verdict in verdicts:
        shared = verdict.keys() & by_id[verdict["id"]].keys()
        assert shared >= {"status", "severity", "reason", "evidence", "reward", "digest"}
        assert {key: by_id[verdict["id"]][key] for key in shared} == {
            key: verdict[key] for key in shared
        }
    cut = by_id["cut"]
    assert (cut["status"], cut["error"], cut["row"]) == (None, "bad_trace", texts[-1]["text"])
    assert cut["message"].startswith("column 21: the JSON is cut short")


def test_workers_need_none_of_the_worlds_files(cluster, desk):
    replay = Replay(ironhide.Library(desk), column="trace")
    shutil.rmtree(desk)
    row = {"trace": '{"id": 7, "episode": "desk/first", "env_trace": []}', "model": "small"}
    [answer] = ray.data.from_items([row]).map_batches(replay, batch_size=8).take_all()
    assert (answer["id"], answer["model"], answer["status"]) == ("7", "small", "INCONCLUSIVE")


def test_the_manuals_job_runs(cluster, tmp_path):
    [program] = (it for it in blocks("docs/python.md", "python") if "import ray" in it)
    (tmp_path / "traces").mkdir()
    shutil.copy(ROOT / "examples/batch.jsonl", tmp_path / "traces")
    exec(program.replace("s3://bucket", str(tmp_path)), {})  # noqa: S102
    statuses = pyarrow.parquet.read_table(tmp_path / "verdicts")["status"].to_pylist()
    assert set(statuses) == {"PASS", "WARN", "FAIL", "INCONCLUSIVE"}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (
            {"episode": ["crm/a"], "env_trace": [[{"tool": "a"}]]},
            "read it with `ray.data.read_text`",
        ),
        ({"text": [{"episode": "crm/a"}]}, "no column `text` of JSON text"),
        ({"text": ["{}"], "status": ["new"]}, "needs the column `status`"),
    ],
)
def test_a_dataset_of_another_shape_is_refused(desk, columns, message):
    with pytest.raises(ironhide.Error, match=message):
        Replay(ironhide.Library(desk))(pyarrow.table(columns))


def test_every_batch_has_the_same_columns(desk):
    replay = Replay(ironhide.Library(desk))
    batches = [['{"episode": "desk/first", "env_trace": []}'], [None], [b"\xff"], []]
    tables = [replay(pyarrow.table({"text": rows})) for rows in batches]
    assert pyarrow.concat_tables(tables)["error"].to_pylist() == [None, "bad_trace", "bad_trace"]
