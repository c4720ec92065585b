"""Which files a module's path names in Rust."""

import posixpath
import re
from collections.abc import Iterator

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
    for base in bases:
        path = posixpath.normpath(posixpath.join(base, *parts))
        yield from (f"{path}.rs", f"{path}/mod.rs", f"{path}/lib.rs", f"{path}/main.rs")


NAMES = NameRules(_module, separator="::", has_module_paths=True)
