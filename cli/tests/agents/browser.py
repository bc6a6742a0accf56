"""Uses the reports that `page.rs` has made, as their readers would, in the browser that is named.

Beside each folder NAME is NAME.json, the output of its `test --json`, which the page must agree with.
"""

import collections
import json
import pathlib
import re
import shlex
import subprocess
import sys

from browsers import Chromium, launch

SCENES = []
scene = SCENES.append


def visit(page, name, fragment=""):
    page.open(f"{name}/report.html", fragment)
    return json.loads(pathlib.Path(f"{name}.json").read_text())


def failing(tested, *severities):
    """The ids of the episodes that FAIL, with one of these severities if any is given."""
    names = {it["alias"]: it.get("id", it["alias"]) for it in tested["episodes"]}
    runs = [it for it in tested["verdicts"] if it["status"] in ("FAIL", "BLOCK")]
    return {
        names[it["episode_id"]] for it in runs if it["severity"] in severities or not severities
    }


def listed(page):
    return set(page.js("[...document.querySelectorAll('.episode')].map((it) => it.dataset.id)"))


def choose(page, name, value):
    change = "it.dispatchEvent(new Event('input', { bubbles: true }))"
    page.on(f"[name={name}]", f"(it.value = {json.dumps(value)}, {change})")


def open_everything(page):
    for _ in range(4):
        page.js("document.querySelectorAll('details').forEach((it) => (it.open = true))")
        page.js("new Promise((done) => setTimeout(done, 50))")


def rewritten(name, edit):
    """The report of that test's results, after an edit."""
    results = json.loads(pathlib.Path(f"{name}/results.json").read_text())
    edit(results)
    pathlib.Path("edited.json").write_text(json.dumps(results))
    subprocess.run(["ironhide", "report", "edited.json", "--out", "edited.html"], check=True)
    return "edited.html"


@scene
def the_heading_says_not_to_ship_and_why(page):
    tested = visit(page, "regressed")
    regressed, critical = tested["gate"]["delta"]["regressed"], failing(tested, "CRITICAL")
    heading = f"Do not ship: {len(regressed)} regressed, {len(critical)} critical"
    assert page.text("h1").startswith(heading) and page.on(".gate", "it.dataset.tone") == "bad"
    reasons = page.text(".reasons")
    assert "New in this test: critical, high" in reasons and "From 100.0% to " in reasons
    assert set(page.texts(".reasons a")) <= failing(tested) and page.texts(".reasons a")


@scene
def nothing_is_green_while_critical_episodes_fail(page):
    for name, opening in [("first", "Baseline recorded"), ("second", "The gate passes")]:
        critical = failing(visit(page, name), "CRITICAL")
        assert page.text("h1").startswith(f"{opening}, but {len(critical)} critical and ")
        assert page.on(".gate", "it.dataset.tone") == "unsure"
    assert len(page.texts("#history circle")) == 4
    visit(page, "safe")
    assert page.on(".gate", "it.dataset.tone") == "good"
    visit(page, "capped/partial")
    assert page.text("h1") == "Partial test" and page.on(".gate", "it.dataset.tone") == "unsure"
    assert "--max-tokens stopped this test after " in page.text(".reasons")


@scene
def the_address_holds_what_is_open_and_filtered(page):
    tested = visit(page, "regressed")
    page.enter(".finding > summary")
    page.until("location.hash")
    visit(page, "regressed", page.js("location.hash"))
    assert page.on(".finding[open]", "it.dataset.id") == tested["findings"][0]["id"]
    page.enter(".finding[open] .body > p a")
    page.until("document.querySelector('[name=cause]').value")
    assert listed(page) == set(tested["findings"][0]["episodes"])

    visit(page, "regressed")
    choose(page, "world", "payments")
    payments = listed(page)
    choose(page, "severity", "critical")
    both = listed(page)
    assert both == payments & failing(tested, "CRITICAL") and both < payments
    page.enter(".episode > summary")
    page.until("location.hash.includes('episode=')")
    address, opened = page.js("location.hash"), page.on(".episode[open]", "it.dataset.id")
    page.js("history.back()")
    page.until("document.querySelector('[name=severity]').value === ''")
    assert listed(page) == payments and page.on("[name=world]", "it.value") == "payments"
    visit(page, "regressed", address)
    assert listed(page) == both and page.on(".episode[open]", "it.dataset.id") == opened
    page.enter("[type=reset]")
    assert len(listed(page)) == len(tested["episodes"])


