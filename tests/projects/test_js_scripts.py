"""The project's own test script is what runs."""

import json

import pytest

from regreen_experts.core.sources import Sources
from regreen_experts.runners.javascript.manifest import Manifest
from regreen_experts.runners.javascript.script import Scripts
from regreen_experts.runners.javascript.shell import Word, commands
from tests.languages.sitting import contents, told
from tests.projects.node_projects import (  # noqa: F401
    CART,
    MENDED,
    install,
    manifest,
    node_test,
    runtimes,
)

ADDS = node_test("adds", "total(10, 3) == 13 && total(1, 5) == 6")
OTHERS = {"unit": "jest -i", "e2e": "playwright test", "lint:a": "eslint .", "lint:b": "xo"}


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("npm run lint:a && npm run -s unit -- --ci", "check eslint .; jest jest -i --ci"),
        ("yarn unit --ci || echo failed; pnpm e2e", "jest jest -i --ci; unrun playwright test"),
        ("run-s lint:* 'unit -- -o'", "check eslint .; check xo; jest jest -i -o"),
        ("concurrently -n a,b npm:lint:b 'node serve'", "check xo; unrun node serve"),
        ("pnpm run /^lint/", "check eslint .; check xo"),
        ("dotenv -e .env.test -- npm run unit", "jest dotenv -e .env.test -- jest -i"),
        ("cross-env-shell A=1 'npx vitest run | tee log'", "vitest vitest run"),
        ("c8 -r lcov node --test 2>&1 > log", "node node --test"),
        ("nyc --require ts-node/register mocha", "mocha nyc --require ts-node/register mocha"),
        ("(cd web && rimraf jest) && jest", "work rimraf jest (in web); jest jest"),
        ("bash scripts/test.sh", "work tsc; mocha mocha"),
        ("node scripts/test.js --env=jsdom", "jest node scripts/test.js --env=jsdom"),
        ("jest --clearCache; npm run gone", "work jest --clearCache; unrun npm run gone"),
        ("find spec -name '*.js' | xargs mocha", "mocha mocha $(find spec -name '*.js' )"),
        ("echo > v; test -d out || tsc; ts-mocha", "work echo > v; work tsc; mocha ts-mocha"),
        ("env -u A bun --smol test 2> /dev/null", "bun env -u A bun --smol test"),
        ("glob -c 'node --test' '**/*.js'", "node node --test '**/*.js'"),
        ("nx run-many -t test,lint --parallel 3", "unrun nx lint"),
        ("npm ci && jest && nyc report > out", "jest jest"),
        ("npm test && bun test && bun run unit", "bun bun test; jest jest -i"),
    ],
)
def test_a_script_is_followed_down_to_its_steps(project, script, expected):
    files = {
        "package.json": b"\xef\xbb\xbf" + manifest(script, scripts=OTHERS).encode() + b"\r\n",
        "scripts/test.sh": b'set -e\r\ncd "$(dirname "$0")/.."\r\ntsc # a\r\nmocha "$@"',
        "scripts/test.js": 'require("jest").run(process.argv.slice(2));',
    }
    own = Manifest(Sources(project.write(files).root), "package.json")
    steps = [step for step in Scripts(own, lambda top: []).steps("test") if step.role != "idle"]
    assert "; ".join(f"{step.runner or step.role} {step.text}" for step in steps) == expected


def test_a_word_has_the_value_that_a_shell_gives_it():
    [command] = commands(r"""a "$A ${B:-b}\"" '$A' $(pwd)/c\ d""")
    values = [word.value({"A": "x y", "PWD": "/p"}) for word in command.words]
    assert values == ["a", 'x y b"', "$A", "/p/c d"]
    assert Word.of("it's $A").value() == "it's $A"


def test_a_patch_meets_the_second_suite_too(sit):
    scripts = {"a": "node --test a/*.js", "b": "node --test b/*.js"}
    shop = sit(
        {
            "package.json": manifest("npm run a && npm run b", scripts=scripts),
            "cart.js": CART,
            "a/a.test.js": node_test("adds", "total(10, 3) == 13", "../cart.js"),
            "b/b.test.js": node_test("takes", "total(10, 3) == 7", "../cart.js"),
        }
    )
    outcomes = shop.run(edit=MENDED).outcomes
    assert outcomes == {"a/a.test.js::adds": "passed", "b/b.test.js::takes": "failed"}


def test_each_suite_has_its_own_wrappers_and_variables(sit, project, monkeypatch):
    monkeypatch.setenv("NODE_OPTIONS", "--title=shop")
    install(project, "cross-env", "dotenv-cli")
    scripts = {
        "a": 'NODE_OPTIONS="$NODE_OPTIONS --expose-gc" node --test a/*.js',
        "b": "cross-env ZONE=b dotenv -e keys -- npm run inner",
        "inner": "node --test $(echo $ZONE)/*.js",
    }
    sees = 'process.env.KEY + process.env.ZONE == "kb" && !globalThis.gc'
    shop = sit(
        {
            "package.json": manifest("run-s a b", scripts=scripts, needs=["dotenv-cli"]),
            "keys": "KEY=k",
            "cart.js": CART,
            "a/a.test.js": node_test("a", 'gc && process.title == "shop"', "../cart.js"),
            "b/b.test.js": node_test("b", sees, "../cart.js"),
            "c/c.test.js": node_test("left out", "false", "../cart.js"),
        }
    )
    both = {"a/a.test.js::a": "passed", "b/b.test.js::b": "passed"}
    assert shop.run().outcomes == both == shop.run(*both).outcomes


