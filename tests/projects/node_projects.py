"""JavaScript projects on the runners that `make test-projects` installs."""

import json
import os

import pytest

from tests.languages.shops import TOOLS

NEWEST = TOOLS / os.environ.get("NEWEST_NODE", "node-newest")
OLDEST = TOOLS / "node-oldest"

CART = """
    function total(price, fee) {
      return price - fee;
    }

    module.exports = { total };
"""
MENDED = ("cart.js", "price - fee", "price + fee")


@pytest.fixture(autouse=True)
def runtimes(toolchains, monkeypatch):
    """Node.js 24, Bun and Deno, unless newer ones are installed as packages."""
    own = [NEWEST / "node_modules/.bin"] * ("NEWEST_NODE" in os.environ)
    path = [*own, TOOLS / "runtimes/bin", os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, path)))


def install(project, *names, source=NEWEST):
    """Link packages and their programs into the project, as a package manager does."""
    programs = project.root / "node_modules/.bin"
    programs.mkdir(parents=True, exist_ok=True)
    for name in names:
        installed = source / "node_modules" / name
        (programs.parent / name).symlink_to(installed)
        own = json.loads((installed / "package.json").read_text()).get("bin", {})
        for program, file in ({name: own} if isinstance(own, str) else own).items():
            (programs / program).symlink_to(f"../{name}/{file}")


def manifest(test="", *, needs=(), scripts=(), **more):
    scripts = {**({"test": test} if test else {}), **dict(scripts)}
    return json.dumps({"scripts": scripts, "devDependencies": dict.fromkeys(needs, "*"), **more})


def node_test(title, check, module="./cart.js"):
    return f"""
        const assert = require("node:assert");
        const {{ total }} = require("{module}");
        const {{ test }} = require("node:test");
        test("{title}", () => assert.ok({check}));
    """
