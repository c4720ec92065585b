"""From a save to its mark over LSP, beside `vitest --watch` on the same edits.

Each edit makes one function throw. The two take turns, each in a checkout of its own, and each
starts only when both are at rest. Results are kept in build/live-vitest.jsonl as they come.
"""

import argparse
import json
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil

from tests.benchmarks.server.client import REGREEN, Client
from tests.projects import CACHE, Project, private_environment

# For each: its commit, the files to edit, and the packages that its tests need.
PROJECTS = {
    "unjs/ufo": (
        "11308c0bb5cb4a4bc3bfcbdc5c03177b097423e6",
        "src/*.ts",
        "vitest@4.0.17 typescript@5.9.3 @types/node@25.0.8",
    ),
    "unjs/pathe": (
        "2a558aee716f6820a199cdf5b075ef4aafb69399",
        "src/*.ts",
        "vitest@3.2.4 zeptomatch@2.0.2",
    ),
    "immerjs/immer": (
        "061c2425e1c9dff89e4e4189d42af1b7839dfe0a",
        "src/*/*.ts",
        "vitest@3.2.6 vite@6.4.2 deep-freeze@0.0.1 immutable@4.3.9 lodash@4.17.21"
        " lodash.clonedeep@4.5.0 redux@4.2.1 type-plus@7.6.2",
    ),
    "pmndrs/zustand": (
        "f094eebe9bd3b4b0d77b997f69ab1d273f69a877",
        "src/**/*.ts",
        "vitest@4.1.10 jsdom@26.1.0 react@19.2.8 react-dom@19.2.8 immer@11.1.16 redux@5.0.1"
        " @testing-library/react@16.3.2 @testing-library/dom@10.4.1"
        " @testing-library/jest-dom@6.9.1 @redux-devtools/extension@3.3.0"
        " use-sync-external-store@1.6.0",
    ),
}
RESULTS = Path("build/live-vitest.jsonl")
_INSTALLED = CACHE / "regreen-dev" / "live-vitest"
_BODY = re.compile(r"(?m)^(?:export )?function \w+(?:.*|.*(?:\n\s.*)*\n[)>].*) \{$")
_THROW = ' if (Date.now()) throw new Error("broken");'
# The line of a file with a failure, which comes as soon as that file has ended.
_FAILED = re.compile(r"(?m)^ *(\u276f|\u00d7|FAIL) ")
_NEEDS_A_NEWER_NODE = "__tests__/map-set.js"
"""Of immer. Both sides must start green."""
_MOST_SECONDS = 60


def install(name):
    folder = _INSTALLED / name.partition("/")[2]
    if not (folder / "node_modules/.package-lock.json").exists():
        Project(folder).write({"package.json": "{}"})
        options = ["--ignore-scripts", "--no-audit", "--no-fund", "--legacy-peer-deps"]
        command = [shutil.which("npm"), "install", *options, *PROJECTS[name][2].split()]
        subprocess.run(command, cwd=folder, check=True)
    return folder / "node_modules"


def check_out(name, clones, folder):
    clone = clones / name.partition("/")[2]
    if not clone.is_dir():
        sys.exit(f"{clone} must be a clone of {name}.")
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", clone, folder], check=True)
    Project(folder).git("checkout", "--quiet", PROJECTS[name][0])
    (folder / _NEEDS_A_NEWER_NODE).unlink(missing_ok=True)
    shutil.copytree(install(name), folder / "node_modules", symlinks=True)
    return folder


