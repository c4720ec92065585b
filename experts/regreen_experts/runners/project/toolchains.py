"""The known runners. A new one adds its folder's `Toolchain` to this list."""

import posixpath
import re

from regreen_experts.core.sources import Sources
from regreen_experts.runners.cargo.toolchain import CARGO
from regreen_experts.runners.go.tool import GO
from regreen_experts.runners.gradle.tool import GRADLE
from regreen_experts.runners.javascript.packages import JAVASCRIPT
from regreen_experts.runners.junit.command import COMMAND
from regreen_experts.runners.maven.tool import MAVEN
from regreen_experts.runners.pytest.toolchain import PYTHON
from regreen_experts.runners.tools.tool import Toolchain
from regreen_experts.symbols import family_of

TOOLCHAINS = (PYTHON, GO, CARGO, MAVEN, GRADLE, JAVASCRIPT, COMMAND)
"""In the order in which their tests run."""
DEFAULT = PYTHON
"""It takes a project or a test that no other one claims."""

BY_MANIFEST = {name: own for own in TOOLCHAINS for name in (own.manifest, *own.more_manifests)}

_BY_FAMILY = {own.family: own for own in TOOLCHAINS if own.family}
_BY_SUFFIX = {suffix: own for own in TOOLCHAINS for suffix in own.suffixes}
_OUTPUTS = {name: folders for own in TOOLCHAINS for name, folders in own.outputs.items()}
_ANY_OUTPUT = re.compile(r"_?build.*|cmake-build.*|\.build|target|out|obj|bin")


def toolchain_of(file: str) -> Toolchain | None:
    """By the file's language. A manifest holds the steps of a test script."""
    if family := family_of(file):
        return _BY_FAMILY.get(family)
    name = posixpath.basename(file) or "."
    own = BY_MANIFEST.get(name)
    return own if own and own.find else _BY_SUFFIX.get(posixpath.splitext(name)[1])


def output_folders(sources: Sources, *, of_any_tool: bool) -> frozenset[str]:
    """The folders that builds write into."""
    known = {
        posixpath.join(posixpath.dirname(file), name)
        for file in sources.files
        for name in _OUTPUTS.get(posixpath.basename(file), ())
    }
    known.update(folder for own in TOOLCHAINS for folder in own.more_outputs(sources))
    ignored = (entry for entry, is_ignored in sources.entries.items() if is_ignored and of_any_tool)
    likely = (entry for entry in ignored if _ANY_OUTPUT.fullmatch(posixpath.basename(entry)))
    return frozenset(known.union(entry for entry in likely if (sources.root / entry).is_dir()))
