"""Finds the change that broke the failing tests, by running them on earlier source."""

from bisect import bisect_left
from functools import cache

from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.cause import RecentChange
from regreen_experts.vcs.difference import between, put_back


def recent_change(job: Job, context: Context) -> RecentChange:
    history = context.history
    if not (head := history.git.head()):
        return RecentChange()

    @cache
    def since(commit: str) -> RecentChange:
        source, tests = put_back(context.index, history, commit)
        broken = passing_with(job, context, source) if source.changes or source.removed else ()
        return RecentChange(commit, old_source=source, old_tests=tests, broken=broken)

    uncommitted = since(head)
    uncommitted = replace(
        uncommitted, written=uncommitted.old_source.inverse(context.index.sources)
    )
    if uncommitted.broken or uncommitted.old_tests.changes or uncommitted.old_tests.removed:
        return uncommitted
    commits = history.git.log("", 30) or []
    if not commits or not since(commits[-1].parent).broken:
        return uncommitted
    at = bisect_left(commits, True, key=lambda commit: bool(since(commit.parent).broken))
    commit, base = commits[at - 1].parent if at else head, commits[at].parent
    written = between(context.index, history, base, commit)
    return replace(since(base), commit=commit, title=commits[at].title, written=written)


def passing_with(job: Job, context: Context, patch: Patch) -> tuple[str, ...]:
    """Those of the failing tests that pass with it."""
    run = context.session.run(job, context.failing_tests, patch)
    return tuple(filter(run.proves, context.failing_tests))