def wait_for(find):
    deadline = time.monotonic() + _MOST_SECONDS
    while not (found := find()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return found


def rest(process):
    """Wait until a process and all that it started have stopped using the processor."""

    def seconds():
        total = 0
        for own in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += sum(own.cpu_times()[:4])
        return total

    def is_idle():
        before = seconds()
        time.sleep(0.5)
        return abs(seconds() - before) < 0.03

    wait_for(is_idle)


class Peer:
    def __init__(self, root, environment):
        self.root, self.lines = root, []
        command = [shutil.which("node"), "node_modules/vitest/vitest.mjs", "--watch"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        plain = environment | {"NO_COLOR": "1"}
        self.process = psutil.Popen(command, cwd=root, env=plain, encoding="utf-8", **pipes)
        threading.Thread(target=self._listen, daemon=True).start()
        assert "Waiting for" in self._ending(), "".join(line for _, line in self.lines)

    def _listen(self):
        for line in self.process.stdout:
            self.lines.append((time.perf_counter(), line))

    def _ending(self):
        ending = wait_for(lambda: [line for _, line in self.lines if "for file changes" in line])
        rest(self.process)
        return "".join(ending)

    def save(self, file, text):
        """The seconds until it reports a failure. None if it reports none."""
        self.lines.clear()
        started = time.perf_counter()
        (self.root / file).write_text(text, "utf-8")
        self._ending()
        return next((at - started for at, line in self.lines if _FAILED.match(line)), None)

    def close(self):
        for process in (*self.process.children(recursive=True), self.process):
            with suppress(psutil.Error):
                process.kill()


class Editor:
    def __init__(self, root, environment):
        self.root, self._open = root, set()
        self.client = Client([*REGREEN, "lsp"], root, environment, plugin=True)
        self.client.send("initialized", {})

    def save(self, file, text):
        """The seconds until the first error is published. None if there is none."""
        path, client = self.root / file, self.client
        if file not in self._open:
            self._open.add(file)
            client.open(path)
        lines = path.read_text("utf-8").count("\n")
        client.edit(path, (1, 0), (lines + 2, 0), text)
        time.sleep(0.3)
        client.heard.clear()
        started = time.perf_counter()
        path.write_text(text, "utf-8")
        client.send("textDocument/didSave", {"textDocument": {"uri": path.as_uri()}})

        def marks():
            return [at - started for at, _, told in client.heard if _has_error(told)]

        # The search for the cause is not measured, and the next save cancels it.
        wait_for(lambda: (_THROW in text and marks()) or self._has_ended())
        return min(marks(), default=None)

    def restore(self, file, text):
        self.save(file, text)
        rest(self.client.process)

    def _has_ended(self):
        stages = [
            told["stage"] for _, method, told in self.client.heard if method == "regreen/status"
        ]
        return any(stages) and not stages[-1]

    def close(self):
        self.client.close()


def _has_error(params):
    diagnostics = params.get("diagnostics", ()) if isinstance(params, dict) else ()
    return any("broken" in own["message"] for own in diagnostics)


def edits(name, root):
    paths = sorted(root.glob(PROJECTS[name][1]))
    texts = {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in paths}
    found = [(f, text, body.end()) for f, text in texts.items() for body in _BODY.finditer(text)]
    random.Random(0).shuffle(found)
    return [(file, text, text[:at] + _THROW + text[at:]) for file, text, at in found]


def measure(name, clones, count, scratch):
    home = Project(scratch / "home").write({"regreen/config.yaml": "test_on_save: true"}).root
    environment = {k: v for k, v in private_environment(home).items() if k != "CI"}
    ours, theirs = (check_out(name, clones, scratch / own) for own in ("ours", "theirs"))
    chosen = edits(name, ours)
    with closing(Peer(theirs, environment)) as peer, closing(Editor(ours, environment)) as editor:
        # Both have then run all tests once.
        editor.restore(*chosen[0][:2])
        for file, text, broken in chosen:
            row = {"project": name, "file": file, "vitest": peer.save(file, broken)}
            peer.save(file, text)
            if row["vitest"] is None:
                continue
            row["regreen"] = editor.save(file, broken)
            editor.restore(file, text)
            yield row
            if not (count := count - 1):
                return


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=Path, help="a folder with a clone of each project")
    parser.add_argument("--edits", type=int, default=5)
    parser.add_argument("--install", action="store_true", help="only install the packages")
    parser.add_argument("projects", nargs="*", default=PROJECTS)
    options = parser.parse_args()
    if options.install:
        for name in options.projects:
            install(name)
        return
    if not options.clones:
        parser.error("--clones is needed")
    RESULTS.parent.mkdir(exist_ok=True)
    print("| Project | Edits | Unmarked | Regreen | `vitest --watch` | Ratio |")
    print("| --- " * 6 + "|")
    for name in options.projects:
        rows = []
        with tempfile.TemporaryDirectory() as scratch, RESULTS.open("a") as kept:
            for row in measure(name, options.clones, options.edits, Path(scratch).resolve()):
                rows.append(row)
                print(json.dumps(row), file=kept, flush=True)
        ours = statistics.median(row["regreen"] or _MOST_SECONDS for row in rows)
        theirs = statistics.median(row["vitest"] for row in rows)
        counts = f"{len(rows)} | {sum(row['regreen'] is None for row in rows)}"
        print(
            f"| {name} | {counts} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
