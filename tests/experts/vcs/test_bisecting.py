from regreen_experts.core.sources import Sources
from regreen_experts.symbols import SymbolIndex
from regreen_experts.vcs.bisecting import first_failing
from regreen_experts.vcs.history import History


class Commits:
    """Empty commits, each known by its name."""

    def __init__(self, project, parents):
        project.write({"a.txt": ""}).commit()
        self.ids = {}
        for name, own in parents.items():
            options = [word for parent in own for word in ("-p", self.ids[parent])]
            made = project.git("commit-tree", "HEAD^{tree}", "-m", str(name), *options)
            self.ids[name] = made.decode().strip()
        self.git = History(SymbolIndex(Sources(project.root))).git

    def blamed(self, green, red, failing, absent=()):
        names, self.runs = {id: name for name, id in self.ids.items()}, set()

        def outcome_at(commit):
            self.runs.add(commit)
            name = names[commit]
            return "absent" if name in absent else "failed" if name in failing else "passed"

        found = first_failing(self.git, self.ids[green], self.ids[red], outcome_at)
        return found and tuple(map(names.get, found))


def test_each_commit_of_a_long_line_is_found_in_a_few_runs(project):
    commits = Commits(project, {n: [n - 1][:n] for n in range(33)})
    for culprit in range(1, 33):
        assert commits.blamed(0, 32, range(culprit, 33)) == (culprit, culprit - 1)
        assert len(commits.runs) <= 6
    assert commits.blamed(0, 32, range(20, 33), absent=range(10, 20)) is None
    assert commits.blamed(5, 3, range(33)) is None


def test_a_merge_is_blamed_only_for_what_neither_side_had(project):
    parents = {"r": "", "a": "r", "b": "a", "x": "r", "y": "x", "z": "y", "m": "bz", "n": "m"}
    commits = Commits(project, parents)
    assert commits.blamed("r", "n", "mn") == ("m", "b")
    assert commits.blamed("r", "n", "yzmn") == ("y", "x")
    assert commits.blamed("r", "n", "bmn") == ("b", "a")
    # The test was written on the branch, so the merge lost what that side had.
    assert commits.blamed("x", "n", "mn", absent="rab") == ("m", "z")
