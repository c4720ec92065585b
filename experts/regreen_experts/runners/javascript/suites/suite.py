"""What the runners share: the project's own command, with Regreen's arguments in it."""

import json
import posixpath
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from regreen_experts.core.errors import RegreenError
from regreen_experts.evidence.results import Lines, file_of
from regreen_experts.runners.javascript.events import PROGRESS, Heard, read_events
from regreen_experts.runners.javascript.launch import command_for, variables_for
from regreen_experts.runners.javascript.manifest import fits
from regreen_experts.runners.javascript.options import Dialect, arguments_of
from regreen_experts.runners.javascript.script import Step
from regreen_experts.runners.javascript.shell import Word
from regreen_experts.runners.recording import VARIABLE, comparisons_file
from regreen_experts.runners.tools.run_context import Exit, RunContext
from regreen_experts.symbols.ids import split_id, test_symbol, title_pattern

REPORTERS = Path(__file__).parents[1] / "reporters"
HOSTS = Path(__file__).parents[1] / "hosts"
LONGEST_PATTERN = 8000


class Suite(ABC):
    kind: str
    title: str
    dialect: Dialect
    runtime = "node"
    """The program that it needs on PATH."""
    package = ""
    """The one that must be installed for it."""
    writing: tuple[str, ...] = ()
    """The options with which it writes snapshots."""
    is_mute = False
    """Whether it says nothing of the tests that a pattern or `.only` leaves out."""
    progress = PROGRESS

    def __init__(self, step: Step, more: Iterable[str] = ()) -> None:
        """`more` are the arguments from the settings."""
        self.step, self.folder = step, step.folder
        words = [*step.words[step.arguments :], *map(Word.of, more)]
        self.arguments = arguments_of(words, self.dialect)
        self.paths = [own.path for own in self.arguments if own.path]

    @abstractmethod
    def words(
        self, context: RunContext, tests: Sequence[str], coverage: Path | None = None
    ) -> list[Word]:
        """What follows the program."""

    def run(self, context: RunContext, tests: Sequence[str]) -> Heard:
        return read_events(context, self.folder, self.execute(context, tests), tests)

    def covered(self, context: RunContext, test: str) -> Lines | None:
        """None if it can't measure them."""
        folder = context.scratch("coverage")
        shutil.rmtree(folder, ignore_errors=True)
        self.execute(context, [test], folder)
        return self._measured(context, folder)

    def _measured(self, context: RunContext, folder: Path) -> Lines | None:
        return None

    def execute(
        self, context: RunContext, tests: Sequence[str], coverage: Path | None = None
    ) -> Exit:
        # A container may have a `node_modules` of its own, which is empty here.
        if not context.crossing:
            self.entry()
        words = [*self.head, *self.words(context, tests, coverage)]
        env = self.variables(context, coverage)
        command = command_for(context, self.step, words, env)
        return context.execute(command, self.folder, self.progress, env)

    @property
    def head(self) -> tuple[Word, ...]:
        """The wrappers and the program."""
        return self.step.words[: self.step.arguments]

    @property
    def is_wrapped(self) -> bool:
        """Whether another program starts the runner, as `react-scripts test` does."""
        return self.kind not in posixpath.basename(self.head[-1].value())

    def entry(self) -> Path | None:
        """The file of its program, where that is a package's."""
        manifest = self.step.manifest
        if not self.package:
            return None
        name = self.step.words[self.step.program].value() if self.is_wrapped else self.package
        name = self.package if re.search(r"[./]", name) else name
        if (file := manifest.program(name)) is None:
            where = f" in {manifest.folder}" if manifest.folder else ""
            raise RegreenError(
                f"The tests{where} need {self.title if name == self.package else name}, which is in"
                " no node_modules folder. Install the project's packages, for example with"
                " `npm install`."
            )
        return file

    def variables(self, context: RunContext, coverage: Path | None = None) -> dict[str, str]:
        env = variables_for(context, self.step)
        if context.recorded:
            env[VARIABLE] = str(comparisons_file(context.copy))
        if context.recorded == "calls":
            env |= preloading(HOSTS / "calls.cjs", {**context.env, **env})
        return env

    def own_words(self, context: RunContext, *, paths: bool, names: bool = True) -> list[Word]:
        """The project's arguments, with or without those that choose files and names."""
        parts = ("kept", *["path"] * paths, *["name"] * names)
        words = [own.word for own in self.arguments if own.part in parts]
        return words + words_of(*self.writing * (context.recorded == "snapshots"))

    def takes(self, file: str) -> bool:
        """False only if the script's paths leave this file out."""
        own = posixpath.relpath(file, self.folder or ".")
        is_open = any(a.part == "path" and a.word.runs_command for a in self.arguments)
        if is_open or not self.paths or self.runs_output:
            return True
        return any(self._is_chosen_by(path, own) for path in self.paths)

    def _is_chosen_by(self, path: str, file: str) -> bool:
        return path == "." or any(fits(file, path + end) for end in ("", "/**", ".*"))

    @cached_property
    def runs_output(self) -> bool:
        """Whether its paths lead to what a build makes of the tests."""
        sources = self.step.manifest.sources
        tops = (
            re.split(r"[*{]", path)[0].removeprefix("./").partition("/")[0] for path in self.paths
        )
        folders = (posixpath.join(self.folder, top) for top in tops if top not in ("", ".", ".."))
        return any(
            re.fullmatch(r"\.?(dist|build|lib|out|tmp|compiled)([-_.].*)?", posixpath.basename(own))
            and not any(file.startswith(own) for file in sources.files)
            for own in folders
        )

    def files(self, tests: Sequence[str]) -> list[str]:
        """Those to name on the command line, from its folder. None stands for the script's own."""
        files = () if self.runs_output else dict.fromkeys(map(file_of, tests))
        return [posixpath.relpath(file, self.folder or ".") for file in files]


