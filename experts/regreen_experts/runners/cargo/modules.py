"""From the path of a Rust test in its crate to the file that holds it."""

import posixpath
import re

from regreen_experts.core.sources import Sources
from regreen_experts.symbols.ids import join_id


def rust_id(sources: Sources, root: str, path: str) -> str:
    """The id of `cart::tests::adds` in the crate whose first file is `root`."""
    names = path.split("::")
    file, folder, start = root, posixpath.dirname(root), 0
    for at, name in enumerate(names[:-1]):
        name = name.removeprefix("r#")
        declaration = rf'(?:#\[path\s*=\s*"([^"]+)"\][^;{{]*?)?\bmod\s+(?:r#)?{re.escape(name)}\s*;'
        folder = posixpath.join(folder, name)
        if declared := re.search(declaration, sources.data(file).decode(errors="replace")):
            moved = posixpath.normpath(posixpath.join(posixpath.dirname(file), declared[1] or ""))
            places = [moved] if declared[1] else [f"{folder}.rs", f"{folder}/mod.rs"]
            inside = (place for place in places if sources.relative(sources.root / place))
            if found := next(filter(sources.exists, inside), None):
                file, start = found, at + 1
                folder = posixpath.dirname(file) if declared[1] else folder
    return join_id(file, names[start:])
