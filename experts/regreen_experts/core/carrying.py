"""Carries a patch over to text that has changed since the patch was made.

Edits on neighbouring lines are merged, which `git merge-file` would call a conflict. That is safe
because a carried patch is always verified again.
"""

from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources


def carried(patch: Patch, sources: Sources) -> Patch | None:
    """None if the same lines were changed in both."""
    changes = [_carried(change, sources) for change in patch.changes]
    return None if None in changes else Patch(tuple(filter(None, changes)))


def _carried(change: Change, sources: Sources) -> Change | None:
    now = sources.read(change.file) if sources.exists(change.file) else None
    if now is None or change.before is None:
        return change if now == change.before else None
    theirs, ours = Change(change.file, change.before, now).hunks(), change.hunks()
    if any(
        a.start == b.start or a.start < b.start < a.end or b.start < a.start < b.end
        for a in theirs
        for b in ours
    ):
        return None
    return Change(change.file, now, Change.of(change.file, change.before, [*theirs, *ours]).after)
