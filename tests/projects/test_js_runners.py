"""Each runner, in its oldest and its newest major, on titles of every kind."""

import json

import pytest

from tests.languages.sitting import told
from tests.projects.node_projects import NEWEST, OLDEST, install, manifest, runtimes  # noqa: F401

IMPORTS = 'import { first } from "./list.js";\n'
REQUIRES = 'const { first } = require("./list.js");\n'
HEADS = {
    "vitest": IMPORTS + 'import { describe, it } from "vitest";',
    "jest": REQUIRES,
    "mocha": REQUIRES,
    "node": IMPORTS + 'import { describe, it } from "node:test";',
    "bun": IMPORTS + 'import { describe, it } from "bun:test";',
}
SCRIPTS = {
    "vitest": "vitest --bail 1 run --retry 1 list",
    "jest": "jest --roots . --bail --testEnvironment node --reporters default -t list",
    "mocha": "mocha --bail --reporter dot --timeout 900 '*.test.js'",
    "node": "node --test --test-reporter spec *.test.js",
    "bun": "bun test --timeout 900 --bail",
}
FIRST = """function first(items) {
  return items[0].name;
}
"""
TESTS = r"""
describe("a [list]", () => {
  it("breaks (when > empty)", () => { first([]); });
  for (const title of ["\0a\n*é"]) it(title, () => { first([]); });
  it("twice", () => {});
  it("twice", () => {});
  it.skip("is skipped", () => {});
});
"""
SUITE = "list.test.js::a %5Blist]"
BREAKS = f"{SUITE}::breaks (when > empty)"
SAFE = ("list.js", "[0].name", "[0]?.name")


@pytest.mark.parametrize(
    ("runner", "source"),
    [
        *(
            (runner, source)
            for runner in ("vitest", "jest", "mocha")
            for source in (OLDEST, NEWEST)
        ),
        ("node", None),
        ("bun", None),
    ],
    ids=lambda own: getattr(own, "name", own),
)
def test_every_test_is_counted_and_can_be_run_alone(sit, project, runner, source):
    install(project, *[runner] * bool(source), source=source)
    is_module = HEADS[runner].startswith("import")
    shop = sit(
        {
            "package.json": manifest(SCRIPTS[runner], type="module" if is_module else "commonjs"),
            "list.js": f"export {FIRST}" if is_module else f"{FIRST}exports.first = first;",
            "list.test.js": HEADS[runner] + TESTS,
        }
    )
    run = shop.run()
    assert run.passed == [f"{SUITE}::twice", f"{SUITE}::twice[a [list] twice #2]"]
    assert [*told(run).values()] == [("TypeError", "list.js:2")] * 2 and BREAKS in told(run)
    assert len(run.outcomes) == 5 and not run.gaps

    assert shop.run(*told(run), edit=SAFE).outcomes == dict.fromkeys(told(run), "passed")
    broken = shop.run(BREAKS, edit=("list.js", ".name;", ".name +;"))
    assert told(broken)["list.test.js"][0] == "CompileError"


def test_mocha_reports_hooks_and_keeps_the_files_of_its_settings(sit, project):
    install(project, "mocha")
    shop = sit(
        {
            "package.json": manifest(needs=["mocha"]),
            ".mocharc.yml": "spec: [spec/*.js]\nbail: true\nparallel: true\nreporter: nyan",
            "spec/a.js": """
                describe("open", () => {
                  before(() => { throw new RangeError("closed"); });
                  it("sells", () => {});
                });
            """,
            "spec/b.js": 'it("counts", () => {});',
        }
    )
    run = shop.run()
    assert told(run) == {"spec/a.js::open::sells": ("RangeError", "spec/a.js:2")}
    assert run.passed == shop.run("spec/b.js::counts").passed == ["spec/b.js::counts"]


def test_a_hang_under_bun_is_named_and_the_other_files_run(sit):
    head = 'import { test } from "bun:test";\n'
    files = {"a.test.ts": head + 'test("spins", () => { for (;;); });'}
    run = sit(files | {"b.test.ts": head + 'test("ends", () => {});'}, test_timeout=1).run()
    assert told(run) == {"a.test.ts::spins": ("Timeout",)} and run.passed == ["b.test.ts::ends"]


def test_deno_runs_its_task_with_steps_and_type_errors(sit):
    shop = sit(
        {
            "deno.jsonc": '// Tasks\r\n{"tasks": {"test": {"command": "deno test -E"},},}',
            "list.ts": "export " + FIRST.replace("(items)", "(items: { name: string }[])"),
            "list_test.ts": """
                import { first } from "./list.ts";
                Deno.test("breaks / [empty]", () => { first([]); });
                Deno.test({ name: "steps", async fn(t) {
                  await t.step("one", () => { Deno.env.get("HOME"); });
                  await t.step("a > b", () => { first([]); });
                } });
                Deno.test(function named() {});
            """,
        }
    )
    run = shop.run()
    failed = ["list_test.ts::breaks / %5Bempty]", "list_test.ts::steps[steps a > b]"]
    assert told(run) == dict.fromkeys(failed, ("TypeError", "list.ts:2"))
    assert sorted(run.passed) == ["list_test.ts::named", "list_test.ts::steps[steps one]"]
    assert shop.run(*failed, edit=("list.ts", *SAFE[1:])).passed == failed
    wrong = shop.run(failed[0], edit=("list.ts", ".name;", ".title;"))
    assert told(wrong) == {"list_test.ts": ("CompileError", "list.ts:2")}


def test_the_tests_of_types_count_under_vitest(sit, project):
    install(project, "vitest", "typescript")
    options = {"strict": True, "skipLibCheck": True, "module": "preserve", "types": []}
    run = sit(
        {
            "package.json": manifest("vitest --typecheck", type="module"),
            "tsconfig.json": json.dumps({"compilerOptions": options}),
            "a.test-d.ts": """
                import { expectTypeOf, test } from "vitest";
                test("right", () => { expectTypeOf(1).toBeNumber(); });
                test("wrong", () => { expectTypeOf(1).toBeString(); });
            """,
        }
    ).run()
    assert run.outcomes == {"a.test-d.ts::right": "passed", "a.test-d.ts::wrong": "failed"}
