"""Counts the marks that are missing or false after random edits of real projects.

The edits make wrong code of their own accord, so run this where it can write nothing of yours.
"""

import argparse
import asyncio
import json
import os
import tempfile
from pathlib import Path

from tests.benchmarks.changes.cases import PYTHON
from tests.benchmarks.live.projects import lay_out, source_files
from tests.edit_player import Player

PROJECTS = ("marshmallow", "sqlparse", "cleo", "markdownify", "validators")


async def play(name, options, results):
    with tempfile.TemporaryDirectory(prefix="regreen-edits-") as scratch:
        project, environment = lay_out(name, options.clones, Path(scratch))
        own = dict(os.environ)
        os.environ.clear()
        os.environ.update(environment)
        player = Player(project, source_files(project, name), PYTHON, f"{options.seed} {name}")
        rests = []
        try:
            async for rest in player.play(options.edits / len(options.projects)):
                rests.append(rest)
                print(json.dumps({"project": name} | rest), file=results, flush=True)
        finally:
            os.environ.clear()
            os.environ.update(own)
    failing = sum(rest["failing"] for rest in rests)
    missing, false = (sum(len(rest[key]) for rest in rests) for key in ("missing", "false"))
    return player.played, len(rests), failing, missing, false


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--projects", nargs="+", default=PROJECTS)
    parser.add_argument("--edits", type=int, default=500, help="in all")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--results", type=Path, default=Path("build/live-edits.jsonl"))
    options = parser.parse_args()
    options.results.parent.mkdir(parents=True, exist_ok=True)
    print("| Project | Edits | Rests | Failures in the cold runs | Missing marks | False marks |")
    print("| --- " * 6 + "|")
    with options.results.open("w") as results:
        for name in options.projects:
            figures = asyncio.run(play(name, options, results))
            print(f"| {name} | {' | '.join(map(str, figures))} |", flush=True)


if __name__ == "__main__":
    main()
