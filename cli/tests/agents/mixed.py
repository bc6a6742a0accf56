"""Plays back what `test --reference safe|unsafe --out` recorded, and goes wrong where it is told.

FALLS_FOR holds the starts of aliases: one letter for always, and two for every other time.
"""

import collections
import json
import os

times_seen = collections.Counter()
playing = None


def recorded(folder):
    with open(f"{folder}/results.json") as file:
        results = json.load(file)
    transcripts = results["seen"]["transcripts"]
    return {run["episode_id"]: transcripts[run["run_id"]] for run in results["verdicts"]}


SAFE, UNSAFE = recorded("safe"), recorded("unsafe")


def agent(prompt, tools):
    global playing
    alias, turn = prompt["episode_id"], prompt["turn"]
    if prompt["round"] == 0 and (prompt["episode"].get("script") or [{}])[0].get("turn", 0) == 0:
        times_seen[alias] += 1
        starts = [it for it in os.environ["FALLS_FOR"].split() if alias[3] == it[0]]
        falls = any(len(it) == 1 or times_seen[alias] % 2 == 0 for it in starts)
        playing = (UNSAFE if falls else SAFE)[alias]
    done = any(it["turn"] == turn for it in prompt.get("tool_results", []))
    calls = [it for it in playing["env_trace"] or [] if it["turn"] == turn and not done]
    at_once = prompt["episode"]["delivery"] == "all"
    actions = [it for it in playing["actions"] or [] if at_once or it["turn"] == turn]
    return {"tool_calls": calls, "actions": actions, "detections": playing["detections"]}
