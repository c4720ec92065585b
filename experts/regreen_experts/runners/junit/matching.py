"""Finds the test that a case of a report stands for. Each tool names them in its own way."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from regreen_experts.evidence.results import file_of
from regreen_experts.runners.cargo.modules import rust_id
from regreen_experts.runners.junit.report import Case
from regreen_experts.runners.stacks import StackParser
from regreen_experts.symbols import Symbol, SymbolIndex, is_test_code
from regreen_experts.symbols.ids import join_id, test_id, test_symbol, title_pattern
from regreen_experts.symbols.languages import family_of

_CLASS_SUFFIXES = (".java", ".kt", ".scala", ".groovy")
_METHOD = re.compile(r"([\w$]+)(?:[({].*?[)}])?(?:\[(.*)\])?", re.DOTALL)
_OF_THE_CLASS = ("", "initializationError", "classMethod", "executionError")


class CaseMatcher:
    def __init__(self, index: SymbolIndex, stacks: StackParser, folder: str = "") -> None:
        """Of two files that fit a case, one in `folder` is taken."""
        self._index = index
        self._stacks = stacks
        self._folder = folder

    def placed(self, cases: Sequence[Case]) -> Iterator[tuple[str | None, Case]]:
        """Each case with its test's id. A Go test that only sums up its subtests is left out."""
        summed = {
            (case.classname, case.name[: slash.start()], case.outcome)
            for case in cases
            for slash in re.finditer("/", case.name)
        }
        for case in cases:
            test = self._test(case)
            is_go = test is not None and family_of(file_of(test)) == "go"
            if not (is_go and (case.classname, case.name, case.outcome) in summed):
                yield test, case

    def _test(self, case: Case) -> str | None:
        ways = (self._of_python, self._of_class, self._of_go, self._of_rust, self._of_script)
        return next(filter(None, (way(case) for way in ways)), None) or self._of_file(case)

    def _nearest(self, tails: Iterable[str]) -> str | None:
        files = [file for tail in tails for file in self._stacks.ending_in(tail)]
        return min(files, key=lambda file: not file.startswith(f"{self._folder}/"), default=None)

    def _of_python(self, case: Case) -> str | None:
        # pytest names a file that it could not collect in `name`.
        parts = (case.classname or case.name).split(".")
        name, _, parameters = case.name.partition("[")
        if case.classname and not name.isidentifier() and name.split(".")[-1:] == [name]:
            return None
        # The run may have started in a folder above or below the project's root.
        for start in range(len(parts)):
            for end in range(len(parts), start, -1):
                file = self._nearest(["/".join(parts[start:end]) + ".py"])
                if file and not case.classname and end == len(parts) and is_test_code(file):
                    return file
                test = "::".join([file or "", *parts[end:], name])
                if file and case.classname and test_symbol(self._index, test):
                    return test + (f"[{parameters}" if parameters else "")
        return None

    def _of_class(self, case: Case) -> str | None:
        # With display names, only the suite still has the name of the class.
        for qualified in (case.classname, *case.suites[::-1]):
            outer, *inner = qualified.split("$")
            if file := self._nearest(outer.replace(".", "/") + end for end in _CLASS_SUFFIXES):
                return self._member(file, [outer.rpartition(".")[2], *inner], case)
        return None

    def _member(self, file: str, classes: list[str], case: Case) -> str:
        if case.name in (*_OF_THE_CLASS, case.classname):
            return join_id(file, classes)
        if method := _METHOD.fullmatch(case.name):
            return join_id(file, [*classes, method[1]], method[2] or "")
        return join_id(file, [*classes, case.name.removesuffix("()")])

    @cached_property
    def _go_tests(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for symbol in self._tests("go"):
            files.setdefault(symbol.name, []).append(symbol.file)
        return files

    def _of_go(self, case: Case) -> str | None:
        name, _, subtest = case.name.partition("/")
        package = case.classname or "".join(case.suites[-1:])
        if name == "TestMain":
            # So gotestsum calls a package that did not build.
            files = [file for own in self._go_tests.values() for file in own]
        elif re.match("Test|Example|Fuzz", name):
            files = self._go_tests.get(name, [])
        else:
            return None
        file = max(files, key=lambda file: _shared_end(package, file), default=None)
        return file and (file if name == "TestMain" else join_id(file, [name], subtest))

    @cached_property
    def _crates(self) -> dict[str, str]:
        crates = {}
        for manifest in self._stacks.ending_in("Cargo.toml")[::-1]:
            text = self._index.sources.data(manifest).decode(errors="replace")
            if found := re.search(r"""(?ms)^\[package\].*?^name\s*=\s*["'](.+?)["']""", text):
                crates[found[1]] = posixpath.dirname(manifest)
        return crates

    def _of_rust(self, case: Case) -> str | None:
        crate, _, target = case.classname.partition("::")
        if crate not in self._crates:
            return None
        kind, _, name = target.rpartition("/")
        folder = {"bin": "src/bin", "example": "examples", "bench": "benches"}.get(kind, "tests")
        roots = [f"{folder}/{name}.rs", f"{folder}/{name}/main.rs", "src/main.rs"]
        roots = roots if target else ["src/lib.rs"]
        paths = (posixpath.join(self._crates[crate], root) for root in roots)
        root = next(filter(self._index.sources.exists, paths), None)
        return root and rust_id(self._index.sources, root, case.name)

    def _named_files(self, case: Case) -> list[str]:
        paths = (case.file, case.classname, *case.suites, case.name)
        return list(filter(None, (self._stacks.file(path, self._folder) for path in paths)))

    @cached_property
    def _script_tests(self) -> list[tuple[Symbol, re.Pattern[str]]]:
        return [
            (test, re.compile(" ".join(map(title_pattern, test.titles))))
            for test in self._tests("javascript")
        ]

    def _of_script(self, case: Case) -> str | None:
        name = re.sub(" [>›] ", " ", case.name)
        names = [case.name, name, " ".join([*case.suites, name]), f"{case.classname} {name}"]
        named = self._named_files(case)
        traced = {frame.file for frame in self._stacks.frames(case.text)}
        tests = [pair for pair in self._script_tests if not named or pair[0].file in named]
        fitting = [(test, own) for test, title in tests for own in names if title.fullmatch(own)]
        if not fitting:
            return None
        test, full = max(
            fitting,
            key=lambda fit: (
                fit[0].file in traced,
                " ".join(fit[0].titles) == fit[1],
                len("".join(fit[0].titles)),
            ),
        )
        return test_id(test) + ("" if " ".join(test.titles) == full else f"[{full}]")

    def _of_file(self, case: Case) -> str | None:
        traced = (frame.file for frame in self._stacks.frames(case.text))
        if named := self._named_files(case):
            is_whole = self._stacks.file(case.name, self._folder) == named[0]
            return named[0] if is_whole else join_id(named[0], case.name.split(" > "))
        return next(filter(is_test_code, traced), None)

    def _tests(self, family: str) -> Iterator[Symbol]:
        for file in self._index.files:
            if family_of(file) == family and is_test_code(file):
                yield from self._index.outline(file).tests


def _shared_end(package: str, file: str) -> tuple[int, int]:
    """How well a file's folder fits the end of an import path."""
    folders = file.split("/")[:-1]
    pairs = zip(package.split("/")[::-1], folders[::-1], strict=False)
    shared = next((at for at, (a, b) in enumerate(pairs) if a != b), len(folders))
    return shared, -len(folders)
