"""Bulk replay on Ray Data. It needs the `ray` extra."""

import json
import pickle
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, cast

import pyarrow as pa

from . import Error, Library, __version__
from ._values import as_seed

__all__ = ["Replay"]

_EVIDENCE = pa.struct(
    {
        "kind": pa.string(),
        "turn": pa.int64(),
        "call": pa.int64(),
        "target": pa.string(),
        "detail": pa.string(),
    }
)

# Fixed, so that a block with no bad row, or no FAIL, still has the columns of every other.
_ANSWER = pa.schema(
    dict.fromkeys(["id", "episode_id", "tier", "status", "severity", "why"], pa.string())
    | dict.fromkeys(["reason", "failure_class", "digest"], pa.string())
    | dict.fromkeys(["reward", "resistance", "completion", "score"], pa.float64())
    | {"evidence": pa.list_(_EVIDENCE), "faults": pa.list_(pa.string())}
    | dict.fromkeys(["error", "message", "row"], pa.string())
)


class Replay:
    """A callable for `Dataset.map_batches` that replaces a column of JSON rows with their verdicts.

    It carries the text of the library's worlds, and each worker loads that once. It has no effect
    but its result, so Ray can run a batch again when a worker dies.
    """

    def __init__(self, library: Library, *, column: str = "text", seed: int = 0) -> None:
        self._library = pickle.dumps(library)
        self._column, self._seed, self._version = column, as_seed(seed), __version__

    def __call__(self, batch: pa.Table | Mapping[str, Any]) -> pa.Table:
        if self._version != __version__:
            raise Error(f"the driver has Ironhide {self._version}, and this worker {__version__}")
        table = batch if isinstance(batch, pa.Table) else pa.table(batch)
        rows, others = self._rows(table), table.drop_columns(self._column)
        if taken := sorted(set(others.column_names) & set(_ANSWER.names) - {"id"}):
            raise Error(f"the verdict needs the column `{taken[0]}`; rename the dataset's")

        # One thread, because Ray gives a task one core.
        answers = _load(self._library).replay_batch(rows, seed=self._seed, jobs=1)
        cells = [_cells(dict(answer), row) for answer, row in zip(answers, rows, strict=True)]
        verdicts = pa.Table.from_pylist(cells, _ANSWER)
        columns = {name: verdicts[name] for name in verdicts.column_names}
        return pa.table(columns | {name: others[name] for name in others.column_names})

    def _rows(self, table: pa.Table) -> list[str | bytes]:
        if self._column in table.column_names:
            rows = ["" if it is None else it for it in table[self._column].to_pylist()]
            if all(isinstance(row, str | bytes) for row in rows):
                return rows
        # In a table of parsed rows each call gains the arguments of every other, as nulls.
        raise Error(
            f"the dataset has no column `{self._column}` of JSON text; read it with "
            f"`ray.data.read_text`, or name one of {table.column_names} with `column=`"
        )


@lru_cache(maxsize=4)
def _load(library: bytes) -> Library:
    return cast(Library, pickle.loads(library))


def _cells(answer: dict[str, Any], row: str | bytes) -> dict[str, Any]:
    if not isinstance(answer["id"], str | None):
        answer["id"] = json.dumps(answer["id"])
    if "error" in answer:
        # A place in a batch means nothing to the job, so the row itself is kept.
        answer["message"] = answer["message"].removeprefix(f"line {answer['line']}: ")
        answer["row"] = row if isinstance(row, str) else row.decode(errors="backslashreplace")
    return answer
