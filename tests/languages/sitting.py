"""A runner's session, with short ways to run it and to look at what it says."""

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Edit, Patch


class Sitting:
    def __init__(self, session, index, warnings):
        self.session, self.index, self.warnings = session, index, warnings

    def edit(self, file, old, new):
        start = self.index.sources.read(file).encode().index(old.encode())
        return Edit(file, start, start + len(old.encode()), new)

    def run(self, *tests, edit=None):
        """`edit` is a file, a piece of its text and what replaces it."""
        patch = Patch.of(self.index.sources, [self.edit(*edit)]) if edit else None
        return self.session.run(Job(), tests, patch)

    def passes(self, tests, *edits):
        """For each edit, whether screening lets it through."""
        trials = [(self.edit(*edit),) for edit in edits]
        return [not result.failed for _, result in self.session.screen(Job(), trials, tests)]

    def lines(self, test, file):
        return sorted(self.session.trace(Job(), [test], []).failing[test][file])


def told(run):
    """Each failure's exception and innermost place."""
    return {
        each.test: (each.exception, *(f"{at.file}:{at.line}" for at in each.frames[-1:]))
        for each in run.failures
    }


def contents(folder):
    """Every file and link, to show that none was made or touched."""
    paths = (path for path in folder.rglob("*") if ".regreen" not in path.parts)
    return {path: path.lstat().st_mtime_ns for path in paths if path.is_symlink() or path.is_file()}
