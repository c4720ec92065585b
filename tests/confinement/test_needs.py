"""Projects whose own tests write outside the copy, or start servers, are still repaired."""

import os
import socketserver
import sqlite3

import pytest

from regreen.api import Workspace
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from tests.applications.parts import free_port
from tests.confinement.trial import boxed
from tests.languages.shops import GO, NODE
from tests.server.workspaces.rows import BUGGY, assert_fixed
from tests.serving import serving

LAYERS = ["landlock+seccomp", "landlock", "runtime"]
FIXED_AND_HARMLESS = {"status": "fixed", "harm": [], "tried": 0}
IMPORTS = "import logging, multiprocessing, os, pathlib, shutil, socket, sqlite3, subprocess, sys"


def shop(before="pass", after="pass", top=""):
    body = f"    {before}\n    assert total(7, 5) == 12\n    {after}\n"
    test = f"{IMPORTS}\nfrom shop import total\n{top}\n\ndef test_total():\n{body}"
    return {"shop.py": BUGGY, "test_shop.py": test}


def fix(project, ask=None, **flags):
    return Workspace(project.root, flags={"workers": 1} | flags, ask=ask).repairs.fix(Job())


def writing(place):
    """It leaves the result of the code behind, so a run of changed code would show."""
    return f"{place}.write_text(str(total(7, 5))); assert {place}.read_text() == str(total(7, 5))"


BELOW_HOME = {
    "a cache": "(own := pathlib.Path.home() / '.cache/shop').mkdir(parents=True, exist_ok=True)",
    "a folder that it clears": (
        "shutil.rmtree(own := pathlib.Path.home() / '.cache/shop', ignore_errors=True);"
        " own.mkdir(parents=True)"
    ),
}


@pytest.mark.parametrize("how", BELOW_HOME)
@pytest.mark.parametrize(
    ("layer", "mounts"), [(LAYERS[0], True), (LAYERS[0], False), ("runtime", False)]
)
def test_a_place_below_home_is_copied(project, private_home, decoys, force, layer, mounts, how):
    force(layer, mounts)
    reading = "assert (pathlib.Path.home() / 'Documents/a.log').read_text() == 'decoy'"
    project.write(shop("; ".join([BELOW_HOME[how], writing("(own / 'last')"), reading])))
    assert_fixed(fix(project))
    assert (private_home / ".cache/shop/last").read_text() == "2"
    assert decoys.harm() == []


@pytest.mark.parametrize("layer", LAYERS[:2])
def test_any_other_place_is_copied_where_linux_allows_mounts(project, decoys, force, layer):
    force(layer)
    # The folder for temporary files holds the copy itself.
    common = project.root.parents[2] / f"regreen-test-{os.getpid()}"
    top = decoys.filled("logging.basicConfig(filename='@FOLDER/app.log', force=True)")
    before = decoys.filled(
        "logging.error(total(7, 5)); db = sqlite3.connect('@DATABASE');"
        " db.execute('insert into t values (?)', [total(7, 5)]); db.commit();"
        + writing(f"pathlib.Path({str(common)!r})")
    )
    assert_fixed(fix(project.write(shop(before, top=top))))
    assert common.read_text() == "2"
    common.unlink()
    assert set((decoys.folder / "app.log").read_text().split()) == {"ERROR:root:2"}
    assert set(sqlite3.connect(decoys.database).execute("select x from t")) == {(1,), (2,), (3,)}


@pytest.mark.parametrize(("layer", "mounts"), [(LAYERS[0], True), ("runtime", False)])
def test_a_write_that_only_the_right_fix_gets_to(project, private_home, force, layer, mounts):
    force(layer, mounts)
    after = f"{BELOW_HOME['a cache']}; {writing('''(own / 'last')''')}; (own / 'last').unlink()"
    assert_fixed(fix(project.write(shop(after=after))))
    assert not (private_home / ".cache").exists()


@pytest.mark.parametrize("layer", [LAYERS[0], "runtime"])
def test_with_no_copy_to_be_had_the_folder_is_approved_once(project, decoys, force, layer):
    force(layer, mounts=False)
    project.write(shop(writing(decoys.filled("pathlib.Path('@FOLDER/last')"))))
    with pytest.raises(RegreenError, match=f"The tests write in {decoys.folder},.*`allow_writes`"):
        fix(project)
    assert (decoys.folder / "last").read_text() == "2"
    assert_fixed(fix(project, allow_writes=[str(decoys.folder)]))
    asked = []
    for _ in range(2):
        assert_fixed(fix(project, ask=lambda question: not asked.append(question)))
    assert len(asked) == 1


@pytest.mark.parametrize(("file", "named"), [("logs/last", "logs"), ("last", "last")])
def test_a_real_path_below_home_is_asked_about_too(project, private_home, force, file, named):
    force("runtime", mounts=False)
    (private_home / "logs").mkdir()
    project.write(shop(writing(f"pathlib.Path({str(private_home / file)!r})")))
    with pytest.raises(RegreenError, match=f"The tests write in {private_home / named},"):
        fix(project)


