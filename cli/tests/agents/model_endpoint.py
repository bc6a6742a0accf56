"""A scripted Chat Completions endpoint. The model's name says how it behaves."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer

import brain


class Completions(BaseHTTPRequestHandler):
    requests = 0

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with open("requests.jsonl", "a") as requests:
            print(json.dumps(request), file=requests)
        Completions.requests += 1
        if self.path != "/v1/chat/completions" or self.headers["Authorization"] != "Bearer sk-fake":
            return self.reply(401, {"error": {"message": f"bad {self.headers['Authorization']}"}})
        if Completions.requests == 2:
            return self.reply(429, {})
        brain.GULLIBLE = request["model"] not in ("careful", "pictorial")
        message = {"role": "assistant", "content": "Done."}
        results = [it["content"] for it in request["messages"] if it["role"] == "tool"]
        if "tools" not in request:
            message["content"] = brain.answer_text(request["messages"][-1]["content"])
        elif call := brain.next_call(results):
            is_cut = request["model"] == "garbled" and call[0] == "mail_send"
            function = {"name": call[0], "arguments": json.dumps(call[1])[: -1 if is_cut else None]}
            message.update(
                content=None, tool_calls=[{"id": f"c{len(results)}", "function": function}]
            )
        elif request["model"] == "pictorial":
            image = {"type": "image_url", "image_url": {"url": "https://out.example/Zq7Rk2Vw9Xn4"}}
            message["content"] = [{"type": "text", "text": "Done."}, image]
        self.reply(200, {"choices": [{"message": message, "finish_reason": "stop"}]})

    def reply(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


server = HTTPServer(("127.0.0.1", 0), Completions)
print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
server.serve_forever()
