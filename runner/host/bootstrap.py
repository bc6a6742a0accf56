"""Run with `python -c`: reads the host's modules from the first line of input, and starts it."""

import sys

# A file of the user's such as `queue.py` must not stand in for a module that the host needs.
sys.path[:] = [it for it in sys.path if it]

import json
import types

if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit("Python 3.9 or later is needed, and this is " + sys.version.split()[0])

opening = json.loads(sys.stdin.buffer.readline())
sys.modules["ironhide_host"] = types.ModuleType("ironhide_host")
for name, source in opening["modules"]:
    module = types.ModuleType("ironhide_host." + name)
    module.__package__ = "ironhide_host"
    sys.modules[module.__name__] = module
    exec(compile(source, "<ironhide>/" + name + ".py", "exec"), vars(module))
sys.modules["ironhide_host.main"].main(**opening["settings"])
