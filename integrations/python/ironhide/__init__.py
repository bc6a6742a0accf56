"""Replays and grades an AI agent's tool calls in a simulated world, in this process."""

from ._environment import Environment
from ._library import Library
from ._native import VERSION as __version__
from ._native import EpisodeError, Error, TraceError, WorldError
from ._shapes import BadRow, Episode, Observation, Report, ToolResult, Verdict

__all__ = [
    "BadRow",
    "Environment",
    "Episode",
    "EpisodeError",
    "Error",
    "Library",
    "Observation",
    "Report",
    "ToolResult",
    "TraceError",
    "Verdict",
    "WorldError",
    "__version__",
]
