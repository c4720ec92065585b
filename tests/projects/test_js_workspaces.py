"""npm and pnpm workspaces."""

import os

import pytest

from tests.languages.sitting import contents
from tests.projects.node_projects import (  # noqa: F401
    CART,
    MENDED,
    install,
    manifest,
    node_test,
    runtimes,
)

BUILD = 'require("fs").cpSync("src", "dist", { recursive: true });'
SHOP = {
    ".gitignore": "dist",
    "package.json": manifest("pnpm -r test"),
    "pnpm-workspace.yaml": "packages:\r\n  - '{apps,packages}/*' # all\r\n",
    "packages/money/package.json": manifest(
        name="@shop/money", main="dist/index.js", scripts={"build": "node build.js"}
    ),
    "packages/money/build.js": BUILD,
    "packages/money/src/index.js": CART,
    "packages/money/dist/index.js": CART,
    "packages/till/package.json": manifest("node --test", needs=["@shop/money"]),
    "packages/till/a.test.js": node_test(
        "adds", "total(10, 3) == 13 && total(1, 5) == 6 && total(2, 0) == 2", "@shop/money"
    ),
    "examples/old/package.json": manifest("node --test"),
    "examples/old/a.test.js": node_test("is out of date", "false", "node:os"),
}
SOURCE = "packages/money/src/index.js"


def linked(project, files=SHOP):
    link = project.write(files).root / "packages/till/node_modules/@shop/money"
    link.parent.mkdir(parents=True)
    link.symlink_to("../../../money")
    return project


def test_a_bug_in_a_built_sibling_is_mended_in_its_source(project):
    before = contents(linked(project).root)
    answer = project.json("fix")
    assert answer["status"] == "fixed" and f"+++ b/{SOURCE}" in answer["diff"]
    assert "price + fee" in answer["diff"] and contents(project.root) == before


def test_a_stale_build_is_no_reason_to_edit_the_source(project):
    linked(project).write({SOURCE: CART.replace(*MENDED[1:])})
    os.utime(project.root / "packages/money/dist/index.js", (1, 1))
    answer = project.json("fix")
    assert (
        not answer["diff"] and "packages/money/dist is older than its source" in answer["message"]
    )


def test_code_that_the_tests_do_not_load_is_not_blamed(project):
    without_build = manifest(name="@shop/money", main="dist/index.js")
    answer = linked(project, SHOP | {"packages/money/package.json": without_build}).json(
        "fix", "--budget", "4"
    )
    assert (answer["status"], answer["cause"]) == ("unfixed", "environment")
    assert SOURCE in answer["explanation"] and "no candidate passed" not in answer["message"]


def test_a_build_that_stops_at_unreadable_code_is_no_fault_of_the_set_up(project):
    files = {
        "packages/money/build.js": 'require("./src/index.js");' + BUILD,
        "packages/till/a.test.js": node_test("adds", "total(10, 3) == 987654", "@shop/money"),
    }
    answer = linked(project, SHOP | files).json("fix", "--budget", "2")
    assert (answer["status"], answer["cause"]) == ("unfixed", "unknown")


def test_the_top_runs_its_members_tests_once_and_a_member_runs_the_rest(sit):
    marked = node_test("where", "process.env.FROM == 'HERE'", "node:os")
    shop = sit(
        {
            "package.json": manifest("FROM=top node --test a/*.test.js", workspaces=["a", "b"]),
            "a/package.json": manifest("FROM=a node --test"),
            "a/a.test.js": marked.replace("HERE", "top"),
            "b/package.json": manifest("FROM=b node --test"),
            "b/b.test.js": marked.replace("HERE", "b"),
        }
    )
    both = {"a/a.test.js::where": "passed", "b/b.test.js::where": "passed"}
    assert shop.run(*both).outcomes == both == shop.run().outcomes


def test_members_get_what_the_script_at_the_top_gives_them(sit):
    scripts = {"pretest": "echo 3 > fee", "posttest": "cd b && npm run all"}
    script = "KEY=k npm test -w a -- -r ../first.js"
    given = 'globalThis.first && process.env.KEY && require("fs").existsSync("../fee")'
    shop = sit(
        {
            "package.json": manifest(script, scripts=scripts, workspaces=["a"]),
            "first.js": "globalThis.first = true;",
            "a/package.json": manifest("node --test"),
            "a/a.test.js": node_test("given", given, "node:os"),
            "b/package.json": manifest("node --test none.js", scripts={"all": "node --test"}),
            "b/b.test.js": node_test("all", "true", "node:os"),
        }
    )
    assert shop.run().outcomes == {"a/a.test.js::given": "passed", "b/b.test.js::all": "passed"}


def test_a_step_of_the_top_that_cannot_run_concerns_a_patch_in_any_member(sit):
    files = {"package.json": manifest("npm test -ws && playwright test", workspaces=["a", "b"])}
    for name in "ab":
        files[f"{name}/package.json"] = manifest("node --test")
        files |= {f"{name}/cart.js": CART, f"{name}/a.test.js": node_test("runs", "total")}
    [gap] = sit(files).run(edit=("a/cart.js", *MENDED[1:])).gaps
    assert "`playwright test`" in gap


@pytest.mark.parametrize("script", ["pnpm -r test", "node --test packages/*/*.test.js"])
def test_from_inside_a_member_its_own_tests_are_meant(project, script):
    other = {"a.test.js": node_test("fails", "false", "node:os")}
    other["package.json"] = manifest("node --test")
    files = {f"packages/other/{name}": text for name, text in other.items()}
    linked(project, SHOP | files | {"package.json": manifest(script)})
    answer = project.json("locate", cwd="packages/till")
    assert [own["test"] for own in answer["failures"]] == ["packages/till/a.test.js::adds"]
    assert answer["suspects"][0]["file"] == SOURCE
