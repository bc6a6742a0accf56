"""JSON lines to and from `ironhide`, on descriptors that the agent cannot print into."""

from __future__ import annotations

import json
import os
import queue
import signal
import sys
import threading
from typing import Any

from .data import as_data

_USED: list[tuple[int, int]] = []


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
        text = json.dumps({**as_data(message), "usage": _take_usage()}, ensure_ascii=False)
        self._outgoing.write(b"\n" + text.encode("utf-8", "backslashreplace") + b"\n")
        self._outgoing.flush()


def count_tokens(input_tokens: int | None, output_tokens: int | None) -> None:
    """From any thread. They go out with the next line, so a run that fails is counted too."""
    if input_tokens or output_tokens:
        _USED.append((input_tokens or 0, output_tokens or 0))


def _take_usage() -> object:
    used = [_USED.pop() for _ in range(len(_USED))]
    totals = {"input_tokens": sum(it[0] for it in used), "output_tokens": sum(it[1] for it in used)}
    return totals if used else None
