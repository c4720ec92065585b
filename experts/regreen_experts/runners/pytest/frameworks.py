"""Chooses between pytest, `unittest` and Django's runner, and words their command lines."""

import posixpath
import re
from collections.abc import Sequence

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.runners.configuration import PYTEST_FILES, SHARED_FILES
from regreen_experts.runners.pytest.members import ROOT, Member
from regreen_experts.runners.pytest.options import kept_aside
from regreen_experts.runners.session import RunnerSettings

_PYTEST_SECTION = re.compile(rb"^\W*\[(tool[.:])?pytest\b", re.MULTILINE)
_PYTEST_STYLE = re.compile(rb"^(import pytest|from pytest|(async )?def test)", re.MULTILINE)
_DISCOVERY = re.compile(r"-[spt]|--(start-directory|pattern|top-level-directory)")
_PYTHON = re.compile(r"(.*[/\\])?python[\d.]*(\.exe)?")
_MOST_READ = 50


class Frameworks(Struct, frozen=True):
    commands: dict[str, tuple[str, ...]]
    """pytest's arguments, or what follows `python`. The first that is installed runs."""
    takes_folders: bool = False
    """Whether the command is a script that needs to be told the folders of the wanted tests."""

    @property
    def needs_pytest(self) -> bool:
        return list(self.commands) == ["pytest"]

    def lines(self, files: Sequence[str]) -> dict[str, list[str]]:
        folders = {posixpath.dirname(file) if file.endswith(".py") else file for file in files}
        more = [f"./{folder}" for folder in sorted(folders)] if self.takes_folders else []
        for_pytest = [f"./{file}" for file in files]
        return {
            kind: [*words, *(for_pytest if kind == "pytest" else more)]
            for kind, words in self.commands.items()
        }


def find_frameworks(
    sources: Sources, settings: RunnerSettings, member: Member = ROOT
) -> Frameworks:
    """The paths in its commands start at the member's folder."""
    kind, arguments = settings.kind, settings.test_arguments
    ignored = (f"--ignore={member.seen(folder)}" for folder in member.inner)
    aside = "" if member.folder or settings.arguments else kept_aside(sources)
    configured = ("-c", aside, "--rootdir", ".") if aside else ()
    pytest = {"pytest": (*configured, *ignored, *settings.arguments)}
    if kind == "pytest":
        return Frameworks(pytest)
    if kind in ("unittest", "django") and (command := settings.command):
        script = command[1:] if _PYTHON.fullmatch(command[0]) else command
        is_file = script and sources.exists(posixpath.join(member.folder, script[0]))
        if not (script[1:] if script[:1] == ("-m",) else is_file):
            raise RegreenError(
                f"With `runner: {kind}`, `test_command` must name a Python script of the project"
                " or `-m MODULE`. A wrapper around it belongs in `test_prefix`."
            )
        takes_folders = kind == "django" and not script[0].endswith("manage.py")
        return Frameworks({kind: (*script, *arguments)}, takes_folders)
    unittest = {"unittest": ("-m", "unittest", *_discovery(sources, member, arguments))}
    if kind == "unittest":
        return Frameworks(unittest)
    manage = _manage_script(sources, member)
    if kind == "django" and manage is None:
        raise RegreenError(
            f"The runner is `django`, and {sources.root / member.folder} has no manage.py. Name"
            " the script that runs the tests in `test_command`."
        )
    if kind != "django" and _needs_pytest(sources, member):
        return Frameworks(pytest)
    return Frameworks({"django": (manage, "test", *arguments)} if manage else pytest | unittest)


def _data(sources: Sources, file: str) -> bytes:
    try:
        return sources.data(file).removeprefix(b"\xef\xbb\xbf") if sources.exists(file) else b""
    except RegreenError:
        return b""


def _manage_script(sources: Sources, member: Member) -> str | None:
    named = (f for f in member.files(sources) if posixpath.basename(f) == "manage.py")
    scripts = (member.seen(f) for f in named if b"django" in _data(sources, f).lower())
    return min((script for script in scripts if script.count("/") < 2), key=len, default=None)


def _needs_pytest(sources: Sources, member: Member) -> bool:
    names = map(posixpath.basename, member.files(sources))
    if any(name in (*PYTEST_FILES, "conftest.py") for name in names):
        return True
    shared = (posixpath.join(member.folder, name) for name in SHARED_FILES)
    if any(_PYTEST_SECTION.search(_data(sources, file)) for file in shared):
        return True
    texts = [_data(sources, file) for file in member.test_files(sources)[:_MOST_READ]]
    return any(map(_PYTEST_STYLE.search, texts)) or not any(b"TestCase" in text for text in texts)


def _discovery(sources: Sources, member: Member, arguments: tuple[str, ...]) -> tuple[str, ...]:
    if "discover" in arguments:
        return arguments
    if any(map(_DISCOVERY.match, arguments)):
        return ("discover", *arguments)
    # Discovery enters only packages, and a folder of tests is often none.
    folders = {member.seen(file).partition("/")[0] for file in member.test_files(sources)}
    for folder in sorted(folders & {"tests", "test"}):
        is_package = sources.exists(posixpath.join(member.folder, folder, "__init__.py"))
        if not is_package and all(a[:1] == "-" for a in arguments):
            return ("discover", "-s", folder, *arguments)
    return arguments
