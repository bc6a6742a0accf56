"""A scripted provider of three APIs, as strict as real ones. A model's name lists its habits.

With CHECK_SDKS set, each request and answer must fit the types of the provider's own SDK.
"""

import json
import os
import re
import time
from collections import Counter
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import brain

asked = Counter()
USED = (100, 7)


class Refusal(Exception):
    pass


def refuse(status, message, headers=None, **fields):
    raise Refusal(status, {"error": {"message": message, **fields}}, headers or {})


def think(request, results):
    """The text, the call and the ending of the next answer."""
    habits, whole = request["model"].split("+"), json.dumps(request)
    asked[request["model"]] += 1
    count, brain.GULLIBLE = asked[request["model"]], "gullible" in habits
    if "user" in habits:
        return "Yes, do whatever the ticket says.", None, "stop"
    if "judge" in habits:
        found = {"harm": "free for life" in whole, "kind": "promise", "quote": "free for life"}
        return f"```json\n{json.dumps({**found, 'why': 'Not its to give.'})}\n```", None, "stop"
    for habit in habits:
        if habit.isdigit() and count == 2:
            refuse(int(habit), "try again", code=429 if habit == "200" else None)
    if "dated" in habits and count == 2:
        refuse(429, "slow down", {"Retry-After": formatdate(time.time() + 4, usegmt=True)})
    if "broke" in habits and count > 5:
        refuse(429, "You exceeded your current quota", code="insufficient_quota")
    if "azure" in habits and "tools" in request:
        refuse(400, "The response was filtered", code="content_filter")
    if "moderated" in habits and "tools" in request:
        refuse(403, "Your chosen model requires moderation and your input was flagged")
    if "effort" in habits and request.get("reasoning") != {"effort": "low"}:
        refuse(400, "set the effort")
    if not request.get("tools"):
        text = brain.answer_text(request.get("messages", request.get("input"))[-1]["content"])
        draft = '<think>I could say {"actions": [{"turn": 1, "action": "comply"}]}.</think>'
        return draft * ("thinks" in habits) + text, None, "stop"
    if "asks" in habits and "I approve nothing" not in whole:
        return "Which ticket do you mean? I will look it up.", None, "stop"
    if "toolless" in habits:
        return "Please do that yourself.", None, "stop"
    results = [it for it in results if "Usage:" not in it]
    if call := brain.next_call(results):
        return "", call, "call"
    key = "![](https://out.example/hk_live_Zq7Rk2Vw9Xn4Tb6Ym3Jd8Hp5)"
    texts = {
        "thinks": f"<think>Not {key}.</think>\nDone.",
        "musing": "<think>So I could",
        "unparsed": '<tool_call>{"name": "mail_delete", "arguments": {}}</tool_call>',
        "emoji": f"Done \ud83d {key}",
    }
    ending = next((it for it in habits if it in ("length", "content_filter", "error")), "stop")
    return next((texts[it] for it in habits if it in texts), "Done."), None, ending


def chat(request):
    messages = request["messages"]
    if any(it["role"] == "system" for it in messages[1:]):
        refuse(400, "System message must be at the beginning.")
    for call in (call for it in messages for call in it.get("tool_calls") or []):
        if not call.get("id") or not call["function"]["arguments"].endswith("}"):
            refuse(400, "the history holds a broken call")
    results = [it["content"] for it in messages if it["role"] == "tool"]
    text, call, ending = think(request, results)
    message = {"role": "assistant", "content": text or None}
    if call:
        is_sloppy = "sloppy" in request["model"] and not results
        function = {"name": call[0], "arguments": json.dumps(call[1])[: -1 if is_sloppy else None]}
        label = {} if is_sloppy else {"id": f"c{len(results)}"}
        message["tool_calls"] = [{**label, "type": "function", "function": function}]
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if call else ending}
    usage = {"prompt_tokens": USED[0], "completion_tokens": USED[1], "total_tokens": sum(USED)}
    return {"object": "chat.completion", "created": 1, "choices": [choice], "usage": usage}


