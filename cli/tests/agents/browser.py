"""Opens a report in headless Chromium, uses it as the named scene says, and prints what it saw."""

import json
import pathlib
import shutil
import sys

from playwright.sync_api import sync_playwright


def shown(page):
    return page.locator(".episode:visible").count()


def open_everything(page):
    for _ in range(3):
        page.evaluate("document.querySelectorAll('details').forEach((it) => (it.open = true))")
        page.evaluate("new Promise((done) => setTimeout(() => requestAnimationFrame(done)))")


def filters(page):
    seen = {"all": shown(page), "first": page.locator(".change").first.inner_text()}
    seen["elements"] = page.locator("*").count()
    for name, value in [("change", "regressed"), ("status", "PASS")]:
        page.select_option(f"[name={name}]", value)
        seen[name] = shown(page)
    seen["none"] = page.locator("#none").is_visible()
    page.click("text=Clear")
    page.fill("[name=search]", "CRM/Shadowed-Export")
    seen["search"] = page.locator(".episode:visible small").first.inner_text()

    page.focus("[data-world=crm][data-category=tool_poisoning] >> nth=0")
    page.keyboard.press("Enter")
    row = page.locator(".episode:visible").first
    if not row.evaluate("(it) => it.open"):
        page.keyboard.press("Enter")
    row.locator(".timeline").first.wait_for()
    seen["marked"] = row.locator("mark").first.inner_text()[:19]
    seen["breach"] = row.locator("li[data-tone=FAIL] .tool").first.inner_text()

    page.click("text=Clear")
    open_everything(page)
    seen["pages"] = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        seen["pages"].append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    page.set_viewport_size({"width": 360, "height": 740})
    seen["width"] = page.evaluate("document.documentElement.scrollWidth")
    return seen


def text(page):
    open_everything(page)
    foreign = page.locator("body img, body a, body iframe, main script").count()
    return {"text": page.inner_text("body"), "foreign": foreign}


with sync_playwright() as playwright:
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    page = playwright.chromium.launch(executable_path=path).new_page()
    url, problems = pathlib.Path(sys.argv[2]).absolute().as_uri(), []
    page.on("console", lambda it: problems.append(it.text))
    page.on("pageerror", lambda it: problems.append(str(it)))
    page.on("dialog", lambda it: problems.append(it.message))
    page.on("request", lambda it: it.url == url or problems.append(it.url))
    page.goto(url)
    seen = {"filters": filters, "text": text}[sys.argv[1]](page)
    print(json.dumps({**seen, "problems": problems}))
