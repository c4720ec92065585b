"""Reads a project's commits and old files, in few calls. A git that fails has no history."""

import io
import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import IO

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.git import GIT, git, reading_variables
from regreen_experts.core.job import Job
from regreen_experts.core.sources import repository_root

_TITLE = "%h (%s)"
_MOST_PATCH_BYTES = 2_000_000
_NEXT_COMMIT = b"\n\0\0"
# Whatever the user's configuration says, no program of its choice runs and the layout is this one.
_PATCHES = (
    *("-c", "core.quotePath=false", "-c", "log.follow=false", "log", "--patch", "--unified=2"),
    *("--inter-hunk-context=0", "--no-merges", "--full-history", "--relative", "--find-renames"),
    *("--irreversible-delete", "--no-ext-diff", "--no-textconv", "--no-color", "--no-notes"),
    *("--no-show-signature", "--src-prefix=a/", "--dst-prefix=b/", "--encoding=UTF-8"),
    *("--ignore-missing", "--format=%x00%x00%H %ct%n%B%x00"),
)


class Commit(Struct, frozen=True):
    title: str
    """Its short hash and its subject."""
    parent: str
    files: frozenset[str]


class FileCommit(Struct, frozen=True):
    """A commit that changed a file."""

    id: str
    parent: str
    """Empty for the first commit, and for the last that a shallow clone has."""
    title: str
    age: int
    """How many commits are newer. Their dates can't tell, since several may share one."""


