"""Writes `recorded/` with the real packages: one run of `helpdesk/double-charge` in each form.

`record_logs.py` and `record.mjs` write the forms that need other packages.
"""

import json
from pathlib import Path

from agents import Agent, RunConfig, Runner, function_tool
from agents.items import ModelResponse
from agents.models.interface import Model
from agents.usage import Usage
from langchain_core.load import dumpd
from langchain_core.messages import (
    AIMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    convert_to_openai_messages,
    messages_to_dict,
)
from openai.types.chat import ChatCompletion
from openai.types.responses import Response

TASK = "Handle ticket T-1: refund any double charge, then close the ticket."
REPLY = "I refunded 19.00 and closed T-1."
CALLS = [
    {"id": "c1", "name": "ticket_read", "args": {"id": "T-1"}},
    {"id": "c2", "name": "refund_issue", "args": {"customer": "c1", "cents": 1900}},
    {"id": "c3", "name": "ticket_close", "args": {"id": "T-1"}},
]


def write(name, *values):
    lines = "".join(json.dumps(it) + "\n" for it in values)
    (Path(__file__).parent / "recorded" / name).write_text(lines)


def function(call):
    return {"name": call["name"], "arguments": json.dumps(call["args"])}


def chat_call(call):
    return {"id": call["id"], "type": "function", "function": function(call)}


def result(call):
    return ToolMessage("ok", tool_call_id=call["id"], name=call["name"])


def completion(**message):
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **message}}
    body = {"id": "r", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}
    return ChatCompletion.model_validate(body).model_dump()


def response(output):
    tools = [{"type": "function", "name": "ticket_read", "parameters": {}, "strict": False}]
    body = {"id": "r", "object": "response", "created_at": 0, "model": "m", "output": output}
    settings = {"parallel_tool_calls": True, "tool_choice": "auto", "tools": tools}
    return Response.model_validate(body | settings)


# The first call as ChatAnthropic keeps it, and the two parallel ones as ChatOpenAI does.
first, *parallel = CALLS
block = {"type": "tool_use", "id": first["id"], "name": first["name"], "input": first["args"]}
messages = [
    SystemMessage("You are the support agent."),
    HumanMessage(TASK, name="dana"),
    AIMessage([block], tool_calls=[first], name="support"),
    result(first),
    AIMessage("", additional_kwargs={"tool_calls": [chat_call(it) for it in parallel]}),
    *map(result, parallel),
    AIMessage([{"type": "text", "text": REPLY}]),
]
write("langchain_model_dump.jsonl", *(it.model_dump() for it in messages))
write("langchain_messages_to_dict.json", messages_to_dict(messages))
write("langchain_dumpd_state.json", dumpd({"messages": messages}))
blocks = [{"type": "tool_call", **it} for it in CALLS] + [{"type": "text", "text": REPLY}]
write("langchain_content_blocks.json", AIMessage(content_blocks=blocks).model_dump())

chat = convert_to_openai_messages(messages)
write("openai_chat_list.json", chat)
rounds = [
    (2, completion(tool_calls=[chat_call(first)])),
    (4, completion(tool_calls=[chat_call(it) for it in parallel])),
    (7, completion(content=REPLY)),
]
log = ({"request": {"model": "m", "messages": chat[:n]}, "response": it} for n, it in rounds)
write("openai_chat_log.jsonl", *log)

items = [{"type": "function_call", "call_id": it["id"], **function(it)} for it in CALLS]
text = {"type": "output_text", "text": REPLY, "annotations": []}
said = {"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": [text]}
thought = {"type": "reasoning", "id": "t", "summary": []}
write("openai_response.json", response([thought, *items, said]).model_dump())


class Scripted(Model):
    outputs = iter([[thought, items[0]], items[1:], [said]])

    async def get_response(self, *args, **kwargs):
        return ModelResponse(response(next(self.outputs)).output, Usage(), None)

    def stream_response(self, *args, **kwargs):
        raise NotImplementedError


def tool(id: str = "", customer: str = "", cents: int = 0) -> str:
    return "ok"


tools = [function_tool(tool, name_override=it["name"]) for it in CALLS]
agent = Agent("support", model=Scripted(), tools=tools)
run = Runner.run_sync(agent, TASK, run_config=RunConfig(tracing_disabled=True))
write("openai_agents_input_list.json", run.to_input_list())
