import json

from lsprotocol import types

from tests.server.lsp.editor import CART

SPY = "open({!r}, 'a').write('ran')\n"


def last_failed(project, *tests):
    project.write({".pytest_cache/v/cache/lastfailed": json.dumps(dict.fromkeys(tests, True))})


async def test_a_terminal_run_leaves_marks_and_opening_or_saving_runs_nothing(project, start):
    spy = project.root.parent / "spy"
    project.write(CART | {"conftest.py": SPY.format(str(spy))})
    last_failed(project, "test_cart.py::test_free_from_50", "test_cart.py::test_deleted")
    editor = await start(plugin=True, settings={".": {"repository": {"testOnSave": True}}})
    editor.open("test_cart.py")
    editor.save("test_cart.py")

    [mark] = await editor.until(lambda: editor.diagnostics("test_cart.py"))
    assert mark.message == "test_free_from_50 failed in your last run."
    assert mark.severity == types.DiagnosticSeverity.Error
    assert mark.range == editor.span("test_cart.py", "test_free_from_50")
    titles = [lens.command.title for lens in await editor.lenses("test_cart.py")]
    assert titles == ["Run test", "Diagnose", "Fix with expert", "Recall pitfalls", "Run test"]

    last_failed(project)
    await editor.until(lambda: not editor.diagnostics("test_cart.py"))
    assert not spy.exists()
    assert not editor.messages and not editor.questions
    assert editor.received["status"][-1].model == "none"


async def test_a_failure_follows_typing_and_clears_on_save(project, start):
    project.write(CART)
    project.write(
        {
            "test_cart.py": """
                import pytest
                from cart import shipping


                class TestShipping:
                    @pytest.mark.parametrize("total", [50, 50.0, 60], ids=["a::b", "[é]", "c"])
                    def test_free(self, total):
                        "é😀"; assert shipping(total) == 0  # é😀
            """
        }
    )
    editor = await start(settings={".": {"testOnSave": True}})
    editor.open("test_cart.py")
    editor.open("cart.py")
    editor.save("cart.py")
    await editor.until(lambda: len(editor.marked) == 2)
    [failure] = editor.diagnostics("test_cart.py")
    assert failure.message.endswith("In TestShipping::test_free[a::b] and 1 more case.")
    failure = await editor.until(
        lambda: next((d for d in editor.diagnostics("test_cart.py") if d.related_information), None)
    )

    editor.type("cart.py", "def ", "# one\n# two\ndef ")
    editor.type("test_cart.py", '"é😀"; ', 'total += 0\n        "é😀"; ')
    line = editor.span("test_cart.py", '"é😀"; assert shipping(total) == 0  # é😀')
    await editor.until(lambda: editor.diagnostics("test_cart.py")[0].range == line)
    suspect = editor.diagnostics("test_cart.py")[0].related_information[0].location.range
    assert suspect.start.line == failure.related_information[0].location.range.start.line + 2

    editor.type("test_cart.py", "test_free", "renamed")
    await editor.until(lambda: not editor.diagnostics("test_cart.py"))
    editor.type("test_cart.py", "renamed", "test_free")
    await editor.until(lambda: editor.diagnostics("test_cart.py"))

    editor.type("cart.py", ">", ">=")
    editor.save("cart.py")
    await editor.until(lambda: not editor.diagnostics("test_cart.py"))
    assert editor.messages == []


async def test_folders_and_projects_are_kept_apart_and_spelled_as_the_client_does(project, start):
    project.write({f"repo/my shop/{file}": text for file, text in CART.items()})
    project.write({"repo/pyproject.toml": "", "other/test_broken.py": "x = 1\ndef (:\n"})
    link = project.root.parent / "link"
    link.symlink_to(project.root, target_is_directory=True)
    editor = await start(link, folders=["repo", "other"], plugin=True)
    odd = editor.uri("repo/my shop/test_cart.py").replace("test_cart", "%74est_cart")
    text = project.read("repo/my shop/test_cart.py")
    document = types.TextDocumentItem(odd, "python", 1, text)
    editor.client.text_document_did_open(types.DidOpenTextDocumentParams(document))

    assert (await editor.command("runTests", uri=odd))["message"] == "1 failed, 1 passed."
    [failure] = editor.client.diagnostics[odd]
    assert failure.related_information[0].location.uri == editor.uri("repo/my shop/cart.py")
    assert (await editor.command("runTests", "other"))["status"] == "failing"
    [broken] = editor.diagnostics("other/test_broken.py")
    assert (broken.range.start.line, "SyntaxError" in broken.message) == (1, True)
    assert len(editor.client.diagnostics) == editor.received["status"][-1].failing == 2

    gone = types.WorkspaceFolder(editor.uri("other"), "other")
    editor.client.workspace_did_change_workspace_folders(
        types.DidChangeWorkspaceFoldersParams(types.WorkspaceFoldersChangeEvent([], [gone]))
    )
    await editor.until(lambda: not editor.diagnostics("other/test_broken.py"))
    assert editor.client.diagnostics[odd]


async def test_our_trouble_is_one_message_and_no_diagnostic(project, start, monkeypatch):
    monkeypatch.delenv("REGREEN_PYTHON")
    editor = await start(project.write(CART).root, settings={".": {"python": "/no/python"}})

    for name, argument, cause in [
        ("fix", {"uri": editor.uri("test_cart.py")}, "/no/python"),
        ("fix", {"uri": "untitled:1", "expert": "nobody"}, "no expert named nobody"),
        ("fix", {"position": {"line": -1}}, "position.line"),
        ("accept", {}, "`id`"),
        ("reject", {"id": "7"}, "no longer on offer"),
        ("mark", {"id": "7", "correct": True}, "No note has the id"),
    ]:
        editor.client.messages.clear()
        reply = await editor.command(name, **argument)
        assert (reply["status"], editor.messages) == ("error", [reply["message"]])
        assert cause in reply["message"]
    assert not editor.client.diagnostics
    checks = (await editor.request("health", uri=editor.uri("."))).checks
    assert ["/no/python" in each.found for each in checks if each.state == "broken"] == [True]

    editor.client.set_configuration(
        {"budget": "soon"}, section="regreen", scope_uri=editor.uri(".")
    )
    editor.client.workspace_did_change_configuration(types.DidChangeConfigurationParams(None))
    assert "`budget` must be a time" in (await editor.command("runTests"))["message"]


async def test_a_file_of_tests_that_is_deleted_on_disk_takes_its_mark_along(project, start):
    last_failed(project.write(CART), "test_cart.py::test_free_from_50")
    editor = await start(plugin=True)
    await editor.until(lambda: editor.marked and editor.status.failing == 1)
    for is_open in (False, True):
        if is_open:
            editor.open("test_cart.py")
            await editor.at_rest()
        (project.root / "test_cart.py").unlink()
        await editor.until(lambda: not editor.marked and editor.status.failing == 0)
        project.write(CART)
        await editor.until(lambda: editor.marked and editor.status.failing == 1)


async def test_running_work_asks_the_user_to_approve_settings(project, start):
    editor = await start(project.write(CART | {".regreen/config.yaml": "pytest_args: -q"}).root)
    editor.button = "Yes"
    assert (await editor.command("runTests", "test_cart.py"))["status"] == "failing"
    assert ["pytest_args" in question.message for question in editor.questions] == [True]
