from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from tests.server.lsp.editor import CART


async def test_a_plain_client_goes_from_failure_to_green(project, start):
    editor = await start(project.write(CART).root, encoding="utf-8")
    editor.open("test_cart.py")
    editor.open("cart.py")

    lens = (await editor.lenses("test_cart.py"))[0]
    assert (await editor.run(lens.command))["message"] == "1 failed."
    [failure] = editor.diagnostics("test_cart.py")
    assert (failure.source, failure.message.split("\n")[0]) == ("regreen", "assert 5 == 0")
    assert failure.range == editor.span("test_cart.py", "assert shipping(total) == 0")
    assert failure.related_information[0].location.uri == editor.uri("cart.py")

    actions = await editor.actions("test_cart.py", "assert", types.CodeActionTriggerKind.Automatic)
    assert list(actions) == ["Diagnose", "Fix with expert", "Recall pitfalls"]
    assert await editor.actions("cart.py", "return", types.CodeActionTriggerKind.Automatic) == {}

    editor.button = "Apply"
    assert (await editor.run(actions["Fix with expert"]))["status"] == "fixed"
    await editor.until(lambda: not editor.diagnostics("test_cart.py"))
    [question] = editor.questions
    assert [action.title for action in question.actions] == ["Apply", "Reject"]
    assert "passes" in question.message
    assert [edit.new_text for edit in editor.edits[0].edits] == ["="]
    assert editor.texts["cart.py"] == project.read("cart.py").replace(">", ">=")
    assert (await editor.command("runTests", "test_cart.py"))["status"] == "passing"
    reports = [report for own in editor.client.progress_reports.values() for report in own]
    kinds = [report.kind for report in reports]
    assert kinds.count("begin") == kinds.count("end") > 0 < kinds.count("report")

    editor.type("cart.py", ">=", ">")
    await editor.until(lambda: editor.diagnostics("test_cart.py"))
    await editor.run(actions["Diagnose"])
    report = Path(to_fs_path(editor.client.shown_documents[-1].uri)).read_text("utf-8")
    assert f"`shipping` in [cart.py:3]({editor.uri('cart.py')}#L3)" in report
    assert "The top suspect is shipping (cart.py:3)" in editor.messages[-1]
    [failure] = editor.diagnostics("test_cart.py")
    assert "Seen before" not in failure.message, "The fix was undone."
    assert not editor.received


async def test_a_fix_is_withdrawn_if_a_data_file_changes_before_it_is_accepted(project, start):
    test = "from cart import *\ndef test_data():\n    assert shipping(int(open('n').read())) == 5"
    project.write(CART | {"test_data.py": test, "n": "10"})
    editor = await start(plugin=True)
    editor.open("cart.py")
    reply = await editor.command("fix", "cart.py")
    project.write({"n": "50"})
    assert (await editor.command("accept", id=reply["id"]))["status"] == "withdrawn"
    assert not editor.edits


async def test_an_unsaved_buffer_is_repaired_and_no_keystroke_is_lost(project, start):
    project.write(CART)
    saved = project.read("cart.py").replace(">", ">=").replace("\n", "\r\n")
    project.write({"cart.py": f"\ufeff# \f\u2028\r\n{saved}".encode()})
    editor = await start(plugin=True)
    editor.open("cart.py")
    editor.type("cart.py", ">=", ">")

    reply = await editor.command("fix", "cart.py")
    [proposal] = editor.received["proposal"]
    assert (proposal.id, proposal.files[0].uri) == (reply["id"], editor.uri("cart.py"))
    assert proposal.files[0].after == proposal.files[0].before.replace(">", ">=")
    assert editor.received["status"][-1].failing == 1

    editor.skips_edits = True
    assert (await editor.command("accept", id=proposal.id))["status"] == "error"
    assert editor.diagnostics("test_cart.py")
    assert not list(project.root.glob(".regreen/notes/*"))

    editor.skips_edits = False
    editor.type("cart.py", "def shipping", "RATE = 5\r\n\r\n\r\ndef shipping")
    expected = editor.texts["cart.py"].replace(">", ">=")
    assert (await editor.command("accept", id=proposal.id))["status"] == "done"
    assert editor.texts["cart.py"] == expected
    assert [each.outcome for each in editor.received["proposalClosed"]] == ["accepted"]
    assert editor.received["status"][-1].failing == 0
    assert (await editor.command("reject", id=proposal.id))["status"] == "error"
    assert not editor.questions


async def test_a_fix_is_withdrawn_when_another_file_makes_it_wrong(project, start):
    editor = await start(project.write(CART).root, plugin=True)
    editor.open("test_cart.py")
    reply = await editor.command("fix", "test_cart.py", "def test_free")
    editor.type("test_cart.py", "49.9", "50")

    assert (await editor.command("accept", id=reply["id"]))["status"] == "withdrawn"
    assert editor.received["proposalClosed"][0].outcome == "withdrawn"
    assert not editor.edits


async def test_a_rejected_fix_shows_on_hover_and_warns_when_typed(project, start):
    editor = await start(project.write(CART).root)
    editor.open("cart.py")
    editor.open("test_cart.py")
    assert await editor.hover("cart.py", "shipping") is None

    reply = await editor.command("fix", "test_cart.py")
    offered = await editor.actions("cart.py", "total")
    assert offered["Reject the fix"].arguments[0]["id"] == reply["id"]
    await editor.command("reject", id=reply["id"], reason="The carrier bills orders of 50")
    assert "Reject the fix" not in await editor.actions("cart.py", "total")

    hover = await editor.hover("cart.py", "shipping")
    assert '+    label, free = "é😀", total >= 50' in hover
    assert "The carrier bills orders of 50" in hover
    assert await editor.hover("test_cart.py", "shipping(total)") == hover
    assert await editor.hover("cart.py", "total") is None
    assert not editor.diagnostics("cart.py")

    editor.type("cart.py", "total > 50", "total>=50  # at last")
    [warning] = await editor.until(lambda: editor.diagnostics("cart.py"))
    assert (warning.severity, warning.range.start.line) == (types.DiagnosticSeverity.Warning, 1)
    assert "The carrier bills orders of 50" in warning.message

    actions = await editor.actions("cart.py", "at last")
    await editor.run(next(c for title, c in actions.items() if title.startswith("Mark note wrong")))
    await editor.until(lambda: not editor.diagnostics("cart.py"))
    assert await editor.hover("cart.py", "shipping") is None


async def test_no_fix_is_a_report_with_the_suspects(project, start):
    project.write(CART | {"test_cart.py": CART["test_cart.py"].replace("== 0\n", "== '![a](b)'\n")})
    editor = await start(plugin=True, settings={".": {"budget": 1}})

    assert (await editor.command("fix", "."))["status"] == "unfixed"
    [report] = editor.received["report"]
    assert (report.kind, report.locations[0].uri) == ("unfixed", editor.uri("cart.py"))
    assert "```text\nassert 5 == '![a](b)'" in report.markdown
    assert "Seen before" not in editor.diagnostics("test_cart.py")[0].message
    assert not editor.received["proposal"]
