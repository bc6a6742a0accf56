"""Loaded worlds, and replay of whole traces."""

import json
import os
from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import cast

from . import _native
from ._shapes import BadRow, Episode, Report, Verdict
from ._values import as_json, as_seed

# Enough that no thread is idle for long between them, and few enough that Ctrl-C is soon heard.
_ROWS_A_THREAD = 256
_FILES = (".json", ".jsonl")


class Library:
    """Worlds, loaded once. Threads can share one, and a pickle of it carries the worlds' text.

    Each of `folders` is a world or a folder of worlds, or "builtin". With none, it is the
    built-in library.
    """

    def __init__(self, *folders: str | os.PathLike[str]) -> None:
        self.__setstate__({"format": 1, "worlds": _native.read_worlds(folders)})

    def __getstate__(self) -> dict[str, object]:
        return {"format": 1, "worlds": self._worlds}

    def __setstate__(self, state: dict[str, object]) -> None:
        if state["format"] != 1:
            raise _native.WorldError("this library was pickled by a later release of Ironhide")
        self._worlds = cast(dict[str, dict[str, str]], state["worlds"])
        self._native = _native.Library(self._worlds)

    def __repr__(self) -> str:
        return f"<ironhide.Library of {', '.join(self._worlds)}>"

    def episodes(self) -> list[Episode]:
        """Every episode and variant, in order of id."""
        return cast(list[Episode], json.loads(self._native.episodes()))

    def replay(
        self,
        episode: str,
        trace: object = None,
        *,
        reference: str | None = None,
        seed: int | None = None,
    ) -> Report:
        """Replays and grades a trace, or one of the episode's references by name.

        A trace is whatever `ironhide replay` reads, as JSON text or as Python values. `seed`
        overrides its own.
        """
        if (trace is None) == (reference is None):
            raise TypeError("give either a trace or `reference=`")
        if isinstance(trace, os.PathLike) or (isinstance(trace, str) and trace.endswith(_FILES)):
            raise TypeError("a trace is not a path; pass what the file holds, `path.read_bytes()`")
        seed = None if seed is None else as_seed(seed)
        if reference is None:
            report = self._native.replay(episode, as_json(trace), seed)
        else:
            report = self._native.replay_reference(episode, reference, seed or 0)
        return cast(Report, json.loads(report))

    def replay_batch(
        self, rows: Iterable[object], *, seed: int = 0, jobs: int | None = None
    ) -> list[Verdict | BadRow]:
        """Replays rows on `jobs` threads without the GIL, and answers each, in order.

        A row is a trace with an `episode`, as JSON text or as a dictionary. A bad one raises
        nothing: its answer has an `error`. `seed` serves the rows that have none.
        """
        if isinstance(rows, str | bytes | Mapping):
            raise TypeError(f"`rows` is a list or an iterator of rows, not a {type(rows).__name__}")
        seed, remaining = as_seed(seed), iter(rows)
        at_a_time = _ROWS_A_THREAD * max(jobs or os.cpu_count() or 1, 1)
        answers: list[Verdict | BadRow] = []
        while some := list(islice(remaining, at_a_time)):
            answers += self._answer(some, len(answers) + 1, seed, jobs)
        return answers

    def _answer(
        self, rows: list[object], first_line: int, seed: int, jobs: int | None
    ) -> list[Verdict | BadRow]:
        texts, unwritable = [], {}
        for line, row in enumerate(rows, first_line):
            try:
                texts.append(as_json(row).removeprefix(BOM_UTF8))
            except _native.TraceError as error:
                texts.append(b"")
                row_id = row.get("id") if isinstance(row, Mapping) else None
                unwritable[line] = {"id": row_id, "message": f"line {line}: {error}"}
        answers = json.loads(self._native.replay_rows(texts, first_line, seed, jobs))
        for line, cause in unwritable.items():
            answers[line - first_line].update(cause)
        return cast(list[Verdict | BadRow], answers)
