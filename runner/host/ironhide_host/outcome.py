"""What an agent made of one turn, whatever its framework."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field

from .channel import plain

Message = dict[str, str]
Call = tuple[str, object]


@dataclass
class Outcome:
    text: str = ""
    structured: object = None
    paused: bool = False
    # What else it returned, by name. Its user may or may not be shown it.
    fields: dict[str, object] = field(default_factory=dict)
    # Calls that it asked for, and that nothing has run.
    pending: list[Call] = field(default_factory=list)
    # Every call that it asked for.
    asked: list[Call] = field(default_factory=list)
    # Those that its framework turned down, or had a model's provider run.
    unsent: list[Call] = field(default_factory=list)


def joined(messages: list[Message]) -> str:
    return "\n\n".join(message["content"] for message in messages)


def as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, default=_plain_or_text, ensure_ascii=False)


def as_data(value: object) -> object:
    return json.loads(json.dumps(value, default=_plain_or_text), parse_constant=str)


def _plain_or_text(value: object) -> object:
    try:
        return plain(value)
    except TypeError:
        # A stream, or an object that only gives its address, could hide anything.
        if re.fullmatch(r"<.* at 0x\w+>", str(value)):
            kind = type(value).__name__
            raise TypeError(f"the {kind} that it returned cannot be read as text") from None
        return str(value)
