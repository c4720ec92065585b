"""Tells when the packages or the variables of a project's tests have changed."""

import os
from contextlib import suppress
from pathlib import Path

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.runners.environment import env_file_of
from regreen_experts.runners.pytest.interpreter import interpreter_for
from regreen_experts.runners.pytest.members import ENVIRONMENTS, Member
from regreen_experts.runners.session import RunnerSettings

_PACKAGES = ("lib*/*/site-packages", "Lib/site-packages", "lib/*/dist-packages")
_OF_THE_SYSTEM = ("local/lib/*/*-packages",)


class Installed:
    def __init__(self, settings: RunnerSettings, member: Member) -> None:
        self._settings, self._member = settings, member
        self._paths: list[Path] = []
        self._seen_at: object = None
        self._state: object = None

    def state(self, sources: Sources) -> object:
        """An installer adds or removes an entry of `site-packages`, which moves its time."""
        if self._seen_at != self._times():
            self._paths = self._find(sources)
            self._seen_at = times = self._times()
            self._state = [(path, _entries(path) if path.is_dir() else own) for path, own in times]
        return self._state

    def _find(self, sources: Sources) -> list[Path]:
        root, settings = sources.root, self._settings
        homes = dict.fromkeys([root / self._member.folder, root])
        paths = [own / name / "pyvenv.cfg" for own in homes for name in ENVIRONMENTS]
        paths += [env_file_of(settings, root)] if settings.env_file else []
        with suppress(RegreenError):
            if not settings.prefix:
                folder = interpreter_for(sources, settings, self._member).path.parent
                for prefix in (folder, folder.parent, Path.home() / ".local"):
                    paths += (p for own in (*_PACKAGES, *_OF_THE_SYSTEM) for p in prefix.glob(own))
        return paths

    def _times(self) -> list[tuple[Path, int]]:
        times = []
        for path in self._paths:
            with suppress(OSError):
                times.append((path, os.stat(path).st_mtime_ns))
        return times


def _entries(folder: Path) -> int:
    """The first import of a module there moves the folder's time too."""
    with suppress(OSError), os.scandir(folder) as entries:
        kept = (own for own in entries if own.name != "__pycache__")
        return hash(frozenset((own.name, own.inode()) for own in kept))
    return 0
