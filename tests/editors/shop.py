"""The project that the editors are tested on: the demo's shop, with a gate in its tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.projects import CACHE, Project, private_environment
from tests.server.workspaces.rows import SLOW

REPOSITORY = Path(__file__).parents[2]
TOOLS = CACHE / "regreen-dev"
PATIENCE = 120
"""Seconds. Only a failing test waits this long."""

PRICING, STOCK, TESTS = "shop/pricing.py", "shop/stock.py", "tests/test_checkout.py"
SUMS_TESTS = "tests/test_sums.py"
FAILING = "test_fifty_exactly_ships_free"
BUGGY, FIXED = "goods > FREE_SHIPPING_FROM", "goods >= FREE_SHIPPING_FROM"
CHECKOUT, NEW_FEE = "shop/checkout.py", "New carrier contract"
REVERTED = "Lower the bar for free shipping"
REASON = "Finance wants free shipping only above fifty"


def eventually(check, describe=lambda: "", patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (result := check()):
        assert time.monotonic() < deadline, f"Waited in vain.\n{describe()}"
        time.sleep(0.1)
    return result


class Shop(Project):
    def __init__(self, folder):
        super().__init__(folder / "shop")
        demo = REPOSITORY / "server/regreen/demo_project"
        shutil.copytree(demo, self.root, dirs_exist_ok=True)
        self._gate, self._waiting = folder / "gate", folder / "waiting"
        conftest = f"""
            import os, time

            def pytest_collection_finish():
                while os.path.exists({str(self._gate)!r}):
                    open({str(self._waiting)!r}, "w").close()
                    time.sleep(0.1)
        """
        self.write({"tests/conftest.py": conftest})

    def replace(self, file, old, new):
        assert old in self.read(file)
        self.write({file: self.read(file).replace(old, new).encode()})

    def line_of(self, file, text):
        return self.read(file).partition(text)[0].count("\n") + 1

    def run_pytest(self):
        """As the user would in a terminal. Whether all passed."""
        done = subprocess.run([sys.executable, "-B", "-m", "pytest", "-q"], cwd=self.root)
        return done.returncode == 0

    def notes(self):
        return [path.read_text("utf-8") for path in self.root.glob(".regreen/notes/*.md")]

    def make_the_fix_a_revert(self):
        """The bug is then the user's own uncommitted change, so undoing it is doubtful.

        The test gets a bound in place of its value, so that no update of it is on offer.
        """
        self.replace(TESTS, "total(cart) == 5000", "total(cart) <= cart.subtotal()")
        self.replace(PRICING, BUGGY, FIXED)
        self.commit()
        self.replace(PRICING, FIXED, BUGGY)

    def rename_half_way(self):
        """In a shop with no bug, the user renames a function and misses its caller."""
        self.replace(PRICING, BUGGY, FIXED)
        self.commit()
        self.replace(PRICING, "def shipping", "def postage")

    def raise_the_fee(self):
        self.commit("Rename shipping")
        self.replace(PRICING, "SHIPPING = 495", "SHIPPING = 595")
        self.commit(NEW_FEE)

    def add_a_bug_in_another_file(self):
        self.write(
            {
                STOCK: """
                    def left(stock, sold):
                        return stock + sold
                """,
                "tests/test_stock.py": """
                    from shop.stock import left

                    def test_left():
                        assert [left(10, 3), left(7, 7), left(9, 1)] == [7, 0, 8]
                """,
            }
        )

    def add_a_long_history_with_a_revert(self):
        self.commit()
        for number in range(50):
            self.git("commit", "--quiet", "--allow-empty", "--message", f"Release {number}")
        self.replace(PRICING, BUGGY, "goods > FREE_SHIPPING_FROM - 100")
        self.commit(REVERTED).git("revert", "--no-edit", "HEAD")

    @contextmanager
    def using_a_service(self):
        """Yields the port of a server that the tests use and did not start."""
        with socket.create_server(("127.0.0.1", 0), backlog=1000) as server:
            port = server.getsockname()[1]
            fixture = f"""
                import socket, pytest

                @pytest.fixture(autouse=True)
                def database():
                    with socket.create_connection(("127.0.0.1", {port})):
                        yield
            """
            self.write({"tests/conftest.py": fixture})
            yield port

    def add_a_slow_search(self):
        test = SLOW["test_shop.py"].replace("from shop", "from shop.sums")
        self.write({"shop/sums.py": SLOW["shop.py"], SUMS_TESTS: test})

    def make_the_suite_slow(self):
        """It gets very many files, and one test that waits while the file returned here exists."""
        hold = self._gate.with_name("hold")
        far = f"""
            import os, time

            def test_far_away():
                while os.path.exists({str(hold)!r}):
                    time.sleep(0.1)
        """
        self.write({f"tests/more/test_{n}.py": "" for n in range(160)} | {"tests/test_far.py": far})
        return hold

    def close_gate(self):
        """Make the next run of the tests wait, so that a repair is sure to be under way."""
        self._gate.touch()

    def wait_at_gate(self):
        eventually(self._waiting.exists)

    def open_gate(self):
        self._gate.unlink(missing_ok=True)


JS_SOURCE, JS_TESTS, JS_FAILING = "src/shipping.js", "test/shipping.test.js", "is free from 50.00"
JS_BUGGY, JS_FIXED = "goods > 5000", "goods >= 5000"


def javascript_shop(project):
    """Put a project with no Python, and nothing to install, in this one's place."""
    shutil.rmtree(project.root)
    return project.write(
        {
            "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }',
            JS_SOURCE: f"""
                export function shipping(goods) {{
                  return {JS_BUGGY} ? 0 : 495;
                }}
            """,
            JS_TESTS: f"""
                import assert from "node:assert/strict";
                import {{ describe, it }} from "node:test";
                import {{ shipping }} from "../src/shipping.js";

                describe("shipping", () => {{
                  it("{JS_FAILING}", () => {{
                    assert.equal(shipping(5000), 0);
                  }});

                  it("costs below that", () => {{
                    assert.deepEqual([0, 4999, 4999.5, 5001].map(shipping), [495, 495, 495, 0]);
                  }});
                }});
            """,
        }
    )


