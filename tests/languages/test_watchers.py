import threading
import time
from contextlib import ExitStack, closing, suppress

import psutil
import pytest

from regreen_experts.core.errors import Cancelled
from regreen_experts.core.job import Job
from tests.languages.shops import GO, JUNIT_4, NODE, OFFLINE, install, package, pom
from tests.languages.sitting import contents
from tests.languages.watching import Watching, files_in, kept_processes, outcomes

FEE = "export function fee() {\n  return 5;\n}\n\nexport const one = () => 1;\n"
DEARER = FEE.replace("5", "6")
SHOP = {
    "fee.js": FEE,
    "cart.js": 'export * from "./fee.js";',
    "a.test.js": 'import { one } from "./cart.js"; test("one", () => { expect(one()).toBe(1); });',
    "b.test.js": """
        import { fee } from "./cart.js";
        describe("é", () => {
          test.each([1, 2])("fee %i", (n) => { expect(fee() * n).toBe(5 * n); });
          test.skip("later", () => {});
        });
    """,
    "c.test.js": 'test("apart", () => {});',
}
SCRIPTS = {"vitest": "vitest --globals", "jest": "NODE_OPTIONS=--experimental-vm-modules jest"}
REACHED = ["a.test.js", "b.test.js"]


@pytest.fixture
def watch(project):
    with ExitStack() as stack:
        yield lambda files, **settings: stack.enter_context(
            closing(Watching(project.write(files), **settings))
        )


@pytest.fixture(params=SCRIPTS)
def runner(request, project):
    install(project, request.param)
    project.write({"package.json": package(SCRIPTS[request.param], type="module")})
    return request.param


def failures(told):
    return {failure for tested in told for failure in tested.run.failures}


def test_one_process_follows_edits_with_a_cold_runs_results(watch, runner):
    shop = watch(SHOP, test_args="--maxWorkers=1")
    [kept] = kept_processes()
    told = shop.save({"fee.js": DEARER})
    assert files_in(told) == ["b.test.js", "a.test.js"], "The one that names `fee` is first."
    cold = shop.cold()
    assert failures(told) == set(cold.failures) and len(cold.failures) == 2
    assert outcomes(told) | {"c.test.js::apart": "passed"} == cold.outcomes

    helped = FEE.replace("5", "base()") + "function base() {\n  return 5;\n}\n"
    shop.save({"fee.js": helped})
    told = shop.save({"fee.js": helped.replace("5", "6")}, failing=["a.test.js::one"])
    assert files_in(told)[0] == "b.test.js", "It names the caller of what changed."

    told = shop.save({"fee.js": FEE.replace("5", "5 +")})
    assert failures(told) == set(shop.cold().failures) != set()
    told = shop.save({"fee.js": FEE})
    assert sorted(files_in(told)) == REACHED and not failures(told)
    assert not shop.save({}) and not shop.save({"notes.txt": "Nothing imports this."})

    new = 'import { tax } from "./tax.js"; test("tax", () => { expect(tax).toBe(2); });'
    assert outcomes(shop.save({"d.test.js": new})) == {"d.test.js": "failed"}
    told = shop.save({"tax.js": "export const tax = 2;"}, failing=["d.test.js"])
    assert outcomes(told) == {"d.test.js::tax": "passed"}
    assert outcomes(shop.save({"tax.js": "export const tax = 3;"})) == {"d.test.js::tax": "failed"}

    assert kept_processes() == [kept]
    shop.watcher.release()
    assert not kept_processes()


def test_a_changed_configuration_or_package_restarts_it(watch, runner, project):
    config = f"{runner}.config.js"
    text = 'import files from "./files.js"; export default { setupFiles: files };'
    text = (
        text.replace("{ setupFiles: files }", "{ test: { setupFiles: files } }")
        if runner == "vitest"
        else text
    )
    test = (
        'import { n } from "dep"; test("n", () => { expect([globalThis.n, n]).toEqual([1, 1]); });'
    )
    dep = {
        "node_modules/dep/package.json": '{"type": "module", "main": "index.js"}',
        "node_modules/dep/index.js": "export const n = 1;",
    }
    files = {config: text, "files.js": "export default [];", "up.js": "globalThis.n = 1;"}
    shop = watch(files | {"n.test.js": test})
    before = shop.watcher.environment(shop.index)
    project.write(dep)
    assert shop.watcher.environment(shop.index) != before
    assert outcomes(shop.save({"n.test.js": test + "\n"})) == {"n.test.js::n": "failed"}
    told = shop.save({"files.js": 'export default ["./up.js"];'}, failing=["n.test.js::n"])
    assert outcomes(told) == {"n.test.js::n": "passed"}