class Git:
    def __init__(self, root: Path) -> None:
        self._root = root
        self.exists = repository_root(root) is not None
        self._blobs: dict[tuple[str, str], bytes | None] = {}
        self._touching: dict[tuple[str, str, str], list[FileCommit]] = {}

    def head(self) -> str:
        return self._text("rev-parse", "--verify", "HEAD").strip()

    def title(self, commit: str = "HEAD") -> str:
        options = ("--no-show-signature", f"--format={_TITLE}")
        return self._text("log", "-1", *options, commit, "--").strip()

    def parents(self, commit: str) -> list[str]:
        return self._text("rev-list", "-1", "--parents", commit, "--").split()[1:]

    def merge_base(self, one: str, other: str) -> str:
        return self._text("merge-base", one, other).strip()

    def line_of_descent(self, old: str, new: str) -> list[str]:
        """The commits from one to another, each a parent of the next; first parents if it can."""
        listed = self._text("rev-list", "--ancestry-path", "--parents", f"{old}..{new}", "--")
        parents = {commit: own for commit, *own in map(str.split, listed.splitlines())}
        line = [new]
        while line[-1] in parents:
            line.append(next(own for own in parents[line[-1]] if own in parents or own == old))
        return line[::-1] if parents and line[-1] == old else []

    def log(self, since: str, most: int) -> list[Commit] | None:
        """The commits after `since` that touch the project, newest first. None if git can't say."""
        output = self._run(
            *("log", f"-{most}", "-z", "--name-only", "--relative", "--no-renames", "-m"),
            *("--first-parent", "--no-show-signature", f"--format=%x01%P%x00{_TITLE}"),
            *("--end-of-options", f"{since}..HEAD" if since else "HEAD", "--", "."),
        )
        if output is None:
            return None
        entries = [entry.split("\0") for entry in output.decode(errors="replace").split("\1")[1:]]
        # The first commit adds everything, which says nothing.
        return [
            Commit(title, parents.split()[0], frozenset(file.lstrip("\n") for file in files))
            for parents, title, *files in (entry for entry in entries if len(entry) > 1)
            if parents
        ]

    def touching(self, file: str, since: str, until: str) -> list[FileCommit]:
        """The commits that changed a file, children first: all of `until` but those of `since`."""
        if (file, since, until) not in self._touching:
            output = self._text(
                *("-c", "log.follow=false", "log", "--date-order", "--no-merges"),
                *("--no-show-signature", "-z", f"--format=%H%x01%P%x01{_TITLE}"),
                *("--end-of-options", f"{since}..{until}" if since else until),
                *("--", f":(literal){file}"),
            )
            entries = (e.split("\1") for e in output.split("\0"))
            self._touching[file, since, until] = [
                FileCommit(id, parent, " ".join(title), self._ages.get(id, 0))
                for id, parent, *title in (entry for entry in entries if entry[2:])
            ]
        return self._touching[file, since, until]

    @cached_property
    def _ages(self) -> dict[str, int]:
        commits = self._text("rev-list", "--date-order", "HEAD", "--").split()
        return {commit: age for age, commit in enumerate(commits)}

    def is_cut_off(self, commit: str) -> bool:
        """Whether it is the last that a shallow clone has: it names a parent that is not here."""
        if self._run("rev-parse", "--quiet", "--verify", f"{commit}^") is not None:
            return False
        return "\nparent " in self._text("cat-file", "commit", commit).partition("\n\n")[0]

    def before_last_change(self, files: Sequence[str]) -> str:
        """The parent of the newest commit that changed any of these files."""
        return self._text(
            *("-c", "log.follow=false", "log", "-1", "--no-merges", "--no-show-signature"),
            *("--format=%P", "--", *(f":(literal){file}" for file in files)),
        ).strip()

    def files_at(self, commit: str) -> set[str]:
        return set(self._names("ls-tree", "-r", "--name-only", "-z", commit))

    def changed_since(self, base: str, commit: str = "") -> list[str]:
        """The files that differ in a commit; or that may, on disk. Untracked ones are left out."""
        command = ("diff-tree", "-r", base, commit) if commit else ("diff-index", base)
        options = ("--name-only", "-z", "--relative", "--no-renames", "--ignore-submodules")
        return self._names(command[0], *options, *command[1:], "--")

    def _names(self, *arguments: str) -> list[str]:
        return [name for name in os.fsdecode(self._run(*arguments) or b"").split("\0") if name]

    def files_with(self, commit: str, text: str, pattern: str) -> list[str]:
        output = self._run(
            *("-c", "grep.fullName=false", "grep", "--no-color", "--no-recurse-submodules"),
            *("-lzF", "-e", text, commit, "--", pattern),
        )
        return [own.partition(":")[2] for own in os.fsdecode(output or b"").split("\0") if own]

    def fetch(self, versions: Iterable[tuple[str, str]]) -> None:
        """Read these files, each at its commit, in one call."""
        missing = [each for each in versions if each not in self._blobs and "\n" not in each[1]]
        if not missing:
            return
        names = os.fsencode("".join(f"{commit}:./{file}\n" for commit, file in missing))
        output = io.BytesIO(self._run("cat-file", "--batch", given=names) or b"")
        for version in missing:
            size = output.readline().rstrip().rpartition(b" ")[2]
            self._blobs[version] = output.read(int(size) + 1)[:-1] if size.isdigit() else None

    def blob(self, commit: str, file: str) -> bytes | None:
        self.fetch([(commit, file)])
        return self._blobs.get((commit, file))

    def count(self, revisions: Sequence[str], most: int = -1) -> int:
        """Of the commits that are no merges."""
        options = ("--count", "--no-merges", "--ignore-missing", f"--max-count={most}")
        return int(self._run("rev-list", *options, *revisions, "--") or 0)

    def patches(self, job: Job, revisions: Sequence[str], paths: Sequence[str]) -> Iterator[bytes]:
        """Newest first, each as `ID TIME`, a line end, its message, NUL and its diff.

        A commit of over 2 MB is left out. Unlike the other calls, this one raises if git fails.
        """
        command = [*GIT, *_PATCHES, *revisions, "--", *paths]
        with tempfile.TemporaryFile() as errors:
            try:
                log = subprocess.Popen(
                    command,
                    cwd=self._root,
                    env=reading_variables(),
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                )
            except OSError as error:
                raise RegreenError(f"Can't run git: {error.strerror}.") from error
            with log, job.on_cancel(log.kill):
                assert log.stdout is not None
                yield from _entries(log.stdout)
            job.check()
            if log.returncode:
                errors.seek(0)
                said = " ".join(errors.read(1000).decode(errors="replace").split())
                raise RegreenError(f"git can't read the history of {self._root}: {said}")

    def origin(self) -> str:
        """The address that the project was cloned from, if any."""
        return os.fsdecode(self._run("config", "--get", "remote.origin.url") or b"").strip()

    def ask(self, *arguments: str, given: bytes = b"") -> bytes:
        """For a caller that can't do without the answer. The error holds git's own words."""
        return git(self._root, *arguments, given=given)

    def _text(self, *arguments: str) -> str:
        return (self._run(*arguments) or b"").decode(errors="replace")

    def _run(self, *arguments: str, given: bytes = b"") -> bytes | None:
        try:
            return self.ask(*arguments, given=given) if self.exists else None
        except RegreenError:
            return None


def _entries(log: IO[bytes]) -> Iterator[bytes]:
    rest, is_whole = b"\n", True
    while chunk := log.read(1 << 18):
        *entries, rest = (rest + chunk).split(_NEXT_COMMIT)
        yield from filter(None, entries if is_whole else entries[1:])
        is_whole = is_whole or bool(entries)
        if len(rest) > _MOST_PATCH_BYTES:
            rest, is_whole = rest[-len(_NEXT_COMMIT) :], False
    if is_whole and rest.strip():
        yield rest
