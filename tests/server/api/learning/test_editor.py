import subprocess

from regreen.api import Workspace
from tests.server.api.learning.shop import PLAIN, ROUNDED, SHOP, fix_shipping, try_rounding


def lengthen(project):
    """Fifty empty commits, in one call."""
    branch = project.git("symbolic-ref", "HEAD").decode().strip()
    commit = f"commit {branch}\ncommitter Tests <tests@example.invalid> now\ndata 1\n.\n"
    stream = f"{commit}from {branch}^0\n\n" + f"{commit}\n" * 49
    command = ["git", "fast-import", "--quiet", "--date-format=now"]
    subprocess.run(command, cwd=project.root, input=stream.encode(), check=True)


async def test_the_history_is_offered_once_and_hover_then_shows_it(project, start):
    fix_shipping(try_rounding(project.write(SHOP).commit("Start")))
    assert not Workspace(project.root).learning.offers_history()
    lengthen(project)

    editor = await start()
    editor.button = "Learn"
    editor.open("cart.py")
    await editor.until(lambda: editor.messages)
    assert "Learn from the git history" in editor.questions[0].message
    assert editor.messages[0].startswith("Read 54 commits and learned")
    assert "Long orders drift by a cent" in await editor.hover("cart.py", "total")
    assert "Fix free shipping at exactly fifty" in await editor.hover("cart.py", "shipping")

    assert not editor.diagnostics("cart.py")
    editor.type("cart.py", PLAIN, ROUNDED)
    [warning] = await editor.until(lambda: editor.diagnostics("cart.py"))
    assert "Long orders drift" in warning.message

    assert "no new commit" in (await editor.command("learnHistory", "cart.py"))["message"]


def test_an_offer_that_was_declined_is_not_made_again(project):
    lengthen(project.write(SHOP).commit("Start"))
    assert [Workspace(project.root).learning.offers_history() for _ in range(2)] == [True, False]