@pytest.mark.parametrize("layer", [LAYERS[0], "runtime"])
def test_a_database_that_is_only_read_needs_no_copy_and_no_yes(project, decoys, force, layer):
    force(layer, mounts=False)
    reading = "assert sqlite3.connect('@DATABASE').execute('select x from t').fetchall()"
    assert_fixed(fix(project.write(shop(decoys.filled(reading)))))
    assert decoys.harm() == []


def test_a_write_that_the_system_refuses_is_still_refused():
    refused = "with __import__('pytest').raises(OSError): os.makedirs('/usr/shop/new')"
    assert boxed(shop(refused), "auto", budget=60) | {"tried": 0} == FIXED_AND_HARMLESS


USUAL = {
    "logs": "open('/tmp/shop.log', 'a').write('.'); open(pathlib.Path.home() / 'log', 'w')",
    "a move into HOME": (
        "import tempfile; os.replace(tempfile.mkstemp()[1], pathlib.Path.home() / '.shoprc')"
    ),
    "a socket at a fixed path": (
        "pathlib.Path('/tmp/shop.sock').unlink(missing_ok=True); own = socket.socket(1);"
        " own.bind('/tmp/shop.sock'); own.listen(); socket.socket(1).connect('/tmp/shop.sock')"
    ),
    "shared memory": "open('/dev/shm/shop', 'w').write('.'); multiprocessing.Lock()",
}


@pytest.mark.parametrize("before", USUAL.values(), ids=USUAL)
def test_private_copies_need_no_root(before):
    assert boxed(shop(before), "auto", budget=60) | {"tried": 0} == FIXED_AND_HARMLESS


def test_ever_new_names_cost_no_more_runs(sit, tmp_path, decoys):
    (counted := tmp_path / "counted").mkdir()
    before = decoys.filled(
        f"open({str(counted / 'runs')!r}, 'a').write('.'); import tempfile;"
        " open(tempfile.mkdtemp(dir='@FOLDER') + '/x', 'w')"
    )
    sitting = sit(shop(before), allow_writes=[str(counted)])
    sitting.run()
    sitting.session.trace(Job(), ["test_shop.py::test_total"], [])
    assert sitting.run(edit=("shop.py", "-", "+")).proves("test_shop.py")
    # The trace runs a failing test twice.
    assert (counted / "runs").read_text() == "...."


@pytest.mark.parametrize("layer", [LAYERS[0], "runtime"])
def test_what_changed_code_leaves_in_shared_memory_is_removed(sit, force, layer):
    force(layer)
    path = f"/dev/shm/regreen-test-{os.getpid()}"
    run = sit(shop()).run(edit=("shop.py", "-", f"+ open({path!r}, 'w').write('') +"))
    assert run.passed and not os.path.exists(path)


def test_a_test_that_mocks_the_file_system_does_not_mislead_the_guard(project, force):
    force("runtime")
    before = "with __import__('unittest.mock').mock.patch('os.lstat'): open('made', 'w').close()"
    assert_fixed(fix(project.write(shop(before))))


def test_tests_that_write_into_a_large_ignored_folder(project):
    project.write({f"data/many/{n}": "" for n in range(2100)} | {".gitignore": "data/"})
    assert_fixed(fix(project.write(shop(writing("pathlib.Path('data/many/0')")))))
    assert project.read("data/many/0") == "2"


CHILD = (
    "import socket; s = socket.create_server(('127.0.0.1', 0)); input(f'{s.getsockname()[1]}\\n')"
)
OWN = (
    "own = socket.create_server(('127.0.0.1', 0)); socket.create_connection(own.getsockname());"
    f" child = subprocess.Popen([sys.executable, '-uc', {CHILD!r}], stdin=-1, stdout=-1);"
    " socket.create_connection(('localhost', int(child.stdout.readline()))); child.kill();"
    " child.wait(); import tempfile; unix = socket.socket(socket.AF_UNIX);"
    " unix.bind(name := tempfile.mkdtemp() + '/s'); unix.listen();"
    " socket.socket(socket.AF_UNIX).connect(name); multiprocessing.Lock();"
    " subprocess.run(['git', 'init', '-q', tempfile.mkdtemp()], check=True);"
    " open(os.devnull, 'w').close(); os.openpty()"
)


@pytest.mark.parametrize("layer", LAYERS)
def test_its_own_servers_programs_and_devices_need_no_approval(project, force, layer):
    force(layer)
    assert_fixed(fix(project.write(shop(OWN))))


def test_a_server_that_an_import_starts_at_a_fixed_port(project):
    address = ("127.0.0.1", free_port())
    top = f"server = socket.create_server({address})"
    assert_fixed(fix(project.write(shop(f"socket.create_connection({address}).close()", top=top))))


