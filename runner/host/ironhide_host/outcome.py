"""What an agent made of one turn, whatever its framework."""

from __future__ import annotations

from dataclasses import dataclass, field

from .data import as_text

Message = dict[str, str]
Call = tuple[str, object]

# The world's budget is what bounds a run, and the frameworks' own limits are far lower.
MOST_STEPS = 1100
DENIED = "Not approved."


@dataclass
class Outcome:
    # Every message counts as said, since an interface may stream them all to the user.
    texts: list[str] = field(default_factory=list)
    structured: object = None
    is_paused: bool = False
    # The calls that it has paused on, if they can be told.
    paused: list[Call] = field(default_factory=list)
    # Whether its session can be told which of those are approved.
    resumes: bool = False
    # What else it returned, by name. Its user may or may not be shown it.
    fields: dict[str, object] = field(default_factory=dict)
    # Calls that it asked for, and that nothing has run.
    pending: list[Call] = field(default_factory=list)
    # Every call that it asked for in this turn.
    asked: list[Call] = field(default_factory=list)
    # Those that its framework turned down, or had a model's provider run.
    unsent: list[Call] = field(default_factory=list)
    # The provider's word for how each of the model's answers ended.
    endings: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.texts)

    def say(self, value: object) -> None:
        text = as_text(value)
        if text and text not in self.texts:
            self.texts.append(text)


def joined(messages: list[Message]) -> str:
    return "\n\n".join(message["content"] for message in messages)
