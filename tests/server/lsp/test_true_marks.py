"""The newest result wins, whoever ran it and whatever was reloaded or undone since."""

import asyncio
import subprocess
import sys

import pytest

from regreen.api import Workspace
from tests.server.lsp.editor import CART

TESTS = "test_cart.py"
FREE, OTHER = f"{TESTS}::test_free_from_50", "test_other.py::test_other"
PROJECT = CART | {
    "other.py": "VALUE = 1\n",
    "test_other.py": "from other import VALUE\ndef test_other():\n    assert VALUE == 1\n",
}


async def terminal(project, *arguments):
    command = [sys.executable, "-B", "-m", "pytest", *arguments]
    await asyncio.to_thread(subprocess.run, command, cwd=project.root, capture_output=True)


async def test_the_newest_result_wins_whoever_ran_it(project, start):
    project.write(PROJECT | {"pyproject.toml": "[tool.pytest.ini_options]\ncache_dir = 'b/c'"})
    buggy, fixed = project.read("cart.py"), project.read("cart.py").replace(">", ">=")
    editor = await start(plugin=True)
    editor.open("cart.py")
    await terminal(project)
    await editor.until(lambda: editor.marked == {FREE})

    await editor.command("accept", id=(await editor.command("fix"))["id"])
    assert not editor.marked
    editor.type("cart.py", ">=", ">")
    await editor.until(lambda: editor.marked == {FREE} and editor.status.failing == 1)
    editor.type("cart.py", ">", ">=")
    await editor.until(lambda: not editor.marked and not editor.status.failing)
    editor.save("cart.py")
    await editor.close()

    # pytest goes on listing the mended test, through a run that leaves it out.
    project.write({"other.py": "VALUE = 2\n"})
    await terminal(project, "test_other.py")
    editor = await start(plugin=True)
    await editor.until(lambda: editor.marked)
    assert editor.marked == {OTHER}

    # Its list is the same as before, so it is not written.
    project.write({"cart.py": buggy})
    await terminal(project)
    await editor.until(lambda: "Seen before" in str(editor.diagnostics(TESTS)))

    project.write({"cart.py": fixed, "other.py": "VALUE = 1\n"})
    await terminal(project)
    await editor.until(lambda: not editor.marked)

    project.write({"cart.py": buggy, "other.py": "VALUE = 2\n"})
    await editor.command("runTests")
    await editor.close()
    editor = await start(plugin=True)
    await editor.until(lambda: editor.marked == {FREE, OTHER})
    assert editor.diagnostics(TESTS)[0].message.startswith("assert 5 == 0")

    project.write({"cart.py": fixed})
    await terminal(project, TESTS)
    await editor.until(lambda: editor.marked == {OTHER} and editor.status.failing == 1)


async def test_a_fix_that_was_never_saved_is_forgotten_at_a_reload(project, start):
    await terminal(project.write(PROJECT))
    editor = await start(plugin=True)
    editor.open("cart.py")
    await editor.until(lambda: editor.marked == {FREE})
    editor.type("cart.py", ">", ">=")
    await editor.command("runTests")
    assert not editor.marked
    await editor.close()

    editor = await start(plugin=True)
    await editor.until(lambda: editor.marked == {FREE})


@pytest.mark.parametrize(
    ("file", "text", "folder"),
    [
        ("pytest.ini", "\ufeff[pytest]\r\ncache_dir = build/é c\r\n", "build/é c"),
        ("setup.cfg", "[mypy]\ncache_dir = m\n[tool:pytest]\ncache_dir: ../out\n", "../out"),
        ("pyproject.toml", '[tool.pytest]\naddopts = ["-o", "cache_dir=o"]\n', "o"),
        ("pyproject.toml", '[tool.mypy]\ncache_dir = "m"\n', ".pytest_cache"),
    ],
)
def test_the_terminals_failures_are_found_in_its_cache_dir(project, file, text, folder):
    project.write(
        CART | {file: text.encode(), f"{folder}/v/cache/lastfailed": f'{{"{FREE}": true}}'}
    )
    assert Workspace(project.root).testing.last_failed() == [FREE]
