"""The real parts that `make test-applications` installs, and what the rows share."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from regreen.api import Workspace
from regreen_experts.core.events import ProvisionalFix, as_progress
from regreen_experts.core.job import Job
from tests.projects import CACHE

TOOLS = CACHE / "regreen-dev"
PYTHON = TOOLS / "applications" / "bin" / "python"
"""It has Django, FastAPI, SQLAlchemy, Hypothesis and pytest, and nothing of Regreen."""


class Heard(Job):
    """A job that keeps what it was told, and lets a test act on it."""

    def __init__(self, act=lambda stage, message: None):
        super().__init__(self._hear)
        self.said = []
        self._act = act

    def _hear(self, event):
        if step := as_progress(event):
            diff = event.diff if isinstance(event, ProvisionalFix) else ""
            self.said.append((step.stage, f"{step.message}\n\n{diff}" if diff else step.message))
            self._act(*self.said[-1])

    def of(self, stage):
        return [message for own, message in self.said if own == stage]


def workspace(project, ask=None, editor=None, warn=lambda message: None, **flags):
    flags = {"workers": 1, "budget": 240} | flags
    return Workspace(project.root, flags=flags, editor=editor, ask=ask, warn=warn)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Postgres:
    """A server of our own on loopback."""

    def __init__(self):
        self.port = free_port()
        self._folder = Path(tempfile.mkdtemp(prefix="regreen-postgres-"))
        data = self._folder / "data"
        self._run("initdb", "-D", data, "-U", "shop", "-A", "trust", "--no-sync")
        options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync=off"
        self._run("pg_ctl", "-D", data, "-o", options, "-l", self._folder / "log", "-w", "start")

    def _run(self, program, *arguments):
        # The server refuses to run as root, so root goes by another number in a user namespace.
        unrooted = ["unshare", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []
        done = subprocess.run(
            [*unrooted, TOOLS / "postgresql" / "bin" / program, *arguments],
            cwd=self._folder,
            env={"LC_ALL": "C", "TZ": "UTC", "PATH": os.defpath},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def ask(self, query, database="postgres"):
        where = ("-h", "127.0.0.1", "-p", str(self.port), "-U", "shop", "-d", database)
        return self._run("psql", *where, "-XAtc", query).split()

    def databases(self):
        return self.ask("SELECT datname FROM pg_database ORDER BY 1")

    def stop(self):
        self._run("pg_ctl", "-D", self._folder / "data", "-m", "immediate", "stop")
        shutil.rmtree(self._folder)
