"""Each way to install gives something that works in an empty folder."""

import signal
import subprocess
import sys
import tarfile

import pytest
from support import ROOT, TARGET, blocks

MAIN_JOB = ["test", "--reference", "safe", "--samples", "1"]


def run(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def build(*command, **options):
    return run(ROOT / "scripts/quickly", *command, **options)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """A repository of the files as they are now, committed or not."""
    repository = tmp_path_factory.mktemp("remote") / "ironhide.git"
    run("git", "init", "--quiet", "--bare", repository)
    git = ["git", "--git-dir", repository, "--work-tree", ROOT, "-c", "commit.gpgsign=false"]
    run(*git, "add", "--all", cwd=ROOT)
    run(
        *git,
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@ironhide.example",
        "commit",
        "-qm",
        "All",
    )
    return repository.as_uri()


@pytest.fixture
def empty(tmp_path):
    (tmp_path / "empty").mkdir()
    return tmp_path / "empty"


def runs_the_main_job(binary, folder, **options):
    assert "142 PASS" in run(binary, *MAIN_JOB, cwd=folder, **options)
    assert (folder / ".ironhide/baseline-main.json").exists()


def test_cargo_installs_from_a_git_url(url, tmp_path, empty):
    build("cargo", "install", "--locked", "--git", url, "ironhide", "--root", tmp_path, cwd=empty)
    runs_the_main_job(tmp_path / "bin/ironhide", empty)


def test_the_archive_holds_the_command_its_manual_and_completions(tmp_path, empty):
    archive = build(ROOT / "scripts/archive", tmp_path / "dist").strip()
    with tarfile.open(archive) as packed:
        packed.extractall(tmp_path / "unpacked", filter="data")
    [top] = (tmp_path / "unpacked").iterdir()
    runs_the_main_job(top / "ironhide", empty)
    assert all(
        (top / it).exists() for it in ("LICENSE", "README.md", "docs/cli.md", "examples/leak.json")
    )
    for script in ("_ironhide", "ironhide.fish", "_ironhide.ps1"):
        assert "agent-factory" in (top / "completions" / script).read_text()
    complete = """source "$0"; COMP_WORDS=(ironhide test --agent-f); COMP_CWORD=2
        _ironhide ironhide --agent-f test; echo "${COMPREPLY[@]}" """
    assert run("bash", "-c", complete, top / "completions/ironhide.bash") == "--agent-factory\n"


def pip_installs(requirement, folder):
    venv = folder.with_name("venv")
    run(sys.executable, "-m", "venv", venv)
    build(venv / "bin/pip", "install", "--quiet", requirement, cwd=folder)
    first = blocks("docs/python.md", "python")[0]
    assert run(venv / "bin/python", "-c", first, cwd=folder).startswith("FAIL CRITICAL")
    command = venv / "bin/ironhide"
    runs_the_main_job(command, folder, env={"PATH": str(venv / "bin")})
    leak = [command, "replay", "crm/shadowed-export", ROOT / "examples/leak.json"]
    assert subprocess.run(leak, capture_output=True, check=False).returncode == 1
    with subprocess.Popen(
        [command, "test", "--agent-cmd", "sleep 60"], cwd=folder, stdout=subprocess.PIPE
    ) as test:
        assert test.stdout.readline().startswith(b"IRONHIDE TEST")
        test.send_signal(signal.SIGINT)
        assert test.wait() == 130


def test_pip_installs_the_wheel(empty):
    [wheel] = (TARGET / "installs/wheel").glob("*-cp310-abi3-*.whl")
    pip_installs(wheel, empty)


def test_pip_installs_from_a_git_url(url, empty):
    pip_installs(f"git+{url}", empty)


def test_the_source_distribution_holds_the_worlds(tmp_path):
    run(sys.executable, "-m", "maturin", "sdist", "--out", tmp_path, cwd=ROOT)
    with tarfile.open(next(tmp_path.iterdir())) as packed:
        names = {name.split("/", 1)[1] for name in packed.getnames()}
    assert {str(it.relative_to(ROOT)) for it in (ROOT / "worlds").rglob("*.*")} <= names