def node_passes(project):
    return subprocess.run(["node", "--test"], cwd=project.root).returncode == 0


class Machine:
    """A user's machine, whose PATH holds only what a test puts there."""

    def __init__(self, home):
        self.home = home
        self._bin = home / "bin"
        self._bin.mkdir(parents=True)
        inherited = private_environment(home).items()
        self.env = {
            name: value
            for name, value in inherited
            if not name.startswith(("PIP_", "UV_", "PYTHON", "REGREEN_PYTHON"))
        }
        wheels = str(TOOLS / "wheels")
        self.env |= {
            "PATH": str(self._bin),
            "SHELL": "/bin/sh",
            "LANG": "C.UTF-8",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": wheels,
            # pip reads the value of a negative option the other way round.
            "PIP_NO_COMPILE": "0",
            "UV_OFFLINE": "1",
            "UV_FIND_LINKS": wheels,
        }
        self.reset()

    def reset(self):
        for program in self._bin.iterdir():
            program.unlink()
        for name in ("sh", "git", "node"):
            self.add(name, shutil.which(name))
        self.add("regreen")

    def add(self, name, program=None):
        """By default the program comes from the environment that runs these tests."""
        self.remove(name)
        (self._bin / name).symlink_to(program or Path(sys.executable).with_name(name))

    def add_script(self, name, script):
        self.remove(name)
        (self._bin / name).write_text(f"#!/bin/sh\n{script}\n")
        (self._bin / name).chmod(0o755)

    @contextmanager
    def having_no_model(self):
        """Models are not turned off, and nothing listens at Ollama's address."""
        with socket.socket() as held:
            held.bind(("127.0.0.1", 0))
            variables = f"REGREEN_MODEL= OLLAMA_HOST=127.0.0.1:{held.getsockname()[1]}"
            regreen = Path(sys.executable).with_name("regreen")
            self.add_script("regreen", f"{variables} exec '{regreen}' \"$@\"")
            yield

    def add_old_python(self):
        """It passes the code that it is given to a real Python, which claims to be 3.9."""
        pretend = "import sys; sys.version_info = (3, 9, 0); exec(sys.argv[-1])"
        self.add_script("python3", f"exec '{sys.executable}' -c '{pretend}' \"$@\"")

    def remove(self, name):
        (self._bin / name).unlink(missing_ok=True)

    def processes(self, program="python"):
        """Those that were started on this machine, orphans included, with their commands."""
        found = {}
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                ours = process.environ().get("HOME") == str(self.home)
                if ours and Path(process.exe()).name.startswith(program):
                    found[process] = process.cmdline()
        return found

    def servers(self):
        return [process for process, command in self.processes().items() if command[-1:] == ["lsp"]]

    def test_processes(self):
        """The janitor of the warm session's copies waits for as long as they are kept."""
        own = ("lsp", "regreen_experts.runners.janitor")
        return [command for command in self.processes().values() if set(own).isdisjoint(command)]
