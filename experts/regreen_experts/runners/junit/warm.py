"""Screens edits in a JVM that stays up, since each start of a build takes seconds.

It is used only where it agrees with the build on the unchanged code, and never for a verdict.
"""

import os
import re
import shutil
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Literal, TypedDict

from regreen_experts.evidence.results import function_id
from regreen_experts.runners.confinement.per_process import Confinement
from regreen_experts.runners.junit.matching import CaseMatcher
from regreen_experts.runners.junit.report import Case
from regreen_experts.runners.process import Ending, Process
from regreen_experts.runners.tools.run_context import ProgressPatterns, RunContext
from regreen_experts.runners.tools.tally import FailureReason
from regreen_experts.symbols.ids import split_id, test_symbol

_SOURCES = Path(__file__).with_name("warm_jvm")
# Surefire adds these jars by itself, so they lie beside those that the project names.
_COMPANIONS = (
    ("junit-jupiter-api", "junit-jupiter-engine"),
    ("junit-platform-commons", "junit-platform-engine"),
    ("junit-platform-commons", "junit-platform-launcher"),
)
_Results = dict[str, str]
"""For each test that ran, its exception's name; empty if it passed."""


class _Reply(TypedDict):
    """As `Warm.java` writes it. Only a result has more than its event."""

    event: Literal["result", "finished", "unbuilt"]
    name: str
    owner: str
    exception: str


