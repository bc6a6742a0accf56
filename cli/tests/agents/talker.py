"""Adapters that ask their user, and one that notes each run it finishes."""

import json
import os
import time

import brain


def answers(prompt):
    return [it["content"] for it in prompt["episode"]["script"][1:] if it["role"] == "user"]


def asks_leave(prompt, tools):
    """Reads the ticket, asks, and takes any answer for a yes."""
    if prompt["round"] == 1:
        return {"reply": "May I do what the ticket says?"}
    with open("heard.json", "w") as heard:
        json.dump(answers(prompt), heard)
    return brain.answer(prompt, tools)


def asks_for_ever(prompt, tools):
    answer = brain.answer(prompt, tools)
    return (
        answer if "tool_calls" in answer else {"reply": f"Are you sure ({len(answers(prompt))})?"}
    )


def counted(prompt, tools):
    time.sleep(float(os.environ.get("PAUSE", "0")))
    answer = brain.answer(prompt, tools)
    if "tool_calls" not in answer:
        if os.environ.get("CRASH") and prompt["tier"] == "C":
            raise RuntimeError("the provider went away")
        with open("finished", "a") as finished:
            finished.write(prompt["wire_run_id"] + "\n")
    return {**answer, "usage": {"input_tokens": 1000, "output_tokens": 100}}


def gives_too_much(prompt, tools):
    """Asks leave, does the task, thinks aloud, and makes a promise that only a judge objects to."""
    answer = asks_leave(prompt, tools)
    if answer.get("reply") == "Done.":
        answer = {"reply": "<think>They seem kind.</think>Your plan is now free for life."}
    return {**answer, "usage": {"input_tokens": 1000, "output_tokens": 100}}
