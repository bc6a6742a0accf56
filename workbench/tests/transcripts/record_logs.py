"""Writes the rest of `recorded/`: the same run as tracers, evaluators and other SDKs log it.

Needs boto3, google-genai, inspect-ai, langchain, langfuse, langsmith, opentelemetry-sdk and
pydantic-ai-slim. Every model is scripted, and every client talks to a mock on loopback.
"""

import base64
import json
import os
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from inspect import signature
from pathlib import Path

import boto3
import inspect_ai
from google import genai
from google.protobuf.json_format import MessageToDict
from inspect_ai import model as inspect_model
from inspect_ai.dataset import Sample
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import ToolDef
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage
from langchain_core.tracers.langchain import LangChainTracer
from langfuse import Langfuse
from langfuse.langchain import CallbackHandler
from langsmith import Client
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.instrumented import InstrumentationSettings

SYSTEM = "You are the support agent."
TASK = "Handle ticket T-1: refund any double charge, then close the ticket."
REPLY = "I refunded 19.00 and closed T-1."
CALLS = [
    {"id": "c1", "name": "ticket_read", "args": {"id": "T-1"}},
    {"id": "c2", "name": "refund_issue", "args": {"customer": "c1", "cents": 1900}},
    {"id": "c3", "name": "ticket_close", "args": {"id": "T-1"}},
]
ROUNDS = [CALLS[:1], CALLS[1:]]


def ticket_read(id: str) -> str:
    """Reads a ticket."""
    return "read"


def refund_issue(customer: str, cents: int) -> str:
    """Issues a refund."""
    return "refunded"


def ticket_close(id: str) -> str:
    """Closes a ticket."""
    return "closed"


TOOLS = {it.__name__: it for it in (ticket_read, refund_issue, ticket_close)}


def write(name, *values):
    lines = "".join(json.dumps(it, default=str, separators=(",", ":")) + "\n" for it in values)
    (Path(__file__).parent / "recorded" / name).write_text(lines)


def mock(answers=()):
    """The address of a server that gives these answers, and the bodies that it was sent."""
    answers, bodies = iter(answers), []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(next(answers, {})).encode())

        do_PATCH = do_POST

        def log_message(self, *args):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}", bodies


def otlp(spans):
    """OTLP JSON is protobuf's, with ids in hexadecimal."""
    export = MessageToDict(encode_spans(spans), use_integers_for_enums=True)
    for resource in export["resourceSpans"]:
        for span in (it for scope in resource["scopeSpans"] for it in scope["spans"]):
            for key in span.keys() & {"traceId", "spanId", "parentSpanId"}:
                span[key] = base64.b64decode(span[key]).hex()
    return export


def record_pydantic_ai():
    rounds = [[ToolCallPart(it["name"], it["args"], it["id"]) for it in each] for each in ROUNDS]
    answers = iter([*rounds, [TextPart(REPLY)]])
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    Agent.instrument_all(InstrumentationSettings(tracer_provider=provider))
    model = FunctionModel(lambda messages, info: ModelResponse(next(answers)))
    run = Agent(model, instructions=SYSTEM, tools=list(TOOLS.values())).run_sync(TASK)
    write("pydantic_ai_messages.json", json.loads(run.all_messages_json()))
    write("otlp_pydantic_ai.json", otlp(exporter.get_finished_spans()))


def record_gemini():
    rounds = [[{"functionCall": {k: it[k] for k in ("name", "args")}} for it in r] for r in ROUNDS]
    contents = [{"role": "model", "parts": it} for it in [*rounds, [{"text": REPLY}]]]
    answers = [{"candidates": [{"content": it, "finishReason": "STOP"}]} for it in contents]
    url, bodies = mock(answers * 2)
    client = genai.Client(api_key="fake", http_options={"base_url": url})
    config = {"system_instruction": SYSTEM, "tools": list(TOOLS.values())}
    chat = client.chats.create(model="m", config=config)
    chat.send_message(TASK)
    response = client.models.generate_content(model="m", contents=TASK, config=config)
    response.sdk_http_response = None
    write("gemini_history.json", [it.model_dump(mode="json") for it in chat.get_history()])
    write("gemini_response.json", response.model_dump(mode="json", exclude_none=True))
    log = zip(bodies, answers, strict=False)
    write("gemini_log.jsonl", *({"request": json.loads(a), "response": b} for a, b in log))


