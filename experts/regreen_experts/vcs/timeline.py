"""The changes to one definition or file, newest first, through renames and moves."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache

from msgspec import Struct

from regreen_experts.core.sources import split_lines
from regreen_experts.symbols import Symbol, SymbolIndex
from regreen_experts.symbols.rows import Statement, Words, statements
from regreen_experts.vcs.git import FileCommit
from regreen_experts.vcs.history import History, counterpart

UNCOMMITTED = FileCommit("", "HEAD", "", -1)
_AT_ONCE = 25
_MOST_NAMESAKES = 20


class Code(Struct, frozen=True):
    """A definition in one version of the project; with no symbol, the whole file."""

    index: SymbolIndex
    file: str
    symbol: Symbol | None = None

    @property
    def name(self) -> str:
        return self.symbol.name if self.symbol else self.file

    @property
    def text(self) -> str:
        if self.symbol:
            return self.index.text(self.symbol)
        return self.index.sources.read(self.file) if self.index.sources.exists(self.file) else ""

    @property
    def statements(self) -> tuple[Statement, ...]:
        if self.symbol is None:
            return statements(self.file, self.text, 1, self.text.count("\n") + 1)
        whole = self.index.sources.read(self.file)
        return statements(self.file, whole, self.symbol.line, self.symbol.end_line)

    @property
    def rows(self) -> list[Words]:
        return [statement.words for statement in self.statements]

    def within(self, index: SymbolIndex) -> "Code | None":
        """The same definition, under the same name, in another version."""
        if self.symbol is None:
            return Code(index, self.file)
        symbol = counterpart(self.index, self.symbol, index)
        return Code(index, self.file, symbol) if symbol else None


class Step(Struct, frozen=True):
    commit: FileCommit
    before: Code | None
    """None if this step added it."""
    after: Code

    @property
    def change(self) -> str:
        return f"commit {self.commit.title}" if self.commit.id else "your uncommitted change"


class Timeline:
    def __init__(self, history: History) -> None:
        self._history = history
        self._git = history.git

    def steps(self, code: Code, since: str = "") -> Iterator[Step]:
        """Those that `since` does not hold. One that only formats a definition is left out."""
        first = self._step(UNCOMMITTED, code)
        yield from filter(_is_real, [first])
        known, until = first.before, "HEAD"
        while known is not None:
            file, commits = known.file, self._git.touching(known.file, since, until)
            for at, commit in enumerate(commits):
                if at % _AT_ONCE == 0:
                    few = commits[at : at + _AT_ONCE]
                    self._git.fetch([(own, file) for c in few for own in (c.id, c.parent) if own])
                if self._is_untouched(known, commit):
                    continue
                version = self._history.version(commit.id, file)
                if version is None or (after := known.within(version)) is None:
                    continue
                step = self._step(commit, after)
                yield from filter(_is_real, [step])
                known, until = step.before, commit.parent
                if known is None or known.file != file:
                    break
            else:
                return

    def _is_untouched(self, code: Code, commit: FileCommit) -> bool:
        """Most commits leave a definition among the same lines, which spares parsing them."""
        if code.symbol is None or not commit.parent:
            return False
        around, is_last = _surroundings(code)
        blobs = [self._git.blob(own, code.file) or b"" for own in (commit.id, commit.parent)]
        return all(blob.endswith(around) if is_last else around in blob for blob in blobs)

    def _step(self, commit: FileCommit, after: Code) -> Step:
        earlier = self._history.version(commit.parent, after.file) if commit.parent else None
        before = after.within(earlier) if earlier else None
        if before is None and after.symbol and commit.parent:
            before = (earlier and _renamed(after, earlier)) or self._moved(commit, after)
        return Step(commit, before, after)

    def _moved(self, commit: FileCommit, code: Code) -> Code | None:
        assert code.symbol is not None
        name, suffix = code.symbol.short_name, code.file.rpartition(".")[2]
        files = self._git.files_with(commit.parent, name, f"*.{suffix}")
        found = []
        for file in [file for file in files if file != code.file][:_MOST_NAMESAKES]:
            earlier = self._history.version(commit.parent, file)
            later = self._history.version(commit.id, file) if commit.id else code.index
            kept = {own.name for own in later.outline(file).symbols} if later else set()
            found += [
                Code(earlier, file, own)
                for own in (earlier.outline(file).symbols if earlier else ())
                if earlier and own.short_name == name and own.name not in kept
            ]
        return _likest(code, found, 0.3)


@lru_cache(maxsize=1)
def _surroundings(code: Code) -> tuple[bytes, bool]:
    """A definition with the line above and the next below, and whether it ends its file."""
    assert code.symbol is not None
    lines, end = split_lines(code.index.sources.read(code.file)), code.symbol.end_line
    last = next((at + 1 for at in range(end, len(lines)) if lines[at].strip()), None)
    return "".join(lines[max(0, code.symbol.line - 2) : last]).encode(), last is None


def _renamed(code: Code, earlier: SymbolIndex) -> Code | None:
    kept = {own.name for own in code.index.outline(code.file).symbols}
    gone = [
        Code(earlier, code.file, own)
        for own in earlier.outline(code.file).symbols
        if own.name not in kept and code.symbol and own.kind == code.symbol.kind
    ]
    return _likest(code, gone, 0.6)


def _likest(code: Code, others: list[Code], least: float) -> Code | None:
    def likeness(other: Code) -> float:
        one, two = (re.findall(r"\w+|\S", each.text) for each in (code, other))
        return SequenceMatcher(None, one, two, autojunk=False).ratio()

    best = max(others, key=likeness, default=None)
    return best if best is not None and likeness(best) >= least else None


def _is_real(step: Step) -> bool:
    if step.before is None:
        return True
    if step.before.text == step.after.text:
        return False
    # To parse each version of a whole file would take long, and its callers need no more.
    return step.after.symbol is None or step.before.rows != step.after.rows
