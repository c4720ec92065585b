"""`node --test`, and what else runs its tests in plain Node.js."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path

from regreen_experts.evidence.results import Lines
from regreen_experts.runners.javascript.coverage import v8_lines
from regreen_experts.runners.javascript.options import Dialect
from regreen_experts.runners.javascript.shell import Word
from regreen_experts.runners.javascript.suites.suite import (
    HOSTS,
    REPORTERS,
    Suite,
    own_names,
    preloading,
    words_of,
)
from regreen_experts.runners.tools.run_context import RunContext

_REPORTER = re.compile(r"--test-reporter[\w-]*[= ]\S+")


class PlainNodeSuite(Suite):
    """A runner that leaves it to Node.js to find and load modules."""

    def variables(self, context: RunContext, coverage: Path | None = None) -> dict[str, str]:
        env = super().variables(context, coverage)
        env |= preloading(HOSTS / "own_copy.cjs", {**context.env, **env})
        original = context.index.sources.root.as_uri()
        env |= {"REGREEN_PROBE_ORIGINAL": original, "REGREEN_PROBE_COPY": str(context.copy.root)}
        return env | ({"NODE_V8_COVERAGE": str(coverage)} if coverage else {})

    def _measured(self, context: RunContext, folder: Path) -> Lines:
        return v8_lines(context, folder)


class NodeTest(PlainNodeSuite):
    kind = "node"
    title = "`node --test`"
    dialect = Dialect({"-r": "--require", "-C": "--conditions"}, has_bare_values=False)

    def words(
        self, context: RunContext, tests: Sequence[str], coverage: Path | None = None
    ) -> list[Word]:
        # Node 20 matches one title, and reaches a subtest only through the test around it.
        files, names = self.files(tests), own_names(context, tests)
        options = ["--test", f"--test-reporter={(REPORTERS / 'node.mjs').as_uri()}"]
        options += [f"--test-name-pattern={names}"] * bool(names)
        own = self.own_words(context, paths=False, names=not names)
        paths = words_of(*(f"./{file}" for file in files)) or self._all(context)
        return [*words_of(*options), *own, *paths]

    def variables(self, context: RunContext, coverage: Path | None = None) -> dict[str, str]:
        env = super().variables(context, coverage) | {"REGREEN_PROBE_ENTRY": "1"}
        return env | {"NODE_OPTIONS": _REPORTER.sub("", env["NODE_OPTIONS"])}

    def _all(self, context: RunContext) -> list[Word]:
        """Before version 21, Node.js expands no pattern that the shell has left."""
        words = []
        for own in (own for own in self.arguments if own.part == "path"):
            folder = context.copy.root / self.folder
            is_left = os.name == "nt" or not own.word.needs_shell
            found = glob.glob(own.path, root_dir=folder, recursive=True) if is_left else []
            words += words_of(*sorted(f for f in found if "node_modules" not in f)) or [own.word]
        return words
