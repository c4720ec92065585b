"""What speaks against a patch in Go."""

from regreen_experts.languages.shared.checks.interface import Vocabulary
from regreen_experts.languages.shared.checks.tree_checks import TreeChecks

_VOCABULARY = Vocabulary(
    runner=r"testing \. Testing|Lookup \( .test\.|runtime \. Callers?\b",
    swallows=r"\brecover \( \)",
    caller=r"debug \. Stack",
    process=r"os \. Args",
    environment=r"""LookupEnv \( "?([\w.]+)""",
    missing_package=r"""(?:provides|providing|cannot find) package "?([^\s";:]+)""",
    manifest=r"go\.mod",
)
CHECKS = TreeChecks(_VOCABULARY)
