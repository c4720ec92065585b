"""Where the copy is, and the import hook that keeps the original tree out of the tests."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ExtensionFileLoader, ModuleSpec, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from types import ModuleType
    from typing import Any

COPY = os.environ["REGREEN_PROBE_COPY"]
ORIGINAL = os.environ["REGREEN_PROBE_ORIGINAL"]
# Bound now, because tests mock the file system.
_normcase, _abspath, _realpath = os.path.normcase, os.path.abspath, os.path.realpath
_files: dict[str, str | None] = {}
_waiting: dict[str, Callable[[Any], None]] = {}


def _below(path: str, folder: str) -> str | None:
    if _normcase(path + os.sep).startswith(_normcase(folder + os.sep)):
        return path[len(folder) + 1 :]
    return None


def project_file(path: str) -> str | None:
    """The project's name for a path in the copy; None for any other path."""
    if path not in _files:
        file = None if path.startswith("<") else _below(_abspath(path), COPY)
        _files[path] = None if file is None else file.replace(os.sep, "/") or "."
    return _files[path]


PACKAGE = project_file(os.environ.get("REGREEN_PROBE_PACKAGE", COPY)) or "."
"""The folder of the package whose tests these are, in which the probe was started."""


def _in_copy(path: str) -> str:
    """The copy's counterpart of a path in the original tree, or else the same path."""
    file = _below(_realpath(path), ORIGINAL)
    if file is None or project_file(path) is not None:
        return path
    twin = os.path.join(COPY, file).rstrip(os.sep)
    return twin if os.path.exists(twin) else path


class _Redirect:
    """Editable installs and `sys.path` edits name the original tree in many ways, so this asks
    the other finders and moves whatever they find."""

    def __init__(self) -> None:
        self._searching: set[str] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # Import hooks that wrap the others, as this one does, would call back without end.
        if name in self._searching:
            return None
        self._searching.add(name)
        try:
            for finder in sys.meta_path:
                find = getattr(finder, "find_spec", None)
                spec = find(name, path, target) if find else None
                if spec is not None:
                    return _announced(_moved(spec))
            return None
        finally:
            self._searching.discard(name)


def _moved(spec: ModuleSpec) -> ModuleSpec:
    folders = list(spec.submodule_search_locations or ())
    if folders != (twins := [_in_copy(folder) for folder in folders]):
        spec.submodule_search_locations = twins
    if spec.origin and spec.origin.endswith(".py") and _in_copy(spec.origin) != spec.origin:
        spec.origin, spec.cached = _in_copy(spec.origin), None
        spec.loader = SourceFileLoader(spec.name, spec.origin)
    return spec


def on_import(name: str, callback: Callable[[Any], None]) -> None:
    """Call back when a module has been imported, without importing it."""
    if name in sys.modules:
        callback(sys.modules[name])
    else:
        _waiting[name] = callback


def _announced(spec: ModuleSpec) -> ModuleSpec:
    # Other loaders serve many modules each.
    if spec.name in _waiting and isinstance(spec.loader, (SourceFileLoader, ExtensionFileLoader)):
        execute = spec.loader.exec_module

        def exec_module(module: Any) -> None:
            execute(module)
            _waiting[spec.name](module)

        vars(spec.loader)["exec_module"] = exec_module
    return spec


def redirect_imports() -> None:
    if not any(isinstance(finder, _Redirect) for finder in sys.meta_path):
        sys.path[:] = [_in_copy(entry) if entry else entry for entry in sys.path]
        sys.meta_path.insert(0, _Redirect())


def loaded_modules() -> dict[str, str]:
    """The path of each imported Python module, by its name."""
    paths = {}
    for name, module in list(sys.modules.items()):
        try:
            # A lazy module would load itself on an ordinary attribute look-up.
            path = object.__getattribute__(module, "__dict__").get("__file__")
        except AttributeError:
            continue
        if isinstance(path, str) and path.endswith(".py"):
            # Tests often put `tests/..` on the path.
            paths[name] = _abspath(path)
    return paths
