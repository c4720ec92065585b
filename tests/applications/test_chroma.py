"""What Chroma would take from its surroundings, in a process that has not imported it yet."""

import json
import os
import subprocess
import sys

from tests.server.workspaces.rows import SHOP

SERVER = """
import json, os, sqlite3, sys, threading
from pathlib import Path

if sys.argv[1] == "old":
    sqlite3.sqlite_version_info, sqlite3.sqlite_version = (3, 31, 1), "3.31.1"
from regreen.api import Workspace
from regreen_experts.core.job import Job

warnings, found = [], []
workspace = Workspace(Path.cwd(), warn=warnings.append, flags={"workers": 1, "budget": 240})
for _ in range(4):
    found.append([each.note.title for each in workspace.notes.search("Decimal for money")])
    for thread in threading.enumerate():
        if thread.name == "recall":
            thread.join()
index = workspace.snapshot()
seen = {
    "found": found[-1],
    "hover": [each.note.title for each in workspace.notes.at(index, index.definitions("total")[0])],
    "status": sys.argv[1] == "old" and workspace.repairs.fix(Job()).status,
    "chroma": "chromadb" in sys.modules and sys.modules["chromadb"].get_settings().is_persistent,
    "imported": "chromadb" in sys.modules,
    "variables": [name for name in os.environ if name in ("IS_PERSISTENT", "REGREEN_MEMORY")],
    "warnings": warnings,
}
print(json.dumps(seen))
"""
TITLE = "Use Decimal for money"


def serve(project, sqlite):
    project.write(SHOP).json(
        "memory", "add", "--kind=pitfall", "--title", TITLE, "--at=shop.py::total"
    )
    command = [sys.executable, "-P", "-c", SERVER, sqlite]
    done = subprocess.run(command, cwd=project.root, env=os.environ, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert seen.pop("found") == seen.pop("hover") == [TITLE]
    return seen


def test_neither_chroma_nor_regreen_reads_the_projects_env_file(project):
    keys = "CHROMA_SERVER_HTTP_PORT=${PORT:-not a number}\nIS_PERSISTENT=1\nREGREEN_MEMORY=false\n"
    seen = serve(project.write({".env": keys}), "new")
    assert seen == {
        "status": False,
        "chroma": False,
        "imported": True,
        "variables": [],
        "warnings": [],
    }


def test_with_an_old_sqlite_all_works_and_one_message_names_the_remedy(project):
    seen = serve(project, "old")
    (warning,) = seen["warnings"]
    assert (
        "needs SQLite 3.35" in warning and "3.31.1. Install Regreen with a newer Python" in warning
    )
    assert (seen["status"], seen["imported"]) == ("fixed", False)
