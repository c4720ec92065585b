"""What Maven and Gradle share: they are slow to start, so a `WarmJvm` screens for them."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence

from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import file_of
from regreen_experts.runners.junit.warm import WarmJvm
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.run_context import RunContext
from regreen_experts.runners.tools.tool import Interruption, Linker, Tool, Toolchain
from regreen_experts.symbols import SymbolIndex
from regreen_experts.symbols.ids import split_id, test_symbol

_MOST_ERRORS = 5
_PARAMETERS = re.compile(r"RunWith\([\w.\s]*Param")


def _declared(folder: str, texts: Mapping[str, str]) -> set[str]:
    """The Java packages of a project's files. The unnamed one counts as used by all."""
    found = (re.search(r"(?m)^\s*package\s+([\w.]+)", text) for text in texts.values())
    return {own[1] for own in found if own} or {""}


def _used(folder: str, texts: Mapping[str, str]) -> set[str]:
    names = {
        name for text in texts.values() for name in re.findall(r"\b[a-z]\w*(?:\.[\w*]+)+", text)
    }
    above = {name[: dot.start()] for name in names for dot in re.finditer(r"\.", name)}
    return above | _declared(folder, texts) | {""}


JVM = Toolchain(
    family="java",
    kinds=(),
    find=lambda sources, settings, builds: (),
    not_found="There is no pom.xml or build.gradle above it",
    suffixes=(".kt", ".scala", ".groovy"),
    more_tests=r"src/test/.*\.(kt|scala|groovy)$",
    reports_classes=True,
    linker=Linker(_declared, _used),
    started_by=r"""["'`](java|mvn|gradle)["'` ]|\w\.jar\b""",
)


def is_single_method(index: SymbolIndex, test: str) -> bool:
    """Whether a pattern for its method selects a test. If not, its whole class must run.

    JUnit 4 adds a case's title to the name, and no pattern matches every character of one.
    """
    file, names, case = split_id(test)
    symbol = test_symbol(index, test) if names else None
    has_titles = (case and not case.isdigit()) or _PARAMETERS.search(index.read(file))
    return symbol is not None and symbol.kind == "function" and not has_titles


class JvmTool(Tool):
    family = "java"

    def __init__(self, sources: Sources, folder: str, settings: RunnerSettings) -> None:
        super().__init__(sources, folder, settings)
        self._warm: dict[str, WarmJvm] = {}
        self._exceptions: dict[str, str] = {}
        """Of the tests that fail on the unchanged code."""

    @abstractmethod
    def _build(self, context: RunContext, tests: Sequence[str]) -> Interruption | None:
        """As `run`, with the build tool itself."""

    def run(self, context: RunContext, tests: Sequence[str]) -> Interruption | None:
        if not (context.is_screening and tests):
            return self._build(context, tests)
        left = []
        for module in {self.part_of(file_of(test)) for test in tests}:
            own = [test for test in tests if self.part_of(file_of(test)) == module]
            warm = self._warm.get(module)
            left += [] if warm and warm.screen(context, own, self._exceptions) else own
        return self._build(context, left) if left else None

    def close(self) -> None:
        for warm in self._warm.values():
            warm.close()

    def _learn(self, context: RunContext, class_paths: Iterable[tuple[str, str]]) -> None:
        """From a build of the unchanged code, with the class path of each module's tests."""
        if context.patch.changes:
            return
        self._exceptions |= {test: own.exception for test, own in context.tally.reasons.items()}
        for module, class_path in class_paths:
            # Behind a wrapper, the class path names files that are not here.
            if not context.crossing and module not in self._warm:
                self._warm[module] = WarmJvm(context, module, class_path)

    def _add_errors(
        self, context: RunContext, tests: Sequence[str], found: Iterable[tuple[str, str, str]]
    ) -> bool:
        """Each is a path, a line and the compiler's words. Gives whether one is the project's."""
        errors: dict[tuple[str, int], str] = {}
        for path, line, text in found:
            if file := context.stacks.file(path, self.folder):
                errors.setdefault((file, int(line)), f"{file}:{line}: {text}")
        if errors:
            place = context.stacks.frame(*next(iter(errors)))
            message = "\n".join(list(errors.values())[:_MOST_ERRORS])
            suite, named = context.test_files(""), set(map(file_of, tests))
            files = [file for file in suite if not context.tally.has(file)]
            apart = [[file] for file in sorted(named.difference(suite))]
            for own in [*filter(None, [files]), *apart] or [[place.file]]:
                context.tally.add_unbuilt(own, message, place)
        return bool(errors)
