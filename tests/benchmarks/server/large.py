"""The language server on real projects of about 50,000 and 500,000 lines."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from regreen_experts.core.sources import Sources
from regreen_experts.notes.anchors import anchor_of
from regreen_experts.symbols import SymbolIndex
from regreen_memory import Note
from regreen_memory.notes import markdown
from tests.benchmarks.server import latency, projects
from tests.benchmarks.server.bugs import BUGS
from tests.benchmarks.server.client import EMPTY, REGREEN, Client

EDITED = {"mpmath": "mpmath/ctx_mp.py", "django": "django/db/models/query.py"}
_OPEN_FILES, _STARTS, _PASSES = 10, 7, 3
_EDITS, _BURST = 10_000, 50


class Bench:
    """A project with a bug, ten large files to open, and a note on every fourth function there."""

    def __init__(self, name, folder):
        self.bug, self.folder = BUGS[name][0], folder
        self.root = self.bug.put_into(projects.copy(name, folder / name)).root
        self.environment = projects.environment(name, folder / "home")
        index = SymbolIndex(Sources(self.root))
        sizes = {f: (self.root / f).stat().st_size for f in index.files if index.is_source(f)}
        files = dict.fromkeys([EDITED[name], *sorted(sizes, key=sizes.get, reverse=True)])
        self.files = list(files)[:_OPEN_FILES]
        self.places = [
            (self.root / file, use.line, use.column)
            for file in self.files
            for use in index.references(file)
        ]
        own = [s for f in self.files for s in index.outline(f).symbols if s.kind == "function"]
        self.noted, self.typed_in = own[0], own[40]
        (notes := self.root / ".regreen/notes").mkdir(parents=True)
        for number, symbol in enumerate(own[::4]):
            title, anchors = f"{symbol.name} must stay lazy", (anchor_of(index, symbol),)
            note = Note(id=f"{number:010x}", kind="pitfall", title=title, anchors=anchors)
            (notes / f"{note.id}.md").write_text(markdown.render(note), "utf-8")
        lines = sum((self.root / file).read_bytes().count(b"\n") for file in index.files)
        print(f"\n{name}: {lines:,} lines in {len(index.files):,} files, {number + 1} notes")

    def start(self):
        client = Client([*REGREEN, "lsp"], self.root, self.environment, plugin=True)
        client.send("initialized", {})
        return client

    def settle(self, client):
        for file in self.files:
            client.open(self.root / file)
        place = self.root / self.noted.file, self.noted.name_line, self.noted.name_column
        assert "must stay lazy" in client.hover(*place)[1]["contents"]["value"]
        client.actions(*place)
        client.wait_until_idle(1)


def initialize(bench):
    times = [[], []]
    for _ in range(_STARTS):
        for own, command in zip(times, (EMPTY, [*REGREEN, "lsp"]), strict=True):
            with Client(command, bench.root, bench.environment) as client:
                own.append(client.start_seconds)
    empty, ours = map(median, times)
    print(f"Reply to initialize: {ours:.3f} s, empty {empty:.3f} s, ratio {ours / empty:.2f}")


def index(bench):
    def one_pass(how):
        command = [sys.executable, "-m", "tests.benchmarks.server.indexing", bench.root, how]
        seconds, count = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split()
        return float(seconds), int(count)

    caches = (bench.folder / f"outlines-{number}" for number in range(_PASSES))
    rounds = [[one_pass(how) for how in ("bare", cache, cache)] for cache in caches]
    assert all(first[1] == warm[1] > 0 for _, first, warm in rounds), rounds
    bare, first, warm = (median(seconds for seconds, _ in own) for own in zip(*rounds, strict=True))
    print(f"First index: {first:.2f} s, bare parse {bare:.2f} s, ratio {first / bare:.2f}")
    print(f"Warm start: {warm:.3f} s, ratio to the first index {warm / first:.3f}")


def idle(bench):
    with bench.start() as client:
        client.indexer().wait()
        bench.settle(client)
        print(f"Idle memory: {client.megabytes():.0f} MB")
        for span, seconds in (("first", 20), ("next", 60)):
            before = client.processor_seconds()
            time.sleep(seconds)
            share = (client.processor_seconds() - before) / seconds
            print(f"Processor time in the {span} {seconds} idle seconds: {share:.2%} of a core")
        sizes = [client.megabytes() for _ in _type(bench, client)]
        tenth = len(sizes) // 10
        tenths = (max(sizes[at : at + tenth]) for at in range(0, len(sizes), tenth))
        print(f"Peak MB in each tenth of {_EDITS:,} edits:", *(f"{mb:.0f}" for mb in tenths))


def _type(bench, client):
    """Type a new line, look at it, pause and take it out again. It yields in each pause."""
    path, line = bench.root / bench.typed_in.file, bench.typed_in.end_line + 1
    for number in range(_EDITS // _BURST):
        keys = f"\n        found_{number} = self.{bench.noted.short_name}()".ljust(_BURST - 1)
        for at, key in enumerate(keys):
            place = line, max(at - 1, 0)
            client.edit(path, place, place, key)
        client.hover(path, line, keys.index("self.") + 5)
        client.actions(path, line, 9)
        time.sleep(0.2)
        yield
        client.edit(path, (line, 0), (line + 1, 0), "")


PARTS = {
    "initialize": initialize,
    "index": index,
    "indexing": latency.while_indexing,
    "repairing": latency.while_repairing,
    "idle": idle,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--projects", nargs="+", choices=EDITED, default=EDITED)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    for name in options.projects:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(name, Path(folder).resolve())
            for part in options.parts:
                PARTS[part](bench)


if __name__ == "__main__":
    main()
