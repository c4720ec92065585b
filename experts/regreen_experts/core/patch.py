"""Changes to source files, each tied to the exact text that it was made for."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

from msgspec import Struct

from regreen_experts.core.binary_diff import binary_diff
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources, split_lines


class Edit(Struct, frozen=True, order=True):
    """Puts `text` in place of a span. Offsets are tree-sitter's: bytes of the text in UTF-8."""

    file: str
    start: int
    end: int
    text: str


class Hunk(Struct, frozen=True):
    """Lines `start` up to `end`, counted from 0, become `lines`."""

    start: int
    end: int
    lines: tuple[str, ...]


class Change(Struct, frozen=True):
    file: str
    before: str | None
    """None for a new file."""
    after: str

    @classmethod
    def of(cls, file: str, before: str | None, hunks: Iterable[Hunk]) -> "Change":
        lines = split_lines(before or "")
        for hunk in sorted(hunks, key=lambda hunk: -hunk.start):
            lines[hunk.start : hunk.end] = hunk.lines
        return cls(file, before, "".join(lines))

    def hunks(self) -> list[Hunk]:
        old, new = split_lines(self.before or ""), split_lines(self.after)
        # difflib is quadratic, and nearly all of a file is the same on both sides.
        head = shared_lines(old, new)
        tail = shared_lines(old[head:][::-1], new[head:][::-1])
        old, new = old[head : len(old) - tail], new[head : len(new) - tail]
        opcodes = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        return [
            Hunk(head + start, head + end, tuple(new[low:high]))
            for tag, start, end, low, high in opcodes
            if tag != "equal"
        ]

    def written(self) -> set[int]:
        """The lines of `after` that are new or changed, counted from 1."""
        lines, shift = set[int](), 1
        for hunk in self.hunks():
            lines.update(range(hunk.start + shift, hunk.start + shift + len(hunk.lines)))
            shift += len(hunk.lines) - (hunk.end - hunk.start)
        return lines

    def edits(self) -> list[Edit]:
        sizes = (len(line.encode()) for line in split_lines(self.before or ""))
        offsets = [0, *accumulate(sizes)]
        return [
            Edit(self.file, offsets[hunk.start], offsets[hunk.end], "".join(hunk.lines))
            for hunk in self.hunks()
        ]


class Patch(Struct, frozen=True):
    changes: tuple[Change, ...] = ()
    removed: tuple[str, ...] = ()
    """Files that an earlier state lacks. Such a patch is run in a copy, and never offered."""

    @classmethod
    def of(cls, sources: Sources, edits: Iterable[Edit]) -> "Patch":
        """The patch that these edits make. They must not overlap."""
        by_file = defaultdict(list)
        for edit in edits:
            by_file[edit.file].append(edit)
        changes = []
        for file, own in sorted(by_file.items()):
            before = sources.read(file) if sources.exists(file) else None
            after = apply_edits((before or "").encode(), own).decode()
            if after != before:
                changes.append(Change(file, before, after))
        return cls(tuple(changes))

    def edits(self) -> tuple[Edit, ...]:
        return tuple(edit for change in self.changes for edit in change.edits())

    def then(self, later: "Patch") -> "Patch":
        """One patch for this one followed by `later`, which was made on its result."""
        changes = {change.file: change for change in self.changes}
        for change in later.changes:
            before = changes.get(change.file, change).before
            changes[change.file] = Change(change.file, before, change.after)
        removed = {*self.removed} - {change.file for change in later.changes} | {*later.removed}
        kept = (
            c for file, c in sorted(changes.items()) if c.before != c.after and file not in removed
        )
        return Patch(tuple(kept), tuple(sorted(removed)))

    def inverse(self, sources: Sources) -> "Patch":
        """The patch that leads from this one's result back to `sources`."""
        changes = [Change(c.file, c.after, c.before) for c in self.changes if c.before is not None]
        for file in self.removed:
            with suppress(RegreenError):
                changes.append(Change(file, None, sources.read(file)))
        return Patch(tuple(changes), tuple(c.file for c in self.changes if c.before is None))

    def laid_over(self, sources: Sources) -> Sources:
        laid = sources.with_buffers({change.file: change.after for change in self.changes})
        return laid.without(self.removed) if self.removed else laid

    def outdated_files(self, sources: Sources) -> list[str]:
        """The files whose text is no longer the one that this patch was made for."""
        return [
            change.file
            for change in self.changes
            if change.before != (sources.read(change.file) if sources.exists(change.file) else None)
        ]

    def diff(self, sources: Sources | None = None, context: int = 3) -> str:
        """A unified diff. Given the sources it is one that `git apply` takes, in any encoding."""
        parts = (
            _for_git(c, sources, context) if sources else _unified(c, "", context)
            for c in self.changes
        )
        return "".join(line for part in parts for line in part)

    def write(self, sources: Sources) -> None:
        """Change the files on disk: all of them, or none if one is outdated or can't be written."""
        from regreen_memory.atomic import write_all

        for change in self.changes:
            if sources.relative(Path(change.file)) is None:
                raise RegreenError(
                    f"{change.file} leads out of the project, so nothing was applied."
                )
        if outdated := self.outdated_files(sources):
            raise RegreenError(
                f"{', '.join(outdated)} changed after the fix was verified, so nothing was"
                " applied. Run the repair again."
            )
        contents = {
            (sources.root / change.file).resolve(): sources.encode(change.file, change.after)
            for change in self.changes
        }
        try:
            write_all(contents, as_edit=True)
        except OSError as error:
            raise RegreenError(f"Can't write {error.filename}: {error.strerror}.") from error


def apply_edits(data: bytes, edits: Iterable[Edit]) -> bytes:
    pieces, done = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += [data[done : edit.start], edit.text.encode()]
        done = edit.end
    return b"".join([*pieces, data[done:]])


def shared_lines(old: list[str], new: list[str]) -> int:
    """How many lines both start with."""
    differing = (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _for_git(change: Change, sources: Sources, context: int) -> Iterator[str]:
    """A diff is UTF-8, so lines that the file spells in other bytes go as a binary patch."""
    lines = list(_unified(change, "\ufeff" if sources.has_bom(change.file) else "", context))
    texts = (change.before or "", change.after)
    old, new = (sources.encode(change.file, text) for text in texts)
    is_utf8 = old.endswith(texts[0].encode()) and new.endswith(texts[1].encode())
    if is_utf8 or "".join(lines[2:]).isascii():
        yield from lines
        return
    yield from (f"# {line}" for line in lines)
    yield binary_diff(sources, change.file, change.before, change.after)


def _unified(change: Change, bom: str, context: int) -> Iterator[str]:
    # git ends a line at LF alone, and a tab ends a name that has spaces.
    old, new = (re.findall(r".*\n|.+", bom + text) for text in (change.before or "", change.after))
    name = change.file + ("\t" if " " in change.file else "")
    source = "/dev/null" if change.before is None else f"a/{name}"
    for line in difflib.unified_diff(old, new, source, f"b/{name}", n=context):
        yield line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"
