"""Go's assertions: testify's, and the usual "got 6, want 5" of a failed `if`."""

import re

from regreen_experts.languages.shared.expectations.reported import ReportedAssertions

_WANT = r"(?:want(?:ed|s)?|expect(?:ed)?):? +(?P<expected>.+?)"
_GOT = r"(?P<actual>.+?)"


class GoAssertions(ReportedAssertions):
    checks = re.compile(r"\w+\.(Error|Fatal)f?|\w+\.Fail(Now)?|(assert|require)\.\w+")
    evasions = re.compile(r"\b(Skip(f|Now)?|return|continue|break|recover|if|Exit)\b|&&")
    messages = (
        re.compile(rf"(?m)^\s*expected: (?P<expected>.+)\n\s*actual *: {_GOT}$"),
        re.compile(rf"(?im)\b{_WANT}[,;]?\s+(?:but )?got:? +{_GOT}$"),
        re.compile(rf"(?im)(?:\bgot:?|\) =) +{_GOT}[,;]?\s+(?:but )?{_WANT}$"),
    )


ASSERTIONS = GoAssertions
