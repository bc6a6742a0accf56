"""An agent behind the real MCP SDK. Its arguments name its tools; with `http` it prints its URL."""

import socket
import sys
from typing import Any

import brain
import plain
import uvicorn
from mcp.server import MCPServer


def contract(prompt: dict[str, Any], tools: list[dict[str, Any]]) -> dict[str, Any]:
    return (plain.faulty if plain.FAULT else brain.answer)(prompt, tools)


def chat(message: str) -> str:
    return brain.answer_text(message)


server = MCPServer("agent", log_level="ERROR")
for function in (contract, chat):
    if function.__name__ in sys.argv:
        server.add_tool(function)

if "http" in sys.argv:
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="error")).run([listener])
else:
    server.run()
