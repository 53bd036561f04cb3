"""Points an editable install, and PYTHONPATH, at the gate's copy of the repository.

Python imports this after it has read the .pth files, which is where those installs live.
"""

import json
import os
import sys

with open(os.path.join(os.path.dirname(__file__), "places.json"), encoding="utf-8") as places:
    HOME, COPY = map(os.path.realpath, json.load(places))


def in_copy(path):
    real = os.path.realpath(path)
    is_own = os.path.normcase(real + os.sep).startswith(os.path.normcase(HOME + os.sep))
    # A virtual environment often lies inside the repository, and is not copied.
    is_installed = "site-packages" in real or real.startswith(os.path.realpath(sys.base_prefix) + os.sep + "lib")
    return COPY + real[len(HOME) :] if path and is_own and not is_installed else path


def redirect(places):
    for name, place in places.items():
        places[name] = in_copy(place) if isinstance(place, str) else list(map(in_copy, place))


sys.path[:] = map(in_copy, sys.path)
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__"):  # setuptools
        redirect(getattr(module, "MAPPING", {}))
        redirect(getattr(module, "NAMESPACES", {}))
    elif name == "editables.redirector":  # Hatch and PDM
        redirect(module.RedirectingFinder._redirections)

# This module hides any other of its name, so that one is imported now.
sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]
this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # noqa: F401
except ImportError:
    sys.modules["sitecustomize"] = this
