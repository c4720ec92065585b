"""Commits a verified fix on a new branch, and leaves the user's files alone."""

from regreen.api.codebase import Codebase
from regreen.api.workspace import Workspace
from regreen_experts.core.job import Job
from regreen_experts.core.words import counted, first_line, listed
from regreen_experts.pipelines.report import Repair
from regreen_experts.pipelines.reverify import check_alone
from regreen_experts.symbols.ids import split_id
from regreen_experts.vcs.branch import NewBranch

_SUBJECT_WIDTH = 72


class Branch:
    """Making it checks all that can be checked before there is a fix."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        self.name = name
        self._workspace = workspace
        self._new = NewBranch(workspace.root, name)

    def check(self, job: Job, repair: Repair) -> None:
        """A branch leaves out the user's uncommitted changes, so the fix must hold without them."""
        if committed := self._new.committed(self._workspace.root):
            index = self._workspace.snapshot().over(committed)
            check_alone(job, self._workspace.testing.runner(), index, repair)

    def commit(self, repair: Repair, codebase: Codebase) -> str:
        """Returns the commit's id."""
        message = self._workspace.secrets.gate().stored(_commit_message(repair))
        made = self._new.commit(repair.patch, codebase.index.sources, message)
        if made.warning:
            self._workspace.warn(made.warning)
        return made.commit


def _commit_message(repair: Repair) -> str:
    tests = [failure.test for failure in repair.failures]
    name = " ".join(split_id(tests[0])[1]) or tests[0]
    verb, noun = ("Update", "test") if repair.side == "tests" else ("Fix", "failing test")
    subject = f"{verb} {name if len(tests) == 1 else counted(len(tests), noun)}"
    why = "".join(f"{each.explanation}\n\n" for each in repair.causes if each.name != "unknown")
    return (
        f"{first_line(subject, _SUBJECT_WIDTH)}\n\n{why}{repair.summary}\n\n"
        f"{repair.evidence}\nFailed before: {listed(tests, 10)}\n\n"
        f"Found by Regreen ({repair.rung})."
    )
