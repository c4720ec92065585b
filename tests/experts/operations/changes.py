"""Half-done changes, written inline.

`«old|new»` is an edit of the user's, and `⟦old|new⟧` one that Regreen must make. A file's name
may have the user's edit too: `«|new.py»` is a file that they added.
"""

import difflib
import re
import textwrap

from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.cause import RecentChange
from regreen_experts.operations.carrying import Carried, carried
from regreen_experts.operations.reading import read
from regreen_experts.operations.recognising import finished_by
from regreen_experts.symbols import SymbolIndex, is_test_code


def state(files, theirs, ours):
    """Each side is 1 for before the edit and 2 for after it."""

    def chosen(text):
        text = re.sub(r"(?s)⟦(.*?)\|(.*?)⟧", lambda found: found[ours], text)
        return re.sub(r"(?s)«(.*?)\|(.*?)»", lambda found: found[theirs], text)

    texts = {chosen(f): chosen(textwrap.dedent(text).lstrip("\n")) for f, text in files.items()}
    return {file: text for file, text in texts.items() if file}


def _diff(expected, made):
    pairs = (
        (text.splitlines(True), made[file].splitlines(True)) for file, text in expected.items()
    )
    return "".join(line for pair in pairs for line in difflib.unified_diff(*pair, n=0))


class HalfDone:
    def __init__(self, project, files, saved=lambda text: text):
        self.before, self.now, self.finished = (
            {file: saved(text) for file, text in state(files, *sides).items()}
            for sides in ((1, 1), (2, 1), (2, 2))
        )
        project.write({file: text.encode() for file, text in self.now.items()})
        self.index = SymbolIndex(Sources(project.root))
        source, tests = (self._put_back(is_test) for is_test in (False, True))
        written = source.inverse(self.index.sources)
        self.change = RecentChange("base", written=written, old_source=source, old_tests=tests)
        self.operations = read(self.index, self.change, Patch())

    def _put_back(self, is_test):
        files = [file for file in self.before | self.now if is_test_code(file) == is_test]
        differing = [file for file in files if self.before.get(file) != self.now.get(file)]
        now = {file: text.removeprefix("\ufeff") for file, text in self.now.items()}
        return Patch(
            tuple(
                Change(file, now.get(file), self.before[file].removeprefix("\ufeff"))
                for file in differing
                if file in self.before
            ),
            tuple(file for file in differing if file not in self.before),
        )

    def _after(self, patch):
        sources = self.index.sources
        return self.now | {c.file: sources.encode(c.file, c.after).decode() for c in patch.changes}

    def check(self, did=None):
        """The edits that are sure are the expected ones, and the verifier knows them as such."""
        done = carried(self.index, self.change, lambda own, each: own.is_breaking and each.is_sure)
        wrong = _diff(self.finished, self._after(done.patch))
        assert not wrong, wrong
        assert bool(self.recognises(done.patch)) == bool(done.patch.changes)
        if did is not None:
            assert self.operations[0].did == did
        return self

    def recognises(self, patch):
        return finished_by(self.index, self.change, patch, with_unsure=True)

    def check_guess(self):
        """One of the guesses, or one edit that is not sure, gives the expected text. Its patch."""
        options = [each.edits for own in self.operations for each in (*own.guesses, *own.leftovers)]
        patches = [Carried().then(self.index, edits).patch for edits in options]
        right = [each for each in patches if self._after(each) == self.finished]
        assert right, [each.diff() for each in patches]
        return right[0]

    @property
    def unsure(self):
        leftovers = (each for own in self.operations if own.is_breaking for each in own.leftovers)
        return sorted(f"{each.file}:{each.line}" for each in leftovers if not each.is_sure)
