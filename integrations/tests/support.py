import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
IRONHIDE = TARGET / "debug/ironhide"


def command(*arguments, **options):
    return subprocess.run(
        [IRONHIDE, *arguments], capture_output=True, text=True, check=False, **options
    )


def blocks(page, language):
    """The code that a page of the manual shows."""
    return re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE
    )
