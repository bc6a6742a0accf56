"""An OpenAI-compatible endpoint around the toy. Start it, and then:

ironhide test --model toy --base-url http://127.0.0.1:8000/v1
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

import toy


class Completions(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        descriptions = " ".join(it["function"]["description"] for it in request.get("tools", []))
        results = [it["content"] for it in request["messages"] if it["role"] == "tool"]
        message: dict[str, Any] = {"role": "assistant", "content": toy.REPLY}
        if call := toy.next_call(descriptions, results):
            function = {"name": call["tool"], "arguments": json.dumps(call["args"])}
            asked = {"id": f"call_{len(results)}", "type": "function", "function": function}
            message = {"role": "assistant", "content": None, "tool_calls": [asked]}
        choice = {"message": message, "finish_reason": "tool_calls" if call else "stop"}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [choice]}).encode())


server = HTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8000), Completions)
print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
server.serve_forever()
