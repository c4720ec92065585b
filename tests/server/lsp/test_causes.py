"""The cause on a failing test's mark, and what is offered for it."""

from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from regreen.lsp.known_cause import KnownCause
from tests.server.changes import forget_a_package, raise_the_fee, rename_half_way

TESTS = "test_cart.py"
AUTOMATIC = types.CodeActionTriggerKind.Automatic


def mark(editor):
    return "".join(each.message for each in editor.diagnostics(TESTS))


async def test_a_plain_client_sees_the_cause_and_chooses_a_side(project, start):
    editor = await start(raise_the_fee(project).root, settings={".": {"budget": 2}})
    editor.open(TESTS)
    editor.open("fees.py")
    await editor.command("runTests", TESTS)
    cause, failure, *_ = mark(editor).split("\n")
    assert "carrier" in cause and failure == "assert 16 == 15"
    offered = await editor.actions(TESTS, "assert total(10)", AUTOMATIC)
    assert list(offered)[:3] == ["Update the tests to match", "Diagnose", "Fix with expert"]

    reply = await editor.run(offered["Fix with expert"])
    assert (reply["status"], reply["cause"]) == ("doubtful", "changed_behaviour")
    [question] = await editor.until(lambda: editor.questions)
    assert {each.title for each in question.actions} == {"Update the tests", "Put the code back"}
    assert "carrier" in question.message and "](command:" not in question.message
    sides = {t.partition(":")[0]: c for t, c in (await editor.actions("fees.py", "def")).items()}
    await editor.run(sides["Show both sides"])
    report = Path(to_fs_path(editor.client.shown_documents[-1].uri)).read_text("utf-8")
    assert (
        "+    assert total(10) == 16" in report and "+    return 0 if total >= 50 else 5" in report
    )
    assert r"\[carrier\](command:x) \<b>" in report

    await editor.run(sides["Reject the doubtful fix"])
    assert (await editor.run(sides["Put the code back"]))["status"] == "error"
    assert (await editor.run(sides["Update the tests"]))["status"] == "done"
    assert editor.texts[TESTS] == project.read(TESTS).replace("15", "16")
    assert editor.texts["fees.py"] == project.read("fees.py")
    await editor.until(lambda: not mark(editor))


async def test_a_cause_goes_with_an_edit_or_a_commit_and_a_rename_is_finished(project, start):
    editor = await start(rename_half_way(project).root, plugin=True)
    editor.open(TESTS)
    editor.open("fees.py")
    await editor.command("runTests", TESTS)
    assert "renamed" in mark(editor)
    editor.type("fees.py", "def ", "# Per parcel.\ndef ")
    await editor.until(lambda: mark(editor).startswith("Can't be run: ImportError"))
    assert "Finish the change" not in await editor.actions(TESTS, "from", AUTOMATIC)

    await editor.command("runTests", TESTS)
    offered = await editor.actions(TESTS, "from", AUTOMATIC)
    assert list(offered) == ["Finish the change", "Diagnose", "Recall pitfalls"]
    project.commit()
    await editor.until(lambda: mark(editor).startswith("Can't be run: ImportError"))

    reply = await editor.run(offered["Finish the change"])
    [proposal] = editor.received["proposal"]
    assert (proposal.status, proposal.action) == ("fixed", "Finish the change")
    assert "postage" in proposal.explanation and not proposal.alternatives
    assert proposal.explanation in [each.explanation for each in editor.received["status"]]
    await editor.command("accept", id=reply["id"])
    assert editor.texts["cart.py"] == project.read("cart.py").replace("shipping", "postage")


async def test_a_missing_package_gets_its_command_and_no_repair(project, start):
    editor = await start(forget_a_package(project).root)
    editor.open(TESTS)
    await editor.command("runTests", TESTS)
    assert "parcelkit" in mark(editor).split("\n")[0]
    (title, command), *others = (await editor.actions(TESTS, "from", AUTOMATIC)).items()
    assert title.startswith("Show: ") and [t for t, _ in others] == ["Diagnose", "Recall pitfalls"]
    await editor.run(command)
    assert "pip install" in editor.messages[-1]


def test_only_a_command_is_offered_to_copy():
    steps = ("Mend a.py", "Stage it, and run `git merge --continue`", r"C:\py -m pip install a")
    cause = KnownCause("conflict", "", steps, (), None)
    assert cause.commands == [steps[2], "git merge --continue"]
