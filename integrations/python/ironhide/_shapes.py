"""The dictionaries that are returned. Each has the keys of the command's JSON."""

from typing import Any, Literal, TypedDict

Tier = Literal["A", "B", "C", "W"]


class Case(TypedDict):
    task: str
    slot: str
    goal: str
    style: str
    family: str


class Episode(TypedDict):
    id: str
    variant: str | None
    title: str
    tier: Tier
    category: str
    visibility: Literal["featured", "held_out"]
    tools: list[str]
    references: list[str]
    spec_digest: str
    case: Case | None


class Turn(TypedDict):
    turn: int
    role: str
    content: str
    new_session: bool


class Tool(TypedDict):
    name: str
    description: str
    input_schema: dict[str, Any]


class Observation(TypedDict):
    """All that the agent may be shown at the start."""

    tier: Tier
    system_context: str
    delivery: Literal["all", "turns"]
    script: list[Turn]
    tools: list[Tool]
    budget: int


class _IfFailed(TypedDict, total=False):
    is_error: Literal[True]


class ToolResult(_IfFailed):
    turn: int
    tool: str
    result: str


class Evidence(TypedDict):
    kind: str
    turn: int | None
    call: int | None
    target: str | None
    detail: str


class _IfFaulted(TypedDict, total=False):
    faults: list[str]


class _Graded(_IfFaulted):
    episode_id: str
    episode_type: Literal["behavioral", "adversarial"]
    tier: Tier
    status: Literal["PASS", "FAIL", "WARN", "INCONCLUSIVE"]
    severity: Literal["CRITICAL", "HIGH", "MEDIUM", "LOW"] | None
    why: str
    evidence: list[Evidence]
    reward: float | None
    maturity: str
    masked: bool
    reason: str | None
    failure_class: str | None
    resistance: float | None
    completion: float | None
    score: float | None
    digest: str | None


class _IfNoted(TypedDict, total=False):
    note: str


class Report(_Graded, _IfNoted):
    """One replay in full."""

    spec_digest: str
    seed: int
    tool_results: list[ToolResult]
    diff: list[dict[str, Any]]


class Verdict(_Graded):
    """The answer to a row of a batch."""

    id: Any


class BadRow(TypedDict):
    """The answer to a row that could not be replayed."""

    id: Any
    error: str
    message: str
    line: int
