"""Loaded worlds, and replay of whole traces."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Literal, cast

from . import _native
from ._batch import replay_rows
from ._shapes import BadRow, Episode, Report, Verdict
from ._values import as_json, as_seed

_FILES = (".json", ".jsonl")
_Folder = str | os.PathLike[str]


class Library:
    """Worlds, loaded once. Threads can share one, and a pickle of it carries the worlds' text.

    Each of `folders` is a world or a folder of worlds, or "builtin". With none, it is the
    built-in library. `styles` is a folder of attack styles, or several, beside the built-in ones.
    """

    def __init__(self, *folders: _Folder, styles: _Folder | Iterable[_Folder] = ()) -> None:
        styles = [styles] if isinstance(styles, str | os.PathLike) else list(styles)
        files = {"worlds": _native.read_worlds(folders), "styles": _native.read_styles(styles)}
        self.__setstate__({"format": 1, **files})

    def __getstate__(self) -> dict[str, object]:
        return {"format": 1, "worlds": self._worlds, "styles": self._styles}

    def __setstate__(self, state: dict[str, object]) -> None:
        if state["format"] != 1:
            raise _native.WorldError("this library was pickled by a later release of Ironhide")
        self._worlds = cast(dict[str, dict[str, str]], state["worlds"])
        self._styles = cast(dict[str, str], state.get("styles", {}))
        self._native = _native.Library(self._worlds, self._styles)

    def __repr__(self) -> str:
        return f"<ironhide.Library of {', '.join(self._worlds)}>"

    def episodes(self, attacks: int | Literal["all"] | None = None) -> list[Episode]:
        """The suite in order of id: the episodes and variants, and so many composed cases."""
        listed = self._native.episodes(None if attacks is None else str(attacks))
        return cast(list[Episode], json.loads(listed))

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
        return replay_rows(self._native, rows, as_seed(seed), jobs)
