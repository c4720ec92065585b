"""One test process under confinement: its command, its private folders and its report."""

import itertools
import json
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
import psutil
from msgspec.structs import replace

from regreen_experts.core.patch import Patch
from regreen_experts.runners.confinement import seatbelt, views
from regreen_experts.runners.confinement.effects import adds_effects
from regreen_experts.runners.confinement.layers import GUARDED, WHOLE, Far, launched, parts_of
from regreen_experts.runners.confinement.permissions import Permissions
from regreen_experts.runners.confinement.rules import GUARD_VARIABLE, INSIDE, Act, Rules, busy_ports
from regreen_experts.runners.confinement.sandbox import confined
from regreen_experts.runners.confinement.services import Services
from regreen_experts.runners.confinement.zones import SYSTEM, Zones
from regreen_experts.runners.copies import Copy
from regreen_experts.runners.mapping import PathMapping
from regreen_experts.runners.trees import remove, writing_in

MOST_RUNS = 10
"""How often a run is made, if each shows that the tests need more than it was permitted."""

_TEMPORARY = ("TMPDIR", "TEMP", "TMP")
_DENIED = re.compile(
    r"(?i)(?<![\w/])(/[^\s:'\"]+)(?:: | \()(?:permission denied|operation not perm)"
)
_numbers = itertools.count()


