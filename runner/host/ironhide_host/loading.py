"""Finding the object that `module:name` stands for."""

from __future__ import annotations

import difflib
import importlib
import os
import sys
from typing import Any


class SetupError(Exception):
    """A mistake whose message says all that there is to say."""


def load(target: str) -> Any:
    path, _, name = target.strip().rpartition(":")
    if not path or not name:
        raise SetupError("give a module and a name in it, such as `myapp.agents:review`")
    found = _import(path)
    for part in name.split("."):
        if not hasattr(found, part):
            public = [it for it in dir(found) if not it.startswith("_")]
            meant = difflib.get_close_matches(part, public, n=1)
            hint = f"; did you mean `{meant[0]}`?" if meant else ""
            raise SetupError(f"`{path}` has no `{name}`{hint}")
        found = getattr(found, part)
    return found


def _import(path: str) -> Any:
    # By its full path, so that an agent may change directory and still import its own modules.
    sys.path.insert(0, os.getcwd())
    sys.path.append(os.path.abspath("src"))
    if path.endswith(".py"):
        if not os.path.isfile(path):
            raise SetupError(f"there is no file {path}")
        folder, file = os.path.split(os.path.abspath(path))
        sys.path.insert(0, folder)
        path = file.removesuffix(".py")
    try:
        return importlib.import_module(path)
    except ModuleNotFoundError as error:
        where = f"in this folder, or installed for {sys.executable}"
        missing = f"there is no module `{error.name}` {where}"
        if f"{path}.".startswith(f"{error.name}."):
            raise SetupError(missing) from None
        raise SetupError(f"{missing}; --python names another interpreter") from error
