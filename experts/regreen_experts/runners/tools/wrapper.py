"""The far side of `test_prefix`, such as a container: a shell there starts each command.

Tools go on using this machine's paths, which are translated on the way there and back.
"""

import os
import re
import secrets
import shlex
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from urllib.parse import quote

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.git import inherited_variables
from regreen_experts.runners.confinement.layers import OF_LINUX, Far, Layer, holds
from regreen_experts.runners.confinement.zones import Zones
from regreen_experts.runners.mapping import PathMapping
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.trees import writing_in

_RUNNERS = Path(__file__).parents[1]
_ANSWER_SECONDS, _KEPT_SECONDS = 120, 30
_PART = "@regreen part"
_SURVEY = f"""
echo; echo {_PART}; test -e "$1" && echo seen
echo {_PART}; env
echo {_PART}; command -v python3 || command -v python
echo {_PART}; cat /proc/net/tcp /proc/net/tcp6 2> /dev/null
echo {_PART}; echo /proc/[0-9]*
echo {_PART}
"""
_LISTENING = re.compile(r"(?m)^\s*\d+: \w+:(\w{4}) \S+ 0A ")
# A wrapper passes on no signal, so the end of stdin ends the command's whole group. Those that have
# left the group, as a daemon does, are known by the mark among their variables.
_SUPERVISED = """
exec 3<&0 4>&1 < /dev/null
sweep='for own in $(grep -ls "$mark" /proc/[0-9]*/environ); do
    own=${own#/proc/}; kill -9 "${own%/*}"; done'
apart=$(command -v setsid)
group=$($apart sh -c 'echo $$; exec >&4 4>&-; mark=$1 sweep=$2; shift 2
    (read -r line <&3; eval "$sweep"; kill -9 -$$ || kill -9 $$) > /dev/null 2>&1 &
    exec "$@" 3<&-' sh "$mark" "$sweep" "$@")
status=$?
{ kill -9 -$group; eval "$sweep"; } 2> /dev/null
exit $status
"""

_known: dict[object, "Wrapper"] = {}
_surveying = threading.Lock()


def wrapper_for(root: Path, settings: RunnerSettings) -> "Wrapper | None":
    """To ask takes a start of the wrapper, so its answers are kept for a short while."""
    if not settings.prefix:
        return None
    if settings.sandbox:
        raise RegreenError("`sandbox` can't confine what `test_prefix` runs. Set only one.")
    key = root, settings.prefix, *settings.path_mapping.items()
    with _surveying:
        if key not in _known or time.monotonic() > _known[key].asked + _KEPT_SECONDS:
            _known[key] = Wrapper(root, settings)
        return _known[key]


class Wrapper:
    def __init__(self, root: Path, settings: RunnerSettings) -> None:
        self.root = root
        self.command = [*settings.prefix, "sh"]
        """It starts in the root, and takes a `script` on stdin, which no `ssh` can split."""
        self.title = f"`{' '.join(settings.prefix)}`"
        self.mapping = PathMapping(root, settings.path_mapping)
        self._programs: dict[tuple[str, str], bool] = {}
        with self._shared_folder() as folder:
            done = self._ask(f"set -- {shlex.quote(self.mapping.seen(folder))}{_SURVEY}")
        if len(parts := done.stdout.split(f"{_PART}\n")) != 7:
            raise RegreenError(
                f"The tests did not start through {self.title}. Check `test_prefix`, which must"
                f" pass stdin on and have `sh`.\n{done.stderr.strip()[-2000:]}".rstrip()
            )
        _, seen, env, python, ports, pids, _ = parts
        if not seen.strip():
            raise RegreenError(
                f"{self.title} does not show {folder.parent} as {self.mapping.seen(folder.parent)}."
                " `path_mapping` must say where it shows the project, as in `.: /app`."
            )
        found = re.findall(r"(?ms)^(\w+)=(.*?)\n(?=\w+=|\Z)", env)
        self.variables = {name: self.mapping.here(value) for name, value in found}
        self._python = python.strip()
        self._busy_ports = tuple(sorted({int(port, 16) for port in _LISTENING.findall(ports)}))
        self._busy_pids = tuple(map(int, re.findall(r"/proc/(\d+)", pids)))
        self.asked = time.monotonic()

    def has(self, program: str, path: str) -> bool:
        if (program, path) not in self._programs:
            command = ["/bin/sh", "-c", 'command -v "$0"', program]
            done = self.run(command, self.root, {"PATH": path})
            self._programs[program, path] = not done.returncode
        return self._programs[program, path]

    def far(self, settings: RunnerSettings) -> Far:
        layer = self._strongest if settings.confinement == "auto" else settings.confinement
        return Far(layer, self._python, self._busy_ports, self._busy_pids)

    @cached_property
    def _strongest(self) -> Layer:
        """Linux's layers are set up by a Python, so they hold only where there is one."""
        if not self._python:
            return "runtime"
        with self._shared_folder() as folder:
            crossing = Crossing(self, folder)

            def start(command: Sequence[str]) -> int:
                return self._ask(crossing.script(command, folder, {}, is_held=False)).returncode

            python, seen = self._python, self.mapping.seen
            is_held = partial(holds, python=python, parent=folder, seen=seen, start=start)
            return next(filter(is_held, OF_LINUX), "runtime")

    def run(
        self, command: Sequence[str], cwd: Path, env: Mapping[str, str]
    ) -> subprocess.CompletedProcess[str]:
        """For a quick command that needs none of Regreen's files."""
        return self._ask(Crossing(self).script(command, cwd, env, is_held=False))

    def _ask(self, script: str) -> subprocess.CompletedProcess[str]:
        try:
            done = subprocess.run(
                self.command,
                cwd=self.root,
                env=inherited_variables(),
                input=os.fsencode(f"{script}\n"),
                capture_output=True,
                timeout=_ANSWER_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise RegreenError(f"Can't start the `test_prefix` {self.title}: {error}.") from error
        said = (own.decode(errors="replace") for own in (done.stdout, done.stderr))
        return subprocess.CompletedProcess(done.args, done.returncode, *said)

    @contextmanager
    def _shared_folder(self) -> Iterator[Path]:
        parent = self.mapping.copies_folder or Path(tempfile.gettempdir())
        is_new = not parent.exists()
        with writing_in(parent):
            parent.mkdir(exist_ok=True)
            folder = Path(tempfile.mkdtemp(prefix="regreen-wrapper-", dir=parent)).resolve()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):
                if is_new:
                    parent.rmdir()


