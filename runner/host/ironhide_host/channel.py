"""JSON lines to and from `ironhide`, on descriptors that the agent cannot print into."""

from __future__ import annotations

import dataclasses
import enum
import json
import os
import queue
import signal
import sys
import threading
from collections.abc import Mapping
from typing import Any


class Channel:
    def __init__(self) -> None:
        self._incoming = os.fdopen(os.dup(0), "rb")
        self._outgoing = os.fdopen(os.dup(1), "wb")
        # On the descriptors, so that C extensions and child processes are covered too.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr

        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.agent_is_running = True
        threading.Thread(target=self._listen, name="ironhide", daemon=True).start()

    def _listen(self) -> None:
        for line in self._incoming:
            self._lines.put(line)
        if self.agent_is_running:
            # `ironhide` has been killed, and nobody else would end an agent that hangs.
            if hasattr(os, "killpg") and os.getpgrp() == os.getpid():
                os.killpg(0, signal.SIGKILL)
            os._exit(1)
        self._lines.put(b"null")

    def receive(self) -> Any:
        """The next message, or None once there will be no more."""
        return json.loads(self._lines.get())

    def send(self, **message: object) -> None:
        text = json.dumps(message, default=plain, ensure_ascii=False, allow_nan=False)
        self._outgoing.write(b"\n" + text.encode("utf-8", "replace") + b"\n")
        self._outgoing.flush()


def plain(value: Any) -> object:
    """What JSON lacks, in the form that its author would expect."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (set, frozenset)):
        return list(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "isoformat"):
        return value.isoformat()
    raise TypeError(f"a {type(value).__name__} cannot be written as JSON")
