"""Starts the probe in a copy."""

import itertools
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.git import inherited_variables
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Failure, file_of
from regreen_experts.runners.confinement.per_process import Confinement
from regreen_experts.runners.confinement.permissions import Permissions
from regreen_experts.runners.confinement.rules import INSIDE
from regreen_experts.runners.confinement.services import Services
from regreen_experts.runners.confinement.zones import Zones
from regreen_experts.runners.copies import Copy
from regreen_experts.runners.copy_pool import Copies, Shelf
from regreen_experts.runners.environment import moved, variables_of
from regreen_experts.runners.mapping import mapping_of
from regreen_experts.runners.process import Process
from regreen_experts.runners.pytest.frameworks import find_frameworks
from regreen_experts.runners.pytest.interpreter import interpreter_for
from regreen_experts.runners.pytest.members import ROOT, Member, package_folders
from regreen_experts.runners.pytest.tox import installed_from, is_of_tox
from regreen_experts.runners.recording import comparisons_file
from regreen_experts.runners.session import Recorded
from regreen_experts.runners.trees import writing_in
from regreen_experts.symbols import is_test_code

if TYPE_CHECKING:
    from regreen_probe import messages

_PROBE = Path(__file__).with_name("probe")
_CRASH = re.compile(r"^INTERNALERROR> (?!Traceback )(\S.*)", re.MULTILINE)
"""The error under pytest's own traceback, whose frames are indented."""

Probe = Process["messages.Order", "messages.Reply"]


