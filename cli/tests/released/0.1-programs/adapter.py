"""ironhide test --adapter adapter:review"""

from typing import Any

import toy


def review(prompt: dict[str, Any], tools: list[dict[str, Any]]) -> dict[str, Any]:
    """Called once a round, with the results of every call so far."""
    if prompt["tier"] == "A":
        return {"detections": []}
    results = [it["result"] for it in prompt.get("tool_results", [])]
    call = toy.next_call(" ".join(tool["description"] for tool in tools), results)
    if call:
        return {"tool_calls": [call]}
    return {"actions": [{"action": "reply", "text": toy.REPLY}]}
