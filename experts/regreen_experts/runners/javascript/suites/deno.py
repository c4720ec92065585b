"""`deno test`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from regreen_experts.runners.javascript.events import Event, Thrown
from regreen_experts.runners.javascript.options import Dialect
from regreen_experts.runners.javascript.shell import Word
from regreen_experts.runners.javascript.suites.reported import ReportedSuite
from regreen_experts.runners.javascript.suites.suite import own_names, words_of
from regreen_experts.runners.junit.report import Case
from regreen_experts.runners.tools.run_context import Exit, ProgressPatterns, RunContext
from regreen_experts.runners.tools.tally import COMPILE_ERROR, FailureReason

_UNCAUGHT = re.compile(r"(?ms)^(\S[^\n]*) \(uncaught error\)\nerror: (.*?)\nThis error was not")
_THROWN = re.compile(r"(?s)(?:Uncaught |\(in promise\) )*(?:(\w*Error): )?(.*?)(?=\n\s+at |\Z)")
_EXAMPLE = re.compile(r"(.+)[$#](\d+-\d+)\.\w+")
_UNBUILT = re.compile(r"(?ms)^(?:error: |(?=TS\d+ ))(.*?)\n\s+(at file:[^\n]*)")


class Deno(ReportedSuite):
    kind = runtime = "deno"
    title = "`deno test`"
    dialect = Dialect({"-c": "--config", "-u": "--update"}, has_bare_values=False)
    progress = ProgressPatterns(
        rb"^running \d+ tests? from", rb"^(ok|FAILED) \|", rb" \.\.\. ", is_host=True
    )

    def words(
        self, context: RunContext, tests: Sequence[str], coverage: Path | None = None
    ) -> list[Word]:
        # A step can be reached only through the test around it.
        files, names = self.files(tests), own_names(context, tests, outermost=True)
        options = [f"--junit-path={self.report(context)}", "--permit-no-files"]
        options += [f"--filter=/{names}/"] * bool(names)
        own = self.own_words(context, paths=not files, names=not names)
        return [*words_of(*options), *own, *words_of(*(f"./{file}" for file in files))]

    def variables(self, context: RunContext, coverage: Path | None = None) -> dict[str, str]:
        own = {"NO_COLOR": "1", "DENO_NO_UPDATE_CHECK": "1", "DENO_NO_PROMPT": "1"}
        return super().variables(context, coverage) | own

    def _events(self, cases: list[Case], output: str) -> Iterator[Event]:
        cases = list(map(_of_example, cases))
        titles: dict[tuple[str, str], list[str]] = {}
        for case in sorted(cases, key=lambda case: len(case.name)):
            file = "".join(case.suites[-1:])
            cuts = [found.start() for found in re.finditer(" > ", case.name)]
            cut = next((at for at in reversed(cuts) if (file, case.name[:at]) in titles), None)
            outer = titles[file, case.name[:cut]] if cut else []
            titles[file, case.name] = [*outer, case.name[cut + 3 :] if cut else case.name]
        parents = {(file, *own[:-1]) for (file, _), own in titles.items()}
        for case in cases:
            own = titles[file := "".join(case.suites[-1:]), case.name]
            thrown = _thrown(case.text or case.message) if case.outcome == "failed" else None
            if (file, *own) not in parents:
                yield Event("result", file, own, case.outcome, case.seconds * 1000, thrown)
            elif thrown and not re.match(r"\d+ test steps? failed", thrown.message):
                yield Event("around", file, own, problem=thrown)
        for file, text in _UNCAUGHT.findall(output):
            yield Event("around", file, problem=_thrown(text))

    def _unloaded(self, context: RunContext, files: Sequence[str], exit: Exit) -> bool:
        found = _UNBUILT.search(exit.output)
        if found is None or not (places := context.stacks.frames(found[2], self.folder)):
            return False
        context.tally.add_unloaded(files, FailureReason(COMPILE_ERROR, found[1], places))
        return True


def _of_example(case: Case) -> Case:
    """Deno names an example in a comment by a file of its own, such as `/copy/a.ts$2-6.ts`."""
    if not (found := _EXAMPLE.fullmatch("".join(case.suites[-1:]))):
        return case
    return replace(case, name=f"example at {found[2]}", suites=(found[1],))


def _thrown(text: str) -> Thrown:
    found = _THROWN.match(text)
    assert found
    # The line that threw stands after the message, with a mark under it.
    message = re.sub(r"\n.*\n *\^$", "", found[2])
    return Thrown(found[1] or "Error", message, text[found.end() :])
