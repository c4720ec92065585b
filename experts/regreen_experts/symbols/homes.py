"""Which files an import names in the languages with braces. It probes paths and walks no tree."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.symbols.languages import family_of

_SCRIPTS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".vue")


def files_of(sources: Sources, importer: str, module: str) -> list[str]:
    finders = {"javascript": _script, "go": _package, "rust": _module, "java": _class}
    return _own(sources, finders[family_of(importer) or ""](sources, importer, module))


def neighbours(sources: Sources, file: str, name: str) -> list[str]:
    """The other files that may define a name which this one can use with no import."""
    folder = posixpath.dirname(file)
    if family_of(file) == "go":
        return _own(sources, _go_files(sources, folder))
    if family_of(file) == "java":
        return _own(sources, (posixpath.join(top, f"{name}.java") for top in _with_main(folder)))
    return []


def _own(sources: Sources, paths: Iterable[str]) -> list[str]:
    """Those that exist, and don't lead out of the project."""
    files = dict.fromkeys(map(posixpath.normpath, paths))
    return [
        f for f in files if family_of(f) and sources.exists(f) and sources.relative(Path(f)) == f
    ]


def _manifest(sources: Sources, file: str, name: str) -> tuple[str, str]:
    """The folder of the nearest such file, and its text."""
    for folder in PurePosixPath(file).parents:
        path = (folder / name).as_posix()
        if sources.exists(path) and sources.relative(Path(path)):
            try:
                return folder.as_posix(), sources.read(path)
            except RegreenError:
                break
    return ".", ""


def _script(sources: Sources, importer: str, module: str) -> Iterator[str]:
    if module.startswith("."):
        bases = [posixpath.join(posixpath.dirname(importer), module)]
    else:
        # The usual aliases for the package's own root or `src`.
        top, manifest = _manifest(sources, importer, "package.json")
        own = re.search(r'"name"\s*:\s*"([^"]+)"', manifest)
        rest = re.sub(rf"^([@~#]/|{re.escape(own[1]) if own else '~'}(/|$))", "", module)
        is_path = rest != module or "/" in module
        bases = [f"{top}/src/{rest}", f"{top}/{rest}"] if is_path else []
    for base in map(posixpath.normpath, bases):
        stems = (re.sub(r"\.[cm]?jsx?$", "", base), f"{base}/index", f"{base}/src/index")
        paths = (base, *(stem + suffix for stem in stems for suffix in _SCRIPTS))
        if found := next((path for path in paths if _own(sources, [path])), None):
            yield found
            return


def _package(sources: Sources, importer: str, module: str) -> Iterator[str]:
    top, manifest = _manifest(sources, importer, "go.mod")
    own = re.search(r'(?m)^module\s+"?([^\s"]+)', manifest)
    if own and f"{module}/".startswith(f"{own[1]}/"):
        yield from _go_files(sources, posixpath.normpath(top + module.removeprefix(own[1])))


def _go_files(sources: Sources, folder: str) -> list[str]:
    try:
        names = os.listdir(sources.root / folder)
    except (OSError, ValueError):
        names = []
    unsaved = (
        file for file in sources.buffers if (posixpath.dirname(file) or ".") == (folder or ".")
    )
    paths = [*(posixpath.join(folder, name) for name in names), *unsaved]
    return sorted(path for path in paths if path.endswith(".go"))


def _module(sources: Sources, importer: str, module: str) -> Iterator[str]:
    top, manifest = _manifest(sources, importer, "Cargo.toml")
    crates = {name.replace("-", "_") for name in re.findall(r'(?m)^name\s*=\s*"(.+?)"', manifest)}
    parts = module.split("::")
    here = re.sub(r"(^|/)(mod|lib|main)\.rs$|\.rs$", "", importer) or "."
    bases = [here, posixpath.dirname(importer)]
    if parts[0] in ("crate", *crates):
        parts, bases = parts[1:], [f"{top}/src"]
    elif parts[0] in ("self", "super"):
        rest = [part for part in parts if part not in ("self", "super")]
        up = "/.." * parts.count("super")
        # Inside an inline module, such as `mod tests`, the first `super` is the file itself.
        parts, bases = rest, [here + up[3:], here + up]
    for base in bases:
        path = posixpath.normpath(posixpath.join(base, *parts))
        yield from (f"{path}.rs", f"{path}/mod.rs", f"{path}/lib.rs", f"{path}/main.rs")


def _class(sources: Sources, importer: str, module: str) -> Iterator[str]:
    path = module.replace(".", "/")
    for folder in PurePosixPath(importer).parents:
        yield from (f"{top}/{path}.java" for top in _with_main(folder.as_posix()))


def _with_main(folder: str) -> list[str]:
    return [folder, re.sub(r"(^|/)src/test(?=/|$)", r"\1src/main", folder)]
