"""Which files a module's path names in Rust."""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import PurePosixPath

from regreen_experts.core.sources import Sources
from regreen_experts.symbols.name_rules import NameRules, nearest_manifest


def _module(sources: Sources, importer: str, module: str) -> Iterator[str]:
    top, manifest = nearest_manifest(sources, importer, "Cargo.toml")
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
    elif sibling := _dependency(sources, top, manifest, parts[0]):
        path = posixpath.normpath(posixpath.join(sibling, "src", *parts[1:]))
        yield from (f"{path}.rs", f"{path}/mod.rs", f"{path}/lib.rs")
    for base in bases:
        path = posixpath.normpath(posixpath.join(base, *parts))
        yield from (f"{path}.rs", f"{path}/mod.rs", f"{path}/lib.rs", f"{path}/main.rs")


def _dependency(sources: Sources, folder: str, manifest: str, name: str) -> str | None:
    """The folder of a crate that a manifest names by its path, or through its workspace."""
    if (path := _paths_in(manifest).get(name)) is None:
        return None
    for above in () if path else PurePosixPath(folder, "Cargo.toml").parents:
        top, text = nearest_manifest(sources, f"{above}/Cargo.toml", "Cargo.toml")
        if shared := _paths_in(text, of_workspace=True).get(name):
            return posixpath.join(top, shared)
    return posixpath.join(folder, path) if path else None


@lru_cache(maxsize=256)
def _paths_in(manifest: str, *, of_workspace: bool = False) -> dict[str, str]:
    """By a dependency's name in code. The path is empty for one from a workspace or a registry."""
    with suppress(tomllib.TOMLDecodeError, AttributeError):
        top = tomllib.loads(manifest)
        top = top.get("workspace", {}) if of_workspace else top
        return {
            name.replace("-", "_"): str(own.get("path", ""))
            for table in (top, *top.get("target", {}).values())
            for kind in ("dependencies", "dev-dependencies", "build-dependencies")
            for name, own in table.get(kind, {}).items()
            if isinstance(own, dict)
        }
    return {}


NAMES = NameRules(_module, separator="::", has_module_paths=True)
