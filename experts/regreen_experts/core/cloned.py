"""Reads a file that came with a repository, and so may be a link to anything or of any size."""

import os
from pathlib import Path

from regreen_experts.core.errors import RegreenError


def read_cloned(root: Path | None, path: Path, most_bytes: int) -> bytes:
    """With no `root`, the file is the user's own, and may lead anywhere."""
    if root and not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root)):
        raise RegreenError(f"{path} is a link out of the project. Remove the link.")
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise RegreenError(f"Can't read {path}: {error.strerror}.") from error
    if len(data) > most_bytes:
        raise RegreenError(f"{path} is over {most_bytes:,} bytes. Shorten it.")
    return data
