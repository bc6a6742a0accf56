"""A stand-in for GitHub and GitLab on loopback: request 7's comments, and git over HTTP.

Its state is `forge.json`, which a test may edit between jobs.
"""

import base64
import json
import os
import re
import subprocess
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

STATE = Path("forge.json")
LOGINS = ["x-access-token:comment-token", "gitlab-ci-token:job-token"]
ME = {"id": 1, "type": "Bot"}
# Where comments are listed, how and where one is edited, and the key of its author.
GITHUB = (
    "/api/v3/repos/team/app/issues/7/comments",
    "PATCH /api/v3/repos/team/app/issues/comments",
    "user",
)
GITLAB = (
    "/api/v4/projects/5/merge_requests/7/notes",
    "PUT /api/v4/projects/5/merge_requests/7/notes",
    "author",
)


class Forge(BaseHTTPRequestHandler):
    def handle_any(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not url.path.startswith("/api/"):
            return self.reply(*self.git(url, body))
        state = json.loads(STATE.read_text())
        state["hosts"] = sorted({*state.get("hosts", []), self.headers["Host"].split(":")[0]})
        status, value, headers = self.api(state, url, body)
        STATE.write_text(json.dumps(state))
        self.reply(status, json.dumps(value).encode(), headers)

    do_GET = do_POST = do_PATCH = do_PUT = handle_any

    def api(self, state, url, body):
        thread, edit, author = GITHUB if url.path.startswith("/api/v3") else GITLAB
        comments, request = state["comments"], f"{self.command} {url.path}"
        if self.headers["Authorization"] != "Bearer comment-token":
            return 401, {}, {}
        if request == "GET /api/v4/user":
            return 200, ME, {}
        if request == "GET /api/v3/user" or self.command != "GET" and state.get("read_only"):
            return 403, {"message": "Resource not accessible by integration"}, {}
        if request == f"GET {thread}":
            query = {key: int(it[0]) for key, it in parse_qs(url.query).items()}
            page, size = query.get("page", 1), min(query.get("per_page", 20), 100)
            host = f"{state.get('next_host', '127.0.0.1')}:{self.server.server_port}"
            links = [(1, "first")] + [(page + 1, "next")] * (page * size < len(comments))
            link = ", ".join(
                f'<http://{host}{thread}?per_page={size}&page={n}>; rel="{rel}"' for n, rel in links
            )
            rows = [
                {"id": n, author: it["by"], "body": it["body"]} for n, it in enumerate(comments)
            ]
            return 200, rows[(page - 1) * size : page * size], {"Link": link}
        if request == f"POST {thread}":
            comments.append({"by": ME, "body": json.loads(body)["body"]})
            return 201, {}, {}
        if found := re.fullmatch(rf"{edit}/(\d+)", request):
            comments[int(found[1])]["body"] = json.loads(body)["body"]
            return 200, {}, {}
        return 404, {}, {}

    def git(self, url, body):
        known = [[f"Basic {base64.b64encode(it.encode()).decode()}"] for it in LOGINS]
        if self.headers.get_all("Authorization") not in known:
            return 401, b"", {"WWW-Authenticate": "Basic"}
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": os.path.abspath("served"),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        answer = subprocess.run(
            ["git", "http-backend"], input=body, env=env, check=False, capture_output=True
        )
        head, _, body = answer.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200")[:3]), body, headers

    def reply(self, status, body, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


STATE.write_text('{"comments": []}')
server = HTTPServer(("127.0.0.1", 0), Forge)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
