"""The test files that are likely to reach an edit, by their names and words, where no map tells."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.runners.pytest.members import ROOT, Member

_MOST, _LEAST_SHARE = 8, 0.55
_TEST = re.compile(r"def (test\w*)")
_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{3,}(?![a-z])")
_COMMON = frozenset({"test", "tests", "py", "get", "init", "call"})


def words_of(text: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in _WORD.findall(text)} - _COMMON


class Guesses:
    def __init__(self, member: Member = ROOT) -> None:
        self._member = member
        self._texts: dict[str, str] = {}
        self._entries: object = None
        self._files: list[str] = []
        self._by_module: dict[str, dict[str, float]] = {}

    def forget(self, files: Collection[str]) -> None:
        if [file for file in files if self._texts.pop(file, None) is not None]:
            self._by_module = {}

    def files_for(self, sources: Sources, file: str, names: Sequence[str] = ()) -> dict[str, float]:
        """The best few, each with a weight of at most 1. `names` are those of the edited code."""
        if sources.entries is not self._entries:
            self._entries, self._by_module = sources.entries, {}
            self._files = self._member.test_files(sources)
        if file not in self._by_module:
            self._by_module[file] = {own: self._weight(sources, own, file) for own in self._files}
        weights = dict(self._by_module[file])
        for name in (name for name in names if not name.startswith("__")):
            naming = [own for own in weights if name in self._text(sources, own)]
            for own in naming:
                weights[own] += 4 / len(naming) ** 0.25
        best = sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST]
        shares = {own: weights[own] / weights[best[0]] for own in best if weights[own]}
        return {own: share**4 for own, share in shares.items() if share >= _LEAST_SHARE}

    def tests_naming(self, file: str, names: Sequence[str]) -> set[str]:
        """The short names of those tests of a file whose text holds one of these names."""
        _, *parts = _TEST.split(self._texts.get(file, ""))
        naming = re.compile(rf"\b({'|'.join(names)})\b").search
        tests = zip(parts[::2], parts[1::2], strict=True)
        return {name for name, text in tests if names and naming(text)}

    def _weight(self, sources: Sources, test_file: str, file: str) -> float:
        path, test = PurePosixPath(file), PurePosixPath(test_file)
        module = path.parent if path.stem == "__init__" else path.with_suffix("")
        stems = {word[:6] for word in words_of(module.name)}
        named = {word[:6] for word in words_of(f"{test.parent.name} {test.stem}")}
        shared = len(set(path.parents).intersection(test.parents)) / len(path.parents)
        text, dotted = self._text(sources, test_file), ".".join(module.parts[-2:])
        is_imported = dotted in text or f"import {module.name}" in text
        is_imported |= f"from {module.name} " in text or (
            path.suffix != ".py" and path.name in text
        )
        is_namesake = test.stem in (f"test_{module.name}", f"{module.name}_test")
        is_namesake |= test.parent.name == module.name and test.stem in ("test", "tests")
        return 2 * bool(stems & named) + 2 * is_namesake + 2 * is_imported + shared**2

    def _text(self, sources: Sources, file: str) -> str:
        if file not in self._texts:
            self._texts[file] = ""
            with suppress(RegreenError):
                self._texts[file] = sources.read(file)
        return self._texts[file]
