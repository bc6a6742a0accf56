"""Finding the object that `module:name` stands for."""

from __future__ import annotations

import difflib
import importlib
import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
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
    folders, is_file = [os.getcwd()], path.endswith(".py")
    if is_file:
        if not os.path.isfile(path):
            raise SetupError(f"there is no file {path}")
        folder, file = os.path.split(os.path.abspath(path))
        folders, path = [folder, *folders], file.removesuffix(".py")
    name, dot, rest = path.partition(".")
    own = PathFinder.find_spec(name, folders[:1])
    is_shadowed = own is not None and _is_taken(own, is_file)
    # Then the folder goes last, so that `import queue` still gets the library's.
    sys.path[:] = [*folders[1:], *sys.path, folders[0]] if is_shadowed else [*folders, *sys.path]
    sys.path.append(os.path.abspath("src"))
    try:
        if own and is_shadowed:
            path = _import_under_another_name(own) + dot + rest
        return importlib.import_module(path)
    except ModuleNotFoundError as error:
        where = f"in this folder, or installed for {sys.executable}"
        missing = f"there is no module `{error.name}` {where}"
        if f"{path}.".startswith(f"{error.name}."):
            raise SetupError(missing) from None
        raise SetupError(f"{missing}; --python names another interpreter") from error


def _is_taken(own: ModuleSpec, is_file: bool) -> bool:
    """Whether the user's module has the name of one that the host or a library may need."""
    if own.origin is None:
        return False
    loaded = sys.modules.get(own.name)
    if loaded is not None:
        return getattr(loaded, "__file__", None) != own.origin
    if is_file:
        other = importlib.util.find_spec(own.name)
        return other is not None and other.origin != own.origin
    is_package = own.submodule_search_locations is not None
    return not is_package and own.name in getattr(sys, "stdlib_module_names", ())


def _import_under_another_name(own: ModuleSpec) -> str:
    name = f"_agent_{own.name}"
    spec: Any = importlib.util.spec_from_file_location(name, own.origin)
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    return name
