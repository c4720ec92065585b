"""Editors with no plugin, as they really behave."""

from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcMethodNotFound
from pygls.uris import to_fs_path

from tests.server.lsp.editor import CART
from tests.server.lsp.test_cancelling import SLOW


async def test_a_lens_is_answered_at_once_and_its_work_can_be_stopped(project, start, tmp_path):
    pids = tmp_path / "pids"
    editor = await start(project.write({"test_slow.py": SLOW.format(str(pids))}).root)
    editor.open("test_slow.py")
    [lens] = await editor.lenses("test_slow.py")
    assert (await editor.run(lens.command, waits=False))["status"] == "started"
    await editor.until(pids.exists)
    [reports] = editor.client.progress_reports.values()
    assert reports[0].title == "Running test_slow"

    actions = await editor.actions("test_slow.py", "import")
    await editor.run(actions["Stop: Running test_slow"], waits=False)
    await editor.until(lambda: "Stopped: Running test_slow." in editor.messages)
    await editor.until(lambda: reports[-1].kind == "end")


async def test_helix_is_shown_each_diff_in_a_file_of_its_own(project, start):
    def no_buttons(params):
        raise JsonRpcMethodNotFound.of(types.WINDOW_SHOW_MESSAGE_REQUEST)

    editor = await start(project.write(CART).root, name="helix")
    editor._press = no_buttons
    editor.open("cart.py")
    shown = editor.client.shown_documents
    await editor.command("fix")
    await editor.until(lambda: shown)
    editor.type("cart.py", "label", "sign")
    await editor.command("fix")
    await editor.until(lambda: shown[1:])

    first, second = (Path(to_fs_path(own.uri)).read_text("utf-8") for own in shown)
    assert '\n+    label, free = "é😀", total >= 50\n' in first
    assert '\n+    sign, free = "é😀", total >= 50\n' in second
    await editor.until(lambda: any(own.startswith("Apply or reject") for own in editor.messages))
    assert not any("\n" in message for message in editor.messages)
