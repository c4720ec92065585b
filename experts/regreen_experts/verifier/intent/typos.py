"""Finds a patch that bends the source to a slip in the tests or their fixtures."""

import re
from collections.abc import Iterator
from functools import cached_property

from regreen_experts.causes.misspellings import is_misspelling, source_knows
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Edit, Patch
from regreen_experts.core.spelling import is_typo
from regreen_experts.evidence.results import file_of, function_id
from regreen_experts.symbols import is_test_code
from regreen_experts.symbols.ids import test_symbol
from regreen_experts.symbols.rows import replacements
from regreen_experts.vcs.timeline import Code
from regreen_experts.verifier.cheating.examples import examples_of
from regreen_experts.verifier.intent.assertions import assertion_in

_FIXTURES = re.compile(r"(^|/)(tests?|_*fixtures_*|testdata)/.*\.(json|ya?ml|toml|csv|txt|xml)$")
_MOST_FILES = 200
_WORD = re.compile(r"\w+")


class SlipsInTests:
    def __init__(self, context: Context) -> None:
        self._index, self._history = context.index, context.history
        self._session, self._failures = context.session, tuple(context.failures)
        self._tests = list(dict.fromkeys(function_id(failure.test) for failure in self._failures))
        self._were_green: bool | None = None

    def bent_to(self, job: Job, patch: Patch, green: str) -> str:
        """Why to suspect the tests. `green` is the commit at which they last passed, if known."""
        return self._second_spelling(patch) or self._edited(job, patch, green)

    def _second_spelling(self, patch: Patch) -> str:
        """The patch takes a word from the tests that the source still spells another way."""
        examples = examples_of(self._index, self._failures)
        messages = (failure.message[:600] for failure in self._failures)
        said = set(_WORD.findall(" ".join([examples.text, *messages])))
        patched = self._index.patched(patch)
        for change in patch.changes:
            had = set(_WORD.findall(change.before or ""))
            for word in sorted(said.intersection(_WORD.findall(change.after)) - had):
                for known in sorted(own for own in had if is_misspelling(word, own)):
                    if source_knows(patched, known) and not source_knows(self._index, word):
                        return (
                            f"It takes `{word}` from the tests, where the source has `{known}`."
                            " That looks like a typo in the tests."
                        )
        return ""

    def _edited(self, job: Job, patch: Patch, green: str) -> str:
        undone = next(filter(None, map(self._edits_since, self._bases(green))), None)
        if undone is None:
            return ""
        swaps = [(edit.file, *pair) for edit in undone for pair in self._swaps(edit)]
        typos = [(file, was, now) for file, was, now in swaps if _is_slip(was, now)]
        old_tests = Patch.of(self._index.sources, undone)
        if not swaps or not (typos or self._assertions_stand(old_tests)):
            return ""
        if self._were_green is None:
            self._were_green = self._pass(job, old_tests)
        if not self._were_green:
            return ""
        file, was, now = (typos or swaps)[0]
        reason = (
            f"The tests passed until `{was}` became `{now}` in {file}, and the patch bends the"
            " source to that. If it was a slip, mend it there."
        )
        for _, known, word in typos:
            is_name = not known.isdigit() and known.lower() != word.lower()
            if is_name and source_knows(self._index, known) and not source_knows(self._index, word):
                return reason
        # An edited test that exposes a real bug does not contradict its earlier self.
        both = Patch.of(self._index.sources, [*undone, *patch.edits()])
        return "" if self._pass(job, both) else reason

    def _pass(self, job: Job, patch: Patch) -> bool:
        return all(map(self._session.run(job, self._tests, patch).proves, self._tests))

    @cached_property
    def _files(self) -> list[str]:
        """The failing tests' files, and what all tests share."""
        index = self._index
        own = [file for file in dict.fromkeys(map(file_of, self._tests)) if file in index.files]
        shared = [
            file
            for file in index.sources.files
            if _FIXTURES.search(file) or (is_test_code(file) and not _is_named_a_test(file))
        ]
        files = filter(self._history.is_versioned, dict.fromkeys([*own, *shared]))
        return list(files)[:_MOST_FILES]

    def _bases(self, green: str) -> Iterator[str]:
        if self._history.in_git and self._files:
            yield green or "HEAD"
            if not green:
                yield self._history.git.before_last_change(self._files)

    def _edits_since(self, commit: str) -> list[Edit]:
        """Those that give the tests their earlier text."""
        index, edits = self._index, []
        self._history.git.fetch([(commit, file) for file in self._files if commit])
        for file in (
            file for file in self._files if commit and self._history.differs(commit, file)
        ):
            if earlier := self._history.version(commit, file):
                change = Change(file, index.sources.read(file), earlier.sources.read(file))
                edits += [
                    edit
                    for edit, hunk in zip(change.edits(), change.hunks(), strict=True)
                    if not index.is_source(file, hunk.start + 1)
                ]
        return edits

    def _swaps(self, edit: Edit) -> Iterator[tuple[str, str]]:
        """Each word that was replaced by one other."""
        now = self._index.sources.read(edit.file).encode()[edit.start : edit.end].decode()
        old, new = _WORD.findall(edit.text), _WORD.findall(now)
        for was, written in replacements(old, new):
            if len(was) == len(written):
                yield from zip(was, written, strict=True)

    def _assertions_stand(self, old_tests: Patch) -> bool:
        """Whether only what the failing assertions are given has changed, and not what they ask."""
        earlier = self._index.patched(old_tests)
        for failure in self._failures:
            symbol = test_symbol(self._index, failure.test)
            now = symbol and Code(self._index, symbol.file, symbol)
            if not now or not (was := now.within(earlier)):
                return False
            asked = assertion_in(now, failure)
            if not all(row in was.rows for row in asked) or (asked and was.rows != now.rows):
                return False
        return True


def _is_named_a_test(file: str) -> bool:
    return bool(re.search(r"(^|/)test_[^/]*$|[._](test|spec)\.\w+$|Tests?\.java$", file))


def _is_slip(was: str, now: str) -> bool:
    if was.isdigit() and now.isdigit():
        # A digit that is doubled, dropped or out of place. 5 for 6 is just another value.
        short, long = sorted((was, now), key=len)
        return sorted(was) == sorted(now) or any(
            long[:at] + long[at + 1 :] == short
            and (len(short) > 1 or long in (short * 2, short + "0"))
            for at in range(len(long))
        )
    return is_typo(was, now)
