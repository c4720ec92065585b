"""The user's own folders. None of them is created here."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

import platformdirs


def config_folder() -> Path:
    """What the user writes: `config.yaml`."""
    return _home() or platformdirs.user_config_path("regreen", appauthor=False)


def data_folder() -> Path:
    """What Regreen keeps for this user."""
    home = _home()
    return home / "data" if home else platformdirs.user_data_path("regreen", appauthor=False)


def cache_folder() -> Path:
    """What can be deleted and is rebuilt."""
    home = _home()
    return home / "cache" if home else platformdirs.user_cache_path("regreen", appauthor=False)


def project_folder(root: Path) -> Path:
    """What Regreen keeps for this user about one project."""
    root = root.resolve()
    digest = hashlib.sha256(os.fsencode(os.path.normcase(root))).hexdigest()[:16]
    return data_folder() / "projects" / f"{root.name[:40]}-{digest}"


def stored_projects(roots: Iterable[Path]) -> set[Path]:
    """Those of these folders about which something is kept."""
    names = {own.name.rpartition("-")[0] for own in (data_folder() / "projects").glob("*")}
    return {root for root in roots if root.name[:40] in names and project_folder(root).is_dir()}


def _home() -> Path | None:
    home = os.environ.get("REGREEN_HOME")
    return Path(home).expanduser().absolute() if home else None