def test_it_outlives_a_cancel_a_hang_and_a_crash(watch, runner, project, tmp_path):
    shop = watch(SHOP, test_timeout=4)
    sign = tmp_path / "looping"
    loop = f'import fs from "node:fs"; fs.writeFileSync("{sign.as_posix()}", ""); for (;;);'
    job = Job()

    def cancel():
        while not (sign.exists() or job.cancelled):
            time.sleep(0.02)
        job.cancel()

    threading.Thread(target=cancel, daemon=True).start()
    with pytest.raises(Cancelled):
        shop.save({"fee.js": FEE + loop}, job=job)
    assert not any(is_busy(process) for process in kept_processes())
    assert not failures(shop.save({})), "A hang is left to the run of all tests, which names it."
    assert not outcomes(shop.save({"fee.js": FEE + 'process.kill(process.pid, "SIGKILL");'}))
    assert len(failures(shop.save({"fee.js": DEARER}))) == 2


def is_busy(process):
    family = [process, *process.children(recursive=True)]
    for own in family:
        with suppress(psutil.NoSuchProcess):
            if own.cpu_percent(0.3) > 20:
                return True
    return False


def test_nothing_that_tests_leave_behind_lasts(watch, runner, project):
    test = """
        import fs from "node:fs";
        test("snap", () => { expect(1).toMatchSnapshot(); });
        test("litter", () => {
          fs.writeFileSync("litter", "", { flag: "wx" });
          setInterval(() => { for (let i = 0; i < 1e7; i++); }, 1);
          process.stdout.write('{"event":"result","file":"a.test.js","titles":["false"]}\\n');
        });
    """
    shop = watch({"a.test.js": test})
    for more in ("// once", "// twice"):
        told = shop.save({"a.test.js": test + more})
        assert outcomes(told) == {"a.test.js::snap": "failed", "a.test.js::litter": "passed"}
    assert not any(is_busy(process) for process in kept_processes())
    assert not {"litter", "__snapshots__"} & {path.name for path in project.root.iterdir()}


def test_a_global_set_up_is_torn_down_after_each_run(watch, project, tmp_path):
    install(project, "vitest")
    log = tmp_path / "log"
    files = {
        "package.json": package(SCRIPTS["vitest"], type="module"),
        "vitest.config.js": 'export default { test: { globalSetup: "./up.js" } };',
        "up.js": f"""
            import fs from "node:fs";
            export const setup = () => fs.appendFileSync("{log.as_posix()}", "up ");
            export const teardown = () => fs.appendFileSync("{log.as_posix()}", "down ");
        """,
    }
    shop = watch(SHOP | files)
    assert not log.exists()
    assert len(failures(shop.save({"fee.js": DEARER}))) == 2
    assert log.read_text() == "up down "
    for _ in range(2):
        shop.watcher.get_ready(Job(), ())
        shop.watcher.learn(Job())
    assert log.read_text() == "up down " * 2, "It tries once to warm a process that does not last."


def test_a_runner_that_cannot_be_kept_runs_the_related_files_cold(watch, runner, project):
    refusal = 'if (/hosts/.test(process.argv.join(" "))) process.exit(1);'
    project.write({"refuse.cjs": refusal})
    script = SCRIPTS[runner].replace(runner, f"node --require=./refuse.cjs {runner}")
    shop = watch(SHOP | {"package.json": package(script, type="module")})
    told = shop.save({"fee.js": DEARER})
    assert files_in(told) == REACHED and len(failures(told)) == 2 and not kept_processes()


def test_other_runners_run_the_affected_part_of_their_package(watch):
    tax = {f"tax/{file}": text for file, text in GO.items() if file != "go.mod"}
    web = {f"web/{file}": text for file, text in NODE.items()}
    shop = watch(GO | tax | web | {"web/b.test.js": 'require("node:test")("b", () => {});'})
    told = shop.save({"tax/cart.go": GO["cart.go"].replace("> 50", ">= 50")})
    assert files_in(told) == ["tax/cart_test.go"] and set(outcomes(told).values()) == {"passed"}
    told = shop.save({"web/cart.js": NODE["cart.js"].replace("5;", "6;")})
    assert files_in(told) == ["web/cart.test.js"] and len(failures(told)) == 2
    assert not shop.save({"README.md": "No test is near this."})


def test_what_the_run_of_all_tests_would_repeat_is_left_to_it(watch):
    assert not watch(GO).save({"cart.go": GO["cart.go"].replace("> 50", ">= 50")})


def test_a_kept_build_follows_the_files(watch, project):
    test = """
        public class NAME {
          @org.junit.Test public void reads() throws Exception {
            org.junit.Assert.assertEquals('a', getClass().getResourceAsStream("/word").read());
          }
        }
    """
    tests = {f"src/test/java/{n}.java": test.replace("NAME", n) for n in ("ATest", "BTest")}
    word, later = "src/test/resources/word", {".gitignore": "target/"}
    shop = watch(OFFLINE | {"pom.xml": pom("shop", JUNIT_4), word: "a"} | tests | later)
    assert len(shop.cold().passed) == 2
    [built] = shop.shelf._kept.values()
    [compiled] = built.folder.rglob("target/test-classes/ATest.class")

    shop.save({"target/classes/Theirs.class": "The user's own build."})
    with built.over(shop.index.sources).borrow():
        assert compiled.exists() and not list(built.folder.rglob("Theirs.class"))
    shop.save({word: None})
    before = contents(project.root)
    assert len(shop.cold().failures) == 2, "The build's copy of the resource went with it."
    assert contents(project.root) == before
