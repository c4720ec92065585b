"""Undoing, asking twice, cancelling, and typing while Regreen works."""

import asyncio
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from tests.server.lsp.editor import CART

FREE = "test_cart.py::test_free_from_50"
TAX = {
    "tax.py": "def is_due(total):\n    return total > 10\n",
    "test_tax.py": """
        from tax import is_due

        def test_free_from_50():
            assert [is_due(n) for n in (9, 9.9, 10, 11)] == [False, False, True, True]
    """,
}


def errors(editor):
    return [own.message for own in editor.client.messages if own.type == types.MessageType.Error]


async def until_cases(editor, marks):
    async with asyncio.timeout(30):
        while True:
            notes = (await editor.request("notes")).notes
            if [note.verified for note in notes if note.kind == "case"] == marks:
                return
            await asyncio.sleep(0.05)


async def test_an_undo_and_a_rejection_outrank_an_earlier_accept(project, start):
    editor = await start(project.write(CART).root, plugin=True)
    editor.open("cart.py")
    id = (await editor.command("fix"))["id"]
    twice = await asyncio.gather(*(editor.command("accept", id=id) for _ in range(2)))
    assert [reply["status"] for reply in twice] == ["done", "done"] and len(editor.edits) == 1
    await until_cases(editor, [True])
    editor.type("cart.py", ">=", ">")
    await until_cases(editor, [False])
    editor.type("cart.py", ">", ">=")
    await until_cases(editor, [True])

    # With other text around it, the bug is back and was not undone.
    editor.type("cart.py", "def", "# Fees.\ndef")
    editor.type("cart.py", ">=", ">")
    id = (await editor.command("fix"))["id"]
    await editor.until(lambda: "Seen before" in str(editor.diagnostics("test_cart.py")))
    link = editor.diagnostics("test_cart.py")[0].code_description.href
    assert Path(to_fs_path(link)).is_file()
    for _ in range(2):
        assert (await editor.command("reject", id=id))["status"] == "done"
    await until_cases(editor, [False])
    await editor.until(lambda: "Seen before" not in str(editor.diagnostics("test_cart.py")))
    assert not errors(editor)


async def test_two_fixes_queued_while_typing_both_end_well(project, start):
    editor = await start(project.write(CART | TAX).root, plugin=True)
    editor.open("cart.py")
    editor.open("tax.py")
    tests = (FREE, "test_tax.py::test_free_from_50")
    fixes = asyncio.gather(*(editor.command("fix", test=test) for test in tests))
    while not fixes.done():
        await asyncio.sleep(0.1)
        if (
            "Verifying" not in str(editor.client.progress_reports)
            or editor.status.stage == "search"
        ):
            for file in ("cart.py", "tax.py"):
                editor.type(file, "def", "#\ndef")
    assert [reply["status"] for reply in await fixes] == ["fixed", "fixed"]
    assert not errors(editor)


async def test_a_cancelled_fix_says_so_and_leaves_the_failure_marked(project, start, tmp_path):
    slow = f"""
        import pathlib, time

        def test_slow_the_second_time():
            seen = pathlib.Path({str(tmp_path / "seen")!r})
            time.sleep(300) if seen.exists() else seen.touch()
            assert 1 == 2
    """
    editor = await start(project.write({"test_slow.py": slow}).root, plugin=True)
    reply = asyncio.ensure_future(editor.command("fix"))
    await editor.until(lambda: editor.marked)
    await editor.command("cancel")
    assert (await reply)["status"] == "cancelled"
    assert "Stopped: Fixing the tests." in editor.messages
    assert "assert 1 == 2" in editor.diagnostics("test_slow.py")[0].message


async def test_a_reports_link_follows_its_line(project, start):
    editor = await start(project.write(CART).root, plugin=True)
    editor.open("cart.py")
    await editor.command("diagnose")
    assert f"{editor.uri('cart.py')}#L3)" in editor.received["report"][0].markdown
    editor.type("cart.py", "def", "import os\n\n\ndef")
    assert await editor.request("line", uri=editor.uri("cart.py"), line=3) == 6
    editor.type("cart.py", "    return 0 if free else 5\n", "")
    assert await editor.request("line", uri=editor.uri("cart.py"), line=3) is None
