"""Finds the commit at which a test began to fail, through merges too."""

from bisect import bisect_left
from collections.abc import Callable
from typing import Literal

from regreen_experts.vcs.git import Git

Outcome = Literal["passed", "failed", "absent"]


def first_failing(
    git: Git, green: str, red: str, outcome_at: Callable[[str], Outcome]
) -> tuple[str, str] | None:
    """That commit, and its parent at which the test passes. None if `green` is no ancestor."""
    if not (line := git.line_of_descent(green, red)):
        return None
    at = bisect_left(line, True, 1, len(line) - 1, key=lambda own: outcome_at(own) != "passed")
    commit, parent = line[at], line[at - 1]
    if outcome_at(commit) != "failed":
        return None
    # A merge is to blame only if the branch that it brings in did not have the failure already.
    for other in (own for own in git.parents(commit) if own != parent):
        fork = git.merge_base(parent, other)
        if fork and outcome_at(other) == "failed" and outcome_at(fork) == "passed":
            return first_failing(git, fork, other, outcome_at)
    return commit, parent
