"""The pytest plugin through which `mine.py` learns what failed in a library's suite."""

import json
import os
import resource
import time
import traceback
from pathlib import Path

import pytest

_failures, _passed = {}, set()

# A limit on CPU time holds on a busy machine too. An old body may also loop and fill the memory.
resource.setrlimit(resource.RLIMIT_CPU, (int(os.environ["MINED_CPU_SECONDS"]),) * 2)
resource.setrlimit(resource.RLIMIT_AS, (2**31,) * 2)


def pytest_collectreport(report):
    if report.failed:
        _failures[report.nodeid] = {"type": "", "text": "", "frames": []}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.failed:
        raised = call.excinfo
        frames = [frame.f_code for frame, _ in traceback.walk_tb(raised.tb)] if raised else []
        failure = {
            "type": raised.typename if raised else "Failed",
            "text": raised.exconly()[:300] if raised else "",
            "frames": [(code.co_filename, code.co_qualname) for code in frames],
        }
        _failures.setdefault(item.nodeid, failure)
    elif report.when == "call" and report.passed:
        _passed.add(item.nodeid)
    return report


def pytest_sessionfinish(exitstatus):
    if exitstatus != pytest.ExitCode.USAGE_ERROR:
        facts = {
            "failures": _failures,
            "passed": len(_passed - set(_failures)),
            "seconds": time.process_time(),
        }
        Path(os.environ["MINED_OUTCOMES"]).write_text(json.dumps(facts), "utf-8")
