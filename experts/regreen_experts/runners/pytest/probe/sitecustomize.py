"""Makes every Python process that the tests start use the copy, as the test process does."""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec


def _run_the_hidden_sitecustomize() -> None:
    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != here])
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(module_from_spec(spec))


_run_the_hidden_sitecustomize()

if "REGREEN_PROBE_COPY" in os.environ and sys.version_info >= (3, 9):
    from regreen_probe import drivers, hiding, places

    places.redirect_imports()
    drivers.watch()
    if "REGREEN_PROBE_LINES" in os.environ:
        from regreen_probe import tracing

        tracing.trace_this_child()
    hiding.hide_modules()
