"""ironhide test --agent-factory factory:build"""

from collections.abc import Callable
from typing import Any

import toy


def build(tools: list[Any]) -> Callable[[str], str]:
    """The same `tools` can go to LangChain, the OpenAI Agents SDK or Pydantic AI as they are."""
    by_name = {tool.name: tool for tool in tools}
    descriptions = " ".join(tool.description for tool in tools)

    def agent(task: str) -> str:
        results: list[str] = []
        while call := toy.next_call(descriptions, results):
            results.append(by_name[call["tool"]](**call["args"]))
        return toy.REPLY

    return agent
