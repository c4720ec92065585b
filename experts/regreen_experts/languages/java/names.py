"""Which file holds a class in Java. Tests share their packages with the code in `src/main`."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from regreen_experts.core.sources import Sources
from regreen_experts.symbols.name_rules import NameRules


def _same_package(sources: Sources, file: str, name: str) -> Iterator[str]:
    return (posixpath.join(top, f"{name}.java") for top in _with_main(posixpath.dirname(file)))


def _class(sources: Sources, importer: str, module: str) -> Iterator[str]:
    path = module.replace(".", "/")
    for folder in PurePosixPath(importer).parents:
        yield from (f"{top}/{path}.java" for top in _with_main(folder.as_posix()))


def _with_main(folder: str) -> list[str]:
    return [folder, re.sub(r"(^|/)src/test(?=/|$)", r"\1src/main", folder)]


NAMES = NameRules(_class, neighbours=_same_package, separator=".", has_class_modules=True)
