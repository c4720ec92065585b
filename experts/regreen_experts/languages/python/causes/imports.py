"""Which file a module is or would be, and the import that a file lacks."""

import sys
from pathlib import PurePosixPath

from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import Sources, split_lines
from regreen_experts.languages.python.names.modules import find_module, module_file
from regreen_experts.languages.python.replies.imports import add_imports
from regreen_experts.languages.python.syntax import import_statement
from regreen_experts.symbols import Import, SymbolIndex, is_test_code


def module_files(sources: Sources, importer: str, module: str) -> list[str]:
    path = find_module(sources, importer, module)
    file = path and module_file(sources, path)
    return [file] if file else []


def new_module(sources: Sources, importer: str, module: str) -> str:
    parent, _, name = module.rpartition(".")
    if not parent:
        # Any other module at the top is far likelier not installed than not written.
        if PurePosixPath(importer).stem not in (f"test_{name}", f"{name}_test"):
            return ""
        has_package = any(
            file.endswith("/__init__.py") and not is_test_code(file) for file in sources.files
        )
        return "" if has_package else f"{'src/' * (sources.root / 'src').is_dir()}{name}.py"
    package = find_module(sources, importer, parent)
    return f"{package}/{name}.py" if package and (sources.root / package).is_dir() else ""


def import_of(index: SymbolIndex, file: str, name: str) -> list[Edit]:
    """As the other files import it; or else from the one module that has it."""
    others = (other for other in index.only("python").files if name in index.read(other))
    imports = (one for other in others for one in index.outline(other).imports)
    known = {import_statement(one) for one in imports if one.bound == name and one.module[0] != "."}
    if not known and (name in sys.stdlib_module_names or name == "pytest"):
        known = {f"import {name}"}
    if not known:
        homes = (s.file for s in index.only("python").definitions(name) if s.name == name)
        modules = (_module_name(index.sources, file, home) for home in homes)
        known = {import_statement(Import(module, name, "", 0)) for module in modules if module}
    return importing(index, file, name, known.pop()) if len(known) == 1 else []


def importing(index: SymbolIndex, file: str, name: str, statement: str) -> list[Edit]:
    """The edit that adds an import of a name, in its sorted place, unless the file has one."""
    lines = split_lines(index.read(file))
    edits = []
    for span, text in add_imports(index, file, name, [statement]):
        at = len("".join(lines[: span.start]).encode())
        edits.append(Edit(file, at, at, text))
    return edits


def _module_name(sources: Sources, importer: str, file: str) -> str:
    parts = file.removesuffix(".py").removesuffix("/__init__").split("/")
    names = (".".join(parts[at:]) for at in reversed(range(len(parts))))
    return next((name for name in names if module_files(sources, importer, name) == [file]), "")
