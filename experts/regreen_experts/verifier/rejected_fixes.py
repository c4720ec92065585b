"""Finds the patches that were rejected before, or that only say the same in other words."""

from collections.abc import Sequence

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.vcs.history import code_of
from regreen_experts.verifier.observing import ObservedBehaviour, observe


def why_rejected(context: Context, patch: Patch) -> str:
    """Why this patch was rejected on this same code, whatever its layout; or nothing."""
    files = [change.file for change in patch.changes]
    for known, reason in context.recalled.rejections:
        if files == [change.file for change in known.changes] and _code(known) == _code(patch):
            return f"It was rejected before: {reason}"
    return ""


def like_rejected(job: Job, context: Context, patches: Sequence[Patch]) -> dict[Patch, str]:
    """Those that behave like a fix that a person rejected, each with the reason they gave."""
    vetoes = context.recalled.vetoes
    if not (vetoes and patches):
        return {}
    behaviours = observe(job, context, [*vetoes, *patches])
    # Calls that show no change at all can't vouch that two edits are the same.
    reasons = {
        _results(behaviour): reason
        for behaviour, reason in zip(behaviours, vetoes.values(), strict=False)
        if any(observation.changed for observation in behaviour.seen)
    }
    own = zip(patches, map(_results, behaviours[len(vetoes) :]), strict=True)
    return {patch: reasons[results] for patch, results in own if results in reasons}


def _results(behaviour: ObservedBehaviour) -> tuple[int, ...]:
    return tuple(observation.after.digest for observation in behaviour.seen)


def _code(patch: Patch) -> list[object]:
    code: list[object] = []
    for change in patch.changes:
        for hunk in change.hunks():
            # Indentation is a part of the code, and the tokens leave it out.
            lines = [
                (len(line) - len(line.lstrip()), words)
                for line in hunk.lines
                if (words := code_of(change.file, line))
            ]
            if lines or hunk.end > hunk.start:
                code.append((hunk.start, hunk.end, lines))
    return code