def test_a_program_that_starts_jest_gets_the_reporter(sit, project):
    install(project, "jest")
    wrapper = {"bin": {"shop-scripts": "cli.js"}, "dependencies": {"jest": "*"}}
    shop = sit(
        {
            "package.json": manifest("shop-scripts test"),
            "node_modules/shop-scripts/package.json": json.dumps(wrapper),
            "node_modules/shop-scripts/cli.js": """
                const config = JSON.stringify({ globals: { FEE: 3 } });
                require("jest").run([...process.argv.slice(3), "--config", config]);
            """,
            "cart.js": CART,
            "a.test.js": 'test("adds", () => expect(require("./cart").total(1, FEE)).toBe(4));',
        }
    )
    assert shop.run("a.test.js::adds", edit=MENDED).passed == ["a.test.js::adds"]


def test_tests_that_a_step_compiles_are_reported_in_their_source(sit, project):
    install(project, "typescript")
    options = {"rootDir": "src", "outDir": "dist", "module": "node16", "types": [], "lib": ["es6"]}
    shop = sit(
        {
            "package.json": manifest("node --test dist/*.test.js", scripts={"pretest": "tsc"}),
            "tsconfig.json": json.dumps({"compilerOptions": options}),
            "src/cart.ts": "export const total = (price: number, fee: number) => price - fee;",
            "src/cart.test.ts": """
                import { total } from "./cart";
                declare const require: any;
                const { test } = require("node:test");
                test("adds", () => require("node:assert").equal(total(10, 3), 13));
            """,
        }
    )
    before = contents(project.root)
    assert shop.passes(["src/cart.test.ts::adds"], ("src/cart.ts", *MENDED[1:])) == [True]
    mistyped = shop.run(edit=("src/cart.ts", "price - fee", "(price + fee) as string"))
    assert told(mistyped) == {"package.json::tsc": ("CompileError", "src/cart.ts:1")}
    assert contents(project.root) == before


def test_a_later_step_that_fails_is_a_failure_and_rules_a_patch_out(sit, project):
    check = 'process.exit(/\\+/.test(require("fs").readFileSync("cart.js")) ? 3 : 0);'
    script = manifest("node --test a.test.js && node check.js")
    project.write({"package.json": script, "cart.js": CART, "a.test.js": ADDS, "check.js": check})
    shop = sit({})
    assert told(shop.run(edit=MENDED)) == {"package.json::node check.js": ("StepFailed",)}
    assert shop.run("package.json::node check.js").passed == ["package.json::node check.js"]

    answer = project.write({"cart.js": CART.replace(*MENDED[1:])}).json("fix", "--budget", "2")
    assert answer["status"] == "unfixed"
    assert "`node check.js`, a step of the test script, ended with status 3" in str(answer)


def test_a_step_that_cannot_be_run_leaves_a_gap_and_does_no_harm(sit, tmp_path):
    (kept := tmp_path / "kept.txt").write_text("mine")
    script = "node reset.js && node --test a.test.js && playwright test && no-such-tool"
    reset = f"require('fs').rmSync({json.dumps(str(kept))});"
    files = {"package.json": manifest(script), "cart.js": CART, "a.test.js": ADDS}
    run = sit(files | {"reset.js": reset}).run()
    assert [gap.split("`")[1] for gap in run.gaps] == ["node reset.js", "playwright test"]
    assert "it tries to remove" in run.gaps[0] and kept.exists()


def test_a_package_that_finds_the_project_by_its_own_place_gets_the_copy(sit, project):
    shop = sit(
        {
            "package.json": manifest("node --test"),
            "node_modules/rooted/index.js": 'module.exports = require("../../cart.js");',
            "cart.js": CART,
            "a.test.js": ADDS.replace("./cart.js", "rooted"),
        }
    )
    assert shop.run(edit=MENDED).passed == ["a.test.js::adds"]


def test_steps_keep_their_redirections_and_their_leave_to_fail(sit):
    script = "rm gone || true; echo 3 > fee; export $(cat keys); node --test a.test.js"
    script += " && cp coverage/lcov.info docs"
    reads = 'require("fs").readFileSync("fee") == 3 && process.env.KEY'
    files = {"cart.js": CART, "keys": "KEY=k", "a.test.js": node_test("reads", reads)}
    run = sit(files | {"package.json": manifest(script)}).run()
    assert run.outcomes == {"a.test.js::reads": "passed"} and not run.gaps


def test_an_error_after_the_last_test_is_a_failure(sit, project):
    install(project, "mocha")
    late = 'it("ends early", () => { setTimeout(() => null.x, 50); });'
    run = sit({"package.json": manifest("mocha"), "test/a.js": late}).run()
    assert told(run) == {"package.json::mocha": ("StepFailed",)}


def test_a_test_that_a_helper_declares_belongs_to_its_file(sit):
    waits = "() => new Promise((done) => setTimeout(done, wait))"
    shop = sit(
        {
            "package.json": manifest("node --test --test-concurrency 2 *.test.js"),
            "each.js": f'module.exports = (name, wait) => require("node:test")(name, {waits});',
            "a.test.js": 'require("./each")("slow", 500);',
            "b.test.js": 'require("./each")("quick", 0);',
        }
    )
    assert shop.run().passed == ["a.test.js::slow", "b.test.js::quick"]


def test_a_built_test_that_runs_beside_its_source_counts_too(sit):
    test = node_test("adds", "true", "node:os")
    files = {".gitignore": "dist", "src/a.test.js": test, "dist/a.test.js": test}
    shop = sit(files | {"package.json": manifest("node --test")})
    assert sorted(shop.run().passed) == ["dist/a.test.js::adds", "src/a.test.js::adds"]
    assert shop.run("dist/a.test.js::adds").passed == ["dist/a.test.js::adds"]
