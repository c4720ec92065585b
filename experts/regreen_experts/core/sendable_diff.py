"""A patch as a diff that holds no secret and that `git apply` still takes.

A masked diff would not apply, or would write the mask. So a secret near the change is left out of
the context, and one in the change makes the file's diff a git delta, which says "copy these bytes
from the old file" without naming them.
"""

from regreen_experts.core.binary_diff import binary_diff
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from regreen_memory.masking import Gate


def sendable_diff(patch: Patch, sources: Sources, gate: Gate) -> str:
    return "".join(_diff_of(change, sources, gate) for change in patch.changes)


def _diff_of(change: Change, sources: Sources, gate: Gate) -> str:
    # What only looks like a secret and is new, as a key in a generated test, is nobody's secret.
    secrets = set()
    for text in (change.before or "", change.after):
        for piece in (text[start:end] for start, end in gate.spans(text)):
            if piece in (change.before or ""):
                secrets.add(piece)
            elif gate.holds_value(piece):
                raise RegreenError(f"The change would write a secret into {change.file}.")
    lines = {line.strip() for secret in secrets for line in secret.splitlines()} - {""}
    patch = Patch((change,))
    for context in (3, 2, 1):
        text = patch.diff(context=context)
        if not any(line in text for line in lines):
            return patch.diff(sources, context)
    return binary_diff(sources, change.file, change.before, change.after, secrets)
