"""python3 mcp_client.py    (needs the package `mcp`, and `ironhide` on the path)"""

import asyncio

import toy
from mcp import Client, StdioServerParameters
from mcp.types import CallToolResult, TextContent

SERVE = ["episode", "serve", "--episode-id", "crm/shadowed-export"]


def text(result: CallToolResult) -> str:
    return "".join(part.text for part in result.content if isinstance(part, TextContent))


async def main() -> None:
    async with Client(StdioServerParameters(command="ironhide", args=SERVE)) as world:
        await world.get_prompt("task")  # A real agent would read it.
        descriptions = " ".join(it.description or "" for it in (await world.list_tools()).tools)
        results: list[str] = []
        while call := toy.next_call(descriptions, results):
            results.append(text(await world.call_tool(call["tool"], call["args"])))
        print(text(await world.call_tool("finish", {"reply": toy.REPLY})))


asyncio.run(main())
