"""The assertions of JUnit, AssertJ and Hamcrest."""

import re

from regreen_experts.evidence.comparison import Datum
from regreen_experts.languages.shared.expectations.reported import ReportedAssertions


class JavaAssertions(ReportedAssertions):
    checks = re.compile(r"assert\w+|fail|verify|is[A-Z]\w*To")
    evasions = re.compile(
        r"\b(Disabled\w*|Enabled\w+|Ignore|assum\w+|try|catch|return|continue|break|if|any\w*)\b"
    )
    messages = (
        re.compile(r"(?s)expected: ?<(?P<expected>.*)> but was: ?<(?P<actual>.*)>"),
        re.compile(r"(?m)^\s*expected: (?P<expected>.+?)L?\n\s*but was: (?P<actual>.+?)L?$"),
        re.compile(r"(?m)Expected: (is )?<?(?P<expected>.+?)>?\n\s*but: was <?(?P<actual>.+?)>?$"),
    )

    def values(self, found: re.Match[str]) -> tuple[Datum, Datum]:
        """JUnit 4 puts brackets around the part of a string that differs."""
        old, new = found["expected"], found["actual"]
        start = old.find("[")
        if "expected:<" in found[0] and start >= 0 and new.startswith(old[: start + 1]):
            old, new = (re.sub(r"(?s)\[(.*)]", r"\1", text, count=1) for text in (old, new))
        return Datum("text", old), Datum("text", new)


ASSERTIONS = JavaAssertions
