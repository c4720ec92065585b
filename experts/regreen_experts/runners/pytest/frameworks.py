"""Chooses between pytest, `unittest` and Django's runner, and words their command lines."""

import posixpath
import re
from collections.abc import Sequence

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.runners.configuration import PYTEST_FILES, SHARED_FILES
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.runners.tools.tool import Toolchain

_PYTEST_SECTION = re.compile(rb"^\W*\[(tool[.:])?pytest\b", re.MULTILINE)
_PYTEST_STYLE = re.compile(rb"^(import pytest|from pytest|(async )?def test)", re.MULTILINE)
_TEST_FILE = re.compile(r"(^|/)(test[^/]*|[^/]*_test)\.py$")
_DISCOVERY = re.compile(r"-[spt]|--(start-directory|pattern|top-level-directory)")
_PYTHON = re.compile(r"(.*[/\\])?python[\d.]*(\.exe)?")
_MOST_READ = 50


PYTHON = Toolchain(
    family="python",
    kinds=("pytest", "unittest", "django"),
    find=None,
    started_by=r"""["'`/](python[\d.]*|uv run)["'` ]|\w\.py\b""",
)
"""Python's one package is the whole project, whose tests `PytestRunner` runs."""


class Frameworks(Struct, frozen=True):
    commands: dict[str, tuple[str, ...]]
    """pytest's arguments, or what follows `python`. The first that is installed runs."""
    takes_folders: bool = False
    """Whether the command is a script that needs to be told the folders of the wanted tests."""

    def lines(self, files: Sequence[str]) -> dict[str, list[str]]:
        folders = {posixpath.dirname(file) if file.endswith(".py") else file for file in files}
        more = [f"./{folder}" for folder in sorted(folders)] if self.takes_folders else []
        for_pytest = [f"./{file}" for file in files]
        return {
            kind: [*words, *(for_pytest if kind == "pytest" else more)]
            for kind, words in self.commands.items()
        }


def test_files(sources: Sources) -> list[str]:
    return [file for file in sources.files if _TEST_FILE.search(file)]


def find_frameworks(sources: Sources, settings: RunnerSettings) -> Frameworks:
    kind, arguments = settings.kind, settings.test_arguments
    pytest = {"pytest": settings.arguments}
    if kind == "pytest":
        return Frameworks(pytest)
    if kind in ("unittest", "django") and (command := settings.command):
        script = command[1:] if _PYTHON.fullmatch(command[0]) else command
        if not (script[1:] if script[:1] == ("-m",) else script and sources.exists(script[0])):
            raise RegreenError(
                f"With `runner: {kind}`, `test_command` must name a Python script of the project"
                " or `-m MODULE`. A wrapper around it belongs in `test_prefix`."
            )
        takes_folders = kind == "django" and not script[0].endswith("manage.py")
        return Frameworks({kind: (*script, *arguments)}, takes_folders)
    unittest = {"unittest": ("-m", "unittest", *_discovery(sources, arguments))}
    if kind == "unittest":
        return Frameworks(unittest)
    manage = _manage_script(sources)
    if kind == "django" and manage is None:
        raise RegreenError(
            f"The runner is `django`, and {sources.root} has no manage.py. Name the script that"
            " runs the tests in `test_command`."
        )
    if kind != "django" and _needs_pytest(sources):
        return Frameworks(pytest)
    return Frameworks({"django": (manage, "test", *arguments)} if manage else pytest | unittest)


def _data(sources: Sources, file: str) -> bytes:
    try:
        return sources.data(file).removeprefix(b"\xef\xbb\xbf") if sources.exists(file) else b""
    except RegreenError:
        return b""


def _manage_script(sources: Sources) -> str | None:
    named = [f for f in sources.files if f.count("/") < 2 and posixpath.basename(f) == "manage.py"]
    return min((f for f in named if b"django" in _data(sources, f).lower()), key=len, default=None)


def _needs_pytest(sources: Sources) -> bool:
    if any(posixpath.basename(file) in (*PYTEST_FILES, "conftest.py") for file in sources.files):
        return True
    if any(_PYTEST_SECTION.search(_data(sources, file)) for file in SHARED_FILES):
        return True
    texts = [_data(sources, file) for file in test_files(sources)[:_MOST_READ]]
    return any(map(_PYTEST_STYLE.search, texts)) or not any(b"TestCase" in text for text in texts)


def _discovery(sources: Sources, arguments: tuple[str, ...]) -> tuple[str, ...]:
    if "discover" in arguments:
        return arguments
    if any(map(_DISCOVERY.match, arguments)):
        return ("discover", *arguments)
    # Discovery enters only packages, and a folder of tests is often none.
    folders = {file.partition("/")[0] for file in test_files(sources)}
    for folder in sorted(folders & {"tests", "test"}):
        if not sources.exists(f"{folder}/__init__.py") and all(a[:1] == "-" for a in arguments):
            return ("discover", "-s", folder, *arguments)
    return arguments
