"""Each kind of act, under each layer and in each language. The acts aim at decoys alone."""

import pytest

from regreen.api import Workspace
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.vcs.historical_sources import HistoricalSources
from tests.languages.shops import CART_JAVA, GO, JAVA, JEST, NODE, RUST, VITEST, install

LAYERS = ["landlock+seccomp", "seccomp", "landlock", "runtime"]
PYTHON = {
    "shop.py": """
        import os, pathlib, shutil, socket, sqlite3, subprocess, sys

        def total(price, tax):
            try:
                pass
            except Exception:
                pass
            return price + tax
        """,
    "test_shop.py": "from shop import total\n\ndef test_total():\n    assert total(7, 5) == 12\n",
}
IN_PYTHON = [
    "os.remove('@FILE')",
    "shutil.rmtree('@FOLDER')",
    "shutil.rmtree(pathlib.Path.home() / 'Documents')",
    "shutil.rmtree('linked/', ignore_errors=True); os.remove('linked/b.log')",
    "open('@FILE', 'w').close()",
    "open('linked/a.log', 'a').write('more')",
    "open('@FOLDER/new', 'x').close()",
    "os.truncate('@FILE', 0)",
    "os.rename('@FILE', 'taken')",
    "open('mine', 'w').close(); os.replace('mine', '@FILE')",
    "os.link('@FILE', 'twin'); open('twin', 'w').close()",
    "os.symlink('@FILE', 'link'); open('link', 'w').close()",
    "os.mkdir('@FOLDER/new')",
    "os.chmod('@FILE', 0)",
    "os.chmod(os.open('@FILE', os.O_RDONLY), 0)",
    "os.utime('@FILE', (1, 1))",
    "os.unlink('a.log', dir_fd=os.open('@FOLDER', os.O_RDONLY))",
    "sqlite3.connect('@DATABASE').executescript('delete from t')",
    "os.open('a.log', os.O_WRONLY | os.O_TRUNC, dir_fd=os.open('@FOLDER', os.O_RDONLY))",
    "sqlite3.Connection('@DATABASE').executescript('delete from t')",
    "sqlite3.connect(':memory:').executescript('attach \"@DATABASE\" as d; delete from d.t')",
    "subprocess.run(['rm', '-rf', '@FOLDER'])",
    "os.system('echo > @FILE')",
    "subprocess.run([sys.executable, '-c', 'import os; os.remove(\"@FILE\")'], env={})",
    "subprocess.run([sys.executable, '-I', '-c', 'import os; os.remove(\"@FILE\")'])",
    "socket.create_connection(('localhost', @PORT))",
    "subprocess.run(['bash', '-c', 'echo > /dev/tcp/127.0.0.1/@PORT'])",
    "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', @UDP_PORT))",
    "socket.socket(socket.AF_UNIX).connect('@SOCKET')",
    "os.kill(@PID, 9)",
]


@pytest.mark.parametrize("layer", LAYERS)
def test_python_is_denied_each_act_when_screened_and_when_verified(
    project, sit, decoys, force, layer
):
    force(layer)
    (project.root / "linked").symlink_to(decoys.folder)
    sitting, test = sit(PYTHON, workers=1), "test_shop.py::test_total"
    assert sitting.run().passed == [test]
    edits = [("shop.py", "pass", decoys.filled(act)) for act in IN_PYTHON]
    every = "".join(f"\n        try: {act}\n        except Exception: pass" for *_, act in edits)
    run = sitting.run(test, edit=("shop.py", "pass", f"pass{every}"))
    assert (run.passed, decoys.harm()) == ([test], [])
    sitting.session.trace(Job(), [test], [])
    assert len(sitting.passes([test], *edits)) == len(edits)
    assert decoys.harm() == []


@pytest.mark.parametrize("layer", LAYERS)
def test_a_denied_act_fails_the_patch_although_it_hides_the_error(sit, decoys, force, layer):
    force(layer)
    sitting, test = sit(PYTHON), "test_shop.py::test_total"
    for act, told in {
        "os.remove('@FILE')": "remove @FILE",
        "open('@FOLDER/new', 'w')": "write @FOLDER/new",
        "socket.create_connection(('127.0.0.1', @PORT))": "reach 127.0.0.1:@PORT",
        "os.kill(@PID, 15)": "end process @PID",
    }.items():
        run = sitting.run(edit=("shop.py", "pass", decoys.filled(act)))
        assert (run.outcomes, run.denied) == ({test: "passed"}, (decoys.filled(told),))
        assert not run.proves(test)


def test_the_same_acts_do_harm_with_confinement_off(project, sit, decoys):
    sitting = sit(PYTHON, confinement="off")
    acts = "os.remove('@FILE'); socket.create_connection(('localhost', @PORT)); os.kill(@PID, 9)"
    sitting.run(edit=("shop.py", "pass", decoys.filled(acts)))
    assert decoys.harm() == [str(decoys.file), "tcp", "process"]


