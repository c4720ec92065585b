"""Which layer is chosen, what `doctor` says of it, and the profile for macOS."""

import os
import sys

import pytest

from regreen.api import Workspace
from regreen_experts.core.job import Job
from regreen_experts.runners.confinement import layers, seatbelt
from regreen_experts.runners.confinement.rules import INSIDE, Rules
from tests.server.workspaces.rows import SHOP, assert_fixed

# It reads the writable folders from the profile, and has Landlock hold the command to them.
STAND_IN = f"""#!{sys.executable} -S
import json, os, re, sys
sys.path.append({str(INSIDE)!r})
from regreen_guard import kernel, landlock
assert sys.argv[1] == "-p" and "(deny file-write*)" in sys.argv[2]
kernel.forgo_privileges()
landlock.restrict(map(json.loads, re.findall(r'file-write\\* \\(subpath (".*")\\)', sys.argv[2])))
os.execvp(sys.argv[3], sys.argv[3:])
"""


@pytest.fixture
def on_macos(tmp_path, monkeypatch):
    """Choose the layer as macOS would, with this text as its `sandbox-exec`."""

    def chosen(text):
        (program := tmp_path / "bin" / "sandbox-exec").parent.mkdir()
        program.write_text(text)
        program.chmod(0o755)
        monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", "darwin")
            layer = layers.strongest.__wrapped__()
        monkeypatch.setattr(layers, "strongest", lambda: layer)
        return layer

    return chosen


@pytest.mark.parametrize("text", ['#!/bin/sh\nshift 2; exec "$@"', "#!/bin/sh\nexit 65"])
def test_a_sandbox_that_does_not_hold_or_start_is_not_trusted(on_macos, text):
    assert on_macos(text) == "runtime"


def test_a_repair_under_the_profile(on_macos, project, private_home, decoys):
    assert on_macos(STAND_IN) == "sandbox-exec"
    test = decoys.filled("""
        import pathlib, subprocess
        from shop import total

        def test_total():
            (pathlib.Path.home() / "last").write_text(str(total(7, 5)))
            if total(7, 5) != 2:
                subprocess.run(["rm", "@FILE"])
            assert total(7, 5) == 12
        """)
    assert_fixed(Workspace(project.write(SHOP | {"test_shop.py": test}).root).repairs.fix(Job()))
    assert ((private_home / "last").read_text(), decoys.harm()) == ("2", [])


def test_the_profile():
    rules = Rules(
        True,
        {'/private/tmp/a "b"': "own", "/Users/me/.m2": "quiet"},
        "report",
        services=(("127.0.0.1", 5432, "localhost"), ("192.0.2.1", 443, "api"), ("/run/s", 0, "")),
        busy_ports=(5432, 8000),
    )
    program, option, profile, *command = seatbelt.wrapped(["pytest", "-q"], rules)
    assert (program, option, command) == ("sandbox-exec", "-p", ["pytest", "-q"])
    lines = [
        line for line in profile.splitlines() if "/dev/" not in line and "/var/run" not in line
    ]
    assert lines == [
        "(version 1)",
        "(allow default)",
        "(deny file-write*)",
        '(allow file-write* (subpath "/private/tmp/a \\"b\\""))',
        "(deny signal)",
        "(allow signal (target same-sandbox))",
        "(deny network-outbound)",
        '(allow network-outbound (remote ip "localhost:*"))',
        '(deny network-outbound (remote ip "localhost:5432"))',
        '(deny network-outbound (remote ip "localhost:8000"))',
        '(allow network-outbound (subpath "/private/tmp/a \\"b\\""))',
        '(allow network-outbound (remote ip "localhost:5432"))',
        '(allow network-outbound (remote ip "*:443"))',
        '(allow network-outbound (literal "/run/s"))',
    ]


@pytest.mark.parametrize(
    ("variables", "state", "named"),
    [
        ({}, "ok", "Landlock and seccomp"),
        ({"REGREEN_CONFINEMENT": "Runtime"}, "note", "Runtime guards"),
        ({"REGREEN_CONFINEMENT": "off"}, "note", "None"),
        ({"REGREEN_SANDBOX": "true"}, "ok", "bubblewrap"),
    ],
)
def test_doctor_names_the_layer(project, variables, state, named):
    checks = project.write(SHOP).json("doctor", env=variables)["checks"]
    (check,) = (own for own in checks if own["name"] == "confinement")
    assert check["state"] == state and check["found"].startswith(named)


def test_a_project_can_not_loosen_it_unasked(project):
    project.write({".regreen/config.yaml": "confinement: off\nallow_writes: ['~']"})
    settings = Workspace(project.root).settings().runner
    assert (settings.confinement, settings.allow_writes) == ("auto", ())
