"""Tests on save: the marks, the values, the line of the edit, and the question."""

import asyncio

import psutil
import pytest
from lsprotocol import types

from regreen.lsp.values import said_of_values
from tests.processes import has_ended

ON = {".": {"testOnSave": True}}
AUTOMATIC = types.CodeActionTriggerKind.Automatic
TESTS = "test_shop.py"
SHOP = {
    "pyproject.toml": "",
    "rate.txt": "2",
    "shop.py": """
        def shipping(total):
            label, free = "é😀", total >= 50
            return 0 if free else 5


        def tax(total):
            return total * int(open("rate.txt").read())
    """,
    TESTS: """
        from shop import shipping, tax


        def test_free():
            total = 50
            assert shipping(total) == 0


        def test_others():
            assert [shipping(n) for n in (0, 49, 49.9, 51)] == [5, 5, 5, 0]


        def test_tax():
            assert tax(3) == 6
    """,
}
FREE, TAX = f"{TESTS}::test_free", f"{TESTS}::test_tax"


async def opened(start, **options):
    editor = await start(plugin=True, **options)
    editor.open("shop.py")
    editor.open(TESTS)
    return editor


async def saved(editor, old, new, file="shop.py"):
    editor.type(file, old, new)
    editor.save(file)
    await editor.at_rest()


async def test_a_save_marks_the_test_and_the_edit_with_values_and_an_answer(project, start):
    project.write(SHOP).commit()
    editor = await opened(start, settings=ON)
    await saved(editor, "def tax", "def tax")
    assert not editor.marked

    await saved(editor, ">=", ">")
    [test], [edit] = editor.diagnostics(TESTS), editor.diagnostics("shop.py")
    assert edit.range == editor.span("shop.py", 'label, free = "é😀", total > 50')
    assert edit.message.startswith("This edit broke test_free: assert 5 == 0\n")
    assert edit.message.split("\n")[1] == test.message.split("\n")[0]
    assert edit.related_information[0].location == types.Location(editor.uri(TESTS), test.range)
    assert editor.status.failing == 1

    assert (await editor.hints(TESTS))["assert shipping(total) == 0"] == "◂ 5 == 0, total = 50"
    hints = await editor.hints("shop.py")
    assert "free = False" in hints['label, free = "é😀", total > 50']
    hover = await editor.hover("shop.py", "free =")
    assert "**Fails:** `test_free`" in hover and "**Passes:** `test_others`" in hover
    assert editor.refreshes

    title, command = next(iter((await editor.actions("shop.py", "free =", AUTOMATIC)).items()))
    assert ">=" in title and title in await editor.actions(TESTS, "assert", AUTOMATIC)
    await editor.run(command)
    assert editor.received["proposal"][0].files[0].after == editor.texts["shop.py"].replace(
        ">", ">="
    )

    editor.type("shop.py", "def ", "# Per parcel.\ndef ")
    assert await editor.hints("shop.py") == hints
    assert title not in await editor.actions(TESTS, "assert", AUTOMATIC)
    editor.type("shop.py", "> 50", "> 51")
    assert not [line for line in await editor.hints("shop.py") if "label" in line]

    await saved(editor, "> 51", ">= 50")
    assert not editor.marked and not await editor.hints(TESTS)
    assert not (editor.messages or editor.questions or editor.offers)


async def test_each_break_is_marked_whoever_makes_it(project, start):
    project.write(SHOP)
    editor = await opened(start, settings=ON)
    await saved(editor, ">=", ">")
    await saved(editor, "total * ", "total + ")
    assert (editor.marked, editor.status.failing) == ({FREE, TAX}, 2)
    assert not editor.client.progress_reports

    places = []
    for words in ("from shop", "assert shipping", "assert tax"):
        await editor.command("nextFailure", TESTS, words)
        places.append(editor.client.shown_documents[-1].selection.start)
    first, second = editor.at(TESTS, "assert shipping"), editor.at(TESTS, "assert tax")
    assert places == [first, second, first]

    project.write({"rate.txt": "3"})
    await editor.until(lambda: editor.marked == {FREE})
    project.write({"more/test_new.py": "def test_new():\n    assert False\n"})
    await editor.until(lambda: editor.marked == {FREE, "more/test_new.py::test_new"})
    (project.root / "more/test_new.py").unlink()
    # The editor reloads an open file that another program has changed, and sends no save.
    project.write({"shop.py": editor.texts["shop.py"].replace(">", ">=").encode()})
    editor.type("shop.py", ">", ">=")
    await editor.until(lambda: not editor.marked and not editor.status.failing)


