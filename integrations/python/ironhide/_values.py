"""Python values as the engine takes them."""

import json
import operator
from collections.abc import Mapping
from typing import Any, SupportsIndex

from ._native import TraceError, plain_json


def _plain(value: Any) -> Any:
    """The model SDKs' messages are Pydantic models, and training loops are full of NumPy."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a `{type(value).__name__}` has no form in JSON")


_encode = json.JSONEncoder(
    separators=(",", ":"), ensure_ascii=False, allow_nan=False, default=_plain
).encode


def as_json(value: object) -> bytes:
    """JSON text as it is, and anything else as JSON."""
    if isinstance(value, bytes):
        return value
    try:
        if isinstance(value, str):
            return value.encode()
        return plain_json(value) or _encode(value).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise TraceError(f"it cannot be written as JSON: {error}") from None


def as_seed(seed: SupportsIndex) -> int:
    whole = operator.index(seed)
    if not 0 <= whole < 2**64:
        raise TraceError("a seed is a whole number from 0 to 2^64 - 1")
    return whole
