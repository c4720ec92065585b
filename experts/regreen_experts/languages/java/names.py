"""Which file holds a class in Java. Tests share their packages with the code in `src/main`."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import product
from pathlib import PurePosixPath

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.symbols.name_rules import NameRules

_LISTS = ("pom.xml", "settings.gradle", "settings.gradle.kts")


def _same_package(sources: Sources, file: str, name: str) -> Iterator[str]:
    folder = posixpath.dirname(file)
    yield from (posixpath.join(top, f"{name}.java") for top in _with_main(folder))
    if package := re.search(r"(?:^|/)src/\w+/java/(.+)", folder):
        yield from _in_siblings(sources, file, f"{package[1]}/{name}")


def _class(sources: Sources, importer: str, module: str) -> Iterator[str]:
    path = module.replace(".", "/")
    for folder in PurePosixPath(importer).parents:
        yield from (f"{top}/{path}.java" for top in _with_main(folder.as_posix()))
    if not module.startswith("java."):
        yield from _in_siblings(sources, importer, path)


def _in_siblings(sources: Sources, file: str, path: str) -> Iterator[str]:
    """In the other modules of the Maven or Gradle builds above a file."""
    modules: list[str] = []
    for folder, name in product(PurePosixPath(file.rpartition("src/")[0], "_").parents, _LISTS):
        if sources.exists(listing := (folder / name).as_posix()):
            with suppress(RegreenError):
                modules += (f"{folder}/{own}" for own in _modules_in(sources.read(listing)))
    return (f"{module}/src/main/java/{path}.java" for module in modules)


@lru_cache(maxsize=256)
def _modules_in(text: str) -> list[str]:
    included = " ".join(re.findall(r"""\binclude\b[\s(]*((?:["'][^"']+["'][\s,]*)+)""", text))
    projects = re.findall(r"""["']:?([^"']+)["']""", included)
    return re.findall(r"<module>\s*([^<\s]+)", text) + [own.replace(":", "/") for own in projects]


def _with_main(folder: str) -> list[str]:
    return [folder, re.sub(r"(^|/)src/test(?=/|$)", r"\1src/main", folder)]


NAMES = NameRules(_class, neighbours=_same_package, separator=".", has_class_modules=True)
