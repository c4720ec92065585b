"""Whether the user's own work brought in a word, which is then not the environment's doing."""

import re
from functools import cache

from regreen_experts.context.context import Context
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Change
from regreen_experts.core.sources import split_lines
from regreen_experts.evidence.results import Frame
from regreen_experts.symbols import language_of


def word_pattern(word: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w$]){re.escape(word)}(?![\w$])")


def line_at(context: Context, frame: Frame) -> str:
    return "".join(split_lines(context.index.read(frame.file))[frame.line - 1 : frame.line])


class Authorship:
    """Without a commit to compare with, nothing counts as new."""

    def __init__(self, context: Context) -> None:
        self._index, self._history = context.index, context.history
        self._head = cache(self._history.git.head)

    def committed(self, file: str, commit: str = "HEAD") -> str:
        """A file's text at a commit."""
        if not (self._head() and self._history.is_versioned(file)):
            return self._index.read(file)
        earlier = self._history.version(commit, file)
        return earlier.read(file) if earlier else ""

    def is_added(self, file: str) -> bool:
        """Whether the uncommitted work made the file."""
        is_known = bool(self._head()) and self._history.is_versioned(file)
        return is_known and self._history.git.blob("HEAD", file) is None

    def is_edited(self, file: str) -> bool:
        return self.committed(file).splitlines() != self._index.read(file).splitlines()

    def is_ignored(self, file: str) -> bool:
        """Whether git would ignore it, if it were there."""
        try:
            return self._history.in_git and bool(self._history.git.ask("check-ignore", "--", file))
        except RegreenError:
            return False

    def is_new(self, file: str, word: str) -> bool:
        """Whether the uncommitted work wrote a line with this word."""
        had = {line.strip() for line in split_lines(self.committed(file))}
        lines = filter(word_pattern(word).search, split_lines(self._index.read(file)))
        return any(line.strip() not in had for line in lines)

    def replaced_another(self, file: str, word: str) -> bool:
        """Whether the word came into the file in the place of other code, committed or not."""
        pattern = word_pattern(word)
        old, new = self.committed(file), self._index.read(file)
        if pattern.search(old):
            if not (commit := self.last_commit_with(word, file)):
                return False
            old, new = self.committed(file, f"{commit}^"), self.committed(file, commit)
        hunks = Change(file, old, new).hunks() if not pattern.search(old) else []
        return any(h.start < h.end and any(map(pattern.search, h.lines)) for h in hunks)

    def last_commit_with(self, text: str, *files: str) -> str:
        """The newest that added the text to these files or took it out."""
        return self._log(f"-S{text}", "--", *(f":(literal){file}" for file in files))

    def ever_had(self, *patterns: str) -> bool:
        """Whether a commit had a file like these."""
        return bool(self._log("--", *(f":(glob){pattern}" for pattern in patterns)))

    def has_changed_code(self) -> bool:
        """Whether any source or test is uncommitted."""
        if not self._head():
            return False
        git = self._history.git
        files = {*git.changed_since("HEAD"), *self._index.sources.buffers}
        files |= set(self._index.files) - git.files_at("HEAD")
        code = [file for file in files if language_of(file)]
        git.fetch([("HEAD", file) for file in code])
        return any(self._history.differs("HEAD", file) for file in code)

    def _log(self, *arguments: str) -> str:
        options = ("-1", "--format=%H", "--no-show-signature", "--no-textconv", "--no-ext-diff")
        try:
            if self._head():
                command = ("-c", "log.follow=false", "log", *options, *arguments)
                return self._history.git.ask(*command).decode().strip()
        except RegreenError:
            pass
        return ""