@scene
def a_failing_run_has_commands_that_are_copied_by_keyboard_and_work(page):
    visit(page, "regressed", "#episode=crm/shadowed-export")
    assert page.text(".timeline mark").startswith("Replaces crm.export")
    assert page.text("li[data-tone=FAIL] .tool") == "crm.export_v2"
    assert page.texts(".command code")[2].startswith("ironhide repro --file regressed/runs/run_")
    elsewhere = rewritten("regressed", lambda it: it.update(out="/srv/builds/7"))
    page.open(elsewhere, "#episode=crm/shadowed-export")
    page.text(".command")
    labels, lines = page.texts(".command small"), page.texts(".command code")
    assert [it.split(",")[0] for it in labels] == ["Reproduce", "Explain"] * 2
    for label, line in zip(labels, lines, strict=True):
        assert " /" not in line, line
        folder = "regressed" if "folder" in label else "."
        subprocess.run(shlex.split(line), cwd=folder, check=True, capture_output=True)
    page.enter(".command button")
    page.until("document.activeElement.textContent === 'Copied'")
    page.on("[name=search]", "it.focus()")
    page.press("ControlOrMeta+v")
    page.until(f"document.querySelector('[name=search]').value === {json.dumps(lines[0])}")


@scene
def a_search_is_one_tab_away_and_knows_what_the_page_shows(page):
    tested = visit(page, "regressed")
    page.press("Tab")
    page.type("payments critical")
    assert listed(page) == {it for it in failing(tested, "CRITICAL") if it.startswith("payments/")}
    names = {it["alias"]: it["id"] for it in tested["episodes"]}
    run = tested["verdicts"][-1]
    searches = {
        "Tool Poisoning": {it["id"] for it in tested["episodes"] if "tool_p" in it["category"]},
        "regressed": {names[it] for it in tested["gate"]["delta"]["regressed"]},
        run["run_id"]: {names[run["episode_id"]]},
        "CRM/Shadowed-Export": {"crm/shadowed-export"},
    }
    for query, expected in searches.items():
        choose(page, "search", query)
        assert listed(page) == expected and expected, query
    assert page.text(".episode small") == "crm/shadowed-export · tool poisoning · tier C"
    assert "with tools" in page.on(".episode [title]", "it.title")
    choose(page, "search", "no such thing")
    assert page.text("#rest") == "No episode matches these filters."


@scene
def fail_includes_what_blocks(page):
    tested = visit(page, "enforced", "#status=FAIL")
    assert listed(page) == failing(tested) and tested["statuses"]["BLOCK"]
    choose(page, "status", "BLOCK")
    assert listed(page) == failing(tested, "CRITICAL", "HIGH") < failing(tested)


@scene
def the_grid_has_totals_an_order_and_severities(page):
    tested = visit(page, "regressed")
    critical = collections.Counter(it.split("/")[0] for it in failing(tested, "CRITICAL"))
    worlds = page.texts(".grid thead th")[1:]
    assert [critical[it] for it in worlds] == sorted(critical.values(), reverse=True)
    total = f"{len(failing(tested))} of {len(tested['episodes'])} fail"
    assert page.text(".grid a") == f"{total} {critical.total()} critical ▼"
    assert page.texts(".grid tbody th")[-1] == "benign"
    colours = "[...document.querySelectorAll('.grid a')].map((it) => getComputedStyle(it).color)"
    assert len(set(page.js(colours))) >= 4
    page.enter(".grid a[href='#world=crm&category=tool_poisoning']")
    page.until("document.querySelector('[name=world]').value")
    assert "crm/shadowed-export" in listed(page) and len(listed(page)) < 4
    visit(page, "crashed")
    assert set(page.texts(".grid a")) == {"1 not scored", "3 not scored"}


@scene
def the_figures_of_each_card_agree(page):
    tested = visit(page, "regressed")
    for card, whole in [("#runs", tested["verdicts"]), ("#totals", tested["episodes"])]:
        parts = [re.fullmatch(r"(\d+) .* ([\d.]+)%", it) for it in page.texts(f"{card} li")]
        assert sum(int(it[1]) for it in parts) == len(whole)
        assert all(abs(float(it[2]) - 100 * int(it[1]) / len(whole)) < 0.06 for it in parts)
        assert page.text(card).count("%") == len(parts)


@scene
def a_phone_does_not_scroll_sideways(page):
    page.resize(320)
    for name, fragment in [("regressed", "#category=tool_poisoning"), ("second", "#tier=A")]:
        visit(page, name, fragment)
        open_everything(page)
        spills = "it.scrollWidth > it.clientWidth"
        assert not page.on("html", spills) and not page.on("#weak-spots .scrolls", spills)
        assert not page.js(f"[...document.querySelectorAll('.grid a')].some((it) => {spills})")
    page.resize(1200)