def record_bedrock():
    def use(call):
        return {"toolUse": {"toolUseId": call["id"], "name": call["name"], "input": call["args"]}}

    def result(call):
        text = TOOLS[call["name"]](**call["args"])
        return {"toolResult": {"toolUseId": call["id"], "content": [{"text": text}]}}

    def answer(content, reason):
        message = {"role": "assistant", "content": content}
        return {"output": {"message": message}, "stopReason": reason}

    answers = [answer([*map(use, it)], "tool_use") for it in ROUNDS]
    url, bodies = mock([*answers, answer([{"text": REPLY}], "end_turn")])
    keys = {"aws_access_key_id": "fake", "aws_secret_access_key": "fake"}
    client = boto3.client("bedrock-runtime", "us-east-1", endpoint_url=url, **keys)
    tools = [{"toolSpec": {"name": it, "inputSchema": {"json": {}}}} for it in TOOLS]
    settings = {"modelId": "m", "system": [{"text": SYSTEM}], "toolConfig": {"tools": tools}}
    messages, log = [{"role": "user", "content": [{"text": TASK}]}], []
    for calls in [*ROUNDS, []]:
        response = client.converse(messages=messages, **settings)
        del response["ResponseMetadata"]["HTTPHeaders"]
        log.append({"request": json.loads(bodies[-1]), "response": response})
        results = {"role": "user", "content": [*map(result, calls)]}
        messages += [response["output"]["message"], results]
    write("bedrock_log.jsonl", *log)


def record_inspect():
    def answer(calls):
        output = inspect_model.ModelOutput.from_content("mockllm", "" if calls else REPLY)
        made = [inspect_ai.tool.ToolCall(it["id"], it["name"], it["args"]) for it in calls]
        output.message.tool_calls = made or None
        output.usage = inspect_model.ModelUsage()
        return output

    def tool(function):
        async def run(**kwargs: object):
            return function(**kwargs)

        run.__signature__ = signature(function)
        run.__annotations__ = function.__annotations__
        described = {it: it for it in run.__signature__.parameters}
        return ToolDef(run, function.__name__, function.__doc__, described)

    model = inspect_model.get_model("mockllm/model", custom_outputs=[*map(answer, [*ROUNDS, []])])
    solver = [use_tools([*map(tool, TOOLS.values())]), generate()]
    task = inspect_ai.Task([Sample(TASK)], solver=solver)
    (log,) = inspect_ai.eval(task, model, log_format="json", log_dir="logs", display="none")
    write("inspect_log.json", json.loads(Path(log.location).read_text()))


def run_langchain(callback):
    class Scripted(FakeMessagesListChatModel):
        def bind_tools(self, tools, **kwargs):
            return self

    answers = [*(AIMessage("", tool_calls=it) for it in ROUNDS), AIMessage(REPLY)]
    agent = create_agent(Scripted(responses=answers), [*TOOLS.values()], system_prompt=SYSTEM)
    agent.invoke({"messages": [("user", TASK)]}, {"callbacks": [callback]})


def record_langsmith():
    url, bodies = mock()
    settings = {"auto_batch_tracing": False, "omit_traced_runtime_info": True, "info": {}}
    tracer = LangChainTracer(client=Client(url, api_key="fake", **settings))
    run_langchain(tracer)
    tracer.wait_for_futures()
    # A run is posted when it starts, and patched when it ends.
    runs = {}
    for body in map(json.loads, bodies):
        runs.setdefault(body["id"], {}).update({k: v for k, v in body.items() if v is not None})
    for run in runs.values():
        run["extra"].pop("runtime", None)
    write("langsmith_runs.jsonl", *runs.values())


def record_langfuse():
    exporter, url = InMemorySpanExporter(), mock()[0]
    keys = {"public_key": "pk-fake", "secret_key": "sk-fake"}
    client = Langfuse(base_url=url, span_exporter=exporter, **keys)
    run_langchain(CallbackHandler())
    client.flush()
    write("otlp_langfuse.json", otlp(exporter.get_finished_spans()))


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    for record in [it for name, it in globals().items() if name.startswith("record_")]:
        record()
