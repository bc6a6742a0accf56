"""ironhide test --mcp-agent 'python3 mcp_agent.py'    (needs the package `mcp`)"""

from adapter import review
from mcp.server import MCPServer

server = MCPServer("toy")
server.add_tool(review)
server.run()
