"""Each runner behind a wrapper that, like a container, has other paths, programs and variables."""

import os
import shutil
import sys
from pathlib import Path

import psutil
import pytest

import regreen_experts
from regreen.api import Job, RegreenError, Workspace, check_health
from tests.languages import shops
from tests.languages.conftest import toolchain_variables
from tests.languages.sitting import contents, told
from tests.projects.node_projects import NEWEST

BWRAP = shutil.which("bwrap") or str(shops.TOOLS / "confine/bin/bwrap")
RIGHT = ("> 50", ">= 50")


@pytest.fixture
def behind(project, tmp_path, monkeypatch):
    """Settings for a wrapper that has the toolchains, which this side then lacks."""
    there = toolchain_variables() | {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"]}
    (app := tmp_path / "far side").mkdir()
    monkeypatch.setenv("PATH", str(only(tmp_path / "near", "git")))
    monkeypatch.setenv("NEAR_SECRET", "1")

    def settings(*mounts, programs=()):
        variables = dict(there)
        if programs:
            path = only(
                tmp_path / "far", "sh", "env", "cat", "setsid", *programs, path=there["PATH"]
            )
            variables["PATH"] = str(path)
        prefix = [BWRAP, "--dev-bind", "/", "/", "--bind", project.root, app, *mounts]
        for hidden in (project.root, Path(regreen_experts.__file__).parent):
            prefix += ["--tmpfs", hidden]
        prefix += ["--chdir", "/", "--new-session", "--clearenv"]
        prefix += (word for pair in variables.items() for word in ("--setenv", *pair))
        return {"test_prefix": list(map(str, prefix)), "path_mapping": {".": str(app)}}

    settings.app = app
    return settings


def only(folder, *programs, path=None):
    folder.mkdir()
    for name in programs:
        (folder / name).symlink_to(os.path.realpath(shutil.which(name, path=path)))
    return folder


IN_A_SHELL = shops.NODE | {"package.json": shops.package("node --test *.test.js")}
JUNIT = {
    "test_command": "node --test --test-reporter=junit --test-reporter-destination=out.xml",
    "junit_xml": "out.xml",
}


@pytest.mark.parametrize(
    ("files", "packages", "source", "place", "settings"),
    [
        (IN_A_SHELL, (), "cart.js", "cart.test.js:6", {}),
        (shops.JEST, ("jest",), "cart.js", "cart.test.js:4", {}),
        (shops.VITEST, ("vitest",), "src/cart.ts", "src/cart.test.ts:6", {}),
        (shops.GO, (), "cart.go", "cart_test.go:7", {}),
        (shops.RUST, (), "src/cart.rs", ".rs:", {}),
        (shops.JAVA, (), shops.CART_JAVA, f"{shops.CART_TEST_JAVA}:", {}),
        (shops.NODE, (), "cart.js", "cart.test.js:6", JUNIT),
    ],
    ids=["node", "jest", "vitest", "go", "cargo", "maven", "command"],
)
def test_the_copy_runs_there_and_its_places_come_back(
    project, sit, behind, files, packages, source, place, settings
):
    if packages:
        shops.install(project, *packages)
    own = sit(files, **behind(), **settings)
    before = contents(project.root)
    run = own.run()
    [(test, (_, found))] = told(run).items()
    assert place in found and len(run.passed) >= 1
    assert str(behind.app) not in run.failures[0].message
    if files in (shops.JEST, shops.GO):
        assert own.lines(test, source)
    assert own.run(test, edit=(source, *RIGHT)).proves(test)
    assert contents(project.root) == before


def test_packages_in_a_volume_and_variables_from_the_settings(project, behind):
    checks = """
        test("surroundings", () => {
          expect([process.env.MODE, process.env.NEAR_SECRET]).toEqual(["it's $ours", undefined]);
          expect(require("node:fs").realpathSync(process.env.DATA)).toBe(__dirname + "/cart.js");
        });
        """
    project.write(shops.JEST | {"more.test.js": checks})
    (project.root / "node_modules").mkdir()
    flags = behind("--ro-bind", NEWEST / "node_modules", behind.app / "node_modules")
    flags["env"] = {"MODE": "it's $ours", "DATA": str(project.root / "cart.js")}
    workspace = Workspace(project.root, flags=flags)
    with workspace.testing.runner().open(workspace.snapshot()) as session:
        assert list(told(session.run(Job()))) == ["cart.test.js::free from 50"]


def test_a_whole_repair_leaves_nothing_behind(project, behind):
    workspace = Workspace(project.write(shops.NODE).root, flags=behind())
    repair = workspace.repairs.fix(Job())
    assert repair.status == "fixed" and "total >= 50" in repair.patch.diff()
    assert not list(project.root.glob(".regreen/regreen-*"))


def test_a_hang_is_ended_on_the_far_side(project, sit, behind):
    test = """
        const { spawn } = require("node:child_process");
        const { test } = require("node:test");

        test("spins", () => {
          spawn("node", ["-e", "setTimeout(() => {}, 60000)", __dirname], { detached: true });
          for (;;);
        });
        """
    own = sit(
        {"package.json": shops.package("node --test"), "a.test.js": test},
        **behind(),
        test_timeout=1,
    )
    assert told(own.run()) == {"a.test.js::spins": ("Timeout",)}
    alive = (own.info["cmdline"] or () for own in psutil.process_iter(["cmdline"]))
    assert not [line for line in alive if str(behind.app) in " ".join(line)]


@pytest.mark.parametrize("programs", [(), ("node",)], ids=["with Python", "with Node.js alone"])
def test_changed_code_is_confined_there(project, sit, behind, tmp_path, programs):
    (decoy := tmp_path / "decoy").touch()
    own = sit(shops.NODE, **behind(programs=programs))
    harm = f"require('node:fs').rmSync({str(decoy)!r});\nmodule.exports"
    run = own.run(edit=("cart.js", "module.exports", harm))
    assert run.denied == (f"remove {decoy}",) and decoy.exists()


def test_what_nothing_can_confine_there_needs_a_yes(project, sit, behind):
    cleaning = 'package shop\n\nimport "os"\n\nfunc Clean(path string) { os.RemoveAll(path) }\n'
    flags = behind(programs=["go"])
    own = sit(shops.GO | {"clean.go": cleaning}, **flags)
    with pytest.raises(RegreenError, match=r"confine `go test`.* clean\.go can change files"):
        own.run(edit=("cart.go", *RIGHT))
    checks = {own.name: own for own in check_health(Workspace(project.root, flags=flags))}
    assert checks["runner"].found.startswith("`go test`: go version")
    assert checks["confinement"].state == "note" and "Runtime guards" in checks["confinement"].found


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        ({"path_mapping": {".": "/elsewhere"}}, "does not show .* as /elsewhere/.regreen"),
        (
            {"test_prefix": [sys.executable, "-c", "exit('No such service')"]},
            "(?s)stdin on.*No such",
        ),
        ({"test_prefix": "no-such-wrapper"}, "Can't start the `test_prefix` `no-such-wrapper`"),
        ({}, "need `go`, which is not on PATH behind"),
    ],
)
def test_a_wrong_setting_is_named(project, behind, wrong, said):
    workspace = Workspace(project.write(shops.GO).root, flags=behind(programs=["node"]) | wrong)
    with pytest.raises(RegreenError, match=said):
        workspace.repairs.run_tests(Job())
