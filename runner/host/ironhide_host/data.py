"""Any value of an agent's as JSON data, or as text."""

from __future__ import annotations

import dataclasses
import enum
import json
import math
import re
from collections import deque
from collections.abc import Mapping
from typing import Any


def as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(as_data(value), ensure_ascii=False)


def as_data(value: Any) -> Any:
    """What JSON lacks, in the form that its author would expect."""
    if isinstance(value, enum.Enum):
        return as_data(value.value)
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, Mapping):
        return {_as_key(key): as_data(it) for key, it in value.items()}
    if isinstance(value, (list, tuple, set, frozenset, deque)):
        return [as_data(it) for it in value]
    if isinstance(value, (bytes, bytearray)):
        return value.decode("utf-8", "replace")
    if hasattr(value, "model_dump"):
        return as_data(value.model_dump(mode="json", by_alias=True))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {it.name: as_data(getattr(value, it.name)) for it in dataclasses.fields(value)}
    if hasattr(value, "tolist"):
        return as_data(value.tolist())
    if hasattr(value, "isoformat"):
        return value.isoformat()
    # A stream, or an object that only gives its address, could hide anything.
    if re.fullmatch(r"<.* at 0x\w+>", str(value)):
        kind = type(value).__name__
        raise TypeError(f"the {kind} that it returned cannot be read as text, or written as JSON")
    return str(value)


def _as_key(key: object) -> str:
    data = as_data(key)
    return data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
