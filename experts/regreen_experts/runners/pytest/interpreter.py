"""Finds the Python that the project's tests run in."""

import base64
import hashlib
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path, PurePosixPath

import yaml
from msgspec import Struct
from msgspec.structs import replace
from platformdirs import user_cache_path

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources, repository_parents
from regreen_experts.runners.mapping import PathMapping
from regreen_experts.runners.pytest.frameworks import find_frameworks
from regreen_experts.runners.pytest.members import (
    ENVIRONMENTS,
    LOCKS,
    ROOT,
    Member,
    package_folders,
)
from regreen_experts.runners.pytest.tox import environments_in
from regreen_experts.runners.session import RunnerSettings

HOW_TO_CHOOSE = "Choose another with --python, REGREEN_PYTHON or the `python` setting."
_POETRY_SECONDS = 30
_VERSIONS = """
import sys
print("%d.%d.%d" % sys.version_info[:3])
import pytest
print(pytest.__version__)
"""


class Interpreter(Struct, frozen=True):
    path: Path
    found_by: str
    version: str = ""
    pytest_version: str = ""
    prefix: tuple[str, ...] = ()
    """The wrapper behind which the path holds."""
    folder: Path | None = None
    """Where the wrapper starts."""
    is_fallback: bool = False
    """Whether it was taken only because the project has no environment."""

    @property
    def command(self) -> list[str]:
        return [*self.prefix, self.path.as_posix() if self.prefix else str(self.path)]

    def unusable(self, problem: str) -> RegreenError:
        return RegreenError(
            f"{self.path} ({self.found_by}) {problem}. The tests need Python 3.9 or later, and"
            f" pytest 7 or later if they are pytest's. {HOW_TO_CHOOSE}"
        )

    def activated(self, path: str) -> dict[str, str]:
        """What activating its environment would set."""
        folder = self.path.parent
        variables = {"PATH": os.pathsep.join([str(folder), path])}
        if (folder.parent / "pyvenv.cfg").is_file():
            variables["VIRTUAL_ENV"] = str(folder.parent)
        for prefix in (folder, folder.parent):
            if (prefix / "conda-meta").is_dir():
                variables["CONDA_PREFIX"] = str(prefix)
        return variables

    def checked(self, *, needs_pytest: bool = True) -> "Interpreter":
        """The same with its versions, which takes running it."""
        # On stdin, since ssh would hand an argument to a shell.
        lines = _output([*self.command, "-"], self.folder or self.path.parent, _VERSIONS).split()
        if not lines or not re.fullmatch(r"[\d.]+", lines[0]):
            raise self.unusable("does not run as a Python")
        if tuple(map(int, lines[0].split(".")[:2])) < (3, 9):
            raise self.unusable(f"is Python {lines[0]}")
        if len(lines) < 2 and needs_pytest:
            raise self.unusable("has no pytest")
        return replace(self, version=lines[0], pytest_version="".join(lines[1:2]))


def interpreter_for(
    sources: Sources, settings: RunnerSettings, member: Member = ROOT
) -> Interpreter:
    """`settings` are the member's."""
    root = sources.root
    if settings.prefix:
        path = PathMapping(root, settings.path_mapping).seen(Path(settings.python or "python"))
        found_by = f"through `{' '.join(settings.prefix)}`"
        return Interpreter(Path(path), found_by, prefix=settings.prefix, folder=root)
    homes = [root / folder for folder in _folders_up_from(member.folder)]
    # What the user chose or activated in one member says nothing of one with its own environment.
    is_chosen = settings.python and settings.member in ("", member.folder)
    own = None if is_chosen else _first(each for home in homes for each in _kept_in(home, root))
    found = own or find_interpreter(root, settings.python)
    if settings.python and not own:
        return found
    spare = _first(
        (prefix, f"the environment {prefix.relative_to(root).as_posix()}")
        for home in (*homes, root)
        for prefix in environments_in(home, PurePosixPath(member.folder).name)
    )
    needs_spare = spare and find_frameworks(sources, settings, member).needs_pytest
    if spare and needs_spare and not _has_pytest(found):
        return spare
    return _instead_of(found, sources, member) if found.is_fallback else found


def _instead_of(fallback: Interpreter, sources: Sources, member: Member) -> Interpreter:
    """Where some packages have environments, the Python on PATH is not how the user runs tests."""
    root = sources.root
    folders = (own for own in package_folders(sources) if own)
    others = {own: found for own in folders if (found := _first(_kept_in(root / own, root)))}
    locks = (name for name in LOCKS if (root / member.folder / name).is_file())
    if others and member.folder and (lock := next(locks, "")):
        raise RegreenError(
            f"{member.folder} has a {lock} and no environment. Run `{LOCKS[lock]}` there."
        )
    inner = [found for own, found in others.items() if Member(own).is_within(member.folder or ".")]
    return inner[0] if len(inner) == 1 else fallback


def _folders_up_from(folder: str) -> list[str]:
    """Without the root."""
    path = PurePosixPath(folder)
    return [str(own) for own in (path, *path.parents) if own.name]


