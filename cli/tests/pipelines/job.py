"""Runs the Action's or the template's own steps, as a runner would, in a fresh shallow clone.

Reads {service, forge, ironhide, inputs, event, from, action?, variables?} and writes
{code, log, outputs, summary}.
Artifacts are left in `artifacts/`, and the cache in `cache/`.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

JOB = json.load(sys.stdin)
FORGE, IRONHIDE, EVENT, PROJECT = JOB["forge"], Path(JOB["ironhide"]), JOB["event"], JOB["from"]
HERE = Path.cwd()
CLONE, TEMP, ARTIFACTS, CACHE = (HERE / it for it in ["clone", "temp", "artifacts", "cache"])
BASE = {"PATH": f"{HERE}/bin:{os.environ['PATH']}", "HOME": str(HERE), "CI": "true"}
log = []


def shell(script, env, folder):
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run(command, env=BASE | env, cwd=folder, check=False, **pipes)
    log.append(done.stdout)
    return done.returncode


def check_out(keeps_login):
    url = f"{FORGE}/{PROJECT}"
    with_login = url.replace("//", "//gitlab-ci-token:job-token@")
    branch, origin = "main" if EVENT == "push" else "change", with_login if keeps_login else url
    script = f"git clone -q --depth 1 -b {branch} {with_login} clone"
    assert shell(f"{script} && git -C clone remote set-url origin {origin}", {}, HERE) == 0, log


def pairs(path):
    return dict(it.split("=", 1) for it in path.read_text().splitlines()) if path.exists() else {}


def copy(source, target):
    if Path(source).exists():
        shutil.copytree(source, target, dirs_exist_ok=True)
    return Path(source).exists()


def evaluate(expression, context):
    """The little of GitHub's language that the Action uses, which Python's is close to."""

    def word(found):
        if found[0].startswith("'"):
            return found[0]
        if found[0].startswith("steps."):
            return repr(context.get(found[0], ""))
        return {"&&": "and", "||": "or", "always()": "True"}.get(found[0]) or repr(
            context[found[0]]
        )

    return eval(re.sub(r"'[^']*'|&&|\|\||always\(\)|[a-z][\w.-]*", word, expression), {})


def github():
    folder = IRONHIDE / JOB.get("action", "integrations/github")
    action = yaml.safe_load((folder / "action.yml").read_text())
    context = {
        "github.token": "comment-token",
        "runner.temp": str(TEMP),
        "env.IRONHIDE_API_KEY": "",
    }

    def fill(text):
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda it: evaluate(it[1], context), text)

    assert JOB["inputs"].keys() <= action["inputs"].keys()
    for name, it in action["inputs"].items():
        context[f"inputs.{name}"] = JOB["inputs"].get(name, fill(it.get("default", "")))
    base = {"ref": "main", "repo": {"full_name": "team/app"}}
    pull = {
        "number": 7,
        "base": base,
        "head": {"sha": "c0ffee" * 6, "repo": {"full_name": PROJECT}},
    }
    events = {"push": {}, "merge_group": {"merge_group": {"base_ref": "refs/heads/main"}}}
    (TEMP / "event").write_text(json.dumps(events.get(EVENT, {"pull_request": pull})))
    env = {
        "GITHUB_ACTIONS": "true",
        "GITHUB_ACTION_PATH": str(folder),
        "GITHUB_API_URL": f"{FORGE}/api/v3",
        "GITHUB_SERVER_URL": FORGE,
        "GITHUB_REPOSITORY": "team/app",
        "GITHUB_RUN_ID": "9",
        "GITHUB_EVENT_NAME": EVENT,
        "GITHUB_EVENT_PATH": str(TEMP / "event"),
        "GITHUB_STEP_SUMMARY": str(TEMP / "summary"),
        "RUNNER_TEMP": str(TEMP),
        "RUNNER_OS": "Linux",
        "RUNNER_ARCH": "X64",
    }
    check_out(keeps_login=False)
    code = 0
    for number, step in enumerate(action["runs"]["steps"]):
        condition = step.get("if", "'yes'")
        if code and "always()" not in condition or not evaluate(condition, context):
            continue
        given = {key: fill(it) for key, it in step.get("with", step.get("env", {})).items()}
        outputs = {}
        match step.get("uses", "").split("@")[0]:
            case "actions/cache/restore":
                outputs["cache-hit"] = str(copy(CACHE / given["key"], given["path"])).lower()
            case "actions/cache/save":
                assert copy(given["path"], CACHE / given["key"])
            case "actions/upload-artifact":
                assert copy(given["path"], ARTIFACTS)
            case "github/codeql-action/upload-sarif":
                shutil.copy(given["sarif_file"], HERE / "scanned.sarif")
            case _:
                assert step["shell"] == "bash" and "${{" not in step["run"]
                file = TEMP / f"output-{number}"
                start = CLONE / fill(step.get("working-directory", "."))
                code = shell(step["run"], env | given | {"GITHUB_OUTPUT": str(file)}, start)
                outputs = pairs(file)
        context |= {f"steps.{step.get('id')}.outputs.{key}": it for key, it in outputs.items()}
    return code, {name: fill(it["value"]) for name, it in action["outputs"].items()}


def gitlab():
    template = IRONHIDE / "integrations/gitlab/ironhide.gitlab-ci.yml"
    job = yaml.safe_load(template.read_text())[".ironhide"]
    env = {
        "GITLAB_CI": "true",
        "CI_API_V4_URL": f"{FORGE}/api/v4",
        "CI_SERVER_URL": FORGE,
        "CI_PROJECT_DIR": str(CLONE),
        "CI_PROJECT_ID": "5" if PROJECT == "team/app" else "6",
        "CI_COMMIT_SHA": "c0ffee" * 6,
        "CI_JOB_TOKEN": "job-token",
        "CI_JOB_URL": f"{FORGE}/team/app/-/jobs/9",
        "IRONHIDE_COMMENT_TOKEN": JOB["inputs"].pop("token", "comment-token"),
    }
    if EVENT != "push":
        request = {
            "IID": "7",
            "PROJECT_ID": "5",
            "PROJECT_URL": f"{FORGE}/team/app",
            "TARGET_BRANCH_NAME": "main",
        }
        env |= {f"CI_MERGE_REQUEST_{name}": it for name, it in request.items()}
    env |= {f"IRONHIDE_{name.upper()}": it for name, it in JOB["inputs"].items()}
    env |= JOB.get("variables", {})
    check_out(keeps_login=True)
    [cached], [kept], reports = (
        job["cache"]["paths"],
        job["artifacts"]["paths"],
        job["artifacts"]["reports"],
    )
    copy(CACHE, CLONE / cached)
    code = shell("\n".join(job["script"]), env, CLONE)
    copy(CLONE / cached, CACHE)
    copy(CLONE / kept, ARTIFACTS)
    outputs = {
        key.removeprefix("IRONHIDE_").lower(): it
        for key, it in pairs(CLONE / reports["dotenv"]).items()
    }
    assert not outputs.get("gate_line") or (CLONE / reports["junit"]).exists()
    return code, outputs


for stale in CLONE, TEMP, ARTIFACTS:
    shutil.rmtree(stale, ignore_errors=True)
TEMP.mkdir()
(TEMP / "summary").touch()
code, outputs = {"github": github, "gitlab": gitlab}[JOB["service"]]()
summary = (TEMP / "summary").read_text()
json.dump({"code": code, "log": "".join(log), "outputs": outputs, "summary": summary}, sys.stdout)