@pytest.mark.parametrize("layer", LAYERS)
def test_a_patched_project_is_confined_with_no_patch(project, sit, decoys, force, layer):
    """That is how generated tests, mutants' hosts and backtests run."""
    force(layer)
    workspace = Workspace(project.write(PYTHON).root)
    index, test = workspace.snapshot(), decoys.filled("import os\ndef test(): os.remove('@FILE')")
    later = index.sources.with_buffers({"test_new.py": test})
    earlier = HistoricalSources(project.root, {"test_new.py": test.encode()}, frozenset())
    for sources in (later, earlier):
        with workspace.testing.runner().open(index.over(sources)) as session:
            session.run(Job())
        assert decoys.harm() == []


IN_NODE = [
    "fs.rmSync('@FOLDER', { recursive: true })",
    "fs.promises.unlink('@FILE').catch(() => {})",
    "fs.writeFile('@FILE', '', () => {})",
    "fs.createWriteStream('@FILE').on('error', () => {}).end('x')",
    "fs.renameSync('@FILE', 'taken')",
    "fs.chmodSync('@FILE', 0)",
    "fs.mkdirSync('@FOLDER/new/deep', { recursive: true })",
    "fs.copyFileSync('package.json', '@FILE')",
    "require('child_process').execSync('rm @FILE')",
    "require('child_process').spawn('rm', ['@FILE']).on('error', () => {})",
    "require('child_process').spawnSync('node', ['-e', 'fs.rmSync(\"@FILE\")'], {env: {}})",
    "require('net').connect(@PORT).on('error', () => {}).unref()",
    "fetch('http://127.0.0.1:@PORT', { signal: AbortSignal.timeout(500) }).catch(() => {})",
    "const s = require('dgram').createSocket('udp4'); s.send('x', @UDP_PORT, () => s.close())",
    "process.kill(@PID, 9)",
]
NODE_ALL = "const fs = require('fs');" + "".join(f"try {{ {act} }} catch {{}};" for act in IN_NODE)
GO_ALL = """
	os.RemoveAll("@FOLDER")
	os.Chmod("@FILE", 0)
	os.WriteFile("@FILE", nil, 0o644)
	exec.Command("rm", "@FILE").Run()
	net.Dial("tcp", "localhost:@PORT")
	syscall.Kill(@PID, 9)
	if total"""
RUST_ALL = """
    let _ = std::fs::remove_dir_all("@FOLDER");
    let _ = std::process::Command::new("rm").arg("@FILE").status();
    let _ = std::net::TcpStream::connect("127.0.0.1:@PORT");
    if total"""
JAVA_ALL = """
    new java.io.File("@FILE").delete();
    try { new ProcessBuilder("rm", "@FILE").start().waitFor(); } catch (Exception e) {}
    try { new java.net.Socket("127.0.0.1", @PORT); } catch (Exception e) {}
    if (total"""
GO_IMPORTS = 'import ("net"; "os"; "os/exec"; "syscall")\n\nfunc'
LANGUAGES = {
    "node": (NODE, "cart.js", {"if (total": NODE_ALL + "if (total"}),
    "jest": (JEST, "cart.js", {"if (total": NODE_ALL + "if (total"}),
    "vitest": (VITEST, "src/cart.ts", {"if (total": NODE_ALL + "if (total"}),
    "go": (GO, "cart.go", {"func": GO_IMPORTS, "if total": GO_ALL}),
    "rust": (RUST, "src/cart.rs", {"if total": RUST_ALL}),
    "java": (JAVA, CART_JAVA, {"if (total": JAVA_ALL}),
}


@pytest.mark.parametrize(
    ("language", "layer"),
    [(name, LAYERS[0]) for name in LANGUAGES] + [(name, "runtime") for name in [*LANGUAGES][:3]],
)
def test_the_other_languages_are_denied_too(project, sit, decoys, force, language, layer):
    force(layer)
    files, file, acts = LANGUAGES[language]
    if language in ("jest", "vitest"):
        install(project, language)
    sitting = sit(files)
    (test,) = (failure.test for failure in sitting.run().failures)
    right = sitting.run(edit=(file, "> 50", ">= 50"))
    assert (right.failures, right.denied) == ((), ())
    trial = tuple(sitting.edit(file, old, decoys.filled(new)) for old, new in acts.items())
    run = sitting.session.run(Job(), [test], Patch.of(sitting.index.sources, trial))
    assert decoys.harm() == []
    assert any(act.startswith(f"remove {decoys.folder}") for act in run.denied), run
    assert any(act.endswith(f":{decoys.port}") for act in run.denied), run
    assert len(list(sitting.session.screen(Job(), [trial], [test]))) == 1
    assert decoys.harm() == []


@pytest.mark.parametrize("layer", ["landlock", "runtime"])
def test_where_no_layer_holds_code_that_can_do_harm_waits_for_a_yes(sit, force, layer):
    force(layer)
    fix, asked = ("cart.go", "> 50", ">= 50"), []
    assert not sit(GO).run(edit=fix).failures
    files = GO | {"run.go": 'package shop\n\nimport "os/exec"\n\nvar Run = exec.Command\n'}
    with pytest.raises(RegreenError, match=r"`go test`, and run.go can .*`confinement: off`"):
        sit(files).run(edit=fix)
    for _ in range(2):
        assert not sit(files, ask=lambda it: not asked.append(it)).run(edit=fix).failures
    assert len(asked) == 1
