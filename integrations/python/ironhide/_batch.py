"""A batch, in chunks: while threads replay one, Python reads the last and writes the next."""

import json
import os
from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping
from itertools import islice

from . import _native
from ._shapes import BadRow, Verdict
from ._values import as_json

# Enough that no thread is idle for long between chunks, and few enough that Ctrl-C is soon heard.
_ROWS_A_THREAD = 256


class _Chunk:
    def __init__(self, rows: Iterable[tuple[int, object]]) -> None:
        self.texts: list[bytes] = []
        self.replies = b"[]"
        self._unwritable: dict[int, dict[str, object]] = {}
        for index, (line, row) in enumerate(rows):
            try:
                self.texts.append(as_json(row).removeprefix(BOM_UTF8))
            except _native.TraceError as error:
                self.texts.append(b"")
                row_id = row.get("id") if isinstance(row, Mapping) else None
                self._unwritable[index] = {"id": row_id, "message": f"line {line}: {error}"}

    def answers(self) -> Iterable[Verdict | BadRow]:
        for index, answer in enumerate(json.loads(self.replies)):
            if index in self._unwritable:
                answer.update(self._unwritable[index])
            yield answer


def replay_rows(
    library: _native.Library, rows: Iterable[object], seed: int, jobs: int | None
) -> list[Verdict | BadRow]:
    size, remaining = _ROWS_A_THREAD * max(jobs or os.cpu_count() or 1, 1), enumerate(rows, 1)
    answers: list[Verdict | BadRow] = []
    last, following, line = _Chunk([]), _Chunk(islice(remaining, size)), 1

    def meanwhile() -> None:
        nonlocal following
        answers.extend(last.answers())
        following = _Chunk(islice(remaining, size))

    while (chunk := following).texts:
        chunk.replies = library.replay_rows(chunk.texts, line, seed, jobs, meanwhile)
        last, line = chunk, line + len(chunk.texts)
    answers.extend(last.answers())
    return answers
