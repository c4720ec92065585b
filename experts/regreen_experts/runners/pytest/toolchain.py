"""What marks Python's packages and workspaces, and how one package uses another."""

import posixpath
import re
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePosixPath

from regreen_experts.core.subfolders import is_example
from regreen_experts.runners.pytest.members import HINTS, MANIFESTS, is_uv_member
from regreen_experts.runners.pytest.options import table_in
from regreen_experts.runners.tools.tool import Linker, Toolchain

_IMPORT = re.compile(
    r"(?m)(?:^|[;:>])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]*(\([^)]*|(?:\\\r?\n|[^#\n])+)"
)
_DOTTED_TEXT = re.compile(r"""["'](\w+[.:][\w.:]+)["']|(?:import\w*|plugins\W*)[(\[]["'](\w+)""")
_NAME, _URL = re.compile(r"[\w.-]+"), re.compile(r"https?://\S+")


def _modules(files: Collection[str]) -> set[str]:
    """Each name under which one of its files may be imported, whatever is on `sys.path`."""
    names = set[str]()
    for path in (PurePosixPath(file) for file in files if file.endswith(".py")):
        top = path
        while top.parent.name and f"{top.parent}/__init__.py" in files:
            top = top.parent
        parts = path.parent.parts if path.stem == "__init__" else path.with_suffix("").parts
        names.update(".".join(parts[start:]) for start in range(len(top.parts)))
    return names


def _imported(text: str) -> Iterator[str]:
    """With the modules that a string names, as for `mock.patch`, and those around each."""
    dotted = ["".join(found).replace(":", ".") for found in _DOTTED_TEXT.findall(text)]
    for module, names in _IMPORT.findall(text):
        dotted += (f"{module}.{name}" if module else name for name in _NAME.findall(names))
    for parts in (name.split(".") for name in dotted):
        if parts[0] and parts[0] not in sys.stdlib_module_names:
            yield from (".".join(parts[: end + 1]) for end in range(len(parts)))


def _offered(folder: str, texts: Mapping[str, str]) -> set[str]:
    manifest = texts.get(posixpath.join(folder, "pyproject.toml"), "")
    tables = (table_in(manifest, "project"), table_in(manifest, "tool", "poetry"))
    names = {_distribution(str(table["name"])) for table in tables if table and "name" in table}
    return names | _modules({file for file in texts if not is_example(file[len(folder) :])})


def _asked(folder: str, texts: Mapping[str, str]) -> set[str]:
    modules, distributions = set[str](), set[str]()
    for file, text in texts.items():
        if file.endswith(".py"):
            modules.update(_imported(text))
        if posixpath.basename(file) in (*MANIFESTS, *HINTS):
            distributions.update(map(_distribution, _NAME.findall(_URL.sub("", text))))
    # Two members may each have a `tests` or an `app`, and each then means its own.
    return distributions | (modules - _modules(texts))


def _distribution(name: str) -> str:
    return "=" + re.sub(r"[-_.]+", "-", name).lower()


PYTHON = Toolchain(
    family="python",
    kinds=("pytest", "unittest", "django"),
    find=None,
    manifest=MANIFESTS[0],
    more_manifests=(*MANIFESTS[1:], *HINTS),
    workspace_marks={"pyproject.toml": r"\bworkspace\b"},
    has_member=is_uv_member,
    linker=Linker(_offered, _asked),
    started_by=r"""["'`/](python[\d.]*|uv run)["'` ]|\w\.py\b""",
)
"""`members_of` finds its packages, and `PytestRunner` runs their tests."""
