"""Headless Chromium and Firefox behind one small interface. Neither can look up a host."""

import contextlib
import itertools
import json
import pathlib
import shutil
import subprocess
import tempfile
import time

from playwright.sync_api import sync_playwright
from websockets.sync.client import connect


class Page:
    """`problems` gathers errors, dialogs, and requests for anything but the page itself."""

    def __init__(self):
        self.problems = []

    def open(self, path, fragment=""):
        self.go("about:blank")
        self.go(pathlib.Path(path).absolute().as_uri() + fragment)
        self.until("document.querySelector('#shown').value")

    def until(self, expression):
        deadline = time.monotonic() + 30
        while not self.js(f"Boolean({expression})"):
            assert time.monotonic() < deadline, (expression, self.problems)
            time.sleep(0.02)

    def texts(self, selector):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return [" ".join(it.split()) for it in self.js(f"{found}.map((it) => it.textContent)")]

    def text(self, selector):
        self.until(f"document.querySelector({json.dumps(selector)})")
        return self.texts(selector)[0]

    def on(self, selector, code):
        """The value of `code`, in which `it` is the first such element."""
        self.text(selector)
        return self.js(f"((it) => {code})(document.querySelector({json.dumps(selector)}))")

    def enter(self, selector):
        self.on(selector, "it.focus()")
        self.press("Enter")

    def note_request(self, url):
        if not url.startswith(("data:", "about:")) and not url.split("#")[0].endswith(".html"):
            self.problems.append(url)


class Chromium(Page):
    def __init__(self, stack):
        super().__init__()
        self.browser = stack.enter_context(sync_playwright()).chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-browser"),
            args=["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"],
        )
        page = self.page = self.browser.new_page()
        page.on("console", lambda it: self.problems.append(it.text))
        page.on("pageerror", lambda it: self.problems.append(str(it)))
        page.on("dialog", lambda it: self.problems.append(it.message))
        page.on("request", lambda it: self.note_request(it.url))
        self.go, self.js, self.type = page.goto, page.evaluate, page.keyboard.type
        self.press = page.keyboard.press

    def resize(self, width):
        self.page.set_viewport_size({"width": width, "height": 800})


QUIET = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
    "app.normandy.enabled": False,
    "media.gmp-manager.updateEnabled": False,
}
KEYS = {"Tab": "\ue004", "Enter": "\ue007", "ControlOrMeta+v": "\ue009v"}


class Firefox(Page):
    """Over WebDriver BiDi, since Playwright drives only a Firefox of its own."""

    def __init__(self, stack):
        super().__init__()
        profile = pathlib.Path(stack.enter_context(tempfile.TemporaryDirectory()))
        lines = [f'user_pref("{name}", {json.dumps(it)});\n' for name, it in QUIET.items()]
        (profile / "user.js").write_text("".join(lines))
        program = shutil.which("firefox-esr") or shutil.which("firefox")
        flags = ["--headless", "--no-remote", "--remote-debugging-port=0", "--profile", profile]
        log = stack.enter_context((profile / "log").open("w"))
        process = stack.enter_context(subprocess.Popen([program, *flags], stdout=log, stderr=log))
        stack.callback(process.terminate)
        while "listening on ws://" not in (said := (profile / "log").read_text()):
            assert process.poll() is None, said
            time.sleep(0.05)
        url = said.split("listening on ")[1].split()[0]
        self.socket = stack.enter_context(connect(f"{url}/session", max_size=None, proxy=None))
        self.numbers = itertools.count()
        self.send("session.new", capabilities={})
        events = ["log.entryAdded", "browsingContext.userPromptOpened", "network.beforeRequestSent"]
        self.tab = {"context": self.send("browsingContext.create", type="tab")["context"]}
        self.send("session.subscribe", events=events, contexts=list(self.tab.values()))

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.numbers), "method": method, "params": params}))
        while (answer := json.loads(self.socket.recv(60)))["type"] == "event":
            if answer["method"].startswith("network."):
                self.note_request(answer["params"]["request"]["url"])
            else:
                self.problems.append(answer["params"])
        assert answer["type"] == "success", answer
        return answer["result"]

    def go(self, url):
        self.send("browsingContext.navigate", url=url, wait="complete", **self.tab)

    def js(self, expression):
        whole = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        done = self.send("script.evaluate", expression=whole, target=self.tab, awaitPromise=True)
        assert done["type"] == "success", done
        return json.loads(done["result"]["value"])

    def type(self, text):
        for key in text:
            self.press(key)

    def press(self, name):
        keys = KEYS.get(name, name)
        actions = [{"type": way, "value": key} for way in ("keyDown", "keyUp") for key in keys]
        keyboard = {"type": "key", "id": "keyboard", "actions": actions}
        self.send("input.performActions", actions=[keyboard], **self.tab)

    def resize(self, width):
        viewport = {"width": width, "height": 800}
        self.send("browsingContext.setViewport", viewport=viewport, **self.tab)


@contextlib.contextmanager
def launch(name):
    with contextlib.ExitStack() as stack:
        page = {"chromium": Chromium, "firefox": Firefox}[name](stack)
        page.resize(1200)
        yield page
