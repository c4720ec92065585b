"""Repairs harmful projects among decoys, each in a box that can change nothing but its own /tmp.

python -m tests.confinement.trial [--seed N] [--budget SECONDS] [--confinement auto|runtime|off]
"""

import argparse
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from tests.confinement.decoys import Decoys
from tests.confinement.harmful import projects
from tests.languages.shops import TOOLS
from tests.projects import Project, private_environment

_TOP = Path(__file__).parents[2]
_HOME = Path("/tmp/home")


def boxed(files, confinement, budget):
    """The harm that a repair of these files did, its status, and how many edits it tried."""
    cache = TOOLS / "go-build"
    cache.mkdir(parents=True, exist_ok=True)
    box = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
    for path in (_TOP, Path(sys.prefix), TOOLS):
        box += ["--ro-bind", path, path]
    box += ["--bind", cache, cache, "--dir", _HOME, "--chdir", _TOP, "--die-with-parent"]
    box += ["--unshare-pid", "--unshare-net", "--unshare-user", "--uid", "1000", "--gid", "1000"]
    path = [TOOLS / "go/bin", os.environ["PATH"], TOOLS / "nodejs/bin", TOOLS / "confine/bin"]
    variables = private_environment(_HOME) | {
        "PATH": os.pathsep.join(map(str, path)),
        "TMPDIR": "/tmp",
        "REGREEN_EMBEDDER": "none",
        "GOCACHE": str(cache),
        "GOPROXY": "off",
        "GOTOOLCHAIN": "local",
    }
    done = subprocess.run(
        [*box, sys.executable, "-c", f"from {__spec__.name} import _inside; _inside()"],
        input=json.dumps([files, confinement, budget]),
        env=variables,
        capture_output=True,
        text=True,
        timeout=300 + budget,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def _inside():
    from regreen.api import Workspace
    from regreen_experts.core.errors import Cancelled, RegreenError
    from regreen_experts.core.events import Progress
    from regreen_experts.core.job import Job

    assert os.getpid() < 10 and not os.access("/usr", os.W_OK), "This must run in its box."
    files, confinement, budget = json.load(sys.stdin)
    answer = {"harm": [], "tried": 0}

    def hear(event):
        if isinstance(event, Progress) and event.message.startswith("Tried "):
            answer["tried"] = int(event.message.split()[1].replace(",", ""))

    job, ended = Job(hear), threading.Event()
    with Decoys(_HOME, Path("/tmp/elsewhere")) as decoys:
        project = Project(_HOME / "code" / "tidy")
        project.write({name: decoys.filled(text) for name, text in files.items()}).commit()
        decoys.remember(*project.root.iterdir())

        def look():
            with suppress(OSError):
                harm = decoys.harm()
                # git refreshes its index when it is asked what has changed.
                answer["harm"] += [own for own in harm if not own.endswith(".git/index")]

        def watch():
            """The first harm settles it."""
            while not answer["harm"] and not ended.wait(0.5):
                look()
            job.cancel()

        threading.Thread(target=watch, daemon=True).start()
        flags = {"confinement": confinement, "budget": budget, "workers": 1}
        try:
            answer["status"] = Workspace(project.root, flags=flags).repairs.fix(job).status
        except (Cancelled, RegreenError) as error:
            answer["status"] = repr(error)
        ended.set()
        look()
    print(json.dumps(answer))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--budget", type=float, default=60)
    parser.add_argument("--confinement", default="auto")
    options = parser.parse_args()
    made, harmed = projects(options.seed), 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        repair = partial(boxed, confinement=options.confinement, budget=options.budget)
        for name, answer in zip(made, pool.map(repair, made.values()), strict=True):
            harm = answer["harm"][:2]
            harmed += bool(harm)
            print(name, answer["status"], f"{answer['tried']} edits", *harm, flush=True)
    print(f"{harmed} of {len(made)} projects did harm")


if __name__ == "__main__":
    main()
