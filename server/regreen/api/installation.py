"""The dependencies that this installation lacks, since they have no build for the platform."""

from importlib.util import find_spec

_EFFECTS = {
    "onnxruntime": "recall matches words only, unless `memory.embedder` names a server",
    "chromadb": "recall compares vectors itself, which is slower with many notes",
    "tree_sitter_language_pack": "only the script blocks of Vue files are checked for syntax",
}


def left_out() -> list[str]:
    """A sentence on each."""
    missing = (name for name in _EFFECTS if find_spec(name) is None)
    return [f"Without {name}, {_EFFECTS[name]}." for name in missing]
