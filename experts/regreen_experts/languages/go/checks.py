"""What speaks against a patch in Go."""

from regreen_experts.languages.shared.checks.interface import PatchChecks
from regreen_experts.languages.shared.checks.vocabulary import Vocabulary

_VOCABULARY = Vocabulary(
    runner=r"testing \. Testing|Lookup \( .test\.|runtime \. Callers?\b",
    swallows=r"\brecover \( \)",
    caller=r"debug \. Stack",
    process=r"os \. Args",
    environment=r"""LookupEnv \( "?([\w.]+)""",
    missing_package=r"""(?:provides|providing|cannot find) package "?([^\s";:]+)""",
    manifest=r"go\.mod",
)
CHECKS = PatchChecks(_VOCABULARY)
