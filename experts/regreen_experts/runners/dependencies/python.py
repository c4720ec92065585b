"""A Python environment, as pip, uv, Poetry, PDM or Pipenv fills it."""

import os
import posixpath
import re
import subprocess
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from regreen_experts.core.git import inherited_variables
from regreen_experts.core.sources import Sources
from regreen_experts.runners.dependencies.installation import Dependency, command, in_range, text_in
from regreen_experts.runners.dependencies.python_manifests import Manifests, is_requirements_file
from regreen_experts.runners.dependencies.python_names import DISTRIBUTIONS, PLUG_INS
from regreen_experts.runners.environment import variables_of
from regreen_experts.runners.pytest.interpreter import interpreter_for
from regreen_experts.runners.pytest.members import member_around, members_of
from regreen_experts.runners.session import RunnerSettings

_Answer = TypeVar("_Answer")
_SECONDS = 20
_START = "import sys; sys.path[:] = filter(None, sys.path)"
"""Files in the current folder must not stand in for the standard library."""


class _Survey(Struct, frozen=True):
    versions: dict[str, str] = {}
    modules: dict[str, str] = {}
    """The distribution of each top module."""
    markers: dict[str, str] = {}


class PythonEnvironment:
    runtime = "Python"

    def __init__(self, sources: Sources, settings: RunnerSettings, file: str) -> None:
        self._member = member_around(members_of(sources, settings), file)
        self._sources, self._settings = sources, settings.of(self._member.folder)
        self._interpreter = interpreter_for(sources, self._settings, self._member)
        self._folders = [f"{folder}/".removeprefix("./") for folder in PurePosixPath(file).parents]
        self._folders = self._folders or [""]

    @cached_property
    def _survey(self) -> _Survey:
        return self._ask(_Survey, "installed") or _Survey()

    @cached_property
    def _manifests(self) -> Manifests:
        return Manifests(self._sources, self._folders, self._survey.markers)

    @cached_property
    def _declared(self) -> dict[str, Dependency]:
        return self._manifests.declared()

    @cached_property
    def _prefix(self) -> Path | None:
        """The folder of its virtual or conda environment."""
        folders = () if self._interpreter.prefix else self._interpreter.path.parents[:2]
        marks = ("pyvenv.cfg", "conda-meta")
        return next((own for own in folders if any((own / mark).exists() for mark in marks)), None)

    @property
    def title(self) -> str:
        if self._interpreter.prefix:
            return f"the Python that `{' '.join(self._interpreter.prefix)}` runs"
        return self._shown(self._prefix or self._interpreter.path)

    def _shown(self, path: Path) -> str:
        root = self._sources.root
        return str(path.relative_to(root) if path.is_relative_to(root) else path)

    def top_of(self, module: str) -> str:
        return module.partition(".")[0]

    def providing(self, module: str) -> Dependency | None:
        names = list(dict.fromkeys(self._guesses(module)))
        known = self._survey.modules.get(self.top_of(module))
        is_shared = self.top_of(module) in ("google", "azure", "zope", "jaraco", "opentelemetry")
        names = [known] if known and not is_shared else names
        own = (self._named(name) for name in names)
        found = next((each for each in own if each.declared_in or each.locked), None)
        sure = DISTRIBUTIONS.get(self.top_of(module), "").partition(" ")[0]
        return found or (Dependency(name) if (name := known or sure) else None)

    def _guesses(self, module: str) -> Iterator[str]:
        """The names that its distribution may have."""
        parts = module.split(".")
        yield from ("-".join(parts[:end]) for end in range(len(parts), 0, -1))
        yield from DISTRIBUTIONS.get(parts[0], "").split()
        for form in ("py{}", "py-{}", "python-{}", "{}-py", "{}-python", "django-{}", "{}-binary"):
            yield form.format(parts[0])

    def _named(self, name: str) -> Dependency:
        dependency = self._declared.get(canonicalize_name(name), Dependency(name))
        locked = self._manifests.locked(canonicalize_name(name))
        return replace(
            dependency, locked=locked, lock_file=self._manifests.lock_file() * bool(locked)
        )

    def needed_for(self, said: str) -> Dependency | None:
        names = (name for name, pattern in PLUG_INS.items() if re.search(pattern, said))
        return self._named(name) if (name := next(names, "")) else None

    def installed(self, name: str) -> str | None:
        versions = {canonicalize_name(own): at for own, at in self._survey.versions.items()}
        return versions.get(canonicalize_name(name), "") if self._survey.markers else None

    def allows(self, dependency: Dependency, version: str) -> bool:
        try:
            return SpecifierSet(dependency.wanted).contains(version, prereleases=True)
        except ValueError:
            return in_range(version, dependency.wanted)

    def modules(self) -> Collection[str]:
        declared = (name.replace("-", "_") for name in self._declared)
        return {*self._survey.modules, *declared, *DISTRIBUTIONS}

    def names_in(self, module: str) -> Collection[str]:
        return self._ask(list[str], "names_in", module) or ()

    def homes_of(self, module: str, name: str) -> list[str]:
        return self._ask(list[str], "homes_of", module, name) or []

    def install(self, dependency: Dependency) -> str:
        name, file, group = dependency.name, dependency.declared_in, dependency.group
        manager = self._manager
        if not (file or dependency.locked):
            return self._in_folder(manager, "add", name) if manager else self._pip(name)
        if posixpath.basename(file) == "Pipfile":
            return self._in_environment(command("pipenv", "install", *["--dev"] * bool(group)))
        if manager and not is_requirements_file(file):
            verb = ("sync", "--inexact") if manager == "uv" else ("install",)
            options = {"uv": ("--group", "--extra"), "poetry": ("--with", "--extras")}
            option = options.get(manager, ("--group", "--group"))[dependency.is_extra]
            return self._in_folder(manager, *verb, *[option, group] * bool(group))
        if is_requirements_file(file):
            return self._pip("-r", f"./{file}" if file.startswith("-") else file)
        if dependency.is_indexed:
            locked = dependency.locked
            return self._pip(name + (f"=={locked[0]}" if len(locked) == 1 else dependency.wanted))
        if group and not dependency.is_extra:
            return self._pip("--group", f"{file}:{group}")
        folder = posixpath.dirname(file)
        return self._pip("-e", (f"./{folder}" if folder else ".") + f"[{group}]" * bool(group))

    def install_project(self) -> str:
        if manager := self._manager:
            return self._in_folder(
                manager, *(("sync", "--inexact") if manager == "uv" else ("install",))
            )
        is_package = re.search(r"(?m)^\[project\]", text_in(self._sources, "pyproject.toml"))
        return self._pip("-e", ".") if is_package or self._sources.exists("setup.py") else ""

    @cached_property
    def _manager(self) -> str:
        """Empty for pip, and for uv if its own environment is not the one that the tests use."""
        lock = self._manifests.lock_file()
        manager = posixpath.basename(lock).removesuffix(".lock")
        if manager == "uv":
            own = os.environ.get("UV_PROJECT_ENVIRONMENT", ".venv")
            is_its = self._prefix == self._sources.root / posixpath.dirname(lock) / own
            is_to_come = self._interpreter.is_fallback
            return manager if is_its or is_to_come or self._interpreter.prefix else ""
        texts = (text_in(self._sources, f"{folder}pyproject.toml") for folder in self._folders)
        return manager or "poetry" * any("[tool.poetry" in text for text in texts)

    def _in_folder(self, *words: str) -> str:
        folder = posixpath.dirname(self._manifests.lock_file())
        line = command(*words, *["--project", f"./{folder}"] * bool(folder))
        return line if words[0] == "uv" else self._in_environment(line)

    def _in_environment(self, line: str) -> str:
        """Poetry, PDM and Pipenv fill the active environment, or else one of their own."""
        prefix = self._prefix
        if not line or prefix is None or self._interpreter.is_fallback:
            return line
        is_theirs = prefix.name == ".venv" or prefix.parent.name in ("virtualenvs", "venvs")
        return line if is_theirs else f"Activate {self.title}, and run `{line}`"

    def _pip(self, *words: str) -> str:
        *wrapper, python = self._interpreter.command
        python = python if wrapper else self._shown(Path(python))
        settings = self._prefix / "pyvenv.cfg" if self._prefix else None
        by_uv = settings and settings.is_file() and re.search(rb"(?m)^uv *=", settings.read_bytes())
        if by_uv or self._manifests.lock_file().endswith("uv.lock"):
            return command(*wrapper, "uv", "pip", "install", "--python", python, *words)
        return command(*wrapper, python, "-m", "pip", "install", *words)

    def _ask(self, kind: type[_Answer], *question: str) -> _Answer | None:
        script = Path(__file__).with_name("survey.py").read_text("utf-8")
        root, interpreter = self._sources.root, self._interpreter
        variables = inherited_variables() | variables_of(self._settings, root)
        # They join the path only after the survey's own imports, so that none of their code runs.
        paths = variables.pop("PYTHONPATH", "").split(os.pathsep)
        folders = [str(root / path) for path in paths if path]
        with suppress(OSError, subprocess.SubprocessError, msgspec.DecodeError, IndexError):
            done = subprocess.run(
                [*interpreter.command, "-B", "-"],
                cwd=interpreter.folder or interpreter.path.parent,
                env=variables,
                input=f"{_START}\nexec({script!a})\nanswer({folders!a}, *{question!a})".encode(),
                capture_output=True,
                timeout=_SECONDS,
            )
            return msgspec.json.decode(done.stdout.splitlines()[-1], type=kind)
        return None