def words_of(*texts: str | Path) -> list[Word]:
    return [Word.of(str(text)) for text in texts]


def preloading(file: Path, env: Mapping[str, str]) -> dict[str, str]:
    helper = json.dumps(str(file), ensure_ascii=False)
    return {"NODE_OPTIONS": f"{env.get('NODE_OPTIONS', '')} --require {helper}".strip()}


def full_names(context: RunContext, tests: Sequence[str]) -> str:
    """A pattern that takes only these tests, if one is needed and short enough."""
    names = []
    for test in tests:
        _, titles, case = split_id(test)
        symbol = test_symbol(context.index, test)
        written = re.sub(r" #\d+$", "", case) or " ".join(titles)
        # Vitest 5 has " > " between titles, where the others have a space.
        pattern = title_pattern(written).replace(" ", " (?:> )?")
        names.append(pattern + ("$" if symbol and symbol.is_test else "( |$)") if titles else "")
    pattern = "|".join(dict.fromkeys(names))
    return f"^ ?(?:{pattern})" if all(names) and 0 < len(pattern) < LONGEST_PATTERN else ""


def own_names(context: RunContext, tests: Sequence[str], *, outermost: bool = False) -> str:
    """The same, for a runner that matches one title at a time."""
    symbols = [test_symbol(context.index, test) for test in tests]
    known = [symbol for symbol in symbols if symbol and symbol.is_test and symbol.titles]
    titles = (symbol.titles[0 if outermost else -1] for symbol in known)
    pattern = "|".join(dict.fromkeys(map(title_pattern, titles)))
    return f"^(?:{pattern})$" if known == symbols and 0 < len(pattern) < LONGEST_PATTERN else ""


class HostedSuite(Suite):
    """A runner whose process can be kept between edits."""

    def host(self, context: RunContext) -> tuple[list[str], dict[str, str]]:
        """The command and the variables of that process."""
        env = self.variables(context)
        return command_for(context, self.step, self._hosted(context), env), env

    @abstractmethod
    def _hosted(self, context: RunContext) -> list[Word]: ...
