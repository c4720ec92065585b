"""Windows without the right to make symbolic links. Here a symbolic link plays the junction."""

import os
from pathlib import Path

import pytest

from regreen.api import Job, Workspace
from regreen_experts.core.patch import Change, Patch
from regreen_experts.runners import trees
from tests.languages import shops
from tests.languages.sitting import told
from tests.server.workspaces.rows import BUGGY, FIXED

LARGE = bytes(trees.MOST_BYTES + 1)
TEST = """
    from pathlib import Path
    from shop import total

    def test_total():
        assert Path("../rates/tax.txt").read_text() == Path("../VERSION").read_text() == "5"
        assert Path("model.bin").stat().st_size == Path("data/rows.bin").stat().st_size > 1000
        assert total(7, 5) == 12
    """


@pytest.fixture(params=["with junctions", "on a drive without them"], autouse=True)
def no_links(request, monkeypatch):
    def refuse(*given, **named):
        raise OSError(22, "A required privilege is not held by the client")

    monkeypatch.setattr(Path, "symlink_to", refuse)
    if request.param == "with junctions":
        monkeypatch.setattr(trees, "make_junction", os.symlink)


def test_nothing_is_missing_and_nothing_is_written_through(project):
    own = {"pytest.ini": "", "shop.py": BUGGY, "test_shop.py": TEST, ".gitignore": "*.bin\ndata\n"}
    own |= {"model.bin": LARGE, "data/rows.bin": LARGE}
    project.write({f"shop/{name}": text for name, text in own.items()})
    project.write({"rates/tax.txt": "5", "VERSION": "5"}).commit()
    workspace = Workspace(project.root / "shop", flags={"confinement": "runtime"})
    reached = ("../rates/tax.txt", "../VERSION", "model.bin", "data/rows.bin")
    harm = "import contextlib\n" + "".join(
        f"with contextlib.suppress(OSError): open({file!r}, 'w').close()\n" for file in reached
    )
    with workspace.testing.runner().open(workspace.snapshot()) as session:
        assert told(session.run(Job())) == {
            "test_shop.py::test_total": ("AssertionError", "test_shop.py:7")
        }
        session.run(Job(), (), Patch((Change("shop.py", BUGGY, harm + FIXED),)))
        assert all((project.root / "shop" / file).stat().st_size for file in reached)
        assert session.run(Job(), (), Patch((Change("shop.py", BUGGY, FIXED),))).passed


def test_packages_and_the_projects_own_are_found(project, sit):
    files = shops.NODE | {
        ".gitignore": "node_modules",
        "node_modules/rates/index.js": "module.exports = require('limit');",
        "packages/limit/index.js": "module.exports = (total) => (total > 50 ? 0 : 5);",
    }
    os.symlink("../packages/limit", project.write(files).root / "node_modules/limit")
    project.write({"cart.js": "require('rates'); exports.shipping = require('limit');"})
    own = sit({})
    assert list(told(own.run())) == ["cart.test.js::free from 50"]
    assert not own.run(edit=("packages/limit/index.js", "> 50", ">= 50")).failures
