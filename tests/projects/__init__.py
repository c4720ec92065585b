"""Tiny projects written inline, and the environment in which Regreen is run on them."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
"""Where set-up steps keep their downloads. Read at import, before a test moves HOME."""
HF_HOME = os.environ.get("HF_HOME") or str(CACHE / "huggingface")

_PRIVATE = ("REGREEN_", "OLLAMA_", "OPENAI_", "ANTHROPIC_", "XDG_", "PYTEST_", "CONDA_")


def private_environment(home):
    """This process's environment with a new HOME, no keys, no model and no downloads."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_PRIVATE) and not name.endswith("_API_KEY") and name != "VIRTUAL_ENV"
    }
    return kept | {
        "HOME": str(home),
        "USERPROFILE": str(home),
        "HF_HOME": HF_HOME,
        "PYTHONDONTWRITEBYTECODE": "",
        "HF_HUB_OFFLINE": "1",
        "REGREEN_HOME": str(home / "regreen"),
        "REGREEN_MODEL": "none",
        "REGREEN_PYTHON": sys.executable,
        # The projects' pytest would spend a second loading this environment's plugins.
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }


class Project:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def write(self, files):
        """Write `{path: content}`. Text is dedented; bytes are written as they are."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = textwrap.dedent(content).lstrip("\n").encode()
            path.write_bytes(content)
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def git(self, *arguments):
        identity = ["-c", "user.name=Regreen tests", "-c", "user.email=tests@example.invalid"]
        command = ["git", *identity, *arguments]
        return subprocess.run(command, cwd=self.root, check=True, capture_output=True).stdout

    def commit(self, message="Change the project"):
        self.git("init", "--quiet")
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", message)
        return self

    def cli(self, *arguments, cwd=".", env=None, timeout=240):
        return subprocess.run(
            [sys.executable, "-P", "-m", "regreen", *arguments],
            cwd=self.root / cwd,
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )

    def json(self, *arguments, **options):
        """Run a command with `--json`; its exit status is under the key `exit`."""
        done = self.cli(*arguments, "--json", **options)
        assert done.stdout, done.stderr
        return json.loads(done.stdout) | {"exit": done.returncode}
