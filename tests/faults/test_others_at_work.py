"""git and a second window change the project while Regreen works on it."""

import asyncio

from tests.faults.shop import BUGGY, FIXED, TEST, messages

REFUNDS = TEST.replace("assert result == 12", "assert result == 2")


def with_branch(shop, files):
    """The project on `main`, and a branch `other` that has these files, and the same shop.py."""
    project = shop.project.commit()
    project.git("branch", "-M", "main")
    project.git("switch", "--quiet", "--create", "other")
    project.write(files).commit().git("switch", "--quiet", "main")
    return project


def switch(shop):
    return f"subprocess.run(['git', 'switch', '-q', 'other'], cwd={str(shop.root)!r}, check=True)"


def test_a_fix_is_not_applied_to_a_branch_on_which_it_is_wrong(shop):
    project = with_branch(shop.open(), {"test_shop.py": REFUNDS})
    shop.from_outside("fresh-cured", switch(shop))
    done = project.cli("fix", "--apply")
    [message] = messages(done)
    assert done.returncode == 2
    assert "changed during the repair" in message
    assert project.git("status", "--porcelain") == b""
    project.git("switch", "--quiet", "main")
    shop.assert_unharmed()
    shop.assert_the_next_run_works()


def test_a_fix_that_holds_on_the_new_branch_is_verified_there(shop):
    project = with_branch(shop.open(), {"test_more.py": "def test_more():\n    assert 1\n"})
    shop.from_outside("fresh-cured", switch(shop))
    answer = project.json("fix", "--apply")
    assert (answer["status"], project.read("shop.py")) == ("fixed", FIXED)
    assert "the other 2 still pass" in answer["message"]
    shop.assert_tidy()


async def test_a_proposal_is_withdrawn_after_a_switch_of_branch(shop, start):
    project = with_branch(shop.open(), {"test_shop.py": REFUNDS})
    editor = await start(plugin=True)
    proposal = await editor.command("fix")
    assert proposal["status"] == "fixed"
    project.git("switch", "--quiet", "other")
    assert (await editor.command("accept", id=proposal["id"]))["status"] == "withdrawn"
    assert len(editor.messages) == 1
    assert (editor.edits, project.read("shop.py")) == ([], BUGGY)


async def test_two_windows_repair_one_project_at_once(shop, start):
    shop.open()
    one, other = [await start(plugin=True) for _ in range(2)]
    first, second = await asyncio.gather(one.command("fix"), other.command("fix"))
    assert (first["status"], second["status"]) == ("fixed", "fixed")
    assert (await one.command("accept", id=first["id"]))["status"] == "done"
    one.save("shop.py")
    assert (await other.command("accept", id=second["id"]))["status"] == "withdrawn"
    assert (len(one.messages), len(other.messages), other.edits) == (0, 1, [])

    async with asyncio.timeout(90):
        while len((await other.request("notes")).notes) < 2:
            await asyncio.sleep(0.2)
    assert (await other.command("fix"))["status"] == "passing"
    for editor in (one, other):
        await editor.close()
    shop.assert_tidy()
    assert shop.project.read("shop.py") == FIXED
    notes = shop.project.json("memory", "list")["notes"]
    assert sorted(note["kind"] for note in notes) == ["case", "pitfall"]