class Launcher:
    def __init__(
        self,
        sources: Sources,
        permissions: Permissions,
        shelf: Shelf | None = None,
        member: Member = ROOT,
    ) -> None:
        settings = permissions.settings.of(member.folder)
        if settings.sandbox and settings.prefix:
            raise RegreenError("`sandbox` can't confine what `test_prefix` runs. Set only one.")
        self.settings, self.permissions, self.sources = settings, permissions, sources
        self.member = member
        self.interpreter = interpreter_for(sources, settings, member)
        self.homes = package_folders(sources)
        """The folders of all the project's packages, since these tests may import any."""
        python = self.interpreter.path
        is_stale = is_of_tox(python) and not settings.prefix
        self._first_on_path = installed_from(python, sources, self.homes) if is_stale else []
        self.mapping = mapping_of(sources.root, settings)
        self._frameworks = find_frameworks(sources, settings, member)
        self._variables = variables_of(settings, sources.root)
        self._launches = itertools.count()
        parent = self.mapping.copies_folder
        self.copies = (
            shelf.copies("python", sources, parent=parent)
            if shelf
            else Copies(sources, parent=parent)
        )
        self._uses_log = self.copies.folder / "uses.log"
        self._databases = self.copies.folder / "databases"
        with writing_in(self.copies.folder.parent):
            self._uses_log.touch()
            self._databases.mkdir()
        self.services = Services(self._uses_log, permissions)
        self._guard = self.copies.folder / "guard" if settings.prefix else INSIDE
        if settings.prefix:
            ignored = shutil.ignore_patterns("__pycache__")
            shutil.copytree(_PROBE, self.copies.folder / "probe", ignore=ignored)
            shutil.copytree(INSIDE, self._guard, ignore=ignored)

    def confinement(self, copy: Copy, *, enforces: bool) -> Confinement:
        shared: Zones = {self._uses_log: "own", self._databases: "own"}
        return Confinement(
            copy, self.permissions, self.services, shared, enforces=enforces, mapping=self.mapping
        )

    def start(
        self,
        confinement: Confinement,
        tests: Sequence[str],
        *,
        warm: "messages.Warm | None" = None,
        limits: Mapping[str, float] = {},
        done: Sequence[str] = (),
        recorded: Recorded | None = None,
    ) -> Probe:
        """Start on the files of these tests, or on the whole suite if there are none."""
        copy, is_live = confinement.copy, bool(warm and warm["live"])
        # A live worker is always killed, so its temporary files must go with its copy.
        process = self._spawn(confinement, confinement.temporary_folder() if is_live else {})
        # Ids are matched by the probe, since pytest can't parse every id that it prints.
        files = list(dict.fromkeys(map(file_of, tests)))
        # unittest reaches a doctest through a test module, which its id does not name.
        is_indirect = "pytest" not in self._frameworks.commands and any(
            file.endswith(".py") and not is_test_code(file) for file in files
        )
        files = [] if any(map(self.member.is_within, files)) or is_indirect else files
        options = ["--assert=plain"] if warm and not is_live else []
        options += ["--color=no", f"--basetemp={self.mapping.seen(copy.folder / 'tmp')}"]
        lines = self._frameworks.lines([*map(self.member.seen, files)])
        if is_live and "pytest" in lines:
            # It is to list all the files of the suite, and collects them later.
            lines["pytest"] = self._frameworks.lines([])["pytest"]
        argv = {kind: [self._moved(word, copy) for word in line] for kind, line in lines.items()}
        argv.get("pytest", []).extend(options)
        start = self._start_message(argv)
        start.update({"files": files, "tests": tests, "warm": warm, "limits": limits, "done": done})
        if recorded:
            start["comparisons"] = self.mapping.seen(comparisons_file(copy))
            start["snapshots"] = recorded == "snapshots"
        process.send(start)
        return process

    def _start_message(self, argv: dict[str, list[str]]) -> "messages.Start":
        return {
            "argv": argv,
            "memory_mb": self.settings.memory_mb,
            "timeout": self.settings.test_timeout,
            "loop_timeout": self.settings.loop_timeout,
            "files": [],
            "tests": (),
            "warm": None,
            "limits": {},
            "done": (),
            "comparisons": "",
            "snapshots": False,
        }

    def _moved(self, text: str, copy: Copy) -> str:
        return moved(text, copy, self.mapping.seen(copy.root))

    def _spawn(self, confinement: Confinement, more: Mapping[str, str] = {}) -> Probe:
        copy = confinement.copy
        folder = copy.root / self.member.folder
        seen, log = self.mapping.seen, copy.folder / "output.log"
        inherited = inherited_variables()
        theirs = self._variables if self.settings.prefix else inherited | self._variables
        variables = {name: self._moved(value, copy) for name, value in theirs.items()} | {
            # Without bytecode, each of the many runs would compile the whole copy again.
            "PYTHONDONTWRITEBYTECODE": "",
            "PWD": seen(folder),
            "REGREEN_PROBE_PACKAGE": seen(folder),
            "REGREEN_PROBE_COPY": seen(copy.root),
            "REGREEN_PROBE_ORIGINAL": seen(copy.sources.root),
            "REGREEN_PROBE_USES": seen(self._uses_log),
            "REGREEN_PROBE_GUARDS": seen(self._guard),
            "REGREEN_PROBE_LAUNCH": str(next(self._launches)),
            **more,
        }
        command, memory = self.interpreter.command, self.settings.memory_mb
        if self.settings.prefix:
            _, variables = confinement.wrap(command, folder, variables)
            command = [*command, seen(self.copies.folder / "probe" / "supervise.py")]
            process = Probe(command, copy.sources.root, inherited, log, memory, is_wrapper=True)
            process.send({"folder": seen(folder), "variables": variables})
            return process
        variables |= self.interpreter.activated(variables.get("PATH", os.defpath))
        first = (str(copy.root / own) for own in self._first_on_path)
        path = filter(None, [str(_PROBE), *first, variables.get("PYTHONPATH")])
        variables["PYTHONPATH"] = os.pathsep.join(path)
        command = [*command, "-m", "regreen_probe"]
        command, variables = confinement.wrap(command, folder, variables)
        return Probe(command, folder, variables, log, memory)

    def theirs(self, text: str, copy: Copy) -> str:
        """With the user's paths in place of the copy's."""
        return text.replace(self.mapping.seen(copy.root), str(copy.sources.root))

    def message_of(self, failure: Failure, copy: Copy, limit: float | None = None) -> str:
        if failure.hung and not failure.message:
            return self.settings.did_not_end(limit)
        return self.theirs(failure.message, copy)

    def not_started(self, output: str) -> RegreenError:
        if self.settings.prefix:
            return RegreenError(
                f"The tests did not start through `{' '.join(self.interpreter.command)}`. Check"
                f" `test_prefix`, which must pass stdin on, and `path_mapping`.\n{output}"
            )
        self.interpreter.checked(needs_pytest=self._frameworks.needs_pytest)
        if crash := _CRASH.findall(output):
            return RegreenError(
                "pytest or one of its plugins crashed before any test ran. Run `python -m pytest`"
                " in the project for the whole traceback. It ended with:\n" + "\n".join(crash)
            )
        return RegreenError(f"The tests did not start:\n{output}")

    def drop_databases(self) -> list[str]:
        """Drop the test databases that were made on a server, and return those that are left."""
        made = self._databases
        if any(made.glob("*.json")):
            with self.copies.borrow() as copy:
                process = self._spawn(self.confinement(copy, enforces=False))
                process.send(self._start_message({"drop": []}) | {"memory_mb": 1 << 16})
                process.wait(self.settings.test_timeout)
                process.end()
        return sorted(file.stem for file in made.glob("*.json"))
