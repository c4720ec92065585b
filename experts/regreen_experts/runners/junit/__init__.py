"""JUnit XML reports: from Maven, from the user's `test_command` (`CommandTool`), or from CI.

`report.py` reads a report's `Case`s, and `CaseMatcher` finds the test that each one stands for.
`JvmTool` is what Maven and Gradle share, with the `WarmJvm` that screens edits for them.

    failed_in(index, [Path("junit.xml")], warn)  # ["tests/test_cart.py::test_total"]
"""