async def test_a_syntax_error_is_marked_once_where_it_is(project, start):
    project.write(SHOP | {"test_too.py": "import shop\n"})
    editor = await opened(start, settings=ON)
    await saved(editor, "def tax(total):", "def tax(total)")
    [mark] = editor.diagnostics("shop.py")
    assert mark.range == editor.span("shop.py", "def tax(total)")
    assert "It keeps test_shop.py and test_too.py from running." in mark.message
    assert not editor.diagnostics(TESTS)

    project.write({"conftest.py": "import shop\n"})
    await editor.until(lambda: editor.marked == {"."})
    assert editor.diagnostics("shop.py")[0].range == mark.range
    await saved(editor, "def tax(total)", "def tax(total):")
    assert not editor.marked


async def test_the_question_is_put_once_and_the_answer_can_be_changed(project, start):
    secret = "hunter2-Zq81x-correct-horse"
    leak = "def test_leak():\n    word = open('.env').read()[12:]\n    assert word == ''\n"
    project.write(SHOP | {".env": f"DB_PASSWORD={secret}", "test_leak.py": leak})
    editor = await opened(start)
    editor.open("test_leak.py")
    await saved(editor, ">=", ">")
    assert not (editor.marked or editor.offers)

    await editor.command("runTests")
    await editor.until(lambda: editor.offers and editor.refreshes)
    while "word = " not in str(hints := await editor.hints("test_leak.py")):
        await asyncio.sleep(0.05)
    shown = [hints, await editor.hover("test_leak.py", "word =="), editor.client.diagnostics]
    assert "Zq81x" not in str(shown)
    await editor.close()

    editor = await opened(start)
    await editor.command("runTests", test=TAX)
    await saved(editor, "total * ", "total + ")
    assert TAX not in editor.marked and not editor.offers
    actions = await editor.actions(TESTS, "assert")
    await editor.run(actions["Run affected tests on each save"])
    await editor.at_rest()
    assert TAX in editor.marked
    await editor.close()

    editor = await opened(start)
    await saved(editor, "total + ", "total * ")
    assert TAX not in editor.marked and FREE in editor.marked
    assert "do not run" in (await editor.command("testOnSave"))["message"]


async def test_a_yes_begins_the_loop_and_a_setting_wins(project, start):
    project.write(SHOP | {"rate.txt": "3"})
    editor = await opened(start)
    editor.on_save = "Yes"
    await editor.command("runTests", test=FREE)
    await editor.until(lambda: editor.marked == {TAX})

    project.write({".regreen/config.yaml": "test_on_save: false"})
    assert "The setting" in (await editor.command("testOnSave", on=True))["message"]
    await saved(editor, ">=", ">")
    assert editor.marked == {TAX} and len(editor.offers) == 1


async def test_a_newer_save_an_action_and_cancel_each_stop_the_run(project, start):
    pids = project.root.parent / "pids"
    pids.write_text("")
    stall = f"import os, time; open({str(pids)!r}, 'w').write(str(os.getpid())); time.sleep(300)"
    project.write(SHOP)
    editor = await opened(start, settings={".": {"testOnSave": True, "testTimeout": 300}})

    async def stalled():
        process = psutil.Process(int(await editor.until(pids.read_text)))
        pids.write_text("")
        assert editor.status.stage and editor.status.background
        return lambda: has_ended(process)

    editor.type("shop.py", "return total", f"{stall}\n    return total")
    editor.save("shop.py")
    ended = await stalled()
    assert (await editor.command("runTests", test=FREE))["status"] == "passing"
    await editor.until(ended)
    ended = await stalled()
    await editor.command("cancel")
    await editor.until(lambda: ended() and not editor.status.stage)

    editor.save("shop.py")
    ended = await stalled()
    await saved(editor, stall, "total += 1")
    assert ended() and editor.marked == {TAX}


async def test_our_own_trouble_is_said_once(project, start, monkeypatch):
    monkeypatch.delenv("REGREEN_PYTHON")
    project.write(SHOP)
    editor = await opened(start, settings={".": {"testOnSave": True, "python": "/no/python"}})
    await saved(editor, ">=", ">")
    await saved(editor, ">", ">=")
    assert ["/no/python" in message for message in editor.messages] == [True]
    assert not editor.marked


@pytest.mark.parametrize(
    ("message", "hint"),
    [
        ("expected 5 to be 0 // Object.is equality", "expected 5 to be 0"),
        ("expect(received).toBe(expected)\n\nExpected: 0\nReceived: 5", "expected 0, received 5"),
        ("assertion `left == right` failed\n  left: 5\n right: 0", "left 5, right 0"),
        ("shipping(50) = 5, want 0", "shipping(50) = 5, want 0"),
        ("Expected values to be strictly deep-equal:\n+ actual - expected", ""),
        ("expect(received).toEqual(expected) // deep equality\n\n- Expected  - 1", ""),
        ("division by zero", ""),
    ],
)
def test_a_message_is_a_hint_only_if_it_is_short_and_clear(message, hint):
    assert said_of_values(message) == hint
