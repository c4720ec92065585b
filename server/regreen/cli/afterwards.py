"""Distilling after a command has ended, so that the user has the prompt back at once."""

from __future__ import annotations

import subprocess
import sys
from contextlib import suppress

from regreen import api


def distil_afterwards(workspace: api.Workspace) -> None:
    """If this can't start or finds no model, the runs go on waiting."""
    if not workspace.learning.has_news:
        return
    flags = {
        "--model": workspace.flags.get("model"),
        "--model-url": workspace.flags.get("model_url"),
    }
    options = [f"{flag}={value}" for flag, value in flags.items() if value]
    with suppress(OSError):
        subprocess.Popen(
            [sys.executable, "-P", "-m", "regreen", "learn", "runs", *options],
            cwd=workspace.root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