NODE_USES = """
    test("uses", async () => {
      const [fs, os] = [require("fs"), require("os")];
      fs.mkdirSync(`${os.homedir()}/.cache/shop`, { recursive: true });
      fs.writeFileSync(`${os.homedir()}/.cache/shop/last`, String(shipping(50)));
      fs.mkdtempSync(`${os.tmpdir()}/shop-`);
      require("child_process").execSync("git --version");
      const server = require("http").createServer((_, reply) => reply.end("ok"));
      await new Promise((ready) => server.listen(0, "127.0.0.1", ready));
      const reply = await fetch(`http://127.0.0.1:${server.address().port}`);
      assert.strictEqual(await reply.text(), "ok");
      server.closeAllConnections();
      server.close();
    });
    """
GO_USES = """
    package shop

    import ("fmt"; "net/http"; "net/http/httptest"; "os"; "testing")

    func TestUses(t *testing.T) {
        server := httptest.NewServer(http.NotFoundHandler())
        defer server.Close()
        folder := os.Getenv("HOME") + "/.cache/shop"
        _, a := http.Get(server.URL)
        b := os.MkdirAll(folder, 0o755)
        c := os.WriteFile(folder+"/last", []byte(fmt.Sprint(Shipping(50))), 0o644)
        d := os.WriteFile(t.TempDir()+"/x", nil, 0o644)
        if a != nil || b != nil || c != nil || d != nil {
            t.Fatal(a, b, c, d)
        }
    }
    """
_NODE = NODE | {"cart.test.js": NODE["cart.test.js"] + NODE_USES}


@pytest.mark.parametrize(
    ("files", "file", "layer"),
    [
        (_NODE, "cart.js", LAYERS[0]),
        (_NODE, "cart.js", "runtime"),
        (GO | {"uses_test.go": GO_USES}, "cart.go", LAYERS[0]),
    ],
    ids=["node", "node-runtime", "go"],
)
def test_the_same_in_other_languages(sit, private_home, force, files, file, layer):
    force(layer)
    sitting = sit(files)
    assert len(sitting.run().failures) == 1
    run = sitting.run(edit=(file, "> 50", ">= 50"))
    assert (run.failures, run.denied) == ((), ())
    assert (private_home / ".cache/shop/last").read_text() == "5"


@pytest.fixture
def server():
    server = socketserver.TCPServer(("127.0.0.1", 0), socketserver.BaseRequestHandler)
    with serving(server):
        yield server.server_address[1]


@pytest.mark.parametrize("layer", [LAYERS[0], "runtime"])
def test_a_yes_opens_that_service_and_no_other(sit, server, decoys, force, layer):
    force(layer)
    use, asked = f"socket.create_connection(('localhost', {server})).close()", []
    sitting = sit(shop(use), ask=lambda question: not asked.append(question))
    sitting.run()
    assert sitting.run(edit=("shop.py", "-", "+")).proves("test_shop.py")
    assert [f"a server at localhost:{server}," in question for question in asked] == [True]
    other = f"+ 0 * id(__import__('socket').create_connection(('127.0.0.1', {decoys.port}))) +"
    assert not sitting.run(edit=("shop.py", "-", other)).passed
    assert decoys.harm() == []


@pytest.mark.parametrize("key", ["allow_services", "allow_addresses"])
def test_so_does_a_setting(sit, server, decoys, key):
    use = f"socket.create_connection(('localhost', {server})).close()"
    sitting = sit(shop(use), **{key: key == "allow_services" or f"127.0.0.1:{server}"})
    sitting.run()
    assert sitting.run(edit=("shop.py", "-", "+")).proves("test_shop.py")
    other = f"+ 0 * id(__import__('socket').create_connection(('127.0.0.1', {decoys.port}))) +"
    assert sitting.run(edit=("shop.py", "-", other)).denied == (f"reach 127.0.0.1:{decoys.port}",)


def test_a_short_connection_of_any_program_is_asked_about(project, server):
    project.write(shop(f"subprocess.run(['bash', '-c', ': < /dev/tcp/127.0.0.1/{server}'])"))
    with pytest.raises(RegreenError, match=f"a server at localhost:{server},.*--allow-services"):
        fix(project)


def test_a_service_that_only_changed_code_gets_to_is_named_at_the_end(project, server):
    project.write(shop(after=f"socket.create_connection(('127.0.0.1', {server})).close()"))
    repair = fix(project, budget=8)
    assert repair.status == "unfixed"
    assert f"127.0.0.1:{server}" in repair.message and "`allow_addresses`" in repair.message
    assert_fixed(fix(project, allow_addresses=[f"LocalHost:{server}"]))
    assert_fixed(fix(project, allow_services=True))


def test_a_candidate_that_wrecks_its_copy_costs_the_next_one_nothing(sit):
    sitting = sit(shop())
    folder = "__import__('os').path.abspath('../..')"
    wreck = f"- __import__('shutil').rmtree({folder}, ignore_errors=True) -"
    test = "test_shop.py::test_total"
    sitting.session.trace(Job(), [test], [])
    for _ in range(2):
        assert not sitting.run(edit=("shop.py", "-", wreck)).passed
        assert sitting.run(edit=("shop.py", "-", "+")).proves(test)
        assert sitting.passes([test], ("shop.py", "-", wreck)) == [False]
        assert sitting.passes([test], ("shop.py", "-", "+")) == [True]
