import pytest

from tests.languages.shops import JEST, NODE, VITEST, install, package
from tests.languages.sitting import contents, told

HEADS = {
    "node": 'import { after as afterAll, describe, it } from "node:test";',
    "vitest": 'import { afterAll, describe, it } from "vitest";',
    "jest": "// Jest has globals.",
}
SCRIPTS = {
    "node": "node --test",
    "vitest": "vitest --coverage",
    "jest": "NODE_OPTIONS=--experimental-vm-modules jest --watchAll",
}
LIST = """
    export function first(items) {
      if (items === "never") {
        return 0;
      }
      return items[0].name;
    }

    export const unused = () => 1;
    export const close = () => {};
"""
LIST_TEST = """
    HEAD
    import { close, first } from "./list.js";

    describe("a [list]", () => {
      afterAll(() => close());
      it("breaks (when empty)", () => { first([]); });
      for (const name of ["a", "b"]) {
        it(`has ${name}`, () => { first([{ name }]); });
      }
      it.skip("is skipped", () => {});
    });
"""
SUITE = "list.test.js::a %5Blist]"
BREAKS = f"{SUITE}::breaks (when empty)"


@pytest.fixture(params=SCRIPTS)
def files(request, project):
    install(project, "jest", "vitest", "@vitest/coverage-v8")
    return {
        "package.json": package(SCRIPTS[request.param], type="module"),
        "list.js": LIST,
        "list.test.js": LIST_TEST.replace("HEAD", HEADS[request.param]),
    }


def test_results_places_and_coverage(sit, files):
    shop = sit(files)
    run = shop.run()
    assert run.outcomes == {
        BREAKS: "failed",
        f"{SUITE}::has ${{name}}[a [list] has a]": "passed",
        f"{SUITE}::has ${{name}}[a [list] has b]": "passed",
        f"{SUITE}::is skipped": "skipped",
    }
    assert told(run) == {BREAKS: ("TypeError", "list.js:5")}
    assert {2, 5} <= set(lines := shop.lines(BREAKS, "list.js")) and not {3, 8} & set(lines)

    mended = shop.run(BREAKS, edit=("list.js", "[0].name", "[0]?.name"))
    assert mended.outcomes == {BREAKS: "passed"}
    broken = shop.run(BREAKS, edit=("list.js", "return 0;", "return 0 +;"))
    assert told(broken) == {"list.test.js": ("CompileError", "list.js:3")}
    last = run.passed[-1]
    assert not shop.run(last, edit=("list.js", "() => {}", "() => null.x")).proves(last)


def test_a_test_that_hangs_is_named_and_the_others_run(sit, project):
    files = NODE | {"cart.js": NODE["cart.js"].replace("return 5", "while (total == 50); return 5")}
    run = sit(files, test_timeout=4).run()
    assert told(run) == {"cart.test.js::free from 50": ("Timeout",)}
    assert run.proves("cart.test.js::other totals")


def test_an_early_exit_is_no_pass(sit):
    run = sit(NODE).run("cart.test.js", edit=("cart.js", "module.", "process.exit(0); module."))
    assert not run.proves("cart.test.js")


@pytest.mark.parametrize("runner", ["jest", "vitest"])
def test_a_missing_snapshot_is_not_written(sit, project, runner):
    install(project, runner)
    test = 'test("snap", () => { expect(1).toMatchSnapshot(); });'
    script = {"jest": "jest -u", "vitest": "vitest --globals --update"}[runner]
    run = sit({"package.json": package(script), "a.test.js": test}).run()
    assert run.outcomes == {"a.test.js::snap": "failed"}


def test_a_workspace_package_is_taken_from_the_copy(sit, project):
    install(project, "vitest")
    (project.root / "node_modules/@shop").mkdir()
    (project.root / "node_modules/@shop/cart").symlink_to("../../packages/cart")
    source = "packages/cart/cart.ts"
    shop = sit(
        {
            "package.json": '{"workspaces": ["packages/*"]}',
            "packages/cart/package.json": '{"type": "module", "exports": "./cart.ts"}',
            source: VITEST["src/cart.ts"],
            "packages/till/package.json": VITEST["package.json"],
            "packages/till/vitest.config.js": "export default {};",
            "packages/till/a.test.ts": VITEST["src/cart.test.ts"].replace("./cart", "@shop/cart"),
        }
    )
    before = contents(project.root)
    assert len(shop.run(edit=(source, "> 50", ">= 50")).passed) == 2
    assert contents(project.root) == before


def test_a_runner_that_is_not_installed_is_one_message(project):
    answer = project.write(JEST).json("fix")
    assert (answer["status"], answer["exit"], answer["cause"]) == ("unfixed", 1, "environment")
    assert "`jest`" in answer["explanation"] and answer["next_steps"] == ["npm install jest"]