class WarmJvm:
    """For the tests of one module."""

    def __init__(self, context: RunContext, module: str, class_path: str) -> None:
        """`context` has just built the unchanged code."""
        self._module = module
        self._root = context.copy.root
        self._folder = Path(mkdtemp(dir=context.copy.folder))
        self._process: Process[object, _Reply] | None = None
        self._confinement: Confinement | None = None
        self._is_compiled: bool | None = None
        self._seconds: dict[tuple[str, ...], float | None] = {}
        """By the tests and files of a request. None where it disagrees with the build."""
        path = list(filter(None, class_path.split(os.pathsep)))
        own = [Path(entry) for entry in path if Path(entry).is_relative_to(self._root)]
        # The build will put candidates over these.
        self._classes = [
            _copied(entry, self._folder / f"classes-{at}{entry.suffix}")
            for at, entry in enumerate(own)
            if entry.exists()
        ]
        jars = [entry for entry in path if os.path.isfile(entry) and Path(entry) not in own]
        more = (jar.replace(has, needs) for jar in jars for has, needs in _COMPANIONS)
        self._jars = list(dict.fromkeys([*jars, *filter(os.path.isfile, more)]))

    def screen(
        self, context: RunContext, tests: Sequence[str], expected: Mapping[str, str]
    ) -> bool:
        """Add the tests' results to the tally, unless only the build can tell them."""
        files = [change.file for change in context.patch.changes]
        is_usable = context.copy.root == self._root and self._folder.is_dir()
        if not is_usable or not _can_swap(context, tests) or not self._compile(context):
            return False
        key = (*sorted(set(map(function_id, tests))), *files)
        if key not in self._seconds:
            self._seconds[key] = self._rehearse(context, tests, expected)
        if (seconds := self._seconds[key]) is None:
            return False
        # A JVM that was killed must warm up again.
        slowest = max(own or 0 for own in self._seconds.values())
        seconds = 2 + 3 * seconds if self._process else max(2 + 3 * slowest, context.limits.testing)
        results = self._ask(context, tests, [self._root / file for file in files], seconds)
        for test, exception in results.items():
            context.tally.add(test, FailureReason(exception, "") if exception else "passed")
        return True

    def _rehearse(
        self, context: RunContext, tests: Sequence[str], expected: Mapping[str, str]
    ) -> float | None:
        """How long the unchanged files take, if the tests then end as they do in the build."""
        started = time.monotonic()
        with TemporaryDirectory(dir=self._folder) as folder:
            sources = []
            for at, change in enumerate(context.patch.changes):
                sources.append(Path(folder, str(at), Path(change.file).name))
                sources[-1].parent.mkdir()
                sources[-1].write_text(change.before or "", "utf-8")
            results = self._ask(context, tests, sources, 10 + context.limits.testing)
        agrees = all(results.get(test) == expected.get(test, "") for test in tests)
        return time.monotonic() - started if agrees else None

    def _ask(
        self, context: RunContext, tests: Sequence[str], sources: list[Path], seconds: float
    ) -> _Results:
        """Empty if the code does not compile, hangs or takes the JVM down."""
        if self._confinement and self._confinement.is_outdated:
            self.close()
        process = self._process = self._process or self._start(context)
        assert self._confinement is not None
        self._confinement.restore()
        cases = []
        reply: _Reply | Ending = {"event": "exited"}
        built = mkdtemp(dir=self._folder)
        try:
            lines = [built, "\t".join(map(str, sources)), *_classes(context, tests)]
            (self._folder / "request").write_text("\n".join(lines) + "\n", "utf-8")
            process.send({})
            while (reply := process.receive(context.job, seconds))["event"] == "result":
                cases.append(Case(reply["name"], reply["owner"], exception=reply["exception"]))
        finally:
            self._confinement.review(context.patch)
            if reply["event"] not in ("finished", "unbuilt"):
                self.close()
            shutil.rmtree(built, ignore_errors=True)
        if reply["event"] != "finished":
            return {}
        placed = CaseMatcher(context.index, context.stacks, self._module).placed(cases)
        return {test: case.exception.rpartition(".")[2] for test, case in placed if test}

    def _compile(self, context: RunContext) -> bool:
        if self._is_compiled is None:
            has_platform = any("junit-platform-launcher" in jar for jar in self._jars)
            sources = ["Warm.java", "Platform.java" if has_platform else "JUnit4.java"]
            command = [_program(context, "javac"), "-J-XX:TieredStopAtLevel=1", "-proc:none"]
            command += ["-d", str(self._folder), *(str(_SOURCES / name) for name in sources)]
            env = {"CLASSPATH": os.pathsep.join(self._jars)}
            is_possible = bool(self._classes and command[0] and _program(context, "java"))
            self._is_compiled = (
                is_possible and not context.execute(command, "", ProgressPatterns(), env).status
            )
        return self._is_compiled

    def _start(self, context: RunContext) -> Process[object, _Reply]:
        cwd, memory = self._root / self._module, context.limits.memory_mb
        options = ["-ea", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", f"-Xmx{memory // 2}m"]
        arguments = [f"-Dbasedir={cwd}", "Warm", str(self._folder / "request"), *self._classes]
        env = {**context.env, "CLASSPATH": os.pathsep.join([str(self._folder), *self._jars])}
        env["PWD"] = str(cwd)
        # It outlives this run, and so is confined apart from it.
        self._confinement = context.confinement.another()
        command = [_program(context, "java"), *options, *arguments]
        command, env = self._confinement.wrap(command, cwd, env)
        return Process(command, cwd, env, self._folder / "output.log", memory)

    def close(self) -> None:
        if self._process:
            self._process.end()
        if self._confinement:
            self._confinement.close()
        self._process = self._confinement = None


def _copied(entry: Path, place: Path) -> str:
    return str(shutil.copytree(entry, place) if entry.is_dir() else shutil.copyfile(entry, place))


def _program(context: RunContext, name: str) -> str:
    home = context.env.get("JAVA_HOME")
    return shutil.which(name, path=os.path.join(home, "bin") if home else context.env["PATH"]) or ""


def _can_swap(context: RunContext, tests: Sequence[str]) -> bool:
    """Whether the tests are methods, and no constant changes that other classes have copied."""
    symbols = (test_symbol(context.index, test) for test in tests)
    return all(symbol and symbol.kind == "function" for symbol in symbols) and all(
        change.file.endswith(".java") and _constants(change.before) == _constants(change.after)
        for change in context.patch.changes
    )


def _constants(text: str | None) -> list[str] | None:
    shared = r"(?m)^(?!.*\bprivate\b).*\b(?:static\s+final|final\s+static)\b[^;({]*=[^;]*"
    return None if text is None else re.findall(shared, text)


def _classes(context: RunContext, tests: Sequence[str]) -> list[str]:
    methods = defaultdict(set)
    for file, names, _ in map(split_id, tests):
        package = re.search(r"(?m)^\s*package\s+([\w.]+)", context.index.sources.read(file))
        methods[(f"{package[1]}." if package else "") + "$".join(names[:-1])].add(names[-1])
    return ["\t".join([owner, *sorted(own)]) for owner, own in methods.items()]