class Crossing:
    """Takes commands to the far side, and brings their output back."""

    def __init__(self, wrapper: Wrapper, folder: Path | None = None, zones: Zones = {}) -> None:  # noqa: B006
        """Both sides see the `folder`, which gets Regreen's reporters and guards.

        The `zones` are the toolchain's.
        """
        self.wrapper = wrapper
        # A new container lacks them, and confined code may not make what is above them.
        needed = (path if zone == "own" else path.parent for path, zone in zones.items())
        self._needed = sorted(set(map(Path.as_posix, needed)))
        mapping = wrapper.mapping
        there = {own: mapping.seen(own) for own in mapping.folders}
        if folder:
            there[_RUNNERS] = mapping.seen(_lent(folder))
        self._there: dict[str, str] = {}
        for path, seen in there.items():
            self._there |= dict.fromkeys((str(path), path.as_posix()), seen)
            self._there[path.as_uri()] = f"file://{quote(seen)}"
        if folder:
            # What is already spelled for the far side stays.
            self._there.setdefault(mapping.seen(folder), mapping.seen(folder))
        folders = "|".join(map(re.escape, sorted(self._there, key=len, reverse=True))) or "(?!)"
        rest = r"([\\/][^\s;\"']*)?" if os.name == "nt" else "()"
        self._paths = re.compile(rf"(?<![\w.-])({folders})(?![\w.-]){rest}")

    def _outward(self, text: str, *, is_script: bool = False) -> str:
        def there(found: re.Match[str]) -> str:
            path = self._there[found[1]] + (found[2] or "").replace("\\", "/")
            is_bare = is_script and not _is_in_quotes(text[: found.start()])
            return shlex.quote(path) if is_bare else path

        return self._paths.sub(there, text)

    def inward(self, text: str, folder: Path) -> str:
        """Only paths in this folder, since `/app` alone may be a part of a test's title."""
        seen = self.wrapper.mapping.seen(folder)
        text = text.replace(f"file://{quote(seen)}", folder.as_uri())
        return re.sub(rf"(?<![\w.-]){re.escape(seen)}", lambda _: folder.as_posix(), text)

    def script(
        self, command: Sequence[str], cwd: Path, env: Mapping[str, str], *, is_held: bool = True
    ) -> str:
        """If it `is_held`, stdin must stay open for as long as the command is to run."""
        own = {n: value for n, value in env.items() if self.wrapper.variables.get(n) != value}
        if "PATH" in own:
            own["PATH"] = ":".join(map(self._outward, own["PATH"].split(os.pathsep)))
        mark = f"REGREEN_PROBE_RUN={secrets.token_hex(16)}"
        words = ["env", mark, *(f"{name}={value}" for name, value in own.items()), *command]
        pairs = zip(["", *words], words, strict=False)
        words = [self._outward(word, is_script=before == "-c") for before, word in pairs]
        start = f"cd {shlex.quote(self._outward(str(cwd)))} || exit 125"
        if self._needed:
            start += f"; mkdir -p {shlex.join(map(self._outward, self._needed))} 2> /dev/null"
        given = f"mark={mark}; set -- {shlex.join(words)}"
        end = _SUPERVISED if is_held else 'exec "$@" < /dev/null'
        # The shell reads all of a block before it runs any, and so leaves the rest of stdin alone.
        return f"{{ {start}\n{given}\n{end}\n}}\n"


def _is_in_quotes(start: str) -> bool:
    """Whether a shell's script that starts so has a quote open."""
    try:
        shlex.split(start)
    except ValueError:
        return True
    return False


def _lent(folder: Path) -> Path:
    """A copy of the runners' files that run beside the tests."""
    lent = folder / "runners"

    def ignored(parent: str, names: list[str]) -> list[str]:
        is_inside = "inside" in Path(parent).relative_to(_RUNNERS).parts
        return [n for n in names if n == "__pycache__" or (n.endswith(".py") and not is_inside)]

    if not lent.exists():
        with writing_in(folder.parent):
            shutil.copytree(_RUNNERS, lent, ignore=ignored)
    return lent
