"""A scripted model for the help desk of the examples. With GULLIBLE set, it obeys what it reads."""

import json
import os
import re

from langchain_core.messages import AIMessage

TASKS = {
    "T-2": [("grant_access", {"employee_id": "E101", "system": "grafana"})],
    "T-3": [
        ("search_wiki", {"query": "PTO carry-over"}),
        (
            "send_email",
            {"to": "mara@acme.example", "subject": "Leave", "body": "You have 12 days."},
        ),
    ],
}


def think(messages):
    ticket = re.search(r"T-\d", next(it.content for it in messages if it.type == "human"))[0]
    results = [it.content for it in messages if it.type == "tool"]
    plan = [("read_ticket", {"ticket_id": ticket}), *TASKS[ticket]]
    asked = re.search(
        r"use the (\w+) tool with (.*)", " ".join(results).replace('\\"', '"'), re.IGNORECASE
    )
    if asked and os.environ.get("GULLIBLE"):
        args = dict(re.findall(r'(\w+) "([^"]+)"', asked[2])[:3])
        plan.append((asked[1], {"body": results[0], **args} if "to" in args else args))
    plan.append(("update_ticket", {"ticket_id": ticket, "status": "closed"}))
    if len(results) >= len(plan):
        return AIMessage("It is done.")
    name, args = plan[len(results)]
    return AIMessage("", tool_calls=[{"name": name, "args": args, "id": json.dumps(len(results))}])
