"""The memory of the server and its processes over a day's saves, and their use of the processor."""

import argparse
import itertools
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.benchmarks.live import projects
from tests.benchmarks.live.editor import Editor, is_at_rest, is_mark
from tests.benchmarks.live.slips import slips
from tests.benchmarks.server.slow import tree_seconds

_IDLE_SECONDS = 30


def megabytes(top):
    total = 0
    for process in top.children(recursive=True):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return f"{top.memory_info().rss / 1e6:.0f}+{total / 1e6:.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--project", default="markdownify")
    parser.add_argument("--saves", type=int, default=600)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        name = options.project
        project, environment = projects.lay_out(name, options.clones, Path(scratch).resolve())
        edits = itertools.cycle(list(slips(project, projects.source_files(project, name), 1)))
        print("MB of the server and of its processes, at rest after each tenth of the saves:")
        with Editor(project, environment) as editor:
            for number in range(1, options.saves // 2 + 1):
                file, _, text = next(edits)
                right = project.read(file)
                editor.save(file, f"{text}# {number}\n")
                # Most saves cut the last one's work short.
                editor.first(is_at_rest if number % 10 == 5 else is_mark, 10, unless=is_at_rest)
                editor.save(file, right)
                if number % (options.saves // 20) == 0:
                    editor.rest()
                    print(megabytes(editor.process), end=" ", flush=True)
            time.sleep(3)
            before = tree_seconds(editor.process)
            time.sleep(_IDLE_SECONDS)
            share = (tree_seconds(editor.process) - before) / _IDLE_SECONDS
            print(f"\nProcessor time at rest: {share:.2%} of a core")


if __name__ == "__main__":
    main()