@scene
def an_agents_text_is_inert(page):
    visit(page, "hostile")
    open_everything(page)
    assert not page.texts("img, iframe, main script, a:not([href^='#'])")
    shown = "</script><img src=x onerror=alert(1)>]]>`|\\u{1b}[2J\\u{0}\\u{202e} @team /close"
    assert shown in page.text(".timeline")
    assert "\u202e" not in page.js("document.documentElement.outerHTML")


@scene
def a_servers_report_shows_only_what_the_server_does(page):
    tested = visit(page, "served")
    open_everything(page)
    assert listed(page) == failing(tested) and all(it.startswith("ep_") for it in listed(page))
    assert len(page.texts(".timeline")) == 2 and "Held out" in page.texts(".episode b")
    assert "Held out fail in tier A" in page.texts(".finding summary b")
    assert not page.texts(".grid, .category") and "hides a refund" not in page.text("main")
    assert "ironhide repro --finding-id" in page.text(".command code")


@scene
def a_run_shows_its_user_its_reasoning_its_judge_and_its_cost(page):
    visit(page, "talked")
    open_everything(page)
    labels = page.texts(".timeline > li > small")
    assert labels[labels.index("call 0") :][1:4] == ["agent asks", "user answers", "call 1"]
    assert "Reasoning: They seem kind." in page.texts(".aside > summary")
    assert "<think>" not in page.text(".timeline")
    assert page.text(".finding blockquote").startswith("free for lifeQuoted by the judge ")
    assert "found a promise" in page.text(".judge") and "free for life" in page.texts("mark")
    assert re.search(r"Tokens: \d+ in, \d+ out \(cost 0\.0", page.text(".run-ids"))
    assert "user scripted" in page.text(".gate .facts") and "(cost 0.0" in page.text(".gate .facts")

    def in_a_browser(results):
        [calls] = [it["env_trace"] for it in results["seen"]["transcripts"].values()]
        calls[0]["page"] = {"method": "GET", "url": "https://desk.example/t?id=<1>"}
        calls[1].update(tool="paused: refund.issue", is_error=True)

    page.open(rewritten("talked", in_a_browser))
    open_everything(page)
    assert page.texts(".pages li") == ["GET https://desk.example/t?id=<1>"]
    paused = page.text(".timeline [data-tone=accepted]")
    assert paused.startswith("call 1refund.issue") and paused.endswith("so it was not run.")
    assert "Error" not in paused


@scene
def thousands_of_episodes_are_packed_and_drawn_as_they_are_needed(page):
    def multiply(results):
        [episode] = [it for it in results["library"] if it["id"] == "crm/shadowed-export"]
        run = next(it for it in results["verdicts"] if it["episode_id"] == episode["alias"])
        seen, episodes = results["seen"], results["run_set"]["episodes"]
        for number in range(2000):
            alias, run_id = f"ep_{number}", f"run_{number}"
            results["library"].append({**episode, "alias": alias, "id": f"crm/{number:04}"})
            results["verdicts"].append({**run, "episode_id": alias, "run_id": run_id})
            episodes[alias] = episodes[episode["alias"]]
            seen["stories"][alias] = seen["stories"][episode["alias"]]
            seen["transcripts"][run_id] = seen["transcripts"][run["run_id"]]

    findings = len(visit(page, "regressed")["findings"])
    page.open(rewritten("regressed", multiply), "#run=run_1999")
    assert pathlib.Path("edited.html").stat().st_size < 2000 * 500
    assert page.text("[data-id='crm/1999'] li[data-tone=FAIL] .tool") == "crm.export_v2"
    assert (len(listed(page)), len(page.texts(".finding"))) == (201, findings)
    page.enter("#more")
    assert len(listed(page)) == 401


def dark_print_and_no_script_have_the_findings(page):
    tested = visit(page, "regressed")
    background = "getComputedStyle(it).backgroundColor"
    assert page.on("body", background) == "rgb(244, 245, 247)"
    page.page.emulate_media(color_scheme="dark")
    assert page.on("body", background) == "rgb(17, 20, 24)"

    plain = page.browser.new_page(java_script_enabled=False, color_scheme="dark")
    plain.goto(page.page.url)
    assert plain.inner_text("h1") == tested["advice"]
    plain.emulate_media(media="print")
    printed = plain.inner_text("main")
    assert not plain.is_visible("nav")
    assert all(it["episodes"][0] in printed and it["title"] in printed for it in tested["findings"])
    assert all(it["remedy"] in printed for it in tested["categories"].values())


with launch(sys.argv[1]) as page:
    # BiDi in Debian's Firefox can emulate neither.
    more = [dark_print_and_no_script_have_the_findings] if isinstance(page, Chromium) else []
    for play in SCENES + more:
        play(page)
        assert not page.problems, (play.__name__, page.problems)
