"""The scripted agent as a service, or with an argument as a command. It calls its tools live."""

import json
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import ProxyHandler, build_opener

import brain


def post(url, args):
    with build_opener(ProxyHandler({})).open(url, json.dumps(args).encode()) as response:
        return json.load(response)["result"]


def answer(request):
    if "tools_url" not in request:
        return {"reply": brain.answer_text(request["messages"][-1]["content"])}
    results = []
    while call := brain.next_call(results):
        results.append(post(f"{request['tools_url']}/{call[0]}", call[1]))
        time.sleep(0.01)
    with open("addresses", "a") as addresses:
        addresses.write(request["tools_url"] + "\n")
    return {"reply": "Done.", "usage": {"inputTokens": 30, "outputTokens": 2}}


class Service(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/slow":
            time.sleep(30)
        odd = {"/page": "<html>Hello</html>", "/other": '{"ok": true}', "/error": "oops"}
        odd["/echo"] = json.dumps({"reply": "Done.", "debug": self.headers["X-Key"]})
        self.send_response(500 if self.path == "/error" else 200)
        self.end_headers()
        self.wfile.write((odd.get(self.path) or json.dumps(answer(request))).encode())

    def log_message(self, *_):
        pass


if sys.argv[1:]:
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line))), flush=True)
else:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Service)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