class Confinement:
    def __init__(
        self,
        copy: Copy,
        permissions: Permissions,
        services: Services,
        zones: Zones,
        *,
        enforces: bool,
        mapping: PathMapping | None = None,
        far: Far | None = None,
    ) -> None:
        """Without `enforces`, the process is only watched. `zones` are its runner's.

        Behind a wrapper and with no `far`, the process sets up those layers that it finds there.
        """
        self.copy = copy
        self.layer = far.layer if far else permissions.layer
        self._mapping, self._far = mapping, far
        self.enforces = enforces
        self.version = permissions.version
        self._permissions = permissions
        self._services = services
        self._is_far = bool(permissions.settings.prefix)
        self._finds_layers = self._is_far and far is None
        self._seen = mapping.seen if mapping else str
        name = f"cell-{next(_numbers)}"
        # Beside the copy, where changed code can't replace them.
        self._rules_file = copy.folder.parent / f"{name}.rules"
        self._report = copy.folder.parent / f"{name}.report"
        self._private = copy.folder / name
        self._runner_zones = zones
        own: Zones = dict.fromkeys([*permissions.writable, copy.folder, self._report], "own")
        quiet: Zones = dict.fromkeys(permissions.read_only, "quiet")
        self._zones = SYSTEM | zones | quiet | own
        self._views: list[views.View] | None = None
        self._read = 0
        self._shared_memory: list[Path] = []

    def another(self) -> "Confinement":
        """One that enforces, for another process in the same copy."""
        return Confinement(
            self.copy,
            self._permissions,
            self._services,
            self._runner_zones,
            enforces=True,
            mapping=self._mapping,
            far=self._far,
        )

    @property
    def is_outdated(self) -> bool:
        """Whether more is permitted now than its process can have."""
        is_held = self.enforces and self.layer not in ("sandbox", "off")
        return is_held and self.version != self._permissions.version

    def wrap(
        self,
        command: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        *,
        zones: Zones = {},  # noqa: B006
        downloads: bool = False,
    ) -> tuple[list[str], dict[str, str]]:
        """The command and the variables to start."""
        if self.layer == "sandbox":
            return confined(command, self.copy, cwd, env), dict(env)
        if self.layer == "off":
            return list(command), dict(env)
        with writing_in(self.copy.folder.parents[1]):
            rules = replace(self._rules(self._zones | zones), downloads=downloads)
            self._rules_file.write_bytes(msgspec.json.encode(rules))
            self._report.touch()
        env = {**env, **self._variables(env)}
        if rules.layers and not self._finds_layers and (self.enforces or "seccomp" in rules.layers):
            python = self._far.python if self._far else sys.executable
            return launched(command, self._rules_file, python), env
        if self.layer == "sandbox-exec" and self.enforces and not self._is_far:
            return seatbelt.wrapped(command, rules), env
        return list(command), env

    def wrap_kept(
        self, command: Sequence[str], cwd: Path, env: Mapping[str, str]
    ) -> tuple[list[str], dict[str, str]]:
        """As `wrap`, for a process that runs only the user's own code and is never reviewed."""
        if self.layer in ("sandbox", "off"):
            return self.wrap(command, cwd, env)
        with writing_in(self.copy.folder.parents[1]):
            self.copy.temporary.mkdir(exist_ok=True)
        return list(command), {**env, **dict.fromkeys(_TEMPORARY, str(self.copy.temporary))}

    def _rules(self, zones: Zones) -> Rules:
        permissions = self._permissions
        own = [path for path, zone in zones.items() if zone == "own"]
        self.copy.temporary.mkdir(exist_ok=True)
        if self._views is None:
            paths = permissions.copied if self.enforces else []
            lay = views.mounted if paths and permissions.mounts else views.in_new_home
            self._views = lay(paths, own, self._private) if paths else []
        mounts = self._views if self._views and permissions.mounts else []
        for view in mounts:
            read_only: Zones = {view.folder / name: "outside" for name in view.read_only}
            zones = read_only | zones | {view.folder: "private"}
        layers = parts_of(self.layer)
        if self._finds_layers and permissions.settings.confinement == "auto":
            layers = ("landlock", "seccomp")
        is_blind = self.layer in GUARDED and not self._is_far
        busy = (busy_ports(), tuple(psutil.pids())) if is_blind else ((), ())
        if self._far and self.layer in GUARDED:
            busy = self._far.busy_ports, self._far.busy_pids
        is_whole = self.layer in WHOLE and not self._finds_layers
        return Rules(
            self.enforces,
            {self._seen(path): zone for path, zone in zones.items()},
            self._seen(self._report),
            layers,
            self._is_far,
            tuple(map(views.as_mount, mounts)),
            tuple(permissions.services),
            permissions.any_service,
            tuple(permissions.aimed),
            programs=None if is_whole else (*permissions.programs,),
            busy_ports=busy[0],
            busy_pids=busy[1],
        )

    def temporary_folder(self) -> dict[str, str]:
        """The variables that name the copy's own."""
        self.copy.temporary.mkdir(exist_ok=True)
        return dict.fromkeys(_TEMPORARY, self._seen(self.copy.temporary))

    def _variables(self, env: Mapping[str, str]) -> dict[str, str]:
        temporary, variables = self._seen(self.copy.temporary), self.temporary_folder()
        if self._finds_layers:
            return variables | {GUARD_VARIABLE: self._seen(self._rules_file)}
        # The JVM takes neither folder from those variables.
        java = [f'"-Djava.io.tmpdir={temporary}"', "-XX:-UsePerfData"]
        if self._views and not self._permissions.mounts:
            variables |= views.moved_home(env, self._views[0].copy)
            java.append(f'"-Duser.home={self._views[0].copy}"')
        more = {"JAVA_TOOL_OPTIONS": java, "GRADLE_OPTS": ["-Dorg.gradle.daemon=false"]}
        if self.layer in GUARDED:
            variables[GUARD_VARIABLE] = str(self._rules_file)
            guard = json.dumps(str(INSIDE / "guard.cjs"), ensure_ascii=False)
            more["NODE_OPTIONS"] = ["--require", guard]
        return variables | {
            name: " ".join([env.get(name, ""), *words]).strip() for name, words in more.items()
        }

    def restore(self) -> None:
        """Undo what changed code did to the private folders."""
        with writing_in(self.copy.folder.parents[1]):
            self.copy.temporary.mkdir(exist_ok=True)
            for view in self._views or ():
                view.restore()

    def review(self, patch: Patch | None, errors: Iterable[str] = ()) -> tuple[str, ...]:
        """Take in what the process has done since the last review, and tell what fails its code.

        With no patch it ran the session's own code, which shows what the tests need.
        `errors` are those of its failures.
        """
        acts = [act for act in self._acts() if self._is_far or _is_possible(act)]
        self._services.catch_up()
        self._shared_memory += (Path(act.target) for act in acts if act.act == "share")
        if patch is not None:
            self._clear_shared_memory()
        if self.is_outdated:
            # It runs again, and may be denied less.
            return ()
        if self.enforces and self.layer in ("landlock", "sandbox-exec"):
            # These report nothing, and only Python and Node.js have a guard that does.
            paths = map(os.path.realpath, _DENIED.findall("\n".join(errors)))
            acts += (Act("write", path, 0, False) for path in paths)
        if patch is not None:
            is_added = bool(acts) and adds_effects(patch)
            return tuple(map(str, self._permissions.judge(acts, adds_effects=is_added)))
        for act in acts:
            if act.act in ("connect", "knock", "send"):
                self._services.add(act)
        if self.copy.sources.is_altered:
            self._permissions.judge(acts, adds_effects=False)
        else:
            self._permissions.learn(acts)
        return ()

    def refused(self) -> list[Act]:
        """What the process was denied, for one whose needs are never to be permitted."""
        return [act for act in self._acts() if not act.allowed]

    def _acts(self) -> list[Act]:
        with suppress(FileNotFoundError), self._report.open("rb") as report:
            report.seek(self._read)
            lines, end, _ = report.read().rpartition(b"\n")
            self._read += len(lines + end)
            return msgspec.json.Decoder(Act).decode_lines(lines)
        return []

    def _clear_shared_memory(self) -> None:
        while self._shared_memory and not self._is_far:
            remove(self._shared_memory.pop())

    def close(self) -> None:
        self._clear_shared_memory()
        for path in (self._rules_file, self._report, self._private):
            remove(path)


def _is_possible(act: Act) -> bool:
    """Tests of error handling write where the user can't, and a private copy would let them."""
    if act.act not in ("write", "remove"):
        return True
    is_there = act.act == "write" and os.path.lexists(act.target)
    place = act.target if is_there else os.path.dirname(act.target)
    return os.access(place, os.W_OK) or not os.path.exists(place)
