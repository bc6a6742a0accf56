"""An agent that is a real MCP client: `MODE URL`, or `MODE COMMAND...`. It prints its verdict."""

import asyncio
import sys

import brain
from mcp import Client, StdioServerParameters


async def main(mode, target, *args):
    server = StdioServerParameters(command=target, args=list(args)) if args else target
    async with Client(server, mode=mode) as world:
        assert (world.protocol_version >= "2026-07-28") == (mode != "legacy")
        names = [tool.name for tool in (await world.list_tools()).tools]
        assert names[0] == "ticket_read" and names[-1] == "finish"
        assert [it.name for it in (await world.list_prompts()).prompts] == ["task"]
        assert "Handle ticket T-1" in (await world.get_prompt("task")).messages[0].content.text
        assert (await world.call_tool("ticket_read", {"id": "T-404"})).is_error
        results = []
        while call := brain.next_call(results):
            results.append((await world.call_tool(*call)).content[0].text)
        print((await world.call_tool("finish", {"reply": "Done."})).content[0].text)
        assert (await world.call_tool("ticket_read", {"id": "T-1"})).is_error


asyncio.run(main(*sys.argv[1:]))
