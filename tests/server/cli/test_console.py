"""Pipes, old consoles, terminals and signals."""

import os
import re
import signal
import subprocess
import time

import pytest

from tests.server.workspaces.rows import BUGGY, FIXED, SHOP, left_running, start_cli

NOISY = r"""
    from shop import total

    def test_合计():
        assert total(7, 5) == 12, "\x1b[31m[bold]价😀[/]\x1b]0;title\x07\r\udc80"
    """
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and terminals")


@pytest.mark.parametrize(("encoding", "price"), [("gbk", "价"), ("ascii", r"\u4ef7")])
def test_a_pipe_in_any_encoding_gets_plain_text(project, encoding, price):
    project.write({"shop.py": BUGGY.replace("tax\n", "tax  # 😀\x1b[2J\n"), "test_shop.py": NOISY})
    environment = os.environ | {"PYTHONIOENCODING": encoding, "FORCE_COLOR": "1"}
    child = start_cli(
        project, "fix", env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    output = child.communicate()[0].decode(encoding).replace(os.linesep, "\n")
    assert child.returncode == 0, output
    assert f"[bold]{price}" in output
    assert "\n+    return price + tax" in output
    assert not re.search(r"[\x00-\x09\x0b-\x1f]", output)


@posix_only
def test_a_terminal_gets_colour_and_is_asked_which_side_is_right(project):
    project.write(SHOP | {"shop.py": FIXED}).commit().write({"shop.py": BUGGY})
    ours, theirs = os.openpty()
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    child = start_cli(project, "fix", "--apply", env=environment | {"TERM": "xterm"}, **streams)
    os.close(theirs)
    with open(ours, "r+b", buffering=0) as screen:
        shown = b""
        while b"N] " not in shown:
            shown += screen.read(4096) or pytest.fail(shown.decode())
        assert b"\x1b[32m+    return price" in shown and b"[1/2/N]" in shown
        assert project.read("shop.py") == BUGGY
        screen.write(b"2\n")
        while b"Applied" not in shown:
            shown += screen.read(4096) or pytest.fail(shown.decode())
        child.wait(30)
    assert project.read("shop.py") == FIXED


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_every_child(project, tmp_path, number):
    started, scratch = tmp_path / "started", tmp_path / "tmp"
    test = f"""
        import subprocess

        def test_slow():
            child = subprocess.Popen(["sleep", "100"])
            open({str(started)!r}, "w").close()
            child.wait()
        """
    scratch.mkdir()
    project.write({"test_slow.py": test})
    child = start_cli(
        *(project, "fix", "--json"),
        env=os.environ | {"TMPDIR": str(scratch)},
        stdout=subprocess.PIPE,
        # A shell has its background jobs ignore SIGINT, and children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not started.exists() and child.poll() is None:
        time.sleep(0.05)
    child.send_signal(number)
    assert b"Cancelled" in child.communicate(timeout=30)[0]
    assert (child.returncode, left_running(), list(scratch.iterdir())) == (130, [], [])
