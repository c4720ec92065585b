"""Which file an import names in JavaScript, and what that file exports by default."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from regreen_experts.core.sources import Sources
from regreen_experts.symbols.name_rules import NameRules, nearest_manifest, own_files

_SCRIPTS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".vue")
_PACKAGE = re.compile(r"((?:@[\w.-]+/)?\w[\w.-]*)(/.*)?")
_BUILT = re.compile(r"^(\./)?((dist|build|lib|out|es|esm|cjs|types|src)/)*|\.d\.[cm]?ts$")
_DEFAULT_EXPORT = re.compile(
    r"(?:export\s+default|module\.exports\s*=)\s*(?:async\s+)?(?:function\b\*?|class\b)?"
    r"\s*([\w$]*)"
)


def _script(sources: Sources, importer: str, module: str) -> Iterator[str]:
    if module.startswith("."):
        bases = [posixpath.join(posixpath.dirname(importer), module)]
    else:
        # The usual aliases for the package's own root or `src`.
        top, manifest = nearest_manifest(sources, importer, "package.json")
        own = re.search(r'"name"\s*:\s*"([^"]+)"', manifest)
        rest = re.sub(rf"^([@~#]/|{re.escape(own[1]) if own else '~'}(/|$))", "", module)
        is_path = rest != module or "/" in module
        bases = [f"{top}/src/{rest}", f"{top}/{rest}"] if is_path else []
        bases = [*_in_member(sources, importer, module), *bases]
    for base in map(posixpath.normpath, bases):
        stems = (re.sub(r"\.[cm]?jsx?$", "", base), f"{base}/index", f"{base}/src/index")
        paths = (base, *(stem + suffix for stem in stems for suffix in _SCRIPTS))
        if found := next((path for path in paths if own_files(sources, [path])), None):
            yield found
            return


def _in_member(sources: Sources, importer: str, module: str) -> Iterator[str]:
    """A package of the workspace is a link in `node_modules`. Its source stands for its build."""
    if not (found := _PACKAGE.fullmatch(module)):
        return
    links = (top / "node_modules" / found[1] for top in PurePosixPath(importer).parents)
    link = next((own for own in links if os.path.lexists(sources.root / own)), None)
    folder = link and sources.relative(Path(link))
    if not folder or "node_modules" in folder.split("/"):
        return
    rest = (found[2] or "").lstrip("/")
    _, manifest = nearest_manifest(sources, f"{folder}/index", "package.json")
    keys = re.escape(f"./{rest}") if rest else r"\.|main|module|source|exports"
    named = re.findall(rf'"(?:{keys})"\s*:\s*(?:\{{[^}}]*?:\s*)?"([^"]+)"', manifest)
    for path in (*named, rest):
        yield f"{folder}/src/{_BUILT.sub('', path)}"
        yield f"{folder}/{path}"


def _default_names(text: str) -> tuple[str, ...]:
    exported = _DEFAULT_EXPORT.search(text)
    return (exported[1], "default", "exports") if exported else ()


NAMES = NameRules(_script, default_names=_default_names, has_module_statements=True)
