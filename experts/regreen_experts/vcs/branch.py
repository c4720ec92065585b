"""Commits a patch on a new branch. The working tree, the index and HEAD are only read."""

import os
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.git import GitFailed, git
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from regreen_experts.core.words import listed
from regreen_experts.symbols import language_of
from regreen_experts.vcs.historical_sources import HistoricalSources

_IDENTITY = {"NAME": "Regreen", "EMAIL": "regreen@localhost"}
_SETTINGS = (
    *("-c", "core.splitIndex=false", "-c", "core.safecrlf=false"),
    *("-c", "i18n.commitEncoding=UTF-8"),
)
_LEFT_OUT = "There were uncommitted changes to {}, which the commit leaves out."


class Committed(Struct, frozen=True):
    commit: str
    warning: str
    """Says how the commit differs from the working tree, if it does."""


class NewBranch:
    """Making it checks all that can be checked before there is a patch, and notes HEAD."""

    def __init__(self, root: Path, name: str) -> None:
        self.name, self._ref = name, f"refs/heads/{name}"
        self._top = root
        self._top = Path(self._line("rev-parse", "--show-toplevel")).resolve()
        is_reserved = name in ("HEAD", "@") or name.startswith(("-", "refs/"))
        if is_reserved or self._try("check-ref-format", self._ref) is None:
            raise RegreenError(f"{name!r} is not a valid name for a branch.")
        self._require_free()
        head = self._try("rev-parse", "--verify", "--quiet", "HEAD^{commit}")
        if head is None:
            raise RegreenError(f"{self._top} has no commit for a branch to start at.")
        self._head = head.decode().strip()
        self._uncommitted = self._changed_files()

    def committed(self, root: Path) -> Sources | None:
        """The project without its uncommitted changes. None if it has none."""
        self._uncommitted = self._changed_files()
        old, gone = {}, set()
        for path in self._uncommitted:
            if (real := self._top / path).is_relative_to(root) and not real.is_dir():
                data = self._try("cat-file", "--filters", f"{self._head}:{path}")
                if data is None:
                    gone.add(real.relative_to(root).as_posix())
                else:
                    old[real.relative_to(root).as_posix()] = data
        return HistoricalSources(root, old, frozenset(gone)) if old or gone else None

    def commit(self, patch: Patch, sources: Sources, message: str) -> Committed:
        """One commit on the noted HEAD, with the patch and none of the user's other changes."""
        self._require_free()
        with tempfile.TemporaryDirectory(prefix="regreen-branch-") as scratch:
            index = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
            self._run("read-tree", self._head, env=index)
            for change in patch.changes:
                entry = self._entry(change, sources, Path(scratch))
                self._run("update-index", "--add", "--cacheinfo", *entry, env=index)
            tree = self._line("write-tree", env=index)
        warning = _LEFT_OUT.format(listed(sorted(self._uncommitted))) if self._uncommitted else ""
        text = f"{message}\n\n{warning}".strip().replace("\0", "") + "\n"
        commit = self._line(
            *("commit-tree", tree, "-p", self._head),
            given=text.encode(errors="replace"),
            env=self._missing_identity(),
        )
        # The empty old value makes git refuse a branch that has come to exist.
        self._run("update-ref", "-m", "regreen fix", self._ref, commit, "")
        return Committed(commit, warning)

    def _require_free(self) -> None:
        for name in self._line("for-each-ref", "--format=%(refname:strip=2)", "refs/heads").split():
            if name == self.name:
                raise RegreenError(f"The branch {name} exists already. Choose another name.")
            if name.startswith(f"{self.name}/") or self.name.startswith(f"{name}/"):
                raise RegreenError(
                    f"git can't have a branch {self.name} beside {name}. Choose another name."
                )

    def _changed_files(self) -> set[str]:
        """Of the untracked files only source counts: a CI job leaves its reports lying about."""
        status = self._run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
        entries = filter(None, os.fsdecode(status).split("\0"))
        return {entry[3:] for entry in entries if entry[:2] != "??" or language_of(entry[3:])}

    def _entry(self, change: Change, sources: Sources, scratch: Path) -> tuple[str, str, str]:
        """The mode, blob and path of a changed file in the new commit."""
        real = (sources.root / change.file).resolve()
        if not real.is_relative_to(self._top):
            raise RegreenError(f"The fix changes {real}, which is outside the repository.")
        path = real.relative_to(self._top).as_posix()
        known = self._line("ls-tree", self._head, "--", path).split()
        after, filtered = sources.encode(change.file, change.after), f"--path={path}"
        if change.before is None and not known:
            return "100644", self._store(after, filtered), path
        if change.before is None or not known:
            raise RegreenError(
                f"The fix changes {path}, which differs from the last commit as a whole: it is new,"
                " deleted, ignored or in a submodule. No branch was made."
            )
        mode, _, old = known[:3]
        before = sources.encode(change.file, change.before)
        # git leaves the line ends of a file alone if it was committed with CRLF, so the bytes as
        # they are come first, and then what line-end rules and filters make of them.
        forms = []
        for way in ("--no-filters", filtered):
            forms.append((self._store(before, way), self._store(after, way)))
            if forms[-1][0] == old:
                return mode, forms[-1][1], path
        self._uncommitted.add(path)
        for base, new in forms:
            if (merged := self._merged(scratch, old, base, new)) not in (None, old):
                return mode, str(merged), path
        raise RegreenError(
            f"The fix changes lines of {path} at or next to your uncommitted changes, so it can't"
            " be committed alone. No branch was made. Commit those first, or use --apply."
        )

    def _merged(self, scratch: Path, *blobs: str) -> str | None:
        """The first blob with the change from the second to the third; None if they conflict."""
        files = [scratch / name for name in ("committed", "before", "after")]
        for file, blob in zip(files, blobs, strict=True):
            file.write_bytes(self._run("cat-file", "blob", blob))
        merged = self._try("merge-file", "--stdout", *map(str, files))
        return None if merged is None else self._store(merged, "--no-filters")

    def _store(self, data: bytes, way: str) -> str:
        return self._line("hash-object", "-w", "--stdin", way, given=data)

    def _missing_identity(self) -> dict[str, str]:
        """A CI machine seldom has a name and an address."""
        return {
            f"GIT_{role}_{part}": value
            for role in ("AUTHOR", "COMMITTER")
            if self._try("var", f"GIT_{role}_IDENT") is None
            for part, value in _IDENTITY.items()
        }

    def _line(self, *arguments: str, given: bytes = b"", env: Mapping[str, str] = {}) -> str:
        return os.fsdecode(self._run(*arguments, given=given, env=env)).removesuffix("\n")

    def _run(self, *arguments: str, given: bytes = b"", env: Mapping[str, str] = {}) -> bytes:
        # `git status` would otherwise rewrite the index.
        env = {**os.environ, "GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1", **env}
        try:
            return git(self._top, *_SETTINGS, *arguments, given=given, env=env, seconds=None)
        except GitFailed as error:
            raise GitFailed(f"Can't make the branch {self.name}. git says: {error}") from error
        except RegreenError as error:
            raise RegreenError(
                f"A branch needs git, which can't be run: {error.__cause__}."
            ) from error

    def _try(self, *arguments: str) -> bytes | None:
        """None if git says no."""
        with suppress(GitFailed):
            return self._run(*arguments)
        return None
