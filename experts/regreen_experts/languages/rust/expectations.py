"""Rust's assertions."""

import re

from regreen_experts.languages.shared.expectations.reported import ReportedAssertions


class RustAssertions(ReportedAssertions):
    checks = re.compile(r"(debug_)?assert\w*")
    evasions = re.compile(r"\b(ignore|should_panic|cfg|return|continue|break|if|catch_unwind)\b")
    messages = (
        re.compile(r"(?m)^ *left: `?(?P<actual>.+?)(?:`,)?\n *right: `?(?P<expected>.+?)`?$"),
    )
    is_symmetric = True


ASSERTIONS = RustAssertions