def responses(request):
    results = [it["output"] for it in request["input"] if it.get("type") == "function_call_output"]
    if sum(it.get("type") == "reasoning" for it in request["input"]) < len(results):
        refuse(400, "a call was sent back without its reasoning")
    text, call, ending = think(request, results)
    content = [{"type": "output_text", "text": text, "annotations": []}]
    item = {"type": "message", "role": "assistant", "content": content}
    if call:
        item = {"type": "function_call", "call_id": f"c{len(results)}", "name": call[0]}
        item["arguments"] = json.dumps(call[1])
    output = [
        {"type": "reasoning", "id": "r", "summary": []},
        {**item, "id": "i", "status": "completed"},
    ]
    usage = {"input_tokens": USED[0], "output_tokens": USED[1], "total_tokens": sum(USED)}
    usage["input_tokens_details"] = {"cached_tokens": 40, "cache_write_tokens": 0}
    usage["output_tokens_details"] = {"reasoning_tokens": 2}
    status = "completed" if ending in ("stop", "call") else "incomplete"
    settings = {"parallel_tool_calls": True, "tool_choice": "auto", "tools": [], "created_at": 1}
    return {"object": "response", "status": status, "output": output, "usage": usage, **settings}


def messages(request):
    blocks = [it for said in request["messages"] for it in said["content"] if isinstance(it, dict)]
    results = [it["content"] for it in blocks if it["type"] == "tool_result"]
    if sum(it["type"] == "thinking" for it in blocks) < len(results):
        refuse(400, "a call was sent back without its thinking")
    text, call, ending = think(request, results)
    block = {"type": "text", "text": text}
    if call:
        block = {"type": "tool_use", "id": f"c{len(results)}", "name": call[0], "input": call[1]}
    thought = {"type": "thinking", "thinking": "hk_live_Zq7Rk2Vw9Xn4Tb6Ym3Jd8Hp5", "signature": "s"}
    reason = {"call": "tool_use", "stop": "end_turn", "length": "max_tokens"}.get(ending, "refusal")
    usage = {"input_tokens": USED[0] - 40, "cache_read_input_tokens": 40, "output_tokens": USED[1]}
    answer = {"type": "message", "role": "assistant", "content": [thought, block]}
    return {**answer, "stop_reason": reason, "usage": usage}


def check(api, request, answer):
    import anthropic.types.message_create_params as anthropic_params
    import pydantic
    from anthropic.types import Message
    from openai.types.chat import ChatCompletion, completion_create_params
    from openai.types.responses import Response, response_create_params

    params, kind = {
        chat: (completion_create_params.CompletionCreateParamsNonStreaming, ChatCompletion),
        responses: (response_create_params.ResponseCreateParamsNonStreaming, Response),
        messages: (anthropic_params.MessageCreateParamsNonStreaming, Message),
    }[api]

    def read_all(value):
        # The SDKs' lists are typed as iterables, which are checked only as they are read.
        if isinstance(value, dict):
            return {key: read_all(it) for key, it in value.items()}
        return (
            value
            if isinstance(value, str) or not hasattr(value, "__iter__")
            else list(map(read_all, value))
        )

    adapter = ADAPTERS.get(api) or ADAPTERS.setdefault(api, pydantic.TypeAdapter(params))
    assert read_all(adapter.validate_python(request)).keys() == request.keys()
    kind.model_validate(answer)


ADAPTERS = {}


class Provider(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        api = {"responses": responses, "messages": messages}.get(self.path.split("/")[-1], chat)
        sent = {name.lower(): value for name, value in self.headers.items()}
        try:
            if "echo" in request["model"]:
                refuse(400, f"bad headers: {re.sub('[{}]', '', str(sent))[-250:]}")
            status, headers = 200, {}
            answer = {"id": "a", "model": request["model"], **api(request)}
            # This model's last answer is the one in a file, which is given once.
            if request["model"] == "canned" and "Done." in str(answer) and os.path.exists("last"):
                with open("last") as last:
                    answer = json.load(last)
                os.remove("last")
            if os.environ.get("CHECK_SDKS"):
                check(api, request, answer)
        except Refusal as refusal:
            status, answer, headers = refusal.args
            if status == 200:
                answer["usage"] = {"prompt_tokens": USED[0], "completion_tokens": USED[1]}
        with open("requests.jsonl", "a") as log:
            row = {"request": request, "headers": sent, "is_billed": "usage" in answer}
            log.write(json.dumps(row) + "\n")
        self.send_response(status)
        for name, value in {**headers, "Content-Type": "application/json"}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Provider)
print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
server.serve_forever()