def _has_pytest(interpreter: Interpreter) -> bool:
    asked = "from importlib.util import find_spec\nprint(bool(find_spec('pytest')))"
    return _output([*interpreter.command, "-"], interpreter.path.parent, asked).strip() == "True"


def find_interpreter(root: Path, setting: str | None) -> Interpreter:
    if setting:
        named = root / os.path.expanduser(setting)
        if named.is_dir():
            found = _python_in(named)
        else:
            found = shutil.which(str(named)) or shutil.which(setting)
        if found is None:
            raise RegreenError(f"The interpreter {setting} does not exist. {HOW_TO_CHOOSE}")
        # Not resolved: a virtual environment's Python is a link out of it.
        return Interpreter(Path(os.path.abspath(found)), "the `python` setting")
    if first := _first(_environments(root)):
        return first
    on_path = shutil.which("python3" if sys.platform != "win32" else "python")
    if on_path:
        return Interpreter(
            Path(os.path.abspath(on_path)), "the first Python on PATH", is_fallback=True
        )
    return Interpreter(Path(sys.executable), "Regreen's own Python", is_fallback=True)


def _first(environments: Iterable[tuple[Path, str]]) -> Interpreter | None:
    pythons = ((_python_in(prefix), found_by) for prefix, found_by in environments)
    return next((Interpreter(Path(path), found_by) for path, found_by in pythons if path), None)


def _environments(root: Path) -> Iterator[tuple[Path, str]]:
    if active := os.environ.get("VIRTUAL_ENV"):
        yield Path(active), "the active environment"
    conda = os.environ.get("CONDA_PREFIX")
    # Many shells activate conda's base by themselves, which says nothing of this project.
    if conda and os.environ.get("CONDA_DEFAULT_ENV") != "base":
        yield Path(conda), "the active conda environment"
    for folder in (root, *repository_parents(root)):
        yield from _inside(folder, "the project's")
    yield from _elsewhere(root)
    if conda:
        yield Path(conda), "the active conda environment"


def _kept_in(folder: Path, root: Path) -> Iterator[tuple[Path, str]]:
    yield from _inside(folder, f"{folder.relative_to(root).as_posix()}'s")
    yield from _elsewhere(folder)


def _inside(folder: Path, whose: str) -> Iterator[tuple[Path, str]]:
    if (folder / "uv.lock").is_file() and (named := os.environ.get("UV_PROJECT_ENVIRONMENT")):
        yield folder / named, "uv's environment"
    yield from ((folder / name, f"{whose} {name}") for name in ENVIRONMENTS)


def _elsewhere(folder: Path) -> Iterator[tuple[Path, str]]:
    if (folder / "poetry.lock").is_file() and (path := _of_poetry(folder)):
        yield Path(path), "Poetry's environment"
    yield from ((prefix, "the project's conda environment") for prefix in _conda_prefixes(folder))


def _of_poetry(folder: Path) -> str:
    """Poetry takes a second to answer, and is often not on an editor's PATH.

    It names an environment in its cache after a digest of the project's path.
    """
    digest = hashlib.sha256(os.fsencode(os.path.normcase(folder))).digest()
    cache = os.environ.get("POETRY_CACHE_DIR") or user_cache_path("pypoetry", appauthor=False)
    home = Path(os.environ.get("POETRY_VIRTUALENVS_PATH") or Path(cache, "virtualenvs"))
    named = home.glob(f"*-{base64.urlsafe_b64encode(digest).decode()[:8]}-py*")
    found = sorted(map(str, named), key=os.path.getmtime)
    if len(found) != 1 and (poetry := shutil.which("poetry")):
        return _ask_poetry(poetry, folder, int(time.monotonic() / _POETRY_SECONDS))
    return "".join(found[-1:])


@lru_cache(maxsize=256)
def _ask_poetry(poetry: str, folder: Path, period: int) -> str:
    # It would name the active environment, which may be another member's.
    env = {k: v for k, v in os.environ.items() if k not in ("VIRTUAL_ENV", "CONDA_PREFIX")}
    return _output([poetry, "env", "info", "--path"], folder, env=env).strip()


def _conda_prefixes(root: Path) -> Iterator[Path]:
    for file in (root / "environment.yml", root / "environment.yaml"):
        try:
            name = yaml.safe_load(file.read_bytes())["name"]
            known = (Path.home() / ".conda" / "environments.txt").read_text("utf-8").splitlines()
        except (OSError, yaml.YAMLError, KeyError, TypeError):
            continue
        yield from (Path(prefix) for prefix in known if Path(prefix).name == name)


def _python_in(prefix: Path) -> str | None:
    places = (prefix / name for name in ("bin/python", "Scripts/python.exe", "python.exe"))
    return next((str(place) for place in places if place.is_file()), None)


def _output(
    command: list[str], cwd: Path, given: str = "", env: dict[str, str] | None = None
) -> str:
    try:
        done = subprocess.run(
            command, cwd=cwd, env=env, input=given.encode(), capture_output=True, timeout=60
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace")
