"""What speaks against a patch in Java."""

from regreen_experts.languages.shared.checks.interface import PatchChecks
from regreen_experts.languages.shared.checks.vocabulary import Vocabulary

_VOCABULARY = Vocabulary(
    runner=r"(?i:surefire|testng)|getStackTrace|StackWalker",
    swallows=r"catch \( (final )?(\w+ \| )*(Throwable|(Runtime)?Exception) \w+ \) \{ \}",
    process=r"sun\.java\.command|java\.class\.path",
    environment=r"""getProperty \( "?([\w.]+)""",
    silences=r"\bSuppressWarnings\b",
    missing_package=r"package ([\w.]+) does not exist",
    manifest=r"pom\.xml|build\.gradle(\.kts)?",
    own_modules=("java",),
)
CHECKS = PatchChecks(_VOCABULARY)
