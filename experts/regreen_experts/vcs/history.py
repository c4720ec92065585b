"""What the user changed lately, from git."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources, line_end, repository_root, split_lines
from regreen_experts.symbols import Symbol, SymbolIndex, language_of, parse, tokens
from regreen_experts.vcs.git import Git
from regreen_experts.vcs.historical_sources import HistoricalSources

_RECENT_COMMITS = 8
_MOST_COMMITS_SINCE = 50


class Revision(Struct, frozen=True):
    """A symbol as it was before its latest change."""

    text: str
    """Empty if the change added it."""
    commit: str
    """The commit that changed it, with its subject; empty for an uncommitted change."""
    age: int = 0
    """How many commits back it is; 0 if it is known to have come after the tests last passed."""

    @property
    def change(self) -> str:
        return f"commit {self.commit}" if self.commit else "your uncommitted change"


def code_of(file: str, text: str) -> list[str]:
    """The tokens of some code, leaving out docstrings."""
    language = language_of(file)
    words = tokens(language, text) if language else text.split()
    return [
        word
        for before, word in zip([":", *words], words, strict=False)
        if not (before == ":" and word.lstrip("rR").startswith(('"""', "'''")))
    ]


def counterpart(index: SymbolIndex, symbol: Symbol, other: SymbolIndex) -> Symbol | None:
    """The same symbol in another version. A property and its setter share a name."""
    ours, theirs = (
        [each for each in version.outline(symbol.file).symbols if each.name == symbol.name]
        for version in (index, other)
    )
    if len(ours) == len(theirs) and symbol in ours:
        return theirs[ours.index(symbol)]
    return theirs[-1] if theirs else None


class History:
    def __init__(self, index: SymbolIndex) -> None:
        self._index = index
        self.git = Git(index.sources.root)
        self.git.exists &= not isinstance(index.sources, HistoricalSources)
        self.in_git = self.git.exists
        self.version = cache(self._version_of)
        self._log = cache(self.git.log)

    def before(self, symbol: Symbol) -> Revision | None:
        """The symbol before the uncommitted changes to it or, with none, before the last commit."""
        now = shape_of(symbol.file, self._index.text(symbol))
        self.git.fetch([(commit, symbol.file) for commit in ("HEAD", "HEAD~")])
        for commit in ("HEAD", "HEAD~"):
            earlier = self.version(commit, symbol.file)
            old = counterpart(self._index, symbol, earlier) if earlier else None
            if earlier is None or old is None:
                return None
            if shape_of(symbol.file, earlier.text(old)) != now:
                return Revision(earlier.text(old), "" if commit == "HEAD" else self.git.title())
        return None

    def changes(self, symbols: Sequence[Symbol], since: str = "") -> dict[Symbol, Revision]:
        """The latest change to each symbol: uncommitted, or in a commit after `since`.

        Without `since`, or if git has lost that commit, the last few commits count.
        """
        commits = self._log(since, _MOST_COMMITS_SINCE) if since else None
        known = commits is not None
        commits = self._log("", _RECENT_COMMITS) if commits is None else commits
        if commits is None:
            return {}
        steps: list[tuple[str, str, frozenset[str] | None, int]] = [("HEAD", "", None, 0)]
        for age, commit in enumerate(commits, 1):
            steps.append((commit.parent, commit.title, commit.files, 0 if known else age))
        files = {symbol.file for symbol in symbols if self.is_versioned(symbol.file)}
        self.git.fetch(
            [(at, file) for at, _, own, _ in steps for file in files if own is None or file in own]
        )
        found = {}
        for symbol in (symbol for symbol in symbols if symbol.file in files):
            for parent, title, touched, age in steps:
                if touched is None or symbol.file in touched:
                    text = self._differing(symbol, self.version(parent, symbol.file))
                    if text is not None:
                        found[symbol] = Revision(text, title, age)
                        break
        return found

    def is_versioned(self, file: str) -> bool:
        """Neither ignored, nor in a repository of its own."""
        sources = self._index.sources
        top = repository_root((sources.root / file).parent)
        is_ignored = sources.entries.get(file, file not in sources.buffers)
        return not is_ignored and top == repository_root(sources.root)

    def differs(self, commit: str, file: str) -> bool:
        """Whether a file is not what it was at a commit, apart from its line ends."""
        old = self.git.blob(commit, file)
        try:
            return old is None or old.splitlines() != self._index.sources.data(file).splitlines()
        except RegreenError:
            return False

    def _differing(self, symbol: Symbol, earlier: SymbolIndex | None) -> str | None:
        """Its earlier text, which is empty if it is new; None if its code is the same."""
        if earlier is None:
            return ""
        file = symbol.file
        lines, whole = _lines(self._index.sources.read(file)), earlier.sources.read(file)
        # Most symbols stand unchanged among the same lines, which spares parsing.
        last = next((n for n in range(symbol.end_line, len(lines)) if lines[n].strip()), None)
        around = "".join(lines[max(0, symbol.line - 2) : None if last is None else last + 1])
        if whole.endswith(around) if last is None else around in whole:
            return None
        text = "".join(lines[symbol.line - 1 : symbol.end_line])
        olds = [earlier.text(s) for s in earlier.outline(file).symbols if s.name == symbol.name]
        if not olds:
            return None if re.search(rf"(?m)^{re.escape(text.rstrip())}\s*$", whole) else ""
        if any(shape_of(file, old) == shape_of(file, text) for old in olds):
            return None
        return max(olds, key=lambda old: SequenceMatcher(None, old, text).quick_ratio())

    def _version_of(self, commit: str, file: str) -> SymbolIndex | None:
        sources, data = self._index.sources, self.git.blob(commit, file)
        if data is None:
            return None
        try:
            text = sources.decode(file, data)
            # git may store other line ends than it checks out.
            end = line_end(sources.read(file) if sources.exists(file) else text)
        except RegreenError:
            return None
        text = re.sub(r"\r\n|\r|\n", end, text) if "\r" in text + end else text
        ending = "" if text.endswith(end) else end
        return SymbolIndex(Sources(sources.root, {file: text + ending}))


_lines = lru_cache(maxsize=8)(split_lines)


def shape_of(file: str, text: str) -> object:
    """The code, and where each block ends, which the tokens leave out."""
    language = language_of(file)
    stack = [parse(language, text).root_node] if language else []
    blocks = []
    while stack:
        node = stack.pop()
        stack += node.named_children
        if node.type == "block":
            blocks.append(sum(not own.is_extra and own.type != "string" for own in node.children))
    return code_of(file, text), blocks
