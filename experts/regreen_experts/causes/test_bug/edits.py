"""What was last done to the failing tests and to what they share."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from regreen_experts.causes.authorship import Authorship, word_pattern
from regreen_experts.causes.nearby import files_near
from regreen_experts.context.context import Context
from regreen_experts.core.patch import Change, Hunk, Patch
from regreen_experts.core.sources import split_lines
from regreen_experts.evidence.results import Failure, Frame
from regreen_experts.symbols import SymbolIndex, language_of
from regreen_experts.symbols.rows import replacements
from regreen_experts.vcs.difference import belongs_to_tests

_LARGEST = 200_000
_WORD = re.compile(r"\w+")


class Fault(Struct, frozen=True):
    explanation: str
    step: str
    place: Frame
    mend: Patch = Patch()


class TestEdit(Struct, frozen=True):
    """One hunk."""

    file: str
    text: str
    """All of the file, as it is today."""
    undoing: Hunk
    when: str
    """Such as "your uncommitted change"."""

    @property
    def was(self) -> str:
        return "".join(self.undoing.lines)

    @property
    def now(self) -> str:
        return "".join(split_lines(self.text)[self.undoing.start : self.undoing.end])

    @property
    def place(self) -> Frame:
        return Frame(self.file, max(1, min(self.undoing.start + 1, len(split_lines(self.text)))))

    def undone(self) -> Patch:
        return Patch((Change.of(self.file, self.text, [self.undoing]),))

    def swaps(self) -> Iterator[tuple[str, str]]:
        """Each word that was replaced by one other: as it was, and as it is."""
        for was, now in replacements(_WORD.findall(self.was), _WORD.findall(self.now)):
            if len(was) == len(now):
                yield from zip(was, now, strict=True)

    def took_away(self, word: str) -> bool:
        return bool(word_pattern(word).search(self.was)) and not word_pattern(word).search(self.now)


def where(place: Frame) -> str:
    return f"{place.file}:{place.line}"


def edits_to_tests(context: Context, failures: Sequence[Failure]) -> list[TestEdit]:
    """The uncommitted ones; with none, those of the last commit that changed these tests."""
    index, history, authorship = context.index, context.history, Authorship(context)
    files = files_of_tests(index, failures)
    if not (history.in_git and files):
        return []
    history.git.fetch([("HEAD", file) for file in files])
    if edited := [file for file in files if authorship.is_edited(file)]:
        base, when = "HEAD", "your uncommitted change"
    elif base := history.git.before_last_change(files):
        history.git.fetch([(base, file) for file in files])
        edited, when = files, "the last commit to these tests"
    else:
        return []
    changes = (Change(file, index.read(file), authorship.committed(file, base)) for file in edited)
    return [
        TestEdit(change.file, change.before or "", hunk, when)
        for change in changes
        for hunk in change.hunks()
        if belongs_to_tests(change.file) or index.outline(change.file).is_test_line(hunk.start + 1)
    ]


def files_of_tests(index: SymbolIndex, failures: Sequence[Failure]) -> list[str]:
    """The failing tests' files, their fixtures and helpers, and the data that these name."""
    near = files_near(index, failures)
    code = [file for file in near if belongs_to_tests(file) or index.outline(file).test_lines]
    said = " ".join(map(index.read, code))
    others = (file for file in index.sources.files if not language_of(file))
    data = (file for file in others if belongs_to_tests(file) and file.rpartition("/")[2] in said)
    return [file for file in (*code, *data) if 0 < len(index.read(file)) < _LARGEST]


def respelt(index: SymbolIndex, files: Iterable[str], word: str, right: str) -> Patch:
    """The patch that mends a word wherever the tests in these files have it."""
    changes = []
    for file in dict.fromkeys(files):
        before, outline = index.read(file), index.outline(file)
        after = "".join(
            word_pattern(word).sub(right, line)
            if belongs_to_tests(file) or outline.is_test_line(at)
            else line
            for at, line in enumerate(split_lines(before), 1)
        )
        changes += [Change(file, before, after)] * (after != before)
    return Patch(tuple(changes))


def place_of(index: SymbolIndex, files: Iterable[str], word: str) -> Frame | None:
    """Where a word first stands."""
    for file in files:
        if found := word_pattern(word).search(text := index.read(file)):
            return Frame(file, text.count("\n", 0, found.start()) + 1)
    return None
