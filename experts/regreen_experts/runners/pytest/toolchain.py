"""What marks Python's packages and workspaces, and how one package uses another."""

import posixpath
import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from regreen_experts.runners.pytest.members import HINTS, MANIFESTS, is_uv_member
from regreen_experts.runners.pytest.options import table_in
from regreen_experts.runners.tools.tool import Linker, Toolchain

_IMPORT = re.compile(r"(?m)(?:^|[;:>])[ \t]*(?:from[ \t]+(\w[\w.]*)[ \t]+)?import[ \t]+([^#\n]+)")
_DOTTED_TEXT = re.compile(r"""["'](\w+)[.:][\w.:]+["']|(?:import\w*|plugins\W*)[(\[]["'](\w+)""")
_NAME = re.compile(r"[\w.-]+")


def _modules(folder: str, texts: Mapping[str, str]) -> set[str]:
    """Its outermost packages, and the modules that are in none."""
    names = set()
    for top in (PurePosixPath(file) for file in texts if file.endswith(".py")):
        while top.parent.name and f"{top.parent}/__init__.py" in texts:
            top = top.parent
        names.add(top.stem)
    return names


def _offered(folder: str, texts: Mapping[str, str]) -> set[str]:
    manifest = texts.get(posixpath.join(folder, "pyproject.toml"), "")
    tables = (table_in(manifest, "project"), table_in(manifest, "tool", "poetry"))
    names = {_distribution(str(table["name"])) for table in tables if table and "name" in table}
    return names | _modules(folder, texts)


def _asked(folder: str, texts: Mapping[str, str]) -> set[str]:
    """Each word of its imports, since the first may be a namespace that packages share."""
    modules, distributions = set[str](), set[str]()
    for file, text in texts.items():
        if file.endswith(".py"):
            found = (*_IMPORT.findall(text), *_DOTTED_TEXT.findall(text))
            modules.update(re.findall(r"\w+", " ".join(map(" ".join, found))))
        if posixpath.basename(file) in (*MANIFESTS, *HINTS):
            distributions.update(map(_distribution, _NAME.findall(text)))
    # Two members may each have a `tests` or an `app`, and each then means its own.
    return distributions | (modules - _modules(folder, texts))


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
